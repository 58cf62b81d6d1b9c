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
from report.model import InputError, Place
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


def test_without_a_paper_the_source_lines_give_the_standings() -> None:
    more = """lemma tool source "Ada, Notes: towards Theorem 2" shows 1 = 1
      theorem changed source "Ada, Notes: Theorem 3, repaired" note "Needs x > 0." given x: Real assume x > 0
      shows x / x = 1"""
    report = check_text(SOURCES + more)
    (source,) = json.loads(to_json(report))["sources"]
    assert (source["source"], source["as_printed"], source["unsettled"]) == ("Ada, Notes", [LONG], [])
    assert (source["changes"], source["false_as_printed"]) == ({"repaired": "", "changed": "Needs x > 0."}, ["printed"])
    assert "Provided: Needs x > 0." in drawn(terminal.render(report))


PAPER = f"""paper ada "Ada, Notes"
  claim "Theorem 2" "A quotient" by repaired provided "q > 0" by printed
  claim "Lemma 1" "Squares grow" by wrong
  remark "Figure 1" unchecked "a picture"
{SOURCES}
erratum wrong given x: Real assume x > 0 shows x^2 >= x"""


def test_a_paper_gives_the_answer_and_details_give_the_rest() -> None:
    report = check_text(PAPER)
    brief, full = (drawn(terminal.render(report, details=details)) for details in (False, True))
    assert re.search(r"Theorem 2 +A quotient +holds with a proviso \(1\)\n +Lemma 1 +Squares grow +false", brief)
    assert "Error 1. Ada, Lemma 1. False: Squares grow" in brief and "Error 2" not in brief
    assert brief.endswith("Of 2 named results, 1 holds (1 with a proviso), 1 false. 1 real error.\n")
    for hidden in ("helper", "checked by", "a picture"):
        assert hidden in full and hidden not in brief


def test_the_short_report_hides_no_failure() -> None:
    text = drawn(terminal.render(check_text(PAPER + " lemma stray shows 1 = 2 erratum unlisted shows 1 = 3")))
    assert "stray: the statement is false" in text and "unlisted: the statement is false" in text
    assert text.endswith("1 not ok.\n")


def test_an_unsettled_claim_says_why() -> None:
    report = check_text('paper p "P" claim "Lemma 1" by a step "line 2" by a lemma a shows 1 = 1')
    assert "Lemma 1 is unsettled: a has no counterexample." in drawn(terminal.render(report))


def test_the_json_has_each_claim_with_its_standing() -> None:
    (source,) = json.loads(to_json(check_text(PAPER)))["sources"]
    assert [claim["standing"] for claim in source["claims"]] == ["holds with a proviso", "false", "not checked"]
    assert (source["provisos"], source["real_errors"]) == ({"q > 0": ["Theorem 2"]}, ["Lemma 1"])
    assert (source["after_repair"], source["false_as_printed"]) == (["repaired"], ["printed", "wrong"])
    assert source["not_checked"] == [{"source": "Ada, Notes", "claim": "Figure 1", "reason": "a picture"}]


def test_a_function_is_drawn_as_a_table() -> None:
    report = check_text("""erratum e given f: Bool -> Real, c: Real assume f(true) = 3 and f(false) = 5 and c = 1
      shows f(true) = f(false) + c""")
    text = drawn(terminal.problems(report))
    assert re.search(r"with c = 1, f as below.*\n +at +(true +false\n +f +3 +5|false +true\n +f +5 +3)\n", text)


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
