"""Limits, series and integrals of concrete functions: exact, enclosed in a ball, or unknown."""
