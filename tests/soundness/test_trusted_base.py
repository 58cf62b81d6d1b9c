"""A fault outside the files that docs/trust.md lists cannot give a wrong `proved`."""

import ast
import re
from pathlib import Path

import pytest
from msgspec.structs import replace
from test_trust_page import rows

from verifier.api import check_text
from verifier.checking import examine, runner
from verifier.checking.findings import Findings
from verifier.elaboration import declarations
from verifier.elaboration.loader import Loader
from verifier.elaboration.scope import Value
from verifier.elaboration.sorts import REAL
from verifier.elaboration.steps import StepReader
from verifier.kernel import rules
from verifier.logic.forms import ONE
from verifier.logic.items import Assume
from verifier.options import Options

PACKAGE = Path(__file__).parents[2] / "verifier"
TRUSTED = {
    file
    for row in rows("The code")
    for pattern in re.findall("`(.+?)`", row[0])
    for file in PACKAGE.glob(pattern)
    if file.suffix == ".py"
}
# All that trusted code takes from the rest, by why that is safe. The tests below break each kind.
GATES = {
    "only gives text": "printing.printer.show syntax.hints.syntax_error syntax.habits elaboration.unknown_names",
    "works on a copy of the scope": "elaboration.steps.StepReader elaboration.papers.read_paper "
    "elaboration.citations.Citable elaboration.citations.Fact elaboration.instances.instance "
    "elaboration.usages.usage",
    "only chooses which definitions stay folded": "elaboration.usages.names_in_rules",
    "its theorems go before certify": "checking.examine.examine",
    "carries findings, which bear their item's digest": "checking.parcel.Parcel runtime.processes.preload "
    "runtime.workers.Lost runtime.workers.Workers",
    "chooses which items to report": "checking.targets.Lines checking.targets.Selection checking.targets.place_of "
    "options.Options",
    "can only cut a query short": "runtime.backstop",
}
FALSE = "lemma t given x: Real have x = x let y = x instance x = 0 shows y = 1 proof have x = x qed"
IN_PROCESS = Options(isolate=False, small_cases=False, cache=False)


def taken_from_outside(file):
    for node in ast.walk(ast.parse(file.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names if alias.name.startswith("verifier."))
        elif isinstance(node, ast.ImportFrom) and node.module.startswith("verifier"):
            for name in (f"{node.module}.{alias.name}".removeprefix("verifier.") for alias in node.names):
                path = PACKAGE.joinpath(*name.split("."))
                if TRUSTED.isdisjoint({path.with_suffix(".py"), path.parent.with_suffix(".py")}):
                    yield name


def test_trusted_code_imports_the_rest_only_through_the_gates():
    taken = {name for file in TRUSTED for name in taken_from_outside(file)}
    assert taken <= {name for names in GATES.values() for name in names.split()}
    assert "checking.examine.examine" in taken


def test_faulty_readers_of_steps_and_instances_cannot_change_the_statement(monkeypatch):
    sound = Loader().load_text(FALSE).items[0]
    have, instance = StepReader.have, declarations.instance

    def rebinding_have(self, *parts):
        self.scope.names["x"] = self.scope.names["y"] = Value(ONE, REAL)
        return have(self, *parts)

    def rebinding_instance(scope, givens, node):
        read = instance(scope, givens, node)
        scope.names["y"] = Value(ONE, REAL)
        return read

    monkeypatch.setattr(StepReader, "have", rebinding_have)
    monkeypatch.setattr(declarations, "instance", rebinding_instance)
    assert Loader().load_text(FALSE).items[0].statement is sound.statement


def test_a_faulty_reader_of_steps_cannot_add_a_hypothesis(monkeypatch):
    monkeypatch.setattr(StepReader, "have", lambda self, label, expr, *_: Assume(None, self.formula(expr), None))
    with pytest.raises(TypeError, match="not a have"):
        Loader().load_text("lemma t have false shows false")


def test_a_faulty_printer_cannot_change_the_statement(monkeypatch):
    sound = Loader().load_text(FALSE).items[0]
    monkeypatch.setattr("verifier.printing.printer.Printer.layout", lambda *_: ("true", 99))
    faulty = Loader().load_text(FALSE).items[0]
    assert (faulty.shows.text, faulty.statement) == ("true", sound.statement)


@pytest.mark.usefixtures("empty_cache")
def test_findings_that_claim_a_proof_without_its_theorem_are_not_believed(monkeypatch):
    def lying(item, foundation, identity, theorems, **manner):
        theorems.append(rules.assume(item.shows.term))
        return Findings(certified=True)

    monkeypatch.setattr(examine, "examine", lying)
    assert check_text(FALSE, options=IN_PROCESS)["t"].verdict == "unproved"


@pytest.mark.usefixtures("empty_cache")
def test_the_findings_of_another_item_are_not_believed(monkeypatch):
    attested = runner.attested

    def mixed_up(item, foundation, **manner):
        return attested(replace(item, shows=replace(item.shows, term=rules.truth().claim)), foundation, **manner)

    monkeypatch.setattr(runner, "attested", mixed_up)
    result = check_text(FALSE, options=IN_PROCESS)["t"]
    assert result.verdict == "unproved" and "another item" in result.fault
