"""Types, terms and checked-in items: the data that every other layer shares."""
