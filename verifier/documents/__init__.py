"""Checks the displayed formulas of a LaTeX or Markdown document: sources, then notation, then judging."""
