"""Results that are used without being cited: how they are found, matched, and applied forwards and backwards."""
