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
