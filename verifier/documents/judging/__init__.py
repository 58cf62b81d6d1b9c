"""From the readings of a link to its verdict."""
