"""The laws of arithmetic at the terms of a theory, as formulas that linear arithmetic can use."""

from collections import Counter
from collections.abc import Iterator
from fractions import Fraction
from itertools import combinations, islice

from verifier.automation.algebra import (
    atoms_of,
    factors,
    fingerprint,
    gap,
    is_arithmetic,
    is_comparison,
    mentions,
    polynomial,
    product,
    quotient,
    replaced,
    shifted,
    surface,
    term_of,
    whole_gap,
)
from verifier.kernel.polynomial import Monomial, Polynomial, is_indicator, literal_power, plus, times
from verifier.logic.forms import (
    MINUS_ONE,
    ONE,
    ZERO,
    absolute,
    apply,
    conjunction,
    disjunction,
    equal,
    fresh,
    implies,
    minus,
    negative,
    operand_of_abs,
)
from verifier.logic.terms import Term, abstract, make, number, subterms, variable
from verifier.logic.types import BOOL, INT, REAL, IllFormed, fits, function, is_number, pair
from verifier.teaching.moves.theory import Size, Theory, definiens, is_whole

MOST_PRODUCTS, MOST_MULTIPLES = 80, 150
_LONGEST_RUN = 8  # of the factors by which two factorials differ


def at_most(a: Term, b: Term) -> Term:
    return make("le", a, b)


def below(a: Term, b: Term) -> Term:
    return make("lt", a, b)


def _positive(x: Term) -> Term:
    return make("lt", ZERO, x)


def _negative(x: Term) -> Term:
    return make("lt", x, ZERO)


def _sign_rule(a: Term, b: Term, whole: Term) -> Term:
    """The sign of `whole`, which is a * b."""
    if a is b:
        return make("and", at_most(ZERO, whole), equal(equal(whole, ZERO), equal(a, ZERO)))
    alike = disjunction(make("and", sign(a), sign(b)) for sign in (_positive, _negative))
    vanishes = make("or", equal(a, ZERO), equal(b, ZERO))
    return make("and", equal(_positive(whole), alike), equal(equal(whole, ZERO), vanishes))


def signs(term: Term) -> Iterator[Term]:
    """What the form of a term says of its sign, given the signs of its parts."""
    op, args = term.op, term.args
    power = literal_power(term)
    if op == "mul" and args[0].op != "num" and args[1].op != "num":
        yield _sign_rule(args[0], args[1], term)
    elif power and power > 1:
        yield _sign_rule(args[0], args[0] if power % 2 == 0 else make("pow", args[0], number(2)), term)
        yield _sign_rule(args[0], args[0], make("pow", args[0], number(2)))
    elif op == "inv":
        yield conjunction(implies(sign(args[0]), sign(term)) for sign in (_positive, _negative))
    elif op == "pow" and power is None:
        yield implies(_positive(args[0]), _positive(term))
        yield implies(at_most(ZERO, args[0]), at_most(ZERO, term))
        yield implies(make("and", at_most(ONE, args[0]), at_most(ZERO, args[1])), at_most(ONE, term))
    elif op in ("exp", "factorial"):
        yield _positive(term)


def _signs_within(term: Term) -> Iterator[Term]:
    return (law for part in surface(term) for law in signs(part))


def is_choice(term: Term) -> bool:
    """Whether it is an `abs`, `min` or `max`."""
    if term.op != "ite" or term.args[0].op != "le" or is_indicator(term):
        return False
    return bool(operand_of_abs(term)) or set(term.args[0].args) == set(term.args[1:])


def branches(choice: Term) -> Term:
    test, then, otherwise = choice.args
    return make("ite", test, equal(choice, then), equal(choice, otherwise))


