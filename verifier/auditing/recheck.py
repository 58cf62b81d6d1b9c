"""The z3 queries that the proofs of a report stand on, as SMT-LIB files, and what cvc5 says to them.

This is a pass of its own, and never cached, so that it repeats the proofs that it speaks about.
"""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import partial
from hashlib import sha256
from pathlib import Path

from report.model import InputError, ItemResult, Report, UnusableInput, Verdict
from verifier.checking.parcel import Parcel
from verifier.checking.targets import Selection
from verifier.checking.trials import Trials
from verifier.kernel.rules import Query, Theorem
from verifier.kernel.smtlib import PREAMBLE, definitions, in_mode, lemmas, node
from verifier.logic.foundation import Foundation
from verifier.logic.items import Item
from verifier.options import Options
from verifier.proofs.check import check_item
from verifier.runtime.processes import preload
from verifier.runtime.workers import Lost, Workers
from verifier.small_cases.cases import SmallCases

SECONDS = 5  # of processor time for one query, enforced from outside, since cvc5 can ignore its own limit
_CERTIFIED = (Verdict.PROVED, Verdict.CONDITIONAL, Verdict.ASSUMED)

Scripts = Mapping[str, tuple[str, ...]]  # by the id of the item


@dataclass(frozen=True)
class Tally:
    """Of distinct queries."""

    queries: int
    confirmed: int = 0
    disputed: int = 0


def second_opinion(
    selection: Selection, report: Report, options: Options, *, recheck: bool, export: Path | None
) -> tuple[Report, Tally]:
    """An item whose proof cannot be repeated, or has a query that cvc5 disputes, gets a fault."""
    scripts, faults = _scripts(selection, report, options)
    distinct = list(dict.fromkeys(script for each in scripts.values() for script in each))
    if export:
        _write(scripts, export)
    answers = _answers(distinct, options) if recheck else {}
    for key, each in scripts.items():
        for script in each:
            if answers.get(script) == "sat":
                faults[key] = f"cvc5 finds a model of a query that z3 called unsat: {_file_name(key, script)}"

    def marked(results: Iterable[ItemResult]) -> tuple[ItemResult, ...]:
        return tuple(replace(r, fault=faults[r.id], ok=False) if r.id in faults else r for r in results)

    counts = Counter(answers.values())
    report = replace(report, items=marked(report.items), supports=marked(report.supports))
    return report, Tally(len(distinct), counts["unsat"], counts["sat"])


def _scripts(selection: Selection, report: Report, options: Options) -> tuple[Scripts, dict[str, str]]:
    by_id = {item.id: item for item in selection.loaded}
    keys = [result.id for result in (*report.items, *report.supports) if result.verdict in _CERTIFIED]
    strict = {item for item in selection.items if options.strict and not item.in_foundation}
    work = Parcel(_proof_scripts, selection.foundation, [by_id[key] for key in keys], strict, selection.foundation)
    scripts, faults = {}, {}
    with Workers(work, options) as workers:
        for number, answer in workers.each(len(keys)):
            if isinstance(answer, tuple):
                scripts[keys[number]] = answer
            else:
                cause = (answer.traceback or answer.reason) if answer else "it was not found again"
                faults[keys[number]] = f"its proof could not be repeated to get its queries: {cause}"
    return {key: scripts[key] for key in keys if key in scripts}, faults


def _proof_scripts(number: int, items: list[Item], strict: set[Item], foundation: Foundation) -> tuple[str, ...] | None:
    """A worker's task: proves the item again. None if that fails."""
    item = items[number]
    outcome = check_item(item, foundation, strict=item in strict, referee=Trials(item, SmallCases(item)))
    return tuple(dict.fromkeys(map(script_of, behind(outcome.theorems)))) if outcome.certified else None


def behind(theorems: Iterable[Theorem]) -> Iterator[Query]:
    pending, seen = list(theorems), set[Theorem]()
    for theorem in pending:
        if theorem not in seen:
            seen.add(theorem)
            pending += theorem.premises
            if theorem.query:
                yield theorem.query


def script_of(query: Query) -> str:
    """Only the facts that z3 said it needed are asserted, so that this claim of z3's is checked too."""
    nodes = list(map(node, query.declared))
    lines = [
        f"(set-logic {'QF_UFLIRA' if query.mode == 'linear' else 'QF_UFNRA'})",
        PREAMBLE,
        *definitions(nodes, query.mode, set()),
        *lemmas(nodes, query.mode),
        *(f"(assert {node(fact).name})" for fact in query.facts),
        f"(assert (not {node(query.goal).name}))",
        "(check-sat)\n",
    ]
    return in_mode("\n".join(lines), query.mode)


def _write(scripts: Scripts, folder: Path) -> None:
    try:
        folder.mkdir(parents=True, exist_ok=True)
        for key, each in scripts.items():
            for script in each:
                (folder / _file_name(key, script)).write_text(script, encoding="utf-8", newline="\n")
    except OSError as error:
        raise UnusableInput(InputError(str(folder), None, f"cannot write the queries: {error.strerror}")) from None


def _file_name(key: str, script: str) -> str:
    return f"{key.rpartition(':')[2]}-{sha256(script.encode()).hexdigest()[:12]}.smt2"


def _ask_cvc5(scripts: list[str], number: int) -> str:
    from verifier.auditing.cvc5_door import ask

    return ask(scripts[number])


def _answers(scripts: list[str], options: Options) -> dict[str, str]:
    preload("verifier.auditing.cvc5_door")
    answers = {}
    with Workers(partial(_ask_cvc5, scripts), replace(options, time_limit=SECONDS)) as workers:
        for number, answer in workers.each(len(scripts)):
            if isinstance(answer, Lost) and answer.traceback:
                raise RuntimeError(f"cvc5 did not take a query:\n{answer.traceback}")
            answers[scripts[number]] = "unknown" if isinstance(answer, Lost) else answer
    return answers
