"""Hypotheses about all points that contradict each other far away, as strong convexity and bounded gradients do.

They are taken at a point p and at a point u whose distance from p dwarfs every constant in them. If `false` follows,
such a u is then written down, so that nothing is supposed of it.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from fractions import Fraction
from functools import partial
from itertools import permutations

from verifier.automation.algebra import polynomial, total
from verifier.automation.context import Context, Level, Search, parts_of
from verifier.automation.equations import forwards
from verifier.kernel import rules
from verifier.kernel.rules import Refused, Theorem
from verifier.logic import forms
from verifier.logic.forms import FALSE, ONE, TRUE, ZERO, absolute, apply, implies, minus, universe
from verifier.logic.terms import Term, abstract, free_variables, make, number, substitute, subterms, unfolded, variable
from verifier.logic.types import INT, REAL, Type, function, is_number
from verifier.proofs.steps import cut

_MARGIN, _HALF = number(16), number(Fraction(1, 2))
_MOST_FACTS = 40
_SIZE = variable("size#far", REAL)
_EFFORT = 400  # for each small fact on the way, in small z3 queries


def far_apart(hypotheses: Sequence[Term], search: Search) -> Theorem | None:
    """`false`, from some of the hypotheses. Raises Exhausted."""
    stated = [part for each in hypotheses for part in parts_of(rules.assume(each))]
    space = next((space for each in stated for space in _spaces(each.claim)), None)
    universal = [each for each in stated if space in _spaces(each.claim)]
    if space is None:
        return None
    plain = [each for each in stated if not any(part.op == "forall" for part in subterms(each.claim))]
    context, far = Context(search).knowing(plain), variable("u#far", space)
    centres = (var for var in free_variables(each.claim for each in universal) if var.type is space is not REAL)
    near = next(centres, _entrywise(lambda _: ZERO, far))
    facts = [each for fact in universal for each in _instances(fact, space, [near, far], context)]
    # Where a hypothesis speaks of the midpoint, the others are taken there too.
    if (middle := _entrywise(_midway, near, far)) in subterms(*(each.claim for each in facts)):
        others = [fact for fact in universal if len(set(_spaces(fact.claim))) == 1 and fact.claim.op == "forall"]
        for tangent in _tangents([each.claim for each in facts], far, context.knowing(stated, in_focus=True)):
            facts += [next(_instances(tangent, space, [end, middle], context)) for end in (near, far)]
        facts += [each for fact in others for each in _instances(fact, space, [near, middle], context)]
    if not 1 < len(facts) <= _MOST_FACTS:
        return None
    distance = _length(_entrywise(minus, far, near))
    facts += _lengths([each.claim for each in facts], distance, context)
    constants, factors = _constants([each.claim for each in facts], far)
    bounded = forms.conjunction(make("le", side, _SIZE) for c in constants for side in (c, forms.negative(c)))
    reach = make("mul", _MARGIN, _SIZE)
    remote = [implies(make("lt", ZERO, c), make("le", reach, make("mul", c, distance))) for c in factors]
    absurd = _by_arithmetic([*plain, *facts, *map(rules.assume, (bounded, *remote))], context)
    if absurd is None:
        return None

    radius, step = total(absolute(forms.divide(reach, c)) for c in factors), variable("r#far", REAL)
    beyond, moved = make("le", radius, distance), _entrywise(lambda x: make("add", x, step), near)
    size = total(map(absolute, constants))
    reached = _proved(make("le", step, substitute(distance, {far: moved})), context)
    is_bounded = _proved(substitute(bounded, {_SIZE: size}), context)
    if not (reached and is_bounded):
        return None
    absurd = cut(absurd, [*filter(None, (_proved(each, context.supposing(beyond)) for each in remote))])
    with suppress(Refused):  # something is still supposed of the far point
        absurd = cut(_at(absurd, beyond, far, substitute(moved, {step: radius})), [_at(reached, TRUE, step, radius)])
        return cut(_at(absurd, bounded, _SIZE, size), [is_bounded])
    return None


def _proved(claim: Term, context: Context) -> Theorem | None:
    with context.limited(_EFFORT):
        return context.prove(claim, Level.FULL)
    return None


def _by_arithmetic(facts: Sequence[Theorem], context: Context) -> Theorem | None:
    answers = (context.ask(facts, FALSE, mode, 4) for mode in ("nonlinear", "algebraic"))
    answer = next((each for each in answers if each is not None), None)
    return answer if isinstance(answer, Theorem) else None


def _midway(a: Term, b: Term) -> Term:
    return make("add", make("mul", _HALF, a), make("mul", _HALF, b))


def _tangents(claims: Sequence[Term], x: Term, context: Context) -> Iterator[Theorem]:
    """For each vector that is made of a function and the point, as a gradient is: that the function lies above it."""
    space, y = universe(x.type), variable("y#far", x.type)
    for slope in (each for each in subterms(*claims) if each.op == "defined" and each.type is x.type):
        if slope.args[2:] == (x,) and (f := slope.args[1]).type is function(x.type, REAL) and _is_vector(x.type):
            rise = _entrywise(lambda g, a, b: make("mul", g, minus(a, b)), slope, y, x)
            below = make("le", make("add", apply(f, x), make("sum", universe(x.type.args[0]), rise)), apply(f, y))
            found = _proved(below, context)
            for point in (y, x):
                found = found and context.everywhere(point, space, found)
            yield from filter(None, [found])


def _lengths(claims: Sequence[Term], distance: Term, context: Context) -> Iterator[Theorem]:
    """Each inner product is at most a product of lengths, and a length may be a multiple of the distance."""
    vectors, products, wanted = {}, {}, [make("le", ZERO, distance)]
    indices = distance.args[0].args[0] if distance.op == "sqrt" else None
    for term in (each for each in subterms(*claims) if each.op == "sum" and each.args[0] is indices and not each.loose):
        index = forms.fresh(term.args[0].type.args[0], term, name="i")
        summand = apply(term.args[1], index)
        if summand.op == "mul":
            first, second = (abstract(index, factor) for factor in summand.args)
            vectors.update(dict.fromkeys((first, second)))
            products[term] = first, second
        elif summand.op == "pow" and summand.args[1] is number(2):
            vectors[root := abstract(index, summand.args[0])] = None
            wanted.append(forms.equal(term, make("mul", _length(root), _length(root))))
    for (one, (a, _)), (other, (b, step)) in permutations(list(products.items()), 2):
        if (change := _entrywise(minus, b, a)) in vectors:  # as in the two tangents at the ends of one step
            joined = make("sum", one.args[0], _entrywise(partial(make, "mul"), change, step))
            products[joined] = change, step
            wanted.append(forms.equal(joined, make("add", one, other)))
    wanted += [make("le", absolute(term), make("mul", *map(_length, pair))) for term, pair in products.items()]
    for a, b in permutations(vectors, 2):
        if (change := _entrywise(minus, a, b)) in vectors:
            wanted.append(make("le", _length(change), make("add", _length(a), _length(b))))
    for vector in vectors:
        wanted.append(make("le", ZERO, _length(vector)))
        entry = polynomial(apply(vector, forms.fresh(vector.type.args[0], vector)))
        if vector.variables <= distance.variables and all(len(monomial) == 1 for monomial in entry):
            share = number(max([0, *entry.values(), *(-each for each in entry.values())]))
            wanted.append(forms.equal(_length(vector), make("mul", share, distance)))
    yield from filter(None, (_proved(each, context) for each in wanted))


def _at(theorem: Theorem, supposed: Term, var: Term, value: Term) -> Theorem:
    """With the value for a variable that only this hypothesis mentions."""
    general = rules.generalise(var, universe(var.type), rules.discharge(supposed, theorem))
    case = rules.modus_ponens(rules.modus_ponens(rules.specialise(general.claim, value), general), rules.truth())
    premise = case.claim.args[0]
    return rules.modus_ponens(case, rules.truth() if premise is TRUE else rules.assume(premise))


def _is_vector(type_: Type) -> bool:
    return type_.kind == "Fun" and type_.args[0].kind == "Var" and type_.args[1] is REAL


def _spaces(formula: Term) -> list[Type]:
    """The line and the types of vectors, where the formula says something of all their points."""
    if formula.op == "defined":
        return _spaces(unfolded(formula, formula.data))
    here = formula.args[0].data if formula.op == "forall" and formula.args[0].op == "universe" else None
    inside = formula.args if formula.op == "and" else formula.args[-1:] * (formula.op in ("forall", "lam", "implies"))
    return [
        *([here] if here and (here is REAL or _is_vector(here)) else []),
        *(s for each in inside for s in _spaces(each)),
    ]


def _instances(fact: Theorem, space: Type, points: Sequence[Term], context: Context) -> Iterator[Theorem]:
    """At different points. A round is taken to be 1, and a weight 1/2."""
    claim = fact.claim
    if claim.op == "defined" and _spaces(claim):
        yield from _instances(forwards(fact, rules.unfold(claim, claim.data), context), space, points, context)
    elif claim.op == "and":
        yield from (each for part in rules.separate(fact) for each in _instances(part, space, points, context))
    elif claim.op == "implies":
        guard = claim.args[0]
        inner = _instances(rules.modus_ponens(fact, rules.assume(guard)), space, points, context)
        yield from (rules.discharge(guard, each) for each in inner)
    elif claim.op == "forall":
        type_ = claim.args[1].type.args[0]
        is_space = bool(points) and claim.args[0] is universe(space)
        other = ONE if type_ is INT else _HALF if type_ is REAL else make("default", of=type_)
        for value in points if is_space else [other]:
            case = rules.modus_ponens(rules.specialise(claim, value), fact)
            yield from _instances(case, space, [each for each in points if each is not value], context)
    else:
        yield fact


def _entrywise(operation: Callable[..., Term], *points: Term) -> Term:
    if is_number(points[0].type):
        return operation(*points)
    index = forms.fresh(points[0].type.args[0], *points, name="i")
    return abstract(index, operation(*(apply(each, index) for each in points)))


def _length(x: Term) -> Term:
    if is_number(x.type):
        return absolute(x)
    return make("sqrt", make("sum", universe(x.type.args[0]), _entrywise(lambda e: make("pow", e, number(2)), x)))


def _constants(claims: Iterable[Term], far: Term) -> tuple[list[Term], list[Term]]:
    """The largest numbers that do not move with the far point, and those that multiply what does."""
    constants, factors = {ONE: None}, {ONE: None}
    for term in (term for term in subterms(*claims) if far.data in term.variables):
        for part in (part for part in term.args if far.data not in part.variables):
            if is_number(part.type) and not part.loose:
                constants[part] = None
                factors.update({part: None} if term.op == "mul" and part.op != "num" else {})
    return list(constants), list(factors)
