"""Writes a link as a lemma, with its conditions and the relations that it uses as hypotheses."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from graphlib import CycleError, TopologicalSorter

from msgspec.structs import replace

from verifier.documents.judging import conditions
from verifier.documents.judging.equations import Attempt, Fact, Rule
from verifier.documents.judging.judgement import Use
from verifier.documents.judging.points import Points
from verifier.documents.judging.steps import helpful_steps
from verifier.documents.judging.trees import relation, symbols
from verifier.documents.judging.values import Point
from verifier.documents.notation.statement import statement
from verifier.documents.notation.tree import Node

USED = "used"  # starts the name of a hypothesis that is the document's own
_DECLARATION = re.compile(r"(?:given|random) ([\w']+): (.*)")


@dataclass(frozen=True)
class Plan:
    """How a link should follow: from equations put in, from other relations, and under conditions."""

    claim: Node
    attempt: Attempt
    points: Points
    premises: Sequence[tuple[Fact, Node]] = ()  # each with the instance that is needed
    conditions: Sequence[Node] = ()
    point: Point | None = None  # that meets the premises
    supposes_convergence: bool = True
    unknowns: tuple[Rule, ...] = ()  # what each unknown in the claim stands for
    is_pointwise: bool = False

    @property
    def facts(self) -> list[Fact]:
        return list(dict.fromkeys([*(rule.fact for rule in self.attempt.rules), *(fact for fact, _ in self.premises)]))


@dataclass(frozen=True)
class Lemma:
    text: str
    reading: str
    conditions: tuple[str, ...]
    uses: tuple[Use, ...]
    remark: str  # how the reading differs from the link


def lemma(plan: Plan) -> Lemma:
    """Raises Unread if the shapes do not fit together."""
    attempt, claim = plan.attempt, plan.claim
    plan.points.renewed()
    lets = _definitions(attempt)
    taken = [(rule.fact, each) for rule, some in zip(attempt.rules, attempt.instances, strict=True) for each in some]
    assumed = [(fact, each) for fact, each in taken if all(fact is not rule.fact for rule in lets)] + [*plan.premises]
    unfolded = Attempt(claim, tuple(reversed(lets))).applied(claim)
    # The prover puts in an equation between numbers by itself, but under a binder it needs to be shown where.
    is_staged = any(
        each.op == "forall" or each.args[0].shape for _, each in assumed[: len(assumed) - len(plan.premises)]
    )
    is_staged &= claim.op == "relation"
    core = attempt.claim if is_staged else unfolded
    known = [each for _, each in assumed]
    needed = conditions.without_repeats(_conditions(plan, [core, claim, *known]), known)
    steps = [*_replacements(attempt, unfolded)] if is_staged else []
    steps += helpful_steps(core, plan.points)
    steps += [core] if is_staged and core.args[0] != core.args[1] else []
    defining = [(rule.fact, relation(rule.old, "=", rule.new)) for rule in lets]
    parts = [part for rule in lets for part in (rule.old, rule.new, *rule.old.args)]
    trees = list(dict.fromkeys([claim, *needed, *(each for _, each in [*assumed, *defining]), *parts, *steps]))
    written = statement(trees)
    text = dict(zip(trees, written.texts, strict=True))

    declared = {found[1]: found for line in written.header if (found := _DECLARATION.fullmatch(line))}
    names = [text[rule.old].partition("(")[0] for rule in lets]
    lines = [found[0] for name, found in declared.items() if name not in names]
    for name, rule in zip(names, lets, strict=True):
        parameters = ", ".join(f"{text[arg]}: {declared[text[arg]][2]}" for arg in rule.old.args)
        lines.append(f"let {name}{f'({parameters})' if parameters else ''} = {text[rule.new]}")
    lines += [line for line in written.header if not _DECLARATION.fullmatch(line)]
    lines += [f"assume {text[each]}" for each in needed]
    lines += [f"assume {USED}{number}: {text[each]}" for number, (_, each) in enumerate(assumed, 1)]
    proof = "".join(f"  have {text[each]}\n" for each in dict.fromkeys(steps) if each != claim)
    cited = f" by {', '.join(f'{USED}{number}' for number in range(1, len(assumed) + 1))}" if assumed else ""
    whole = "".join(f"  {line}\n" for line in [*lines, f"shows {text[claim]}"])

    readings = {fact: [text[each] for own, each in [*assumed, *defining] if own is fact] for fact in plan.facts}
    standard = [each for fact, some in readings.items() if not fact.use for each in some]
    uses = [replace(fact.use, reading=" and ".join(dict.fromkeys(some))) for fact, some in readings.items() if fact.use]
    sizes = [line.removeprefix("assume ") for line in written.header if line.startswith("assume ")]
    shown = tuple(dict.fromkeys([*standard, *(text[each] for each in needed), *sizes]))
    remark = "; ".join(_remarks(plan))
    return Lemma(f"lemma link\n{whole}proof\n{proof}qed{cited}\n", text[claim], shown, tuple(uses), remark)


def _remarks(plan: Plan) -> Iterator[str]:
    if plan.is_pointwise:
        yield "it is proved at each point of the range, which gives the link wherever both sides exist"
    for rule in plan.unknowns:
        yield " stands for ".join(statement([rule.old, rule.new]).texts)


def _definitions(attempt: Attempt) -> list[Rule]:
    """The equations that can be a `let`, which costs the prover nothing. Each stands after those that it mentions."""
    rules, left = list(dict.fromkeys(attempt.rules)), symbols(attempt.claim)

    def key(rule: Rule) -> tuple[str, int]:
        return rule.old.name, len(rule.old.args)

    def keeps_type(rule: Rule) -> bool:
        return rule.old.sort == "real" or conditions.is_whole(rule.new)

    plain = {key(rule): rule for rule in rules if rule.is_definition and key(rule) not in left and keeps_type(rule)}
    plain = {name: rule for name, rule in plain.items() if sum(key(each) == name for each in rules) == 1}
    try:
        order = TopologicalSorter({name: sorted(rule.gives & plain.keys()) for name, rule in plain.items()})
        return [plain[name] for name in order.static_order()]
    except CycleError:
        return []


def _replacements(attempt: Attempt, claim: Node) -> Iterator[Node]:
    """Each side equals what it becomes, where that takes more than an equation as it stands."""
    instances = {each for some in attempt.instances for each in some}
    for side, final in zip(claim.args, attempt.claim.args, strict=True):
        if side != final and relation(side, "=", final) not in instances:
            yield relation(side, "=", final)


def _conditions(plan: Plan, trees: Sequence[Node]) -> Iterator[Node]:
    attempt, points = plan.attempt, plan.points
    point = plan.point or next((point for point, _ in points.defined(attempt.claim)), points.point(0))

    def holds(condition: Node) -> bool:
        return bool(point.holds(attempt.applied(Attempt(condition, plan.unknowns[::-1]).applied(condition))))

    yield from plan.conditions
    if (attempt.claim.name == "=" or plan.is_pointwise) and not plan.premises:
        yield from filter(holds, conditions.needed_signs(attempt.claim, points))
        yield from conditions.needed_symmetries(attempt.claim, points)
    for tree in trees:
        found = conditions.definedness(tree, holds)
        yield from (
            each
            for each in found
            if plan.supposes_convergence or each.op not in ("integrable", "summable", "converges")
        )