def meanings(term: Term) -> Iterator[Term]:
    """The definition of the operator at the top of a term."""
    op, args = term.op, term.args
    if op == "ite" and is_number(term.type) and not is_indicator(term) and not is_choice(term):
        yield branches(term)
    elif op == "floor":
        yield make("and", at_most(term, args[0]), make("lt", args[0], shifted(term, 1)))
    elif op == "sqrt":
        yield implies(at_most(ZERO, args[0]), make("and", at_most(ZERO, term), equal(make("mul", term, term), args[0])))
        if len(parts := factors(args[0])) > 1:
            roots = product(make("sqrt", each) for each in parts)
            yield implies(conjunction(at_most(ZERO, each) for each in parts), equal(term, roots))
        yield from _signs_within(args[0])
    elif op == "pow" and literal_power(term) is None:
        yield make(
            "and", implies(equal(args[1], ZERO), equal(term, ONE)), implies(equal(args[1], ONE), equal(term, args[0]))
        )
        if args[0] is MINUS_ONE:
            yield equal(make("mul", term, term), ONE)
        if is_whole(term):
            yield implies(at_most(ZERO, args[1]), equal(term, variable(f"whole#{term.rank:x}", INT)))
    elif op == "defined" and not any(part.op in ("max", "sum", "sup") for part in subterms(args[0])):
        yield equal(term, definiens(term))
    elif op in ("exp", "log"):
        yield from (equal(term, value) for value in _taken_apart(op, args[0]))
    elif op == "recursion":
        earlier = fresh(INT, term)
        values = abstract(earlier, make("recursion", *args[:2], earlier))
        yield implies(at_most(ZERO, args[2]), equal(term, apply(apply(args[0], args[2]), values)))


def _taken_apart(op: str, inside: Term) -> Iterator[Term]:
    """Other forms of an `exp` or a `log`. The law for a product is left out unless its factors are positive."""
    parts = inside.args
    if inside.op in ("exp", "log") and inside.op != op:
        yield parts[0]
    elif inside is (ZERO if op == "exp" else ONE):
        yield ONE if op == "exp" else ZERO
    elif (op, inside.op) == ("exp", "add"):
        yield product(make(op, each) for each in parts)
    elif op == "log" and inside.op in ("mul", "pow", "inv"):
        logs = [make(op, each) for each in parts]
        value = make("add", *logs) if inside.op == "mul" else make("mul", (*parts, MINUS_ONE)[1], logs[0])
        yield make("ite", _positive(parts[0]), value, make(op, inside))


def algebra(theory: Theory) -> Iterator[Term]:
    """The laws that relate two terms: equal fractions, neighbouring factorials, and cleared denominators."""
    alike: dict[int, Term] = {}
    for term in list(theory.terms):
        if term.op not in ("add", "mul", "lam"):
            for arg in [each for each in term.args if is_number(each.type)]:
                first = alike.setdefault(fingerprint(arg), arg)
                if polynomial(first) != polynomial(arg):
                    yield equal(first, arg)
    for one, other in combinations(theory.having("factorial"), 2):
        if (steps := whole_gap(one.args[0], other.args[0])) and abs(steps) <= _LONGEST_RUN:
            low, high = (one, other) if steps > 0 else (other, one)
            yield equal(high, product([low, *(shifted(low.args[0], each + 1) for each in range(abs(steps)))]))
    for comparison in theory.comparisons():
        yield from _cleared(comparison)


def _cleared(comparison: Term) -> Iterator[Term]:
    """The comparison multiplied by its denominators."""
    difference, scale = gap(*comparison.args), ONE
    for _ in range(_LONGEST_RUN):
        difference = _with_simple_denominators(difference)
        reciprocal = next((atom for atom in atoms_of(difference) if atom.op == "inv"), None)
        if reciprocal is None or len(difference) > MOST_PRODUCTS:
            break
        below, total = polynomial(reciprocal.args[0]), Polynomial()
        for monomial, coefficient in difference.items():
            if reciprocal in monomial:
                total = plus(total, quotient({monomial: coefficient}, (reciprocal,)))
            else:
                total = plus(total, times({monomial: coefficient}, below))
        difference, scale = total, product([scale, reciprocal.args[0]])
    if scale is not ONE:
        before, after = minus(*comparison.args[::-1]), term_of(difference)
        yield equal(equal(before, ZERO), equal(after, ZERO))
        if comparison.op != "eq":
            yield _sign_rule(before, scale, after)
            yield from _signs_within(scale)


