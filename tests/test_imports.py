"""The directions in which the layers may import one another."""

import subprocess
import sys
from pathlib import Path

import grimp
import pytest

ROOT = Path(__file__).parent.parent
# What each package may import of `verifier`. All but the layers below `checking` may also use `report` and the options.
BELOW = {
    "logic": "",
    "kernel": "logic",
    "syntax": "logic runtime.cache",
    "elaboration": "logic syntax printing.printer runtime.cache runtime.library_files",
    "small_cases": "logic",
    "models": "small_cases",
    "automation": "logic kernel",
    "proofs": "logic kernel automation printing",
}
ENGINE = " ".join(BELOW.keys() - {"models"} | {"printing"})
ABOVE = {
    "runtime": "",
    "checking": f"{ENGINE} runtime",
    "auditing": f"{ENGINE} runtime checking",
    "teaching": f"{ENGINE} runtime checking auditing",
    "cli": "api runtime kernel.sympy_door",
}
LAYERS = {
    **{f"verifier.{layer}": {f"verifier.{name}" for name in names.split()} for layer, names in BELOW.items()},
    **{
        f"verifier.{layer}": {"report", "verifier.options", *(f"verifier.{name}" for name in names.split())}
        for layer, names in ABOVE.items()
    },
    "verifier.printing": {"verifier.logic", "verifier.syntax", "report.document"},
    "report": set(),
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
    assert {"z3", "sympy", "flint", "lark", "rich", "jinja2", "verifier.teaching"}.isdisjoint(loaded)


def test_a_deferred_engine_is_whole_when_more_of_it_is_asked_for() -> None:
    script = """
import sys
from verifier.cli.deferring import defer_engines
defer_engines()
import verifier.checking.examine
print(*sys.modules)
import flint, sympy, z3
from flint import fmpq
print(z3.simplify(z3.IntVal(1) + 1), flint.acb(3), sympy.QQ(8, 2), fmpq is flint.fmpq_mat([[1]])[0, 0].__class__)
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True)
    loaded, results = done.stdout.splitlines()
    assert {"z3.z3", "flint.types.acb_mat", "sympy"}.isdisjoint(loaded.split()) and "z3.z3core" in loaded.split()
    assert results == "2 3.00000000000000 4 True"
