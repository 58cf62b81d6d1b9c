"""What to tell someone who writes a name that means nothing there. Each function returns the end of a message."""

import re
from collections.abc import Iterable
from contextlib import suppress
from functools import cache

from verifier.elaboration.contents import contents
from verifier.elaboration.scope import Scope
from verifier.runtime import files
from verifier.runtime.library_files import LIBRARY
from verifier.syntax import habits
from verifier.syntax.errors import BadInput, Source
from verifier.syntax.tree import Expr

_TYPES = {
    **dict.fromkeys(("N", "Natural", "Naturals", "NN"), "write Nat, which starts at 0"),
    **dict.fromkeys(("Z", "Integer", "Integers", "ZZ"), "write Int"),
    **dict.fromkeys(("R", "Reals", "RR", "Float", "Number"), "write Real"),
    **dict.fromkeys(("Q", "ℚ", "Rat", "Rational"), "for a rational number, take a Real x with rational(x)"),
    "Set": "say what its members are, as in Set(Int), or Set(U) after `given U: Type`",
}
_POWER_SET = "write subsets(A) for a power set"
_FUNCTIONS = {
    "P": f"{_POWER_SET}, and Pr[x ~ D](x in A) for a probability",
    **dict.fromkeys(("Pow", "powerset", "𝒫", "℘"), _POWER_SET),
    **dict.fromkeys(("C", "choose", "nCr", "binom"), "write binomial(n, k)"),
    **dict.fromkeys(("complement", "compl"), "write the complement of A in U as U \\ A"),
    "pow": "write a power with ^",
    "size": "write card(S)",
    "hcf": "write gcd(a, b)",
    "irrational": "write not rational(x)",
}
_VALUES = {
    "e": "write exp(x) for e^x",
    "contradiction": "write `contradiction` as a step of its own, and false in a formula",
    **dict.fromkeys(("empty", "emptyset", "Ø", "ø"), "write {} for the empty set"),
    **dict.fromkeys(("infinity", "infty", "oo"), "there is no infinity; quantify over Nat or Real"),
    **dict.fromkeys(("LHS", "RHS"), "write that side out; a `calc` leads from one side to the other"),
}
_REASONS = {
    "ih": "the induction hypothesis exists only in the `step` of an `induction`",
    "contradiction": "to argue by contradiction, `suppose` the opposite of the goal, and end with `contradiction`",
    "cases": "write each case as a step, as in `case x > 0`",
    **dict.fromkeys(("contrapositive", "contraposition"), "write `suffices not Q implies not P`, and prove that"),
}


def for_value(scope: Scope, expr: Expr, built_in: Iterable[str]) -> str:
    """For a name in a formula."""
    name, (before, after) = expr.text, scope.source.around(expr.start_pos)
    is_called = after.removeprefix(name).startswith("(")
    if before.endswith("\\") and (len(name) > 1 or not before.rstrip("\\ ")):
        return f"; {habits.of_latex(before[-1] + after) or habits.LATEX}"
    if name[-1] in "²³":
        return "; write a power with ^"
    if re.search(rf"\b(define|let)\s+{re.escape(name)}[\[(][^=]*=", before):
        return f"; to call itself, a definition states its type: {name}(n: Nat): Real = ..."
    if name.endswith(("'", "ᶜ")) and name[:-1] in scope.names and name[0].isupper():
        return f"; {_FUNCTIONS['complement']}"
    if re.search(r"\buse +$", before) and re.match(r"\w+ *=", after):
        return "; `use` takes the value alone, as in `use 2 * k`"
    if advice := (_FUNCTIONS if is_called else _VALUES | _TYPES).get(name):
        return f"; {advice}"
    if len(name) > 1 and all(letter in scope.names for letter in name):
        return f"; a product needs *, as in {' * '.join(name)}"
    if is_called and len(name) > 2 and (advice := missing_import("definition", name)):
        return advice
    if advice := scope.source.suggestion(name, scope.names, built_in):
        return advice
    if is_called:
        return f"; declare it first, with `define {name}(x: Real) = ...` or `given {name}: Real -> Real`"
    return "; introduce it first, with `given`, `fix`, `obtain` or `let`"


def for_type(source: Source, name: str, known: Iterable[str]) -> str:
    """For the name of a type."""
    if advice := _TYPES.get(name) or _TYPES.get(name.capitalize()):
        return f"; {advice}"
    return source.suggestion(name, known) or f"; for an arbitrary set of things, put `given {name}: Type` before it"


def for_reason(scope: Scope, name: str, facts: Iterable[str], results: Iterable[str]) -> str:
    """For a name after `by`."""
    if advice := _REASONS.get(name.lower()):
        return f"; {advice}"
    if name in scope.names:
        return f"; {name} is not a fact: give the fact a label, as in `have h: ...`, and cite that"
    return (
        missing_import("item", name)
        or scope.source.suggestion(name, facts, results)
        or "; a fact gets its name from a label, as in `have h: ...`, and keeps it until its block ends"
    )


def missing_import(kind: str, name: str) -> str:
    """For an item, setting or definition that the library has; otherwise empty."""
    module = _library().get((kind, name)) if len(name) > 2 else None
    return f"; it is in the library: put `import {module}` at the top of the file" if module else ""


@cache
def _library() -> dict[tuple[str, str], str]:
    """The top-level module that gives each name, by its kind."""
    found: dict[tuple[str, str], str] = {}
    for path in files.proofs_under(LIBRARY):
        parts = path.relative_to(LIBRARY).with_suffix("").parts
        module = ".".join(parts[:-1] or parts)
        if module != "foundation":
            with suppress(BadInput, OSError):
                declared = contents(Source(str(path), path.read_text(encoding="utf-8"))).declarations
                found |= {(each.kind, each.name): module for each in declared}
    return found
