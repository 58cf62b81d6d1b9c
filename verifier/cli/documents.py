"""The commands for LaTeX, Markdown and notebooks. Each imports what it needs when it runs."""

from contextlib import nullcontext
from pathlib import Path
from typing import Any

import click

from verifier import api
from verifier.cli.outputs import create, guarding, output_option, refuse_existing, write
from verifier.cli.shared import print_blocks, print_errors, running_options, with_progress
from verifier.options import Options


@click.command()
@click.argument("files", nargs=-1, required=True, metavar="FILE...")
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object in place of the report.")
@click.option("--details", is_flag=True, help="List every link, with its reading, conditions and equations.")
@output_option("--html", help="Also write a page with each line marked.")
@running_options
def scan(files: tuple[str, ...], as_json: bool, details: bool, html: Path | None, **settings: Any) -> int:
    """Check the displayed formulas of LaTeX, Markdown or Quarto files, or notebooks.

    Exit status: 0 if no link is suspect, 1 if one is, 2 for bad input.
    """
    plain = Options(**settings)
    with guarding(html), nullcontext(plain) if as_json else with_progress(plain) as options:
        found = api.scan(*files, options=options)
    if as_json:
        from report.scans.data import to_json

        click.echo(to_json(found))
        print_errors(found.errors)
    else:
        from report.scans.terminal import render

        print_blocks(render(found, details=details), found.errors)
    if html and (found.links or not found.errors):
        from report.scans.page import to_html

        write(html, to_html(found).encode(errors="replace"))
    return found.exit_code


@click.command()
@click.argument("file", type=click.Path(dir_okay=False, path_type=Path))
@click.option("--only", metavar="LABEL", help="Draft just the result with this label.")
@output_option("--output", "-o", help="The file to write, or - to print. Unless given, FILE with the ending .proof.")
@running_options
def draft(file: Path, only: str | None, output: Path | None, **settings: Any) -> int:
    """Write a document's theorems and their chains as a .proof file to finish. No file is ever replaced."""
    output = output or file.with_suffix(".proof")
    is_printed = str(output) == "-"
    if not is_printed:
        refuse_existing(output)
    with with_progress(Options(**settings)) as options:
        text = api.draft(file, only=only, options=options)
    if is_printed:
        click.echo(text, nl=False)
    else:
        create(output, text.encode(errors="replace"))
        click.echo(f"Wrote {click.format_filename(output)}. Compare it with the paper, then check it.")
    return 0


COMMANDS = [scan, draft]
