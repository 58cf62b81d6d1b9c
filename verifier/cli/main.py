"""The command line, a thin layer over `verifier.api`."""

import os
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from importlib.util import find_spec
from io import TextIOWrapper
from pathlib import Path
from typing import Any

import click

from report.model import Report, UnusableInput
from verifier import api
from verifier.cli import documents, teaching
from verifier.cli.shared import checking_options, print_blocks, print_errors, with_progress
from verifier.options import Options

BAD_INPUT, FAULT, INTERRUPTED, CLOSED_PIPE = 2, 3, 130, 141


@click.group(
    commands=[*documents.COMMANDS, *teaching.COMMANDS],
    invoke_without_command=True,
    context_settings={"help_option_names": ["-h", "--help"]},
)
@click.version_option(package_name="proof-verifier")
@click.pass_context
def cli(context: click.Context) -> None:
    """Check proofs in probability and learning theory. With no command, check the library's sources.

    A TARGET is a .proof file, a folder, FILE:NAME, or the name of an item or a module of the library.

    Exit status: 0 if every item is ok, 1 if one is not, 2 for bad input, 3 for a fault in the checker.
    """
    if context.invoked_subcommand is None:
        context.exit(_check(lambda options: (api.check_sources(options), ""), Options(), as_json=False, details=False))


@cli.command()
@click.argument("targets", nargs=-1, metavar="[TARGET]...")
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object in place of the report.")
@click.option("--details", is_flag=True, help="List every item and erratum, with engines, cases and times.")
@click.option("--watch", is_flag=True, help="Check again whenever a file that was read is saved.")
@click.option("--suggest/--no-suggest", default=True, help="Look for results or edits that would close a failed step.")
@click.option("--recheck", is_flag=True, help="Give every z3 query behind a proof to cvc5.")
@click.option("--export", type=click.Path(path_type=Path), metavar="DIR", help="Write those queries as SMT-LIB.")
@checking_options
def check(
    targets: tuple[str, ...],
    as_json: bool,
    details: bool,
    watch: bool,
    recheck: bool,
    export: Path | None,
    **settings: Any,
) -> int:
    """Check the targets, or the whole library."""
    options = Options(**settings)
    if recheck and not find_spec("cvc5"):
        raise click.UsageError('--recheck needs cvc5: run pip install ".[recheck]" in a clone of the project')
    run = partial(_checked, targets, recheck, export)
    once = partial(_check, run, options, as_json=as_json, details=details)
    if watch:
        from verifier.cli.watching import repeat_on_change

        repeat_on_change(partial(_redraw, once))
    return once()


def _redraw(check: Callable[[], int]) -> None:
    from verifier.runtime.processes import preload

    click.clear()
    check()
    preload("verifier.kernel.sympy_door")  # while nobody waits, and not in each worker after each save
    click.echo("Watching for changes. Ctrl-C stops.", err=True)


def _checked(targets: tuple[str, ...], cvc5: bool, export: Path | None, options: Options) -> tuple[Report, str]:
    """The report, and a last line for standard error about the queries, which may be empty."""
    if not (cvc5 or export):
        return api.check(*targets, options=options), ""
    report, tally = api.recheck(*targets, cvc5=cvc5, export=export, options=options)
    said = f"Distinct z3 queries behind the proofs: {tally.queries}."
    if cvc5:
        undecided = tally.queries - tally.confirmed - tally.disputed
        said += f" cvc5 confirms {tally.confirmed}, disputes {tally.disputed} and leaves {undecided} undecided."
    return report, said


def _check(run: Callable[[Options], tuple[Report, str]], options: Options, *, as_json: bool, details: bool) -> int:
    if as_json:
        from report.data import to_json

        report, remark = run(options)
        click.echo(to_json(report))
        print_errors(report.errors)
    else:
        with with_progress(options) as options:
            report, remark = run(options)
        from report.terminal import render

        print_blocks(render(report, details=details), report.errors)
    if remark:
        click.echo(remark, err=True)
    return report.exit_code


@cli.command()
@click.argument("targets", nargs=-1, required=True, metavar="TARGET...")
@checking_options
def show(targets: tuple[str, ...], **settings: Any) -> int:
    """Show a statement, each step of its proof with the goal, and what it rests on."""
    from report.detail import render

    with with_progress(Options(**settings)) as options:
        report, goals = api.goals(*targets, options=options)
    print_blocks(render(report, goals), report.errors)
    return report.exit_code


@cli.command()
@click.argument("targets", nargs=-1, required=True, metavar="TARGET...")
@checking_options
def audit(targets: tuple[str, ...], **settings: Any) -> int:
    """Ask which hypotheses and reasons are needed, and if a bound is attained."""
    from report.audits import render

    with with_progress(Options(**settings)) as options:
        report, audits = api.audit(*targets, options=options)
    print_blocks(render(report, audits), report.errors)
    return report.exit_code


@cli.command("list")
@click.argument("word", default="")
def list_library(word: str) -> int:
    """List the library, or the items that mention WORD."""
    from report.detail import listing

    entries, errors = api.library(word)
    print_blocks(listing(entries), errors)
    if not entries:
        click.echo(f"Nothing in the library mentions {word!r}.", err=True)
    return Report((), errors=tuple(errors)).exit_code


@cli.command()
@click.option("--stdio", is_flag=True, hidden=True, expose_value=False)  # some editors pass it to every server
@checking_options
def lsp(**settings: Any) -> int:
    """Serve an editor, by the Language Server Protocol on standard input and output."""
    if not find_spec("pygls"):
        raise click.UsageError('lsp needs pygls: run pip install ".[editor]" in a clone of the project')
    from verifier.editor.server import run

    return run(Options(suggest=True, draft=True, **settings))


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, TextIOWrapper):
            # Windows would give a pipe or a file its old code page, which has no ≤ or ε.
            chosen = stream.isatty() or "PYTHONIOENCODING" in os.environ
            stream.reconfigure(encoding=stream.encoding if chosen else "utf-8", errors="backslashreplace")
    try:
        status = _run()
        for stream in filter(None, (sys.stdout, sys.stderr)):
            stream.flush()
    except KeyboardInterrupt:
        status = INTERRUPTED
    except BrokenPipeError:
        status = CLOSED_PIPE
    except OSError as error:  # such as a full disk
        status = BAD_INPUT
        with suppress(OSError):
            click.echo(f"verifier could not finish: {error}", err=True)
    os._exit(status)  # without taking every term and module apart first


def _run() -> int:
    """The exit status. Raises OSError for a failure of the system, which is no fault in the checker."""
    try:
        return int(cli.main(prog_name="verifier", standalone_mode=False))
    except click.ClickException as error:
        error.show()
        return error.exit_code
    except UnusableInput as unusable:
        print_errors(unusable.errors)
        return BAD_INPUT
    except click.Abort:
        return INTERRUPTED
    except SystemExit as leaving:  # click and rich answer a closed pipe with status 1, which means a failed proof
        return CLOSED_PIPE if leaving.code else 0
    except OSError:
        raise
    except Exception:
        import traceback

        traceback.print_exc()
        click.echo("This is a fault in the checker, and says nothing about the proofs.", err=True)
        return FAULT
