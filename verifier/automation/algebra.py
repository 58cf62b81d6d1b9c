"""Reading arithmetic: polynomials over opaque atoms, and fingerprints that guess when two terms are equal."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from functools import cache, reduce
from itertools import chain

from verifier.kernel.polynomial import Monomial, Polynomial, expand, is_indicator, literal_power, plus, times
from verifier.logic.forms import ONE, ZERO, apply, fresh
from verifier.logic.terms import Term, abstract, make, number
from verifier.logic.types import BOOL, is_number

PRIME = 2**61 - 1
CONNECTIVES = frozenset({"and", "or", "implies", "not"})
SUMMABLE = "defined foundation.summable"  # the label of the condition on an infinite sum
CONDITIONING = REFINES, AVERAGES, CONDITIONAL, CHOOSES = tuple(
    f"defined foundation.{name}" for name in ("refines", "averages_to", "conditional_mean", "chooses_means")
)
BINDERS = frozenset({"sum", "mean", "prod"})
INTEGRAL, INTEGRABLE = "defined foundation.integral_on", "defined foundation.integrable_on"
GRADIENT, HAS_GRADIENT, DIFFERENTIABLE, CONVEX, AFFINE = (
    f"defined foundation.{name}"
    for name in ("gradient", "is_gradient", "differentiable_at", "convex_function", "affine_function")
)
BY_SHAPE = DIFFERENTIABLE, CONVEX, AFFINE  # shown by the rules for the shape of the function
INTEGRAL_PARTS = frozenset(f"defined foundation.{name}" for name in ("spread_out", "line_point", "line_speed"))


@cache
def polynomial(term: Term) -> Polynomial:
    expanded = expand(term, polynomial)
    return {(term,): 1} if expanded is None else expanded


def gap(smaller: Term, larger: Term) -> Polynomial:
    return plus(polynomial(larger), polynomial(smaller), -1)


@cache
def whole_gap(smaller: Term, larger: Term) -> int | None:
    """larger - smaller, if that is a fixed integer."""
    difference = gap(smaller, larger)
    value = difference.get((), 0)
    return int(value) if not any(difference.keys() - {()}) and value.denominator == 1 else None


def product(factors: Iterable[Term]) -> Term:
    return reduce(lambda a, b: make("mul", a, b), [each for each in factors if each is not ONE] or [ONE])


def factors(term: Term) -> list[Term]:
    return [factor for arg in term.args for factor in factors(arg)] if term.op == "mul" else [term]


def total(summands: Iterable[Term]) -> Term:
    return reduce(lambda a, b: make("add", a, b), list(summands) or [ZERO])


def monomial_order(monomial: Monomial) -> tuple[bool, list[int]]:
    return not monomial, [atom.rank for atom in monomial]


def term_of(poly: Polynomial) -> Term:
    return total(product([number(poly[monomial]), *monomial]) for monomial in sorted(poly, key=monomial_order))


def shifted(term: Term, by: int) -> Term:
    return term_of(plus(polynomial(term), {(): by}))


def coefficient_of(atom: Term, poly: Polynomial) -> Term:
    return term_of({tuple(each for each in m if each is not atom): c for m, c in poly.items() if atom in m})


def quotient(poly: Polynomial, divisor: Monomial) -> Polynomial:
    """The monomials that the divisor goes into, each divided by it."""
    wanted, result = Counter(divisor), {}
    for monomial, coefficient in poly.items():
        if wanted <= (had := Counter(monomial)):
            result[tuple((had - wanted).elements())] = coefficient
    return result


def with_replaced(poly: Polynomial, replacements: Mapping[Term, Polynomial]) -> Polynomial:
    result: Polynomial = {}
    for monomial, coefficient in poly.items():
        result = plus(
            result, reduce(times, (replacements.get(atom, {(atom,): 1}) for atom in monomial), {(): 1}), coefficient
        )
    return result


def atoms_of(poly: Polynomial) -> list[Term]:
    return list(dict.fromkeys(atom for monomial in poly for atom in monomial))


def is_comparison(term: Term) -> bool:
    return term.op in ("le", "lt", "eq") and is_number(term.args[0].type)


def is_arithmetic(term: Term) -> bool:
    return term.op in ("num", "add", "mul") or literal_power(term) is not None


def mentions(term: Term, var: Term) -> bool:
    return var.data in term.variables


def conjuncts(formula: Term) -> Iterator[Term]:
    if formula.op == "and":
        for part in formula.args:
            yield from conjuncts(part)
    else:
        yield formula


def replaced(whole: Term, replacements: Mapping[Term, Term]) -> Term:
    @cache
    def visit(term: Term) -> Term:
        if term in replacements or not term.args or not any(old.variables <= term.variables for old in replacements):
            return replacements.get(term, term)
        if term.op == "lam":
            point = fresh(term.data, term, *replacements, *replacements.values())
            return abstract(point, visit(apply(term, point)))
        kept = term.args[: term.op == "defined"]  # a definition's own body
        return make(term.op, *kept, *map(visit, term.args[len(kept) :]), of=term.data)

    return visit(whole)


@cache
def surface(term: Term) -> tuple[Term, ...]:
    """The subterms that are not under a binder, outermost first, but for the connectives."""
    if term.op in CONNECTIVES:
        return tuple(dict.fromkeys(chain.from_iterable(map(surface, _joined_by_connectives(term)))))
    inner = () if term.op == "lam" else map(surface, term.args[term.op == "defined" :])
    return tuple(dict.fromkeys(chain([term], *inner)))


def _joined_by_connectives(formula: Term) -> list[Term]:
    leaves, pending, seen = [], [formula], set()
    while pending:
        part = pending.pop()
        if part.op not in CONNECTIVES:
            leaves.append(part)
        elif part not in seen:
            seen.add(part)
            pending += part.args[::-1]
    return leaves


def label(term: Term) -> str:
    """The operator, or the name of the definition, at the top of a term."""
    return f"defined {term.data}" if term.op == "defined" else term.op


def is_integration(term: Term) -> bool:
    return label(term) in (INTEGRAL, INTEGRABLE, "defined foundation.almost_everywhere")


@cache
def opens_integrals(term: Term) -> bool:
    """Whether it names a part of the mean that defines an integral. Only such a goal gains by writing one out."""
    if INTEGRAL_PARTS.isdisjoint(operators(term)):
        return False
    return label(term) in INTEGRAL_PARTS or any(map(opens_integrals, term.args[term.op == "defined" :]))


def is_independence(term: Term) -> bool:
    """The operator, or a definition that is written with the same word."""
    return label(term).removeprefix("defined foundation.").startswith("independent")


@cache
def operators(term: Term) -> frozenset[str]:
    """All that occur in the term, under binders too."""
    return _one_copy(frozenset([label(term)]).union(*map(operators, term.args)))


@cache
def _one_copy(ops: frozenset[str]) -> frozenset[str]:
    return ops


@cache
def visible(formula: Term) -> tuple[Term, ...]:
    """The surface, and the numbers under its quantifiers that do not depend on the bound variables."""

    def inside(term: Term) -> Iterator[Term]:
        if not term.loose and term.op != "lam":
            yield from surface(term) if is_number(term.type) else ()
        elif term.op not in (*BINDERS, "max"):
            yield from (part for arg in term.args for part in inside(arg))

    bodies = [part.args[1] for part in surface(formula) if part.op == "forall"]
    return tuple(dict.fromkeys([*surface(formula), *(part for body in bodies for part in inside(body))]))


@cache
def unknowns(formula: Term) -> frozenset[Term]:
    """What z3 sees as the unknowns of a formula."""
    transparent = formula.op in CONNECTIVES or formula.op in ("le", "lt", "eq", "ite") or is_arithmetic(formula)
    if transparent:
        return frozenset().union(*map(unknowns, formula.args))
    return frozenset([formula]) if formula.args or formula.type is not BOOL or formula.op == "var" else frozenset()


@cache
def size(term: Term) -> int:
    return 1 + sum(map(size, term.args[term.op == "defined" :]))


@cache
def is_nonlinear(formula: Term) -> bool:
    if formula.op == "mul" and all(arg.op != "num" and not _is_step(arg) for arg in formula.args):
        return True
    return formula.op != "lam" and ((literal_power(formula) or 0) > 1 or any(map(is_nonlinear, formula.args)))


@cache
def degree(term: Term) -> int:
    """An upper bound on the degree of every polynomial in the term."""
    inner = [degree(arg) for arg in term.args if arg.op != "lam"]
    if term.op == "mul":
        return sum(inner)
    if (power := literal_power(term)) is not None:
        return power * inner[0]
    return max([int(term.op != "num"), *inner])


def _is_step(term: Term) -> bool:
    return term.op == "ite" and term.args[1].op == term.args[2].op == "num"


@cache
def fingerprint(term: Term) -> int:
    """The term's value modulo a prime at a fixed arbitrary point, so equal rational functions have equal prints."""
    if term.op == "num":
        return int(term.data.numerator * pow(term.data.denominator, PRIME - 2, PRIME) % PRIME)
    if not term.args:
        return term.rank % PRIME
    args = [fingerprint(arg) for arg in term.args]
    if term.op in ("add", "mul"):
        return (args[0] + args[1] if term.op == "add" else args[0] * args[1]) % PRIME
    if term.op == "inv":
        return pow(args[0], PRIME - 2, PRIME)
    if (power := literal_power(term)) is not None:
        return pow(args[0], power, PRIME)
    if is_comparison(term):
        args = [(args[1] - args[0]) % PRIME]
    return hash((*term.op.encode(), *args)) ** 3 % PRIME


