"""The files that a command writes. None may replace an input, a proof, or another output."""

import os
import shutil
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from itertools import combinations
from pathlib import Path

import click

from report.model import InputError, UnusableInput
from verifier.runtime.files import is_proof_name, real, recorded


def output_option(*names: str, help: str) -> Callable[[Callable[..., int]], Callable[..., int]]:
    def in_a_folder(_context: click.Context, _option: click.Parameter, path: Path | None) -> Path | None:
        """Checked first, as the work may take minutes."""
        if path and not path.parent.is_dir():
            raise click.BadParameter(f"there is no folder {click.format_filename(path.parent)!r}")
        return path

    return click.option(*names, type=click.Path(dir_okay=False, path_type=Path), callback=in_a_folder, help=help)


@contextmanager
def guarding(*outputs: Path | None) -> Iterator[None]:
    """Refuses outputs that clash with each other before the block, and with a file that it has read after it."""
    refuse_clashes(outputs, ())
    with recorded() as seen:
        yield
    refuse_clashes(outputs, (path for _, path in seen))


def refuse_clashes(outputs: Iterable[Path | None], inputs: Iterable[Path]) -> None:
    """Raises UnusableInput if writing the outputs would lose something. Devices and pipes hold nothing to lose."""
    paths = [path for path in outputs if path and not _is_stream(path)]
    for one, other in combinations(paths, 2):
        # Where case is ignored, two files that do not exist yet can be one.
        if str(real(one)).casefold() == str(real(other)).casefold() or _is_same(one, other):
            raise _refusal(other, "two outputs would go to this file; give each its own name")
    existing = [path for path in paths if os.path.exists(path)]
    for path in existing:
        if is_proof_name(path.name) or is_proof_name(real(path).name):
            refuse_existing(path)
    for source in inputs if existing else ():
        for path in existing:
            if _is_same(path, source):
                raise _refusal(path, "this is an input and will not be replaced; choose another name")


def refuse_existing(path: Path) -> None:
    if os.path.lexists(path):
        raise _refusal(path, "this exists and will not be replaced; choose another name")


def create(path: Path, data: bytes) -> None:
    """Writes a file that must be new."""
    try:
        with path.open("xb") as stream:
            stream.write(data)
    except OSError as error:
        raise _refusal(path, f"cannot write the file: {error.strerror}") from None


def write(path: Path, data: bytes) -> None:
    """Writes through a link, and to a device or pipe. An ordinary file is replaced whole or not at all."""
    try:
        if _is_standard_output(path):
            sys.stdout.buffer.write(data)
        elif _is_stream(path):
            path.write_bytes(data)
        else:
            _replace(real(path), data)
    except BrokenPipeError:
        raise
    except OSError as error:
        raise _refusal(path, f"cannot write the file: {error.strerror}") from None


def _replace(path: Path, data: bytes) -> None:
    draft = path.with_name(f".{os.urandom(8).hex()}.draft")
    try:
        with draft.open("xb") as stream:
            if os.path.lexists(path):
                path.open("ab").close()  # fails for a read-only file, and for a loop of links
                shutil.copymode(path, draft)
            stream.write(data)
        os.replace(draft, path)
    finally:
        draft.unlink(missing_ok=True)


def _is_stream(path: Path) -> bool:
    return os.path.exists(path) and not os.path.isfile(path)


def _is_standard_output(path: Path) -> bool:
    """As `/dev/stdout` is, which the shell may have opened on a file to append to."""
    with suppress(OSError, ValueError):
        status = os.stat(path)
        return bool(status.st_ino) and os.path.samestat(status, os.fstat(sys.stdout.fileno()))
    return False


def _is_same(one: Path, other: Path) -> bool:
    with suppress(OSError):
        return os.path.samefile(one, other)
    return False


def _refusal(path: Path, message: str) -> UnusableInput:
    return UnusableInput(InputError(str(path), None, message))
