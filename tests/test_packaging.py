"""What is installed is complete. In CI the package is installed from a wheel, so this covers the wheel."""

import re
import subprocess
import sys
import sysconfig
import tomllib
from importlib.metadata import packages_distributions
from pathlib import Path

import grimp

ROOT = Path(__file__).parent.parent
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]


def test_the_installed_command_finds_the_whole_library(tmp_path: Path) -> None:
    command = [Path(sysconfig.get_path("scripts"), "verifier"), "list"]
    listing = subprocess.run(command, cwd=tmp_path, capture_output=True, encoding="utf-8", check=True).stdout
    files = (ROOT / "theorems").rglob("*.proof")
    with_items = (file for file in files if re.search(r"(?m)^\s*shows ", file.read_text(encoding="utf-8")))
    modules = {".".join(file.relative_to(ROOT / "theorems").with_suffix("").parts) for file in with_items}
    assert modules
    assert modules <= {line.strip() for line in listing.splitlines()}


def test_the_dependencies_are_exactly_what_is_imported() -> None:
    ours = {"verifier", "report", "theorems"}
    graph = grimp.build_graph(*ours, include_external_packages=True, cache_dir=None)
    external = {module.partition(".")[0] for module in graph.modules} - ours - sys.stdlib_module_names
    distributions = packages_distributions()
    imported = {distributions[module][0].lower().replace("_", "-") for module in external}
    extras = PROJECT["optional-dependencies"]
    required = [*PROJECT["dependencies"], *extras["recheck"], *extras["editor"]]
    assert imported == {re.split("[<>=]", requirement)[0] for requirement in required}