@cache
def statement_print(term: Term) -> int:
    """A hash that does not tell `a and b` from `b and a`, nor a + b from b + a."""
    if not term.args:
        return term.rank
    parts = list(map(statement_print, term.args))
    return hash((*label(term).encode(), *(sorted(parts) if term.op in ("and", "or", "eq", "add", "mul") else parts)))


def has_binder(term: Term) -> bool:
    return any(part.op in BINDERS for part in visible(term))


def is_summability(term: Term) -> bool:
    return label(term) == SUMMABLE


def sample_size(dist: Term) -> Term | None:
    """The number of draws, if it is the law of a sample."""
    return dist.args[1] if label(dist) in ("iid", "defined foundation.product_law") else None


def is_card(term: Term) -> bool:
    return term.op == "sum" and term.args[1].op == "lam" and term.args[1].args[0] is ONE


def is_probability(term: Term) -> bool:
    return term.op == "mean" and term.args[1].op == "lam" and is_indicator(term.args[1].args[0])


def is_certainty(formula: Term) -> bool:
    return formula.op == "eq" and formula.args[1] is ONE and is_probability(formula.args[0])


@cache
def event_of(mean: Term) -> Term | None:
    """The predicate P, if the term is Pr[x ~ D](P(x))."""
    if not is_probability(mean):
        return None
    point = fresh(mean.args[1].data, mean)
    return abstract(point, apply(mean.args[1], point).args[0])
