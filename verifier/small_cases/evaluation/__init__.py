"""The exact value of a term, or that it is unknown."""
