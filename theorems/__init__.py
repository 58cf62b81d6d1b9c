"""The shipped library of `.proof` files."""
