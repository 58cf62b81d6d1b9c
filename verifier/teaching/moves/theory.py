"""The formulas that one move may draw on, and the standard form in which they are kept."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from enum import IntEnum
from functools import cache, lru_cache, reduce

from verifier.automation.algebra import factors, gap, is_comparison, polynomial, product, surface, term_of
from verifier.kernel.polynomial import LARGEST_POWER, Monomial, literal_power
from verifier.logic.forms import apply, fresh, negation
from verifier.logic.terms import Term, abstract, make, number
from verifier.logic.types import BOOL, INT, IllFormed, is_number

_SMALL_PRIMES = (2, 3, 5, 7)


class Size(IntEnum):
    """Each allows what the smaller ones do."""

    ASSEMBLY = 0  # logic, linear arithmetic, multiplying out, and putting equals for equals
    ALGEBRA = 1  # definitions, and the laws of fractions, powers and roots
    SIGNS = 2  # the sign of a product or square that is written, and a term split from a sum
    PRODUCTS = 3  # multiplying an inequality, and linearity and order under a sum or a mean
    ROUTINE = 4  # a fact that a course takes as known: any law of the foundation at the terms written, or a square


class Theory:
    """The facts, the denial of the claim, and instances of laws. The claim follows if they contradict each other."""

    def __init__(self, claim: Term, facts: Iterable[Term], size: Size) -> None:
        self.size = size
        self.formulas: dict[Term, None] = {}
        self.terms: dict[Term, None] = {}  # outside binders, the claim's first
        self.claim = self.standard(claim)
        self.facts = [self.standard(fact) for fact in facts]
        self.add(negation(self.claim), *reversed(self.facts))

    def standard(self, term: Term) -> Term:
        return _with_powers_split(written_out(term)) if self.size >= Size.ALGEBRA else written_out(term)

    def add(self, *formulas: Term, quietly: bool = False) -> None:
        """No law is applied to the terms of a formula that is added quietly."""
        for formula in map(self.standard, formulas):
            self.formulas[formula] = None
            if not quietly:
                self.terms.update(dict.fromkeys(surface(formula)))

    def having(self, *ops: str) -> list[Term]:
        return [term for term in self.terms if term.op in ops]

    def comparisons(self) -> list[Term]:
        return list(filter(is_comparison, self.terms))

    def monomials(self) -> list[Monomial]:
        """Those of the comparisons, and of the arguments of functions."""
        found: dict[Monomial, object] = {}
        for term in self.terms:
            if is_comparison(term):
                found |= gap(*term.args)
            elif term.op not in ("add", "mul", "lam") and literal_power(term) is None:
                found |= {each: None for arg in term.args if is_number(arg.type) for each in polynomial(arg)}
        return list(found)


def rebuilt(term: Term, change: Callable[[Term], Term]) -> Term:
    """The term with `change` applied to each argument, under a binder too. Itself, if the types would not fit."""
    try:
        if term.op == "lam":
            point = fresh(term.data, term)
            return abstract(point, change(apply(term, point)))
        kept = term.args[: term.op in ("defined", "recursion")]
        return make(term.op, *kept, *map(change, term.args[len(kept) :]), of=term.data) if term.args else term
    except IllFormed:
        return term


@lru_cache(maxsize=100_000)
def written_out(term: Term) -> Term:
    """With each defined predicate unfolded, and without the `floor` that only makes a power an integer."""
    if term.op == "defined" and term.type is BOOL:
        return written_out(definiens(term))
    if term.op == "floor" and is_whole(term.args[0]):
        return written_out(term.args[0])
    return rebuilt(term, written_out)


def definiens(defined: Term) -> Term:
    """What one use of a definition stands for. Other uses inside it stay folded."""
    return reduce(apply, defined.args)


@cache
def is_whole(term: Term) -> bool:
    """Whether it is built from integers by sums, products and powers."""
    return term.type is INT or (term.op in ("add", "mul", "pow") and all(map(is_whole, term.args)))


@lru_cache(maxsize=100_000)
def _with_powers_split(term: Term) -> Term:
    """2^(n + 1) becomes 2^n * 2, and 4^n becomes (2^n)^2, so that multiplying out applies the laws of powers."""
    term = rebuilt(term, _with_powers_split)
    if term.op != "pow" or literal_power(term) is not None:
        return term
    base, exponent = term.args
    return product(_power(each, make("mul", times, exponent)) for each, times in _bases(base))


def _bases(base: Term) -> list[tuple[Term, Term]]:
    """The factors of a base, each with its exponent."""
    found = []
    for factor in factors(base):
        if factor.op in ("pow", "inv") and (factor.op == "inv" or is_whole(factor.args[1])):
            outer = number(-1) if factor.op == "inv" else factor.args[1]
            found += [(each, make("mul", times, outer)) for each, times in _bases(factor.args[0])]
        elif factor.op == "num" and factor.data:
            found += [(number(-1), number(1))] * (factor.data < 0)
            for whole, sign in ((factor.data.numerator, 1), (factor.data.denominator, -1)):
                found += [(number(each), number(sign)) for each in _small_factors(abs(whole))]
        else:
            found.append((factor, number(1)))
    return found


def _small_factors(whole: int) -> list[int]:
    found: list[int] = []
    for prime in _SMALL_PRIMES:
        while whole % prime == 0 and len(found) < LARGEST_POWER:
            found, whole = [*found, prime], whole // prime
    return found + [whole] * (whole > 1)


def _power(base: Term, exponent: Term) -> Term:
    parts = []
    for monomial, times in polynomial(exponent).items():
        count = abs(times.numerator)
        if times.denominator != 1 or count > LARGEST_POWER:
            parts.append(make("pow", base, term_of({monomial: times})))
        else:
            unit = make("pow", base, term_of({monomial: 1})) if monomial else base
            whole = unit if count == 1 else make("pow", unit, number(count))
            parts.append(whole if times > 0 else make("inv", whole))
    return product(parts)
