"""One item in full, and the list of the library."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby

from rich.console import Group, RenderableType
from rich.table import Column, Table
from rich.text import Text
from rich.tree import Tree

from report.goals import Goal
from report.model import Entry, ItemResult, Report, StepResult, Verdict
from report.terminal import problems
from report.text import Indented, instance_line, plain, present, verdict_style, verdict_text, where

_STRUCTURAL = ("fix", "suppose", "use", "obtain", "suffices", "case", "base", "step")
_TREE_DEPTH = 12  # a longer chain of citations would leave no room for the names


def render(report: Report, goals: Mapping[str, Sequence[Goal]] = {}) -> Iterator[RenderableType]:
    """`goals` are by the id of the item."""
    results = report.by_id
    for item in report.items:
        yield heading(item)
        yield outline(item, goals.get(item.id, ()))
        if item.uses:
            yield support_tree(item, results)
    yield from problems(report)


def title(item: ItemResult) -> Text:
    name = plain(
        f"{'pitfall' if item.is_pitfall else item.kind} {item.name}" + (f" of {item.repair}" if item.repair else ""),
        "bold",
    )
    return Text("  ").join([name, verdict_text(item)])


def heading(item: ItemResult) -> Group:
    lines = [item.title, item.source, where(item.place), *item.notes]
    details = [plain(line) for line in lines if line]
    instance = instance_line(item) if item.verdict is Verdict.PROVED else None
    return Group(title(item), *map(Indented, present([*details, instance])))


def outline(item: ItemResult, goals: Sequence[Goal] = ()) -> RenderableType:
    if not item.outline:
        return Indented(plain(f"shows {item.statement}"))
    table = Table.grid(Column(justify="right", style="dim"), Column(overflow="fold"), Column(), padding=(0, 2))
    after = {goal.step: goal for goal in reversed(goals)}  # the first; a later one is that of an outer block
    for index, step in enumerate(item.outline):
        ranges = f"ranges: {'; '.join(step.ranges)}" if step.ranges else None
        remarks = [ranges, f"by {', '.join(step.reasons)}" if step.reasons else None, step.note]
        below = [*(plain(remark, "dim") for remark in remarks if remark), *_goal_after(step, after.get(index))]
        line = Group(step_text(step), *(Indented(each, 2) for each in below))
        table.add_row(str(step.place.line), Indented(line, 2 * min(step.depth, 8)), _status(step))
    return table


def _goal_after(step: StepResult, goal: Goal | None) -> Iterator[Text]:
    if goal and step.kind in _STRUCTURAL:
        if step.kind == "step" and goal.induction_hypothesis:
            yield plain(f"induction hypothesis: {goal.induction_hypothesis}", "cyan")
        yield plain(f"goal: {goal.claim}", "cyan")


def step_text(step: StepResult) -> Text:
    body = f"{step.name}: {step.text}" if step.name and step.text and step.kind != "let" else step.text or step.name
    return Text(" ").join([plain(step.kind, "bold"), plain(body or "")])


def _status(step: StepResult) -> Text:
    if step.verdict is not Verdict.PROVED:
        return Text(step.verdict.value, verdict_style(step.verdict))
    if not step.obligations:
        return Text()
    return plain("defined" if step.in_statement else "+".join(step.engines) or "rules", "green")


def support_tree(item: ItemResult, results: Mapping[str, ItemResult]) -> Tree:
    """Each item's branch is drawn once."""
    drawn: set[str] = set()

    def grow(branch: Tree, parent: ItemResult, depth: int) -> None:
        for used in (results[key] for key in parent.uses):
            label = Text("  ").join([plain(used.name), verdict_text(used)])
            twig = branch.add(label)
            if used.id in drawn or depth == _TREE_DEPTH:
                label.append("  …" if used.uses else "", "dim")
            else:
                drawn.add(used.id)
                grow(twig, used, depth + 1)

    tree = Tree(plain(f"{item.name} rests on", "bold"))
    grow(tree, item, 1)
    return tree


def listing(entries: Sequence[Entry]) -> Iterator[RenderableType]:
    for module, group in groupby(entries, key=lambda entry: entry.module):
        table = Table.grid(Column(overflow="fold"), Column(style="dim"), Column(overflow="fold"), padding=(0, 2))
        for entry in group:
            table.add_row(plain(entry.name), entry.kind, plain(entry.title or entry.statement))
        yield Group(plain(module, "bold"), Indented(table, 1))
