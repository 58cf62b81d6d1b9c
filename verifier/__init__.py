"""Checks proofs in probability and learning theory. The API is in `verifier.api`."""
