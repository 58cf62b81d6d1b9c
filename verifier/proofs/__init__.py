"""Follows the structure of a written proof and hands each step to the automation. Untrusted."""
