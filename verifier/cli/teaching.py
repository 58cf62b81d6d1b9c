"""The commands for readers and teachers. Each imports what it needs when it runs."""

import os
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from report.model import InputError, UnusableInput
from verifier import api
from verifier.cli.shared import checking_options, print_blocks, print_errors, with_progress
from verifier.options import Options


def _output(*names: str, help: str) -> Callable[[Callable[..., int]], Callable[..., int]]:
    def in_a_folder(_context: click.Context, _option: click.Parameter, path: Path | None) -> Path | None:
        """Checked first, as the work may take minutes."""
        if path and not path.parent.is_dir():
            raise click.BadParameter(f"there is no folder {click.format_filename(path.parent)!r}")
        return path

    return click.option(*names, type=click.Path(dir_okay=False, path_type=Path), callback=in_a_folder, help=help)


def _write(path: Path, text: str) -> None:
    """Whole or not at all."""
    if path.exists() and (path.suffix == ".proof" or not path.is_file()):
        raise UnusableInput(InputError(str(path), None, "this exists and will not be replaced; choose another name"))
    try:
        with tempfile.TemporaryDirectory(dir=path.parent) as scratch:
            draft = Path(scratch, "draft")
            draft.write_bytes(text.encode())
            os.replace(draft, path)
    except OSError as error:
        raise UnusableInput(InputError(str(path), None, f"cannot write the file: {error.strerror}")) from None


@click.command()
@click.argument("targets", nargs=-1, metavar="[TARGET]...")
@_output("--html", help="Write one page that works offline.")
@_output("--markdown", help="Write Markdown with formulas between dollar signs.")
@_output("--latex", help="Write an appendix for pdflatex.")
@checking_options
def report(
    targets: tuple[str, ...], html: Path | None, markdown: Path | None, latex: Path | None, **settings: Any
) -> int:
    """Write a typeset report on the targets, or on the whole library."""
    if not (html or markdown or latex):
        raise click.UsageError("Say what to write: --html FILE, --markdown FILE or --latex FILE.")
    from report import pages, terminal

    with with_progress(Options(**settings)) as options:
        document = api.document(*targets, workings=html is not None, options=options)
    if document.report.errors:
        print_errors(document.report.errors)
    else:
        for path, render in ((html, pages.to_html), (markdown, pages.to_markdown), (latex, pages.to_latex)):
            if path:
                _write(path, render(document))
        print_blocks([terminal.totals(document.report)], ())
    return document.report.exit_code


@click.command()
@click.argument("target", metavar="NAME")
@click.option("--set", "assignments", multiple=True, metavar="NAME=VALUE", help="Give a `given` another value.")
@click.option("--show", "expressions", multiple=True, metavar="EXPRESSION", help="Also evaluate this expression.")
@checking_options
def explain(target: str, assignments: tuple[str, ...], expressions: tuple[str, ...], **settings: Any) -> int:
    """Work a proof in an instance: each line with its exact value."""
    from report.explanation import render

    values = {}
    for assignment in assignments:
        name, equals, value = assignment.partition("=")
        if not equals:
            raise click.BadParameter(f"{assignment!r} is not of the form NAME=VALUE", param_hint="--set")
        values[name.strip()] = value
    with with_progress(Options(**settings)) as options:
        checked, explanation = api.explain(target, values, expressions, options=options)
    print_blocks(render(checked, explanation), ())
    return checked.exit_code


@click.command()
@click.argument("target", metavar="NAME")
@click.option(
    "--blank", type=click.Choice(["proof", "steps", "reasons"]), help="What to leave out; the proof by default."
)
@click.option("--error", "plant", is_flag=True, help="Keep the proof, and plant one error in it.")
@click.option("--seed", type=int, default=0, help="Another seed blanks other steps, or plants another error.")
@_output("--output", "-o", help="Write the sheet here, not to standard output.")
@checking_options
def exercise(target: str, blank: str | None, plant: bool, seed: int, output: Path | None, **settings: Any) -> int:
    """Make an exercise sheet from a result."""
    from report.text import printable

    if blank and plant:
        raise click.UsageError("Choose one of --blank and --error.")
    with with_progress(Options(**settings)) as options:
        sheet = api.exercise(target, "error" if plant else blank or "proof", seed=seed, options=options)
    if output:
        _write(output, sheet.text)
    else:
        click.echo("\n".join(map(printable, sheet.text.split("\n"))), nl=False)
    if sheet.remark:
        click.echo(sheet.remark, err=True)
    return 0


@click.command()
@click.argument("sheet", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.argument("folder", type=click.Path(exists=True, file_okay=False, path_type=Path))
@_output("--csv", help="Write a row for each submission.")
@checking_options
def grade(sheet: Path, folder: Path, csv: Path | None, **settings: Any) -> int:
    """Mark every .proof file under FOLDER as an answer to SHEET."""
    from report.grades import render, to_csv

    with with_progress(Options(**settings)) as options:
        grades = api.grade(sheet, folder, options=options)
    if csv:
        _write(csv, to_csv(grades))
    print_blocks(render(grades), ())
    return 0


COMMANDS = (report, explain, exercise, grade)
