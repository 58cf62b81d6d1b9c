"""Limits, orders of growth and what holds eventually. The modules call one another, as the notions do."""
