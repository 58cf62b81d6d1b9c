"""Exercise sheets: a result as its author wrote it, with part of the proof blanked or spoilt."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from random import Random

from lark import Token

from report.document import Mark, Sheet
from report.model import InputError, ItemResult, UnusableInput, Verdict
from verifier.checking.identity import Identity
from verifier.checking.results import check_selection
from verifier.checking.targets import place_of, select_text
from verifier.logic.items import HOLE
from verifier.options import Options
from verifier.syntax.tree import plain
from verifier.teaching import reviews, sheets
from verifier.teaching.marker import Marker
from verifier.teaching.scaffolds import MISSING_LINE
from verifier.teaching.source_tree import Edit, Node, Original, branches, descendants, edited, extent, name_of, tokens

_TASKS = {
    "proof": "Replace todo with a proof.",
    "steps": "Some steps are missing. Supply them wherever todo stands.",
    "reasons": "Replace each todo with the facts or results that justify its step.",
    "error": "One step of this proof is false. Find it and mend it.",
}
_SLIPS = {"<=": "<", ">=": ">", "+": "-", "-": "+", "*": "+", "/": "*"}
_MOST_SLIPS = 12  # each takes a check


def exercise(target: str, task: str, seed: int, options: Options) -> Sheet:
    if task not in _TASKS:
        raise ValueError(f"the task is one of {', '.join(_TASKS)}")
    options = replace(options, strict=False)
    maker = _Maker(Original(target), task, Random(seed), options)
    result = check_selection(maker.original.selection, options).items[0]
    if result.in_foundation:
        raise maker.refusal("is part of the foundation, which every step may use, so it makes no exercise")
    if result.verdict not in (Verdict.PROVED, Verdict.CONDITIONAL) or result.kind == "erratum":
        raise maker.refusal(f"is {result.verdict}, and an exercise needs a result with a sound proof")
    maker.fit_terms()
    if task == "error":
        return maker.with_error()
    blanks: dict[str, Callable[[], list[Edit]]] = {"proof": maker.proof, "steps": maker.steps, "reasons": maker.reasons}
    edits = blanks[task]()
    if not edits:
        raise maker.refusal(f"has no {task} to blank; blank the whole proof instead")
    return maker.reviewed(maker.sheet(edits))


class _Maker:
    def __init__(self, original: Original, task: str, random: Random, options: Options) -> None:
        self.original, self.task, self.random, self.options = original, task, random, options
        self.argument = branches(original.node, "reason", "proof")  # what follows the statement
        self.terms: list[str] = []  # lines for the sheet's header

    def fit_terms(self) -> None:
        """Allows what the original proof cites, and the smallest steps at which that proof gets full marks."""
        blank = self.sheet(self.proof())
        marker = self._marker(blank)
        cited = dict.fromkeys(each.item for each in Identity(self.original.item, ()).references if each.item)
        laws = [
            each.name
            for each in cited
            if each.in_foundation and marker.assessor(marker.questions[0]).is_the_answer(each)
        ]
        allowing = [f"allow {', '.join(laws)}"] if laws else []
        if any(each.word == "steps" for each in self.original.item.stipulations):
            self.terms = allowing
            return
        for size in ("normal", "large", "any"):
            self.terms = [f"steps {size}", *allowing]
            if self._mark_of_original(self.sheet(self.proof())).credit == 1:
                return
        self.terms = ["steps normal", *allowing]

    def _marker(self, sheet: str) -> Marker:
        path = Path(self.original.item.span.file)
        selection = select_text(sheet, str(path), path.parent, self.original.selection.loader)
        return Marker(path, selection, {self.original.item.name: True}, self.options)

    def _mark_of_original(self, sheet: str) -> Mark:
        return self._marker(sheet).marks(lambda: self.sheet([]), "answer", isolate=True)[self.original.item.name]

    def reviewed(self, text: str, *said: str) -> Sheet:
        """The sheet, with what its lecturer should know."""
        remarks = [*said, *reviews.shortcuts(self._marker(text), self.options).get(0, ())]
        if fault := self._mark_of_original(text).fault:
            remarks.append(f"The original proof would not get full marks on this sheet: {fault}")
        elif self.terms[:1] in (["steps large"], ["steps any"]):
            remarks.append(f"The sheet says `{self.terms[0]}`, as the original proof takes several moves at once.")
        return Sheet(text, "\n".join(remarks) or None)

    def refusal(self, why: str) -> UnusableInput:
        item = self.original.item
        place = place_of(item.span, self.original.selection.lines)
        return UnusableInput(InputError(place.file, place, f"{item.name} {why}"))

    def sheet(self, edits: Sequence[Edit]) -> str:
        text, (start, end) = self.original.text, extent(self.original.node)
        needed = _needed(self.original.declarations, self.original.node)
        imports, others = (
            [text[slice(*extent(n))] for n in needed if (n.data == "import_") is kind] for kind in (True, False)
        )
        terms = "".join(f"\n  {line}" for line in self.terms)
        heading_end = extent(
            [each for each in self.original.node.children if isinstance(each, Token) and each != "shows"][-1]
        )[1]
        item = edited(text[:end], [*edits, Edit(heading_end, heading_end, terms)])[start:]
        heading = f"# Exercise: {self.original.item.name}. {_TASKS[self.task]}\n"
        heading += "# Leave the statements and the imports as they are. You may add lemmas of your own."
        return "\n\n".join(filter(None, [heading, "\n".join(imports), *others, item])) + "\n"

    def proof(self) -> list[Edit]:
        cited = {each.name: each.item for each in Identity(self.original.item, ()).references if each.item}
        written = {str(node.children[0]) for node in self._parts("reference")}
        terms = sheets.question(self.original.item, self.original.selection, is_open=True)
        helpful = [name for name, result in cited.items() if name in written and not terms.forbids(result)]
        hint = f'  "These may help: {", ".join(helpful)}."' if helpful else ""
        _, start = extent(branches(self.original.node, "expr")[0])
        return [Edit(start, extent(self.original.node)[1], f"\nproof\n  {HOLE}{hint}\nqed")]

    def reasons(self) -> list[Edit]:
        """All but those that the marker would not accept back, as their steps do not need them."""
        edits = [Edit(*extent(node), HOLE) for node in self._parts("references")]
        spare = (
            {comment.text.strip() for comment in self._mark_of_original(self.sheet(edits)).comments} if edits else ()
        )
        text = self.original.text

        def is_spare(edit: Edit) -> bool:
            lines = text[text.rfind("\n", 0, edit.start) + 1 : text.find("\n", edit.end) % (len(text) + 1)]
            return any(line.strip() in spare for line in lines.split("\n"))

        return [edit for edit in edits if not is_spare(edit)]

    def steps(self) -> list[Edit]:
        """About half of the `have`s and `calc`s. A named one keeps its claim, as later steps may cite it."""
        simple = [node for node in self._parts("have", "calc") if not branches(node, "proof")]
        edits = []
        for node in self.random.sample(simple, (len(simple) + 1) // 2):
            start, end = extent(node)
            if node.data == "calc" and (links := _links(node)):
                edits += self._shortened(links)
            elif node.data == "have" and not branches(node, "label"):
                edits.append(Edit(start, end, HOLE))
            elif node.data == "have" or descendants(node, "references"):
                _, claim_end = extent(branches(node, "expr", "run")[-1])
                margin = "\n" + " " * (node.meta.column - 1)
                edits.append(
                    Edit(
                        claim_end,
                        end,
                        f"{margin}proof{margin}  {HOLE}{margin}qed" if node.data == "have" else f"  by {HOLE}",
                    )
                )
        return edits

    def _shortened(self, links: Sequence[Node]) -> list[Edit]:
        """One middle term goes, and the two links around it become one."""
        place = self.random.randrange(len(links) - 1)
        first, second = (tokens(link)[0] for link in links[place : place + 2])
        joined = next(
            (token for token in (first, second) if plain(token) in "<>"), first if plain(second) == "=" else second
        )
        end = extent(links[place + 1])[1]
        reason = next((extent(node)[0] for node in branches(links[place + 1], "reason") if node.children), end)
        term = self.original.text[extent(second)[1] : reason].strip()
        return [
            Edit(
                extent(first)[0],
                end,
                f'{joined:2} {term}\n{" " * ((first.column or 1) + 2)}by {HOLE}  "{MISSING_LINE}"',
            )
        ]

    def with_error(self) -> Sheet:
        """Only a slip that small cases show to be false is planted."""
        slips = list(self._slips())
        self.random.shuffle(slips)
        for token, wrong in slips[:_MOST_SLIPS]:
            text = self.sheet([Edit(*extent(token), wrong)])
            result = self._checked(text)
            if result and result.verdict is Verdict.FLAWED:
                sound = self.sheet([]).split("\n")
                line = next(
                    n for n, pair in enumerate(zip(text.split("\n"), sound, strict=True), 1) if len(set(pair)) > 1
                )
                return self.reviewed(text, f"The error is on line {line}: {wrong} stands where {token} should.")
        raise self.refusal("gave no slip that small cases show to be false; try another seed, or blank a part")

    def _slips(self) -> Iterator[tuple[Token, str]]:
        for step in self._parts("have", "calc"):
            for token in (token for claim in branches(step, "expr", "run", "infix") for token in tokens(claim)):
                if token.type == "NUMBER" and token.isdigit():
                    yield token, str(int(token) + 1)
                elif plain(token) in _SLIPS:
                    yield token, _SLIPS[plain(token)]

    def _checked(self, text: str) -> ItemResult | None:
        report = check_selection(self.original.reloaded(text), self.options)
        return report.items[0] if report.items else None

    def _parts(self, *kinds: str) -> list[Node]:
        return [node for part in self.argument for node in descendants(part, *kinds)]


def _needed(declarations: Sequence[Node], target: Node) -> list[Node]:
    """The imports, and the earlier declarations that the target mentions, however indirectly."""
    mentioned, kept = set(map(str, tokens(target))), []
    for node in reversed(declarations):
        earlier = extent(node) < extent(target)
        if node.data == "import_" or (earlier and {name_of(node), str(node.children[1])} & mentioned):
            kept.append(node)
            mentioned |= set(map(str, tokens(node)))
    return kept[::-1]


def _links(calc: Node) -> list[Node]:
    """Each link as a tree of its own, from its relation to its reason. Empty if there is no middle term to drop."""
    pieces = [
        piece
        for part in branches(calc, "run", "infix", "reason")
        for piece in (branches(part) if part.data == "run" else [part])
    ]
    words = {plain(tokens(piece)[0]) for piece in pieces if piece.data == "infix"}
    cuts = words & {"iff", "implies"} or {"=", "<=", "<", ">=", ">", "subset"}
    links: list[Node] = []
    for piece in pieces:
        if piece.data == "infix" and plain(tokens(piece)[0]) in cuts:
            links.append(Node("link", []))
        if links:
            links[-1].children.append(piece)
    return links if len(links) > 1 else []
