"""Algebra on whole vectors and matrices, for any dimension."""
