"""What the terminal shows."""

import json
import re
from collections.abc import Iterable
from dataclasses import replace
from io import StringIO

import pytest
from rich.console import Console, RenderableType

from report import detail, failures, terminal
from report.data import to_json
from report.model import InputError, NotChecked, Place
from report.old_standings import standings
from report.text import print_blocks
from verifier.api import check_text

LONG = "a_name_that_is_far_too_long_for_the_first_column_of_the_table"
SOURCES = f"""
theorem {LONG} source "Ada, Notes: Lemma 1" given x: Real assume x > 1 shows x^2 > 1
theorem repaired source "Ada, Notes: Theorem 2" given q: Real assume q > 0 shows q / q <= 1
erratum printed of repaired source "Ada, Notes: Theorem 2" note "The result survives."
  given q: Real
  assume q >= 0
  shows 1 / q >= 0
theorem helper given x: Real shows x <= x
"""


def drawn(blocks: Iterable[RenderableType], *, colour: bool = False) -> str:
    output = StringIO()
    print_blocks(Console(file=output, width=80, force_terminal=colour), blocks)
    return output.getvalue()


def test_the_report_fits_80_columns_and_cuts_no_name() -> None:
    text = drawn(terminal.render(check_text(SOURCES)))
    assert max(map(len, text.splitlines())) <= 80
    assert LONG in text
    assert text.index("Ada, Notes") < text.index("repaired") < text.index("<text>\n") < text.index("helper")


def test_a_failure_names_the_place_the_thing_and_the_way_out() -> None:
    report = check_text(SOURCES, file="notes.proof")
    lines = drawn([failures.explanation(report["printed"], report.by_id)]).splitlines()
    source = next(number for number, line in enumerate(lines) if line.endswith("shows 1 / q >= 0"))
    assert re.match(r"notes.proof:7:\d+  undefined  printed: the statement divides by q", lines[0])
    assert lines[source + 1][lines[source].index("q")] == "^"
    assert "with q = 0" in lines[source + 2]
    assert "would give it a meaning" in lines[source + 3]


def test_each_claim_of_a_source_lands_in_one_group() -> None:
    left_out = NotChecked("Ada", "Figure 1", "a picture")
    report = replace(check_text(SOURCES), not_checked=(left_out,))
    (standing,) = standings(report)
    assert (standing.source, standing.as_printed, standing.after_repair) == ("Ada, Notes", (LONG,), ("repaired",))
    assert (standing.false_as_printed, standing.unsettled, standing.not_checked) == (("printed",), (), (left_out,))
    assert "Figure 1: a picture" in drawn(terminal.render(report))
    assert json.loads(to_json(report))["sources"][0]["false_as_printed"] == ["printed"]


@pytest.mark.parametrize("render", [terminal.render, detail.render])
def test_titles_and_notes_stay_text(render) -> None:
    nasty = "[bold]x[/oops] :smile: \x1b]0;title\x07\x1b[2J\x9b31m\u202e"
    report = check_text(SOURCES)
    printed = report["printed"]
    outline = tuple(replace(step, note=nasty) for step in printed.outline)
    item = replace(printed, title=nasty, source=nasty, notes=(nasty,), outline=outline)
    text = drawn(render(replace(report, items=(item,))), colour=True)
    assert "[bold]x[/oops] :smile:" in text
    assert not re.search("[\x1b\x07\x9b\u202e]", re.sub(r"\x1b\[[\d;]*m", "", text))


@pytest.mark.parametrize("before", ["", "\t", "界界 ", "x + " * 60])
def test_the_caret_stands_under_the_place(before: str) -> None:
    line = f"{before}HERE + {'y + ' * 60}\x1b"
    place = Place("a.proof", 3, len(before) + 1, len(before) + 5, line)
    _, shown, carets = drawn([failures.input_error(InputError("a.proof", place, "wrong"))]).splitlines()
    assert carets.index("^^^^") == shown.index("HERE") + before.count("界")
    assert carets.count("^") == 4