def _with_simple_denominators(poly: Polynomial) -> Polynomial:
    """1 / (a * b) as (1 / a) * (1 / b), with each denominator multiplied out, so that equal ones are the same atom."""

    def inverse(term: Term) -> Term:
        if term.op == "mul":
            return product(map(inverse, term.args))
        if power := literal_power(term):
            return make("pow", inverse(term.args[0]), number(power))
        return term.args[0] if term.op == "inv" else make("inv", term_of(polynomial(term)))

    changes = {atom: inverse(atom.args[0]) for atom in atoms_of(poly) if atom.op == "inv"}
    return polynomial(replaced(term_of(poly), changes)) if changes else poly


def absolute_values(theory: Theory) -> Iterator[Term]:
    """For an `abs` that is written: of a sum, of a product, and of a multiple of what another one holds."""
    operands = list(filter(None, map(operand_of_abs, theory.having("ite"))))
    for operand in operands:
        size, parts = absolute(operand), operand.args
        yield make("and", at_most(operand, size), at_most(negative(operand), size))
        if operand.op == "add":
            yield at_most(size, make("add", *(_size_of(part) for part in parts)))
        elif operand.op == "mul":
            yield equal(size, _size_of(operand))
    for one, other in combinations(operands, 2):
        ours, theirs = polynomial(one), polynomial(other)
        if ours and ours.keys() == theirs.keys():
            ratio = Fraction(next(iter(ours.values()))) / theirs[next(iter(ours))]
            if not plus(ours, theirs, -ratio):
                yield equal(absolute(one), make("mul", number(abs(ratio)), absolute(other)))


def _size_of(term: Term) -> Term:
    return product(number(abs(each.data)) if each.op == "num" else absolute(each) for each in factors(term))


def products(theory: Theory) -> Iterator[Term]:
    """A comparison times another, or times a term, where that gives products that already occur."""
    monomials = theory.monomials()
    wanted = {each for each in monomials if len(each) > 1}
    if not wanted:
        return
    gaps = _distinct([gap(*each.args) for each in theory.comparisons()])
    written = [polynomial(arg) for term in theory.having("mul", "pow") for arg in term.args if arg.op != "num"]
    divisors = dict.fromkeys(part for each in gaps for part in each)
    cofactors = [
        quotient({m: 1}, part) for m in monomials for part in divisors if len(m) > len(part) and set(part) <= set(m)
    ]
    multipliers = _distinct([*cofactors, *written, *gaps])

    def is_wanted(atoms: Monomial) -> bool:
        """A quick test of the leading term, before a product is multiplied out."""
        return tuple(sorted(atoms, key=lambda atom: atom.rank)) in wanted or any(atom.op == "inv" for atom in atoms)

    def fitting() -> Iterator[Term]:
        for one in gaps:
            for other in [each for each in multipliers if is_wanted(max(one, key=len) + max(each, key=len))]:
                whole = _cancelled(times(one, other)) if len(one) * len(other) <= MOST_PRODUCTS else {}
                nonlinear = {each for each in whole if len(each) > 1}
                if nonlinear and nonlinear <= wanted:
                    yield _sign_rule(term_of(one), term_of(other), term_of(whole))

    yield from islice(fitting(), MOST_PRODUCTS)
    for each in multipliers:
        if len(each) == 1:
            yield from _signs_within(term_of(each))
    powers = [each for each in theory.having("pow", "sqrt") if each.op == "sqrt" or each.args[0].op != "num"]
    for one, other in combinations(powers, 2):
        if one.op == other.op and one.args[1:] == other.args[1:]:
            a, b = (_magnitude(each, theory) for each in (one, other))
            rising = conjunction([at_most(ZERO, a), at_most(ZERO, b), *map(_positive, one.args[1:])])
            yield implies(rising, conjunction(equal(make(op, a, b), make(op, one, other)) for op in ("le", "lt")))


def _magnitude(power: Term, theory: Theory) -> Term:
    """The base; or for an even power, its absolute value if that is written."""
    size = absolute(power.args[0])
    return size if (literal_power(power) or 1) % 2 == 0 and size in theory.terms else power.args[0]


def _distinct(polynomials: list[Polynomial]) -> list[Polynomial]:
    """Without constants and repeats."""
    return list({frozenset(each.items()): each for each in polynomials if any(each)}.values())


