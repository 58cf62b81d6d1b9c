"""The public name of the loader, as docs/small-cases.md gives it. Nothing in the checker imports this."""

from verifier.elaboration.loader import Loader

__all__ = ["Loader"]
