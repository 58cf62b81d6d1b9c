"""Public entry points to `verifier.small_cases`."""
