"""A second opinion on a claim, by exact evaluation at small values. It shares only the terms with the kernel."""
