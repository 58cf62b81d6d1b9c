"""Small cases: a second opinion on a claim, by exact evaluation. It shares only the terms with the kernel."""
