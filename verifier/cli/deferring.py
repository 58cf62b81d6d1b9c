"""Lets the command take a few names from z3 and python-flint without loading the rest, a tenth of a small check.

Any other name loads the whole package, as an import would have. The Python API leaves its caller's imports alone.
"""

import sys
from importlib import import_module
from importlib.util import find_spec, module_from_spec
from typing import Any

_HOMES = {
    "z3": {"z3core": "z3.z3core"},
    "flint": {"ctx": "flint.pyflint", **{name: f"flint.types.{name}" for name in ("arb", "fmpq", "fmpz")}},
}


def defer_engines() -> None:
    for package in _HOMES.keys() - sys.modules.keys():
        _defer(package)


def _defer(package: str) -> None:
    spec = find_spec(package)
    if spec is None or spec.loader is None:
        return
    module, load = module_from_spec(spec), spec.loader.exec_module

    def missing(name: str) -> Any:
        if home := _HOMES[package].get(name):
            return getattr(found := import_module(home), name, found)
        del module.__getattr__
        load(module)
        return getattr(module, name)

    vars(module)["__getattr__"] = missing
    sys.modules[package] = module
