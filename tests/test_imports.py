"""The directions in which the layers may import one another."""

import subprocess
import sys
from pathlib import Path

import grimp
import pytest

ROOT = Path(__file__).parent.parent
LAYERS = {
    "verifier.logic": set(),
    "verifier.syntax": {"verifier.logic", "verifier.cache"},
    "verifier.kernel": {"verifier.logic"},
    "verifier.models": {"verifier.logic"},
    "verifier.automation": {"verifier.logic", "verifier.kernel"},
    "verifier.proofs": {"verifier.logic", "verifier.kernel", "verifier.automation", "verifier.syntax.printer"},
    "verifier.teaching": {"verifier", "report"},
    "report": set(),
}


@pytest.mark.parametrize("layer", LAYERS)
def test_a_layer_imports_only_those_below_it(layer: str) -> None:
    graph = grimp.build_graph("verifier", "report", cache_dir=None)
    inside = {layer} | graph.find_descendants(layer)
    imported = {target for module in inside for target in graph.find_modules_directly_imported_by(module)} - inside
    allowed = tuple(f"{name}." for name in LAYERS[layer])
    assert [target for target in imported if not f"{target}.".startswith(allowed)] == []


def test_every_package_is_a_known_layer() -> None:
    packages = {f"verifier.{file.parent.name}" for file in (ROOT / "verifier").glob("*/__init__.py")}
    assert packages == set(LAYERS) - {"report"}


def test_the_command_starts_without_the_heavy_libraries() -> None:
    script = "import sys, verifier.cli; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout.split()
    assert {"z3", "sympy", "flint", "lark", "rich", "jinja2", "verifier.teaching"}.isdisjoint(loaded)


def test_a_deferred_engine_is_whole_when_more_of_it_is_asked_for() -> None:
    script = """
import sys
from verifier.deferring import defer_engines
defer_engines()
import verifier.examine
print(*sys.modules)
import flint, sympy, z3
from flint import fmpq
print(z3.simplify(z3.IntVal(1) + 1), flint.acb(3), sympy.QQ(8, 2), fmpq is flint.fmpq_mat([[1]])[0, 0].__class__)
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True)
    loaded, results = done.stdout.splitlines()
    assert {"z3.z3", "flint.types.acb_mat", "sympy"}.isdisjoint(loaded.split()) and "z3.z3core" in loaded.split()
    assert results == "2 3.00000000000000 4 True"
