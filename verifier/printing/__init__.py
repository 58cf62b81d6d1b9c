"""Expressions and terms as text and as LaTeX, for readers. No proof depends on this."""
