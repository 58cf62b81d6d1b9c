"""The functions of z3's C interface that the door calls.

z3's Python package is not imported: it takes longer to load than a small proof to check, and it prefers a library in
the current folder to its own.
"""

from ctypes import CDLL, c_char_p, c_int, c_void_p
from importlib.util import find_spec
from pathlib import Path
from typing import Any


def _library() -> CDLL:
    """The wheel ships the library in `z3/lib`. Where the package comes from elsewhere, so does the library."""
    spec = find_spec("z3")
    shipped = sorted(Path(spec.origin).with_name("lib").glob("libz3.*")) if spec and spec.origin else []
    if shipped:
        return CDLL(str(shipped[-1]))
    from ctypes.util import find_library

    return CDLL(find_library("z3") or "libz3")


def _function(name: str, result: Any, *arguments: Any) -> Any:
    function = _LIBRARY[name]
    function.restype, function.argtypes = result, arguments
    return function


_LIBRARY = _library()
new_context = _function("Z3_mk_context", c_void_p, c_void_p)
delete_context = _function("Z3_del_context", None, c_void_p)
interrupt = _function("Z3_interrupt", None, c_void_p)
_evaluate = _function("Z3_eval_smtlib2_string", c_char_p, c_void_p, c_char_p)
_error_code = _function("Z3_get_error_code", c_int, c_void_p)


def evaluate(context: int, text: str) -> str:
    """What z3 prints for these SMT-LIB commands. An error in them raises, if z3 does not end the process first."""
    printed = _evaluate(context, text.encode())
    if code := _error_code(context):
        raise RuntimeError(f"z3 gave error {code}: {printed}")
    return str(printed.decode())
