"""Reading vectors: as combinations of words, and words as products of letters."""

from functools import cache

from verifier.automation.algebra import label, mentions, operators, polynomial, product, term_of
from verifier.kernel.polynomial import Polynomial
from verifier.logic.forms import ONE, ZERO, fresh
from verifier.logic.terms import Term, free_variables, make, substitute, subterms, variable
from verifier.logic.types import is_number

INDEX = "index"  # the name of the variables at which vectors are opened


def _labels(names: str) -> frozenset[str]:
    return frozenset(f"defined foundation.{name}" for name in names.split())


PRODUCTS = _labels("matrix_product matrix_vector")
BY_ENTRIES = PRODUCTS | _labels("transpose outer diagonal identity_matrix trace")  # each is a formula in the entries
WHOLE = _labels("matrix_power inverse invertible det psd positive_definite")
OPERATIONS = BY_ENTRIES | WHOLE


def is_vector(term: Term) -> bool:
    """A matrix is a vector too."""
    return term.type.kind == "Fun" and is_number(term.type.args[1]) and term.type.args[0].kind != "Fun"


def is_vector_equation(formula: Term) -> bool:
    return formula.op == "eq" and is_vector(formula.args[0]) and not is_number(formula.args[0].type.args[0])


def index_of(*vectors: Term) -> Term:
    return fresh(vectors[0].type.args[0], *vectors, name=INDEX)


@cache
def has_vectors(formula: Term) -> bool:
    """Whether it has an operation on matrices, or an inner product, or is an equation between vectors."""
    if is_vector_equation(formula) or not OPERATIONS.isdisjoint(operators(formula)):
        return True
    return {"sum", "universe"} <= operators(formula) and any(map(_is_inner_product, subterms(formula)))


def _is_inner_product(term: Term) -> bool:
    if term.op != "sum" or term.args[0].op != "universe" or term.args[1].op != "lam":
        return False
    return all(sum(map(_is_entry, monomial)) == 2 for monomial in polynomial(term.args[1].args[0]))


def _is_entry(atom: Term) -> bool:
    """Whether it depends on the variable of the binder around it, as u(i) does, or E[u(i)]."""
    if atom.op == "app":
        return atom.args[1].op == "bound" and atom.args[1].data == 0
    return atom.op in ("sum", "mean") and atom.loose > 0


@cache
def order(atom: Term) -> tuple[int, int]:
    """It does not depend on the names of the open indices. Under a sum or a mean, a fixed vector comes first."""
    opened = [var for var in free_variables([atom]) if var.data.startswith(INDEX + "#.")]
    return len(opened), substitute(atom, {var: variable(INDEX, var.type) for var in opened}).rank


def collected(entry: Term, index: Term) -> list[tuple[Term, Term]]:
    """The entry as a sum of products: of a coefficient, and of a part that depends on the index."""
    groups: dict[tuple[Term, ...], Polynomial] = {}
    for monomial, coefficient in polynomial(entry).items():
        moving = tuple(sorted((atom for atom in monomial if mentions(atom, index)), key=order))
        groups.setdefault(moving, {})[tuple(atom for atom in monomial if atom not in moving)] = coefficient
    return [(term_of(groups[each]), product(each)) for each in sorted(groups, key=lambda it: list(map(order, it)))]


def combined(parts: list[tuple[Term, Term]]) -> Term:
    """c * u(i) + (d * v(i) + ...), where a last coefficient of 1 is left out."""
    if not parts:
        return ZERO
    (coefficient, part), *rest = parts
    if rest:
        return make("add", make("mul", coefficient, part), combined(rest))
    return part if coefficient is ONE else make("mul", coefficient, part)


def letters(word: Term) -> tuple[Term, ...]:
    """Of a product that is grouped to the right."""
    return (word.args[1], *letters(word.args[2])) if label(word) in PRODUCTS else (word,)


@cache
def length(term: Term) -> int:
    """How many variables and constants it has, each counted as often as it occurs."""
    return sum(map(length, term.args[term.op == "defined" :])) or 1


@cache
def _parts(term: Term) -> frozenset[Term]:
    return frozenset([term]).union(*map(_parts, term.args[term.op == "defined" :]))


def brevity(term: Term) -> tuple[int, int, int]:
    """Of two terms of one length, inner(A * x, A * x) is briefer than inner(x, transpose(A) * A * x)."""
    return length(term), len(_parts(term)), term.rank


def leading(sides: list[Term], parts: list[tuple[Term, Term]]) -> list[tuple[Term, Term]]:
    """The parts of an equation for which to solve it: a vector that one side defines, a sum, or a longest word."""

    def word(entry: Term) -> Term:
        return entry.args[0] if entry.op == "app" else entry

    def is_alone(entry: Term) -> bool:
        others = (each for part in parts for each in part if each is not entry)
        return entry is not ONE and not any(word(entry) in _parts(each) for each in others)

    left, right = ([part for part in parts if part[1] is side and word(side).op in ("var", "app")] for side in sides)
    ranked = sorted(parts, key=lambda part: (part[0].op == "num", brevity(part[1])), reverse=True)
    longest = [part for part in ranked if length(part[1]) == max(length(entry) for _, entry in parts)]
    gathered = [part for part in ranked if part[1].op in ("sum", "mean")]
    return [part for part in dict.fromkeys([*left, *gathered, *right, *longest]) if is_alone(part[1])]
