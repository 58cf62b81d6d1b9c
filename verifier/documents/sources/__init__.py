"""Reads LaTeX, Markdown and notebooks as prose, displayed formulas and their links."""
