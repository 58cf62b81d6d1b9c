"""Changes a mean over samples by a `symmetry` rule, so that it can be compared with another draw by draw."""

from collections.abc import Iterator
from functools import cache
from operator import attrgetter
from typing import NamedTuple

from verifier.automation.algebra import (
    CONNECTIVES,
    atoms_of,
    conjuncts,
    gap,
    is_comparison,
    label,
    operators,
    polynomial,
    replaced,
    sample_size,
    shifted,
    size,
    term_of,
    whole_gap,
    with_replaced,
)
from verifier.automation.almost_surely import draw
from verifier.automation.context import Context, Level, part_with
from verifier.automation.equations import chained, put_in
from verifier.automation.linearity import VALUE, Form, by_arithmetic, normal, related
from verifier.automation.merging import merge
from verifier.automation.rules.backward import completions
from verifier.automation.rules.patterns import Binding, matches, unknown
from verifier.kernel import rules
from verifier.kernel.polynomial import Polynomial
from verifier.kernel.rules import Theorem
from verifier.logic.forms import ONE, ZERO, apply, equal, fresh
from verifier.logic.terms import Term, abstract, free_variables, make, subterms
from verifier.logic.types import INT, seq_of

MOST_READ_OFF = 12  # parts of one formula
_OF_A_PAST = ("recursion", "seq")  # these may look at the draws before a change and no others


@cache
def draws_of(term: Term) -> tuple[Term, ...]:
    """The distributions of a mean, and of the means that its body is made of, outermost first."""
    if term.op == "joint":
        return term.args[0], *draws_of(_body(term))
    if term.op != "mean":
        return (term,) if term.type.kind == "Dist" else ()
    return *draws_of(term.args[0]), *max(map(draws_of, atoms_of(polynomial(_body(term)))), key=len, default=())


def _body(binder: Term) -> Term:
    return apply(binder.args[1], fresh(binder.args[1].type.args[0], binder))


def _over_samples(difference: Polynomial) -> list[Term]:
    return [atom for atom in atoms_of(difference) if any(map(sample_size, draws_of(atom)))]


def by_redrawing(goal: Term, context: Context) -> Theorem | None:
    """By a symmetry that adds a draw. The goal's shape says when that is wanted, so it comes before other methods."""
    with context.limited():
        return next(filter(None, by_symmetry(goal, context, same_draws=False)), None)
    return None


def by_symmetry(goal: Term, context: Context, same_draws: bool = True) -> Iterator[Theorem | None]:
    if context.rearranged or goal.op not in ("le", "eq") or not is_comparison(goal):
        return
    form = Form(gap(*goal.args))
    if not _over_samples(form.polynomial) or not (context.descending or same_draws or any(_hints([goal]))):
        return
    if "joint" in operators(goal):
        form = normal(term_of(form.polynomial), context)
    for change in context.foremost(sorted(_changes(form.polynomial, same_draws, context), key=attrgetter("misfit")), 3):
        found = None
        with context.limited():
            found = _after(change, form, goal, context)
        yield found


class _Change(NamedTuple):
    atom: Term
    law: Theorem
    misfit: tuple[bool, int]  # whether its draws are unlike the others', and by how many terms it differs


def _after(change: _Change, form: Form, goal: Term, context: Context) -> Theorem | None:
    changed = context.detach(change.law, level=Level.BINDERS)
    if not changed or not (equation := part_with("eq", changed)):
        return None
    context, mean = context.changed(rearranged=True).knowing([changed]), equation.claim.args[1]
    plain = _plain_mean(mean, context) or rules.reflexivity(mean)
    rest = with_replaced(form.polynomial, {change.atom: polynomial(plain.claim.args[1])})
    shared = [atom for atom in atoms_of(rest) if atom.op == "mean" and atom.args[0] is mean.args[0]]
    facts = None if context.descending else merge(rest, shared, goal.op, context, Level.BINDERS)
    facts = facts or list(filter(None, [context.prove(make(goal.op, ZERO, term_of(rest)), Level.BINDERS)]))
    return by_arithmetic([*facts, equation, plain, *form.facts], goal, context) if facts else None


def _changes(difference: Polynomial, same_draws: bool, context: Context) -> Iterator[_Change]:
    """Rules that give a mean the draws of another, or make afresh a draw that no other mean looks at."""
    means = context.foremost(_over_samples(difference))
    hints, draws = list(_hints(means)), list(map(draws_of, means))
    for atom in [_odd_one(means, difference)] if same_draws and means else means:
        others = [each for each in means if each is not atom]
        own = [each for each in _hints([atom]) if each not in set(_hints(others)) and _has_a_past(atom)]
        if not others or (len(set(draws)) == 1 and not same_draws and not own):
            continue
        for hint, law in _laws_for(atom, hints, context):
            mean = next(part.args[1] for part in conjuncts(law.claim.args[1]) if part.args[0] is atom)
            new = draws_of(mean)
            is_afresh = hint in own and new[:-1] == draws_of(atom) and not sample_size(new[-1])
            if (new == draws_of(atom)) == same_draws and (new in map(draws_of, others) or is_afresh):
                yield _Change(atom, law, (new not in draws, abs(_terms_in(mean) - sum(map(_terms_in, others)))))


