"""Changes one thing in a statement of the library, keeps its proof, and asks both the small cases and the prover.

    python tests/mutate.py [--count 1000] [--seed 0] [--jobs 2] [NAME]...

Exits with 1 if the kernel certifies a mutant that the small cases refute, or if the checker raises an exception.
"""

import os
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from random import Random

import click
from msgspec.structs import replace

from verifier.elaboration.loader import Loader, Module
from verifier.logic.items import Assume, Item, Let, hypothesis_of
from verifier.logic.terms import Term
from verifier.options import Options
from verifier.proofs.check import check_item
from verifier.runtime.workers import Lost, Workers
from verifier.small_cases.cases import SmallCases
from verifier.syntax.errors import BadInput

FLIPS = {
    "<=": ["<", ">="],
    ">=": [">", "<="],
    "<": ["<=", ">"],
    ">": [">=", "<"],
    "=": ["!=", "<"],
    "!=": ["="],
    "+": ["-"],
    "and": ["or"],
    "forall": ["exists"],
    "exists": ["forall"],
}
_TOKEN = re.compile(r"#.*|->|[<>!]?=|[<>+]|[^\W\d][\w']*|\d+(\.\d+)?")
CAUGHT, UNSOUND, NOT_REFUTED, ILL_FORMED = "refuted and not certified", "UNSOUND", "not refuted", "ill-formed"


@dataclass(frozen=True)
class Mutant:
    module: Module
    name: str
    start: int
    end: int
    replacement: str

    def __str__(self) -> str:
        text = self.module.text
        line, column = text.count("\n", 0, self.start) + 1, self.start - text.rfind("\n", 0, self.start)
        return f"{self.module.file}:{line}:{column} {self.name}: {text[self.start : self.end]} -> {self.replacement}"


def mutants(module: Module, item: Item) -> Iterator[Mutant]:
    starts = [0, *(found.end() for found in re.finditer("\n", module.text))]
    hypotheses = [entry.formula.span for entry in item.header if isinstance(entry, Assume)]
    for span in (*hypotheses, *(entry.span for entry in item.header if isinstance(entry, Let)), item.shows.span):
        if span.file != module.file:
            continue
        start, end = starts[span.line - 1] + span.column - 1, starts[span.end_line - 1] + span.end_column - 1
        if span in hypotheses:
            yield Mutant(module, item.name, start, end, "true")
        for token in _TOKEN.finditer(module.text, start, end):
            word = token[0]
            for other in [f"({word} + 1)", f"({word} - 1)"] if word[0].isdigit() else FLIPS.get(word, []):
                yield Mutant(module, item.name, *token.span(), other)


def sample(loader: Loader, names: Sequence[str], count: int, seed: int) -> list[Mutant]:
    """From the named items, or from the whole library."""
    items = [(module, item) for module in loader.library() for item in module.items if item.kind != "erratum"]
    every = [each for module, item in items if not names or item.name in names for each in mutants(module, item)]
    return Random(seed).sample(every, min(count, len(every)))


def is_refuted(item: Item) -> bool:
    """Whether a small case shows the statement to be false or undefined."""
    claims: list[tuple[Term, list[Term]]] = []
    known: list[Term] = []
    for entry in item.header:
        claims += [(each.term, known) for each in entry.formula.conditions] if isinstance(entry, Assume) else []
        known = [*known, *filter(None, [hypothesis_of(entry)])]
    claims += [(each.term, known) for each in (*item.shows.conditions, item.shows)]
    cases = SmallCases(item)
    return any(cases.test(*claim, thorough=thorough).counterexample for thorough in (False, True) for claim in claims)


def loaded(loader: Loader, mutant: Mutant) -> tuple[Module, Item] | None:
    """None if it is bad input."""
    text = mutant.module.text
    try:
        module = loader.load_text(text[: mutant.start] + mutant.replacement + text[mutant.end :])
    except BadInput:
        return None
    # A changed axiom has to be proved like anything else.
    return module, next(replace(item, kind="lemma") for item in module.items if item.name == mutant.name)


def outcome(loader: Loader, mutant: Mutant) -> str:
    if not (read := loaded(loader, mutant)):
        return ILL_FORMED
    module, item = read
    if not is_refuted(item):
        return NOT_REFUTED

    def is_accepted(each: Item) -> bool:
        """A change to a setting also reaches the neighbours that the mutant cites, so those must hold too."""
        found = check_item(each, loader.foundation())
        neighbours = (replace(used, kind="lemma") for used in found.uses if used in module.items)
        return found.certified and all(map(is_accepted, neighbours))

    return UNSOUND if is_accepted(item) else CAUGHT


@click.command(help=__doc__)
@click.argument("names", nargs=-1)
@click.option("--count", default=1000, show_default=True)
@click.option("--seed", default=0, show_default=True)
@click.option("--jobs", default=os.cpu_count() or 1)
@click.option("--time-limit", default=60.0, show_default=True, help="Seconds of processor time for one mutant.")
def main(names: tuple[str, ...], count: int, seed: int, jobs: int, time_limit: float) -> None:
    os.environ["VERIFIER_WORKERS"] = "fork"  # the mutants refer to this process's loader
    loader, tally = Loader(), Counter[str]()
    chosen = sample(loader, names, count, seed)
    with Workers(lambda number: outcome(loader, chosen[number]), Options(jobs=jobs, time_limit=time_limit)) as workers:
        for number, answer in workers.each(len(chosen)):
            kind = answer if isinstance(answer, str) else "CRASH" if answer.traceback else "unfinished"
            tally[kind] += 1
            click.echo(f"{kind}: {chosen[number]}")
            if isinstance(answer, Lost):
                click.echo(answer.traceback or answer.reason)
    click.echo(f"{len(chosen)} mutants: " + ", ".join(f"{total} {kind}" for kind, total in tally.most_common()))
    raise SystemExit(bool(tally[UNSOUND] or tally["CRASH"]))


if __name__ == "__main__":
    main()
