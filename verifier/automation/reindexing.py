"""Sums that are equal after a change of index, and the counts that the foundation knows in closed form."""

from collections.abc import Iterator
from itertools import permutations

from verifier.automation.algebra import factors, fingerprint, gap, mentions, product, shifted, term_of
from verifier.automation.context import Context, Level
from verifier.automation.problem import Problem
from verifier.kernel.polynomial import is_indicator
from verifier.kernel.rules import Theorem
from verifier.logic.forms import MINUS_ONE, ONE, ZERO, apply, card, fresh, minus
from verifier.logic.terms import Term, abstract, make, substitute, subterms
from verifier.logic.types import INT


def shifts(atoms: list[Term], context: Context) -> Iterator[Theorem | None]:
    """Telescoping comes from these, with the end terms taken off."""
    point = context.new_point(INT)
    ranged = [
        atom for atom in atoms if atom.op != "mean" and atom.args[0].op == "range" and atom.args[1].type.args[0] is INT
    ]
    ranged = [atom for atom in ranged if mentions(apply(atom.args[1], point), point)]
    for one, other in permutations(ranged, 2):
        if one.op != other.op:
            continue
        (low, high), wanted = one.args[0].args, fingerprint(apply(one.args[1], point))
        arguments = low, high, one.args[1], other.args[1]
        for step in dict.fromkeys([ONE, term_of(gap(low, other.args[0].args[0]))]):
            if step not in (ZERO, MINUS_ONE) and fingerprint(apply(other.args[1], make("add", point, step))) == wanted:
                yield context.apply(f"{one.op}_shift", *arguments, step, level=Level.BINDERS)
        mirror = make("add", high, other.args[0].args[0])
        if one.op == "sum" and fingerprint(apply(other.args[1], minus(mirror, point))) == wanted:
            yield context.apply("sum_reverse", *arguments, mirror, level=Level.BINDERS)


def closed_form(atom: Term, context: Context) -> Theorem | None:
    if atom.op != "sum" or atom.args[0].op != "range" or atom.args[1].type.args[0] is not INT:
        return None
    point = context.new_point(INT)
    ends, body = atom.args[0].args, apply(atom.args[1], point)
    if body.op == "pow" and body.args[1] is point and not mentions(body.args[0], point):
        return context.laws.instance("sum_of_powers", *ends, body.args[0])
    for first in body.args if body.op == "add" else ():
        following = substitute(first, {point: make("add", point, ONE)})
        if mentions(first, point) and fingerprint(minus(first, following)) == fingerprint(body):
            return context.apply("sum_telescope", *ends, atom.args[1], abstract(point, first))
    parts = factors(body)
    if ends[0] is ZERO and make("binomial", ends[1], point) in parts:
        powers = {
            part.args[1] is point: part.args[0] for part in parts if part.op == "pow" and mentions(part.args[1], point)
        }
        bases = powers.get(True, ONE), powers.get(False, ONE)
        return (
            None if any(mentions(base, point) for base in bases) else context.apply("binomial_theorem", *bases, ends[1])
        )
    law = {point: "sum_of_integers", make("mul", point, point): "sum_of_squares"}.get(body)
    return context.laws.instance(law, *ends) if law else None


def shorter_range(atom: Term, context: Context) -> Theorem | None:
    """Moves a factor that limits the index into the range."""
    if atom.op != "sum" or atom.args[0].op != "range" or atom.args[1].type.args[0] is not INT:
        return None
    point = context.new_point(INT)
    parts = factors(apply(atom.args[1], point))
    for part in filter(is_indicator, parts):
        test = part.args[0]
        if test.op in ("le", "lt") and point in test.args:
            upper = test.args[0] is point
            limit = test.args[upper]
            if limit.type is INT and not mentions(limit, point):
                limit = limit if test.op == "le" else shifted(limit, -1 if upper else 1)
                rest = abstract(point, product(each for each in parts if each is not part))
                return context.apply("sum_up_to" if upper else "sum_from", *atom.args[0].args, limit, rest)
    return None


def counting_laws(atom: Term, problem: Problem) -> Iterator[Theorem | None]:
    """For a sum over subsets: how many there are of the kinds that it mentions."""
    context, root = problem.context, atom.args[0]
    if atom.op == "sum" and root.op == "image":
        yield context.apply("sum_image", *root.args, atom.args[1])
    while root.op == "filter":
        root = root.args[0]
    if root.op == "uniform":
        root = root.args[0]
    if atom.op == "prod" or root.op != "subsets":
        return
    ground = root.args[0]
    probe = fresh(root.type.args[0], atom)
    tests = [
        apply(part, probe) for part in subterms(atom) if part.op == "lam" and not part.loose and part.data is probe.type
    ]
    parts = [part for part in subterms(*tests) if not part.loose]
    sizes = [
        part.args[1]
        for part in parts
        if part.op == "eq" and part.args[0] is card(probe) and not mentions(part.args[1], probe)
    ]
    members = [
        part.args[0]
        for part in parts
        if part.op == "member" and part.args[1] is probe and not mentions(part.args[0], probe)
    ]
    others = [part for part in parts if part.type is probe.type and part.op == "var" and part not in (probe, ground)]
    for size in sizes[:1]:
        yield context.apply("card_subsets_of_size", ground, size)
        for point in members[:2]:
            yield context.apply("card_subsets_with_member", ground, size, point)
    if not sizes and root is not atom.args[0] and atom.op == "sum":
        for fixed in others[:2] or [make("single", point) for point in members[:1]]:
            for trace in [
                fixed,
                make("empty", of=probe.type.args[0]),
                *(each for each in others[:2] if each is not fixed),
            ]:
                yield context.apply("card_subsets_with_trace", ground, fixed, trace)
