"""The public name of the small cases, as docs/small-cases.md gives it."""

from verifier.small_cases.cases import BadInstance, SmallCases, Trial, Valuation, Witness, evaluate

__all__ = ["BadInstance", "SmallCases", "Trial", "Valuation", "Witness", "evaluate"]
