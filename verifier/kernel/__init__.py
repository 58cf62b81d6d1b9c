"""The only code that can make a `Theorem`: the inference rules, the doors to the engines, and certification."""
