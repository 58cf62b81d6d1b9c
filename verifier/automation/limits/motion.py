"""A variable on its way to a target: the claims that can be made about it, and the rules that give them."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import cached_property, wraps
from typing import TypeVar, cast

from verifier.automation.algebra import label, mentions, surface
from verifier.automation.context import Context
from verifier.automation.rules.book import Way
from verifier.automation.rules.patterns import Binding, matches, unknown, unknowns_in
from verifier.kernel import rules
from verifier.kernel.rules import Theorem
from verifier.logic.forms import FALSE, TRUE, apply, equal, negative
from verifier.logic.terms import Term, abstract, make, substitute
from verifier.logic.types import REAL, IllFormed, is_number

EVENTUALLY, TENDS, INFINITE, CONVERGES, LIM, BIG_O, APPROACHABLE, CONTINUOUS, LEADS_TO = NOTIONS = tuple(
    f"foundation.{name}"
    for name in (
        *("eventually", "tends", "tends_to_infinity", "converges", "lim", "bigO"),
        *("approachable", "continuous_at", "leads_to"),
    )
)
VALUE = unknown("limit", REAL)
DEEPEST = 80  # questions within questions
_ELEMENTARY = ("var", "num", "add", "mul", "inv", "pow", "exp", "log", "sqrt", "ite")
T = TypeVar("T")


def notion(term: Term) -> str | None:
    """Which of NOTIONS is at the top of the term."""
    return term.data if term.op == "defined" and term.data in NOTIONS else None


def signed(term: Term, sign: int) -> Term:
    return term if sign > 0 else negative(term)


class Motion:
    """Terms handed to its methods mention `point`, and the claims that it builds bind it."""

    def __init__(self, context: Context, domain: Term, way: Term) -> None:
        self.outer, self.domain, self.way = context, domain, way
        self.plain = context.remembered("without limits", lambda: _without_limits(context))
        self.point, self.inner = self.plain.at_member(domain, way.type.args[0].args[0], inside=False)
        self.gauge = apply(make("fst", way), self.point)
        self.goes_far, self.goes_near = (make("snd", way) is each for each in (FALSE, TRUE))
        self.memo: dict[object, object] = {}
        self.depth = 0
        self.cut_short: dict[object, int] = {}  # the budget that a failed search had, if it wanted more
        self.bases: set[Term] = set()  # what tends to infinity, and is not measured against anything else
        self.remainders: set[Term] = set()  # differences whose growth is known only as a whole
        self.rewritings: list[Theorem] = []  # eventual equations that expansions have used

    @staticmethod
    def of(context: Context, domain: Term, way: Term) -> Motion:
        return context.remembered(("motion", domain, way), lambda: Motion(context, domain, way))

    @cached_property
    def offset(self) -> Term | None:
        """x - a, if x goes to the point a."""
        gauge = self.gauge
        return gauge.args[1] if self.goes_near and gauge.op == "ite" and is_number(self.point.type) else None

    def moves(self, term: Term) -> bool:
        return mentions(term, self.point)

    def opaque(self, term: Term) -> list[Term]:
        """The moving numbers in a term of which only facts and rules can tell."""
        numbers = [part for part in surface(term) if is_number(part.type) and self.moves(part)]
        return [part for part in numbers if part.op not in _ELEMENTARY]

    def facts(self, *notions: str) -> list[Theorem]:
        """Latest first, whatever their way."""
        return [fact for claim, fact in reversed(list(self.outer.facts.items())) if notion(claim) in notions]

    def body(self, theorem: Theorem, place: int = 0) -> Term:
        return apply(theorem.claim.args[3 + place], self.point)

    def claim(self, name: str, *bodies: Term, value: Term | None = None) -> Term:
        """Raises IllFormed if no rule in scope speaks of the notion."""
        functions = [abstract(self.point, body) for body in bodies]
        return make(
            "defined", self._definition(name), self.domain, self.way, *functions, *filter(None, [value]), of=name
        )

    def _definition(self, name: str) -> Term:
        book = self.outer.laws.book
        if (key := ("definition", name, self.point.type)) not in book.memo:
            listed = [each for role in ("structural", "backward") for each in book.listed(role, f"defined {name}")]
            heads = (book.way(*each).patterns[0].args[0] for each in listed)
            generic = next((head for head in heads if head.type.args[0].args[0].kind == "Var"), None)
            if generic is None:
                raise IllFormed(f"no rule speaks of {name}")
            book.memo[key] = substitute(generic, {}, {generic.type.args[0].args[0]: self.point.type})
        return cast(Term, book.memo[key])

    def derive(self, wanted: Term, *given: Theorem | None) -> Theorem | None:
        """By a structural rule whose hypotheses are the given theorems, apart from conditions on fixed numbers."""
        if None in given:
            return None
        theorems = sorted(cast(Sequence[Theorem], given), key=lambda each: label(each.claim))
        self.outer.spend(0)
        for way in self.outer.laws.book.concluding(wanted, "structural"):
            premises = main_premises(way)
            if list(map(label, premises)) != [label(each.claim) for each in theorems]:
                continue
            found = matches(way.patterns[0], wanted, Binding())
            for premise, theorem in zip(premises, theorems, strict=True):
                found = [more for known in found for more in _matched(premise, theorem.claim, known)]
            for instance in filter(None, map(way.rule.instance, found)):
                if _is_as_wanted(instance.claim.args[1], wanted) and (result := self.plain.detach(instance, theorems)):
                    return result
        return None

    def identity(self, left: Term, right: Term) -> Theorem | None:
        """That two terms are equal at every member, if multiplying out shows it."""
        same = rules.reflexivity(left) if left is right else self.plain.follows([], equal(left, right))
        return same and self.plain.everywhere(self.point, self.domain, same)


def main_premises(way: Way) -> list[Term]:
    return sorted((each for each in way.rule.premises if each.op in ("defined", "forall", "differentiable")), key=label)


def _matched(premise: Term, claim: Term, known: Binding) -> list[Binding]:
    """A part such as fst(w)(x) shows its form only when w is put in."""
    return matches(premise, claim, known) or ([known] if known.filled(premise) is claim else [])


def _is_as_wanted(claim: Term, wanted: Term) -> bool:
    pairs = zip(claim.args, wanted.args, strict=False)
    return label(claim) == label(wanted) and all(ours is theirs or unknowns_in(theirs) for ours, theirs in pairs)


def _without_limits(context: Context) -> Context:
    """z3 can do nothing with these facts but unfold them, which slows every side condition."""
    return context.without(set(filter(notion, context.facts))).changed(references=())


def remembered(method: Callable[[Motion, Term], T | None]) -> Callable[[Motion, Term], T | None]:
    """Works each term out once. A search that comes back to the term in hand gets None."""

    @wraps(method)
    def once(motion: Motion, term: Term) -> T | None:
        key, search = (method.__name__, term), motion.outer.search
        if key not in motion.memo or (key in motion.cut_short and search.budget > 2 * motion.cut_short[key]):
            if motion.depth >= DEEPEST:
                return None
            motion.outer.spend(1)
            motion.memo[key], budget, stopped = None, search.budget, search.stopped
            motion.depth += 1
            motion.cut_short.pop(key, None)
            try:
                result = method(motion, term)
            except IllFormed:  # a law is not yet in scope, or a guess has the wrong type
                result = None
            finally:
                motion.depth -= 1
                del motion.memo[key]
            motion.memo[key] = result
            if not result and search.stopped > stopped:
                motion.cut_short[key] = budget
        return cast(T | None, motion.memo[key])

    return once
