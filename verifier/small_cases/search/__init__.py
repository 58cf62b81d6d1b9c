"""Looks for values that meet some hypotheses, or that refute a claim."""
