"""The directions in which the layers may import one another."""

import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

import grimp
import pytest

from verifier.runtime import cache

ROOT = Path(__file__).parent.parent
# What each package may import of `verifier`. All but the layers below `checking` may also use `report` and the options.
BELOW = {
    "logic": "",
    "kernel": "logic",
    "syntax": "logic runtime.cache",
    "elaboration": "logic syntax printing.printer runtime.cache runtime.files runtime.library_files",
    "small_cases": "logic printing runtime.backstop",
    "models": "small_cases",
    "automation": "logic kernel runtime.cache runtime.backstop",
    "proofs": "logic kernel automation printing",
}
ENGINE = " ".join(BELOW.keys() - {"models"} | {"printing"})
ABOVE = {
    "runtime": "",
    "checking": f"{ENGINE} runtime",
    "auditing": f"{ENGINE} runtime checking",
    "teaching": f"{ENGINE} runtime checking auditing",
    "documents": f"{ENGINE} runtime checking",
    "editor": "api runtime checking documents teaching.goals elaboration syntax",
    "cli": "api runtime editor.server",
}
LAYERS = {
    **{f"verifier.{layer}": {f"verifier.{name}" for name in names.split()} for layer, names in BELOW.items()},
    **{
        f"verifier.{layer}": {"report", "verifier.options", *(f"verifier.{name}" for name in names.split())}
        for layer, names in ABOVE.items()
    },
    "verifier.printing": {"verifier.logic", "verifier.syntax", "report.document", "report.marks"},
    "report": {"verifier.api"},  # for Jupyter alone
}
PUBLIC_NAMES = {"verifier.syntax.loader"}


@pytest.mark.parametrize("layer", LAYERS)
def test_a_layer_imports_only_those_below_it(layer: str) -> None:
    graph = grimp.build_graph("verifier", "report", cache_dir=None)
    inside = {layer} | graph.find_descendants(layer)
    imported = set().union(*map(graph.find_modules_directly_imported_by, inside - PUBLIC_NAMES)) - inside - {"verifier"}
    allowed = tuple(f"{name}." for name in LAYERS[layer])
    assert [target for target in imported if not f"{target}.".startswith(allowed)] == []


def test_every_package_is_a_known_layer() -> None:
    packages = {f"verifier.{file.parent.name}" for file in (ROOT / "verifier").glob("*/__init__.py")}
    assert packages == set(LAYERS) - {"report"}


def test_the_command_starts_without_the_heavy_libraries() -> None:
    script = "import sys, verifier.cli.main; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout.split()
    assert {"z3", "sympy", "flint", "lark", "rich", "jinja2", "pygls", "verifier.teaching"}.isdisjoint(loaded)


def test_only_the_notebook_display_reaches_from_the_report_to_the_checker() -> None:
    graph = grimp.build_graph("verifier", "report", cache_dir=None)
    assert {name for name in graph.find_modules_that_directly_import("verifier.api") if "report" in name} == {
        "report.model"
    }


def test_the_cache_key_covers_all_the_code_that_finds_anything() -> None:
    graph = grimp.build_graph("verifier", "report", cache_dir=None)
    graph.remove_import(importer="report.model", imported="verifier.api")
    reached = {"verifier.checking.runner"} | graph.find_upstream_modules("verifier.checking.runner")
    covered = set(cache.checker_files())
    assert {find_spec(name).origin for name in reached} - covered <= {find_spec("report").origin}
    assert covered.isdisjoint(find_spec(name).origin for name in ("verifier.cli.main", "report.terminal"))
