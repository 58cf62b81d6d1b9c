"""Measures how large a step is. Nothing here shows that a step is true: the kernel has the only say on that."""
