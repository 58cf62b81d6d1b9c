"""From the text of `.proof` files to typed items with their definedness conditions, and from terms back to text."""