def _cancelled(poly: Polynomial) -> Polynomial:
    """With x * (1 / x) taken out."""
    total: Polynomial = {}
    for monomial, coefficient in poly.items():
        part: Polynomial = {monomial: coefficient}
        for atom in monomial:
            if atom.op == "inv":
                part = quotient(part, (atom, atom.args[0])) or part
        total = plus(total, part)
    return total


def known_squares(theory: Theory) -> Iterator[Term]:
    """Squares that are not written: the one that completes the claim, and that of an integer."""
    for comparison in filter(is_comparison, surface(theory.claim)):
        difference = gap(*comparison.args)
        for monomial, coefficient in difference.items():
            counts = Counter(monomial)
            if monomial and all(count % 2 == 0 for count in counts.values()):
                root = tuple(atom for atom, count in counts.items() for _ in range(count // 2))
                cross = quotient({m: c for m, c in difference.items() if m != monomial}, root)
                base = term_of(plus({root: 1}, cross, Fraction(1, 2) / coefficient))
                yield _sign_rule(base, base, make("mul", base, base))
                if is_whole(side := product(root)):
                    yield conjunction(at_most(each, make("mul", side, side)) for each in (side, negative(side)))


def parities_of_powers(theory: Theory) -> Iterator[Term]:
    """A power of an integer is even or odd as the integer is."""
    for monomial in theory.monomials():
        whole, plain = product(monomial), product(dict.fromkeys(monomial))
        if whole is not plain and whole.type is INT:
            yield equal(minus(whole, plain), make("mul", number(2), variable(f"half#{whole.rank:x}", INT)))


def with_values_put_in(theory: Theory) -> Iterator[Term]:
    """From `n = e`: a power, sum or other such term at n is that term at e."""
    opaque = theory.having("pow", "sum", "prod", "factorial", "binomial", "recursion", "defined")
    for fact in [each for each in theory.facts if each.op == "eq" and is_comparison(each)]:
        var, value = fact.args if fact.args[0].op == "var" else fact.args[::-1]
        if var.op == "var" and not mentions(value, var) and fits(value.type, var.type):
            for term in [each for each in opaque if mentions(each, var) and not is_arithmetic(each)]:
                try:
                    yield equal(term, replaced(term, {var: value}))
                except IllFormed:
                    continue


def multiples_of_equations(theory: Theory) -> Iterator[Term]:
    """Each equation times what puts it into a product that occurs, and so on for the products that this brings."""
    equations = [
        (each, gap(*each.args)) for each in theory.comparisons() if each.op == "eq" and each is not theory.claim
    ]
    waiting = [each for each in theory.monomials() if len(each) > 1]
    highest, seen = max(map(len, waiting), default=0) * 2 + (theory.size > Size.ASSEMBLY), set[object](waiting)
    removable = {equation: _removable(equation, difference) for equation, difference in equations}
    for monomial in waiting:
        for equation, difference in equations:
            for leading in [each for each in removable[equation] if each[0] in monomial]:
                for rest in quotient({monomial: 1}, leading):
                    multiple = times({rest: 1}, difference)
                    if rest and (equation, rest) not in seen and max(map(len, multiple)) <= highest:
                        seen.add((equation, rest))
                        waiting += [each for each in multiple if each not in seen]
                        seen.update(multiple)
                        yield implies(equation, equal(term_of(multiple), ZERO))


def _removable(equation: Term, difference: Polynomial) -> list[Monomial]:
    """The side of `x = e` or `x * x = e`, and of any other equation each monomial."""
    for side in map(polynomial, equation.args):
        if len(side) == 1 and () not in side and side.keys() <= difference.keys():
            return list(side)
    return [each for each in difference if each]


def without_choices(formula: Term) -> Term:
    """With each `if` between numbers made an unknown function of its parts, so that z3 splits no cases on it."""
    choices = [
        part for part in surface(formula) if part.op == "ite" and is_number(part.type) and not is_indicator(part)
    ]
    return replaced(formula, {each: _named(each) for each in choices}) if choices else formula


def _named(choice: Term) -> Term:
    test, then, otherwise = map(without_choices, choice.args)
    name = variable(f"if#{choice.type}", function(pair(BOOL, pair(REAL, REAL)), choice.type))
    return apply(name, make("pair", test, make("pair", then, otherwise)))
