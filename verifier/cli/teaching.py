"""The commands for readers and teachers. Each imports what it needs when it runs."""

from pathlib import Path
from typing import Any

import click

from verifier import api
from verifier.cli.outputs import guarding, output_option, write
from verifier.cli.shared import checking_options, print_blocks, print_errors, with_progress
from verifier.options import Options


@click.command()
@click.argument("targets", nargs=-1, metavar="[TARGET]...")
@output_option("--html", help="Write one page that works offline.")
@output_option("--markdown", help="Write Markdown with formulas between dollar signs.")
@output_option("--latex", help="Write an appendix for pdflatex.")
@checking_options
def report(
    targets: tuple[str, ...], html: Path | None, markdown: Path | None, latex: Path | None, **settings: Any
) -> int:
    """Write a typeset report on the targets, or on the whole library."""
    if not (html or markdown or latex):
        raise click.UsageError("Say what to write: --html FILE, --markdown FILE or --latex FILE.")
    from report import pages, terminal

    with guarding(html, markdown, latex), with_progress(Options(**settings)) as options:
        document = api.document(*targets, workings=html is not None, options=options)
    if document.report.errors:
        print_errors(document.report.errors)
    else:
        for path, render in ((html, pages.to_html), (markdown, pages.to_markdown), (latex, pages.to_latex)):
            if path:
                write(path, render(document).encode(errors="replace"))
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
@output_option("--output", "-o", help="Write the sheet here, not to standard output.")
@checking_options
def exercise(target: str, blank: str | None, plant: bool, seed: int, output: Path | None, **settings: Any) -> int:
    """Make an exercise sheet from a result."""
    from report.text import printable

    if blank and plant:
        raise click.UsageError("Choose one of --blank and --error.")
    with guarding(output), with_progress(Options(**settings)) as options:
        sheet = api.exercise(target, "error" if plant else blank or "proof", seed=seed, options=options)
    if output:
        write(output, sheet.text.encode())
    else:
        click.echo("\n".join(map(printable, sheet.text.split("\n"))).encode(), nl=False)  # UTF-8, as a file
    if sheet.remark:
        click.echo(sheet.remark, err=True)
    return 0


@click.command()
@click.argument("sheet", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.argument("answers", type=click.Path(exists=True, path_type=Path))
@output_option("--csv", help="Write a row for each submission.")
@click.option(
    "--feedback",
    type=click.Path(file_okay=False, path_type=Path),
    metavar="DIR",
    help="Write a text file for each submission in this folder.",
)
@output_option("--gradescope", help="Write Gradescope's results.json, taking all the files as one student's.")
@checking_options
def grade(
    sheet: Path, answers: Path, csv: Path | None, feedback: Path | None, gradescope: Path | None, **settings: Any
) -> int:
    """Mark ANSWERS against SHEET: a folder of submissions, a zip archive, or one file."""
    from report import grades as written
    from report.text import printable

    with guarding(csv, gradescope), with_progress(Options(**settings)) as options:
        grades = api.grade(sheet, answers, skip=[each for each in (csv, gradescope) if each], options=options)
    if csv:
        write(csv, written.to_csv(grades).encode("utf-8-sig"))  # without the mark, Excel garbles accents
    if gradescope:
        write(gradescope, written.to_gradescope(grades).encode())
    if feedback:
        feedback.mkdir(parents=True, exist_ok=True)
        for name, each in zip(written.feedback_names(grades), grades, strict=True):
            write(feedback / name, written.feedback(each).encode())
    is_one = len(grades) == 1 and not answers.is_dir()
    print_blocks([written.render_feedback(grades[0])] if is_one else written.render(grades), ())
    for remark in grades.remarks:
        click.echo(printable(f"{sheet.name}: {remark}"), err=True)
    return 0


COMMANDS = (report, explain, exercise, grade)
