"""Independence: of functions of independent variables or of separate draws, and what it does to means."""

from collections.abc import Iterator

from verifier.automation.algebra import factors, mentions, product, replaced
from verifier.automation.context import Context, Level
from verifier.kernel.polynomial import is_indicator
from verifier.kernel.rules import Theorem
from verifier.logic.forms import ONE, apply, equal
from verifier.logic.terms import Term, abstract, make, substitute, subterms, variable
from verifier.logic.types import INT, fits, pair


def paired(index: Term, draw: Term, body: Term) -> Term:
    """The body as one function of both variables."""
    both = variable("z#i", pair(index.type, draw.type))
    return abstract(both, substitute(body, {index: make("fst", both), draw: make("snd", both)}))


def _through(part: Term, body: Term, draw: Term) -> tuple[Term, Term] | None:
    """A new variable, and the body in terms of it, if the body looks at the draw only through that part."""
    value = variable("v#i", part.type)
    rest = replaced(body, {part: value} | ({part.args[0]: equal(value, ONE)} if is_indicator(part) else {}))
    return None if mentions(rest, draw) else (value, rest)


def _families(dist: Term, context: Context) -> Iterator[tuple[Term, Term]]:
    """The index sets and the families that are known to be independent."""
    for fact in context.facts:
        if fact.op == "independent" and fact.args[0] is dist:
            yield fact.args[1], fact.args[2]
    if dist.op == "iid":
        index, sample = variable("i#i", INT), variable("s#i", dist.type.args[0])
        yield make("range", ONE, dist.args[1]), abstract(index, abstract(sample, make("at", sample, index)))


def prove_independent(goal: Term, context: Context) -> Theorem | None:
    dist, indices, family = goal.args
    index, draw = variable("i#i", family.type.args[0]), variable("s#i", family.type.args[1].args[0])
    body = apply(apply(family, index), draw)
    for known_indices, known in _families(dist, context):
        if known.type.args[0] is not index.type or known.type.args[1].args[0] is not draw.type:
            continue
        member = apply(apply(known, index), draw)
        if not (found := _through(member, body, draw)):
            continue
        outer = paired(index, *found)
        if known_indices is not indices:
            theorem = context.apply("independent_subfamily", dist, known_indices, indices, paired(index, draw, body))
        elif dist.op == "iid" and member.op == "at":
            theorem = context.apply("iid_independent", *dist.args, outer)
        else:
            theorem = context.apply("independent_functions", dist, indices, paired(index, draw, member), outer)
        if theorem and theorem.claim is goal:
            return theorem
        if theorem and (same := context.prove(equal(theorem.claim.args[2], family))):
            return context.follows([theorem, same], goal)
    return None


def factorisations(dist: Term, function: Term, context: Context) -> Iterator[Theorem | None]:
    """Equations that turn the mean into a product of means, or into a mean over one draw."""
    draw = context.new_point(function.type.args[0])
    body = apply(function, draw)
    if dist.op == "iid":
        yield one_coordinate(dist, function, context)
    if next(_families(dist, context), None) is None and body.op != "prod":
        return
    every = body.args[0] if is_indicator(body) else body
    if every.op in ("prod", "forall") and not mentions(every.args[0], draw):
        index = variable("i#i", every.args[1].type.args[0])
        factor = apply(every.args[1], index)
        whole_sample = dist.op == "iid" and every.args[0] is make("range", ONE, dist.args[1]) and index.type is INT
        if found := whole_sample and _through(make("at", draw, index), factor, draw):
            yield context.apply(
                "iid_product" if every.op == "prod" else "iid_events", *dist.args, paired(index, *found)
            )
            return
        law = "independent_product" if every.op == "prod" else "independent_intersection"
        yield context.apply(law, dist, every.args[0], paired(index, draw, factor), level=Level.BINDERS)
    for indices, family in _families(dist, context):
        yield _two_members(dist, indices, family, body, draw, context)


def one_coordinate(dist: Term, function: Term, context: Context) -> Theorem | None:
    """The mean under `iid` of a function that looks at one draw only."""
    sample = context.new_point(function.type.args[0])
    body = apply(function, sample)
    entry = next(
        (part for part in subterms(body) if part.op == "at" and part.args[0] is sample and not part.loose), None
    )
    found = entry and not mentions(entry.args[1], sample) and _through(entry, body, sample)
    return context.apply("iid_coordinate", *dist.args, entry.args[1], abstract(*found)) if entry and found else None


def _two_members(dist: Term, indices: Term, family: Term, body: Term, draw: Term, context: Context) -> Theorem | None:
    index = variable("i#i", family.type.args[0])
    if not fits(draw.type, family.type.args[1].args[0]):
        return None
    parts = [part for part in subterms(body) if not part.loose]
    members = {
        each: member
        for each in parts
        if fits(each.type, index.type)
        and not mentions(each, draw)
        and (member := apply(apply(family, each), draw)) in parts
    }
    if len(members) != 2:
        return None
    functions = []
    for member in members.values():
        own = [factor for factor in factors(body) if member in subterms(factor)]
        if not (found := _through(member, product(own), draw)):
            return None
        functions.append(abstract(*found))
    whole = paired(index, draw, apply(apply(family, index), draw))
    return context.apply("independent_pair", dist, indices, whole, *members, *functions, level=Level.BINDERS)
