"""The command line, a thin layer over `verifier.api`."""