def _has_a_past(mean: Term) -> bool:
    """Whether it looks at more than a few named draws, for which there are plainer rules."""
    uses = [part for part in subterms(_body(mean)) if any(arg.type.kind == "Seq" for arg in part.args)]
    return any(part.op not in ("at", "len") or part.loose for part in uses)


def _odd_one(means: list[Term], difference: Polynomial) -> Term:
    """A mean that is alone on its side, is short, and speaks of no changed sample."""
    is_positive = {atom: factor > 0 for monomial, factor in difference.items() for atom in monomial if atom in means}
    sides = list(is_positive.values())
    return min(means, key=lambda atom: (sides.count(is_positive[atom]), _terms_in(atom), "seq" in operators(atom)))


def _terms_in(mean: Term) -> int:
    return len(polynomial(_body(mean)))


def _hints(terms: list[Term]) -> Iterator[Term]:
    """A rule learns its place from a hypothesis `k >= 1`, and its signs from `len(e) = m`."""
    inside = [part for part in subterms(*terms) if part.loose]
    places = [part.args[-1] for part in inside if part.op in ("at", "recursion")]
    places += [side for part in inside if part.op == "eq" and "bound" in map(label, part.args) for side in part.args]
    places += [shifted(part.args[0].args[1], 1) for part in inside if _stops_short(part, terms)]
    for place in dict.fromkeys(each for each in places if each.type is INT and not each.loose and each is not ZERO):
        yield make("le", ONE, place)
    for signs in (var for var in free_variables(terms) if var.type is seq_of(INT)):
        yield equal(make("len", signs), unknown("size", INT))


def _stops_short(part: Term, terms: list[Term]) -> bool:
    """Whether it is a sum over all the draws but the last."""
    counts = filter(None, map(sample_size, subterms(*terms)))
    is_range = part.op == "sum" and part.args[0].op == "range" and not part.args[0].loose
    return is_range and any(whole_gap(part.args[0].args[1], count) == 1 for count in counts)


def _laws_for(atom: Term, hints: list[Term], context: Context) -> Iterator[tuple[Term | None, Theorem]]:
    wanted = equal(atom, VALUE)
    for way in context.laws.book.concluding(wanted, "symmetry"):
        for known in matches(way.patterns[0], wanted, Binding()):
            sides = [(each, each.args[0]) for each in way.rule.premises if is_comparison(each)]
            asking = [each for each, side in sides if side is ONE or side.op == "len"]
            hinted = [(hint, more) for each in asking for hint in hints for more in matches(each, hint, known)]
            for hint, binding in hinted if asking else [(None, known)]:
                if law := next(completions(way, wanted, binding, context), None):
                    yield hint, law


def _plain_mean(mean: Term, context: Context, samples: tuple[Term, ...] = ()) -> Theorem | None:
    """mean = the mean with what it asks of a changed sample read off, such as one entry or the past of a recursion."""
    at = draw(mean.args[0], [mean.args[1]], context)
    body = apply(mean.args[1], at.point)
    samples = (*samples, at.point) if at.point.type.kind == "Seq" else samples
    same = _plain_mean(body, at.context, samples) if body.op == "mean" else _plain(body, samples, at.context)
    return same and part_with("eq", related(at, "eq", body, same.claim.args[1], same))


def _plain(term: Term, samples: tuple[Term, ...], context: Context) -> Theorem | None:
    done = rules.reflexivity(term)
    for _ in range(MOST_READ_OFF):
        current = done.claim.args[1]
        parts = (each for each in subterms(current) if not each.loose)
        step = next(filter(None, (_read_off(part, samples, context) for part in parts)), None)
        if not (following := step and put_in(current, step, context)):
            break
        done = chained(done, following, context)
    return None if done.claim.args[1] is term else done


def _read_off(part: Term, samples: tuple[Term, ...], context: Context) -> Theorem | None:
    """An equation that takes the part to something plainer."""
    for value in _plainer_values(part, samples):
        is_other_rule = part.op == value.op == "recursion" and part.args[0] is not value.args[0]
        if found := (context.law if is_other_rule else context.prove)(equal(part, value)):
            return found
    return None


def _plainer_values(part: Term, samples: tuple[Term, ...]) -> list[Term]:
    op, args = part.op, part.args
    if op == "at" and args[0].op == "seq":
        return [apply(args[0].args[1], args[1])]
    if op == "ite" and _is_about_places(args[0]):
        return list(args[1:])
    if op == "recursion" and size(count := term_of(polynomial(args[2]))) < size(args[2]):
        return [make(op, *args[:2], count)]
    changed = [each for each in subterms(*args) if each.op == "seq" and not each.loose] if op in _OF_A_PAST else []
    unchanged = [replaced(part, {new: old}) for new in changed[:1] for old in samples if old.type is new.type]
    return [*unchanged, _one_step(*args)] if op == "recursion" and changed else unchanged


def _one_step(rule: Term, otherwise: Term, count: Term) -> Term:
    k = fresh(INT, rule, otherwise, count)
    is_earlier = make("and", make("le", ZERO, k), make("lt", k, count))
    earlier = abstract(k, make("ite", is_earlier, make("recursion", rule, otherwise, k), otherwise))
    return apply(apply(rule, count), earlier)


def _is_about_places(test: Term) -> bool:
    if test.op in CONNECTIVES:
        return all(map(_is_about_places, test.args))
    return is_comparison(test) and all(side.type is INT for side in test.args)
