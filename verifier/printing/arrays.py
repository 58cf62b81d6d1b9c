"""Recognises vectors and inner products in terms, which hold them entry by entry."""

from verifier.logic.forms import apply, fresh
from verifier.logic.terms import Term, abstract, number
from verifier.logic.types import is_number


def is_entry(term: Term, index: Term) -> bool:
    """Whether it is the entry at that index of sums, multiples and means of whole vectors."""
    moving = [arg for arg in term.args if index.data in arg.variables]
    if term.op in ("sum", "mean") and moving == [term.args[1]]:
        return is_entry(apply(moving[0], fresh(moving[0].type.args[0], term)), index)
    if term.op == "app":
        return moving == [index] and term.args[1] is index and is_number(term.type)
    count = {"add": 2, "mul": 1}.get(term.op)
    return len(moving) == count and all(is_entry(each, index) for each in moving)


def has_indices(function: Term) -> bool:
    """A function of a number is no vector, though the same arithmetic applies to it."""
    domain = function.type.args[0]
    return all(part.kind in ("Var", "Bool") for part in (domain.args if domain.kind == "Pair" else [domain]))


def multiplied(total: Term) -> tuple[Term, ...]:
    """The two vectors of an inner product, or the one of a squared norm. Empty for any other term."""
    if total.op != "sum" or total.args[0].op != "universe" or not has_indices(total.args[1]):
        return ()
    index = fresh(total.args[1].type.args[0], total, name="i")
    body = apply(total.args[1], index)
    entries = body.args if body.op == "mul" else body.args[:1] if body.op == "pow" and body.args[1] is number(2) else ()
    return tuple(abstract(index, each) for each in entries) if all(is_entry(each, index) for each in entries) else ()
