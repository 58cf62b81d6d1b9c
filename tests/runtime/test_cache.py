"""The cache saves time and never changes a verdict."""

from collections.abc import Callable
from pathlib import Path

import pytest
from lark import Lark

from report.model import Report, Verdict
from verifier import api
from verifier.options import Options
from verifier.runtime import cache, library_files
from verifier.syntax import parser

FILE = """
setting positive given x: Real assume x > 0
lemma first within positive shows x + 1 > 1
lemma second within positive shows x + 2 > 2 proof qed by first
lemma third given y: Real
  shows y^2 > 0
"""
VERDICTS = [Verdict.PROVED, Verdict.PROVED, Verdict.REFUTED]

pytestmark = pytest.mark.usefixtures("empty_cache")


def rechecked(report: Report) -> list[str]:
    return [item.name for item in report.items if not item.cached]


def test_a_second_run_gives_the_same_results_from_the_cache() -> None:
    first, second = api.check_text(FILE), api.check_text(FILE)
    assert [item.verdict for item in first.items] == VERDICTS
    assert first == second
    assert (rechecked(first), rechecked(second)) == (["first", "second", "third"], [])
    assert rechecked(api.check_text(FILE, options=Options(cache=False))) == ["first", "second", "third"]


@pytest.mark.parametrize(
    ("old", "new", "affected"),
    [
        ("y^2 > 0", "y^2 >= 0", ["third"]),
        ("x + 1 > 1", "x + 1 > 0", ["first", "second"]),
        ("assume x > 0", "assume x < 0", ["first", "second"]),
        ("given y: Real", "given y:  Nat", ["third"]),
        ("lemma first", "axiom first", ["first", "second"]),
        ("setting", "lemma new given z: Real shows z = z\n\nsetting", ["new"]),
    ],
)
def test_an_edit_rechecks_exactly_what_it_affects(old: str, new: str, affected: list[str]) -> None:
    api.check_text(FILE)
    assert rechecked(api.check_text(FILE.replace(old, new))) == affected


def test_a_moved_item_is_reported_where_it_now_stands() -> None:
    api.check_text(FILE)
    third = api.check_text("\n\n" + FILE, file="moved.proof")["third"]
    assert third.cached
    assert third.culprit and (third.culprit.place.file, third.culprit.place.line) == ("moved.proof", 8)


def test_breaking_an_imported_proof_takes_proved_away(tmp_path: Path) -> None:
    statement = "given x: Real assume x >= 0 shows exists y in Real: exp(y) = x + 7"
    base, user = tmp_path / "lemmas.proof", f"import lemmas theorem t {statement} proof qed by base_lemma"
    base.write_text(f"lemma base_lemma {statement} proof use log(x + 7) qed")
    assert api.check_text(user, folder=tmp_path)["t"].verdict is Verdict.PROVED
    base.write_text(f"lemma base_lemma {statement} proof have 1 = 2 use log(x + 7) qed")
    after = api.check_text(user, folder=tmp_path)["t"]
    assert (after.cached, after.verdict) == (True, Verdict.CONDITIONAL)


@pytest.mark.parametrize(
    "damage",
    [
        lambda data, _: b"",
        lambda data, _: data[: len(data) // 2],
        lambda data, _: b"\xff\x00" + data,
        lambda data, _: data.replace(b"false", b"true "),
        lambda _, other: other,
    ],
)
def test_a_damaged_entry_is_a_miss(empty_cache: Path, damage: Callable[[bytes, bytes], bytes]) -> None:
    api.check_text(FILE)
    entries = {file: file.read_bytes() for file in empty_cache.iterdir()}
    contents = list(entries.values())
    for (file, data), other in zip(entries.items(), contents[1:] + contents[:1], strict=True):
        file.write_bytes(damage(data, other))
    report = api.check_text(FILE)
    assert [item.verdict for item in report.items] == VERDICTS
    assert rechecked(report) == ["first", "second", "third"]


def test_a_cache_that_cannot_be_written_costs_only_time(empty_cache: Path) -> None:
    empty_cache.write_text("a file where the folder should be")
    assert [item.verdict for item in api.check_text(FILE).items] == VERDICTS


def test_another_checker_does_not_share_entries(monkeypatch: pytest.MonkeyPatch) -> None:
    api.check_text(FILE)
    monkeypatch.setattr(cache, "checker_digest", lambda: "another version")
    assert rechecked(api.check_text(FILE)) == ["first", "second", "third"]


def test_results_without_small_cases_do_not_pass_for_full_ones() -> None:
    assert api.check_text(FILE, options=Options(small_cases=False))["third"].verdict is Verdict.UNPROVED
    assert api.check_text(FILE)["third"].verdict is Verdict.REFUTED


def test_a_library_report_is_served_whole_until_a_file_changes(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    name = api.library("foundation.")[0][0].name
    library, runs, real = tmp_path / "library", [], api._check
    library.mkdir()
    monkeypatch.setattr(library_files, "LIBRARY", library)
    monkeypatch.setattr(api, "_check", lambda *given, **how: runs.append(given) or real(*given, **how))
    assert api.check(name) == api.check(name)
    assert len(runs) == 1
    (library / "new.proof").write_text("")
    api.check(name)
    assert len(runs) == 2


@pytest.mark.parametrize("options", [{}, {"keep_all_tokens": True, "maybe_placeholders": False}])
def test_the_parser_from_the_cache_reads_as_one_built_from_the_grammar(
    options: dict[str, bool], monkeypatch: pytest.MonkeyPatch
) -> None:
    built = Lark.open(
        "grammar.lark", parser.__file__, parser="lalr", lexer="basic", postlex=parser.ContextualWords(), **options
    )
    first = parser.parser_with(**options)
    monkeypatch.delattr(Lark, "open")
    second = parser.parser_with(**options)
    for path in sorted((library_files.LIBRARY / "concentration").glob("*.proof")):
        text = path.read_text(encoding="utf-8")
        assert built.parse(text) == first.parse(text) == second.parse(text)


def test_the_list_of_the_library_is_remembered(monkeypatch: pytest.MonkeyPatch) -> None:
    first = api.library("markov")
    monkeypatch.delattr("verifier.checking.targets.library_entries")
    assert api.library("markov") == first and first[0]
