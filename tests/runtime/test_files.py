"""Every proof in a folder is read or reported, and a file reads alike however it was saved."""

import os
from pathlib import Path

import pytest

from verifier import api
from verifier.elaboration.loader import text_of
from verifier.runtime import files
from verifier.syntax.errors import BadInput

TRUE, FALSE = "lemma good shows 1 < 2\n", "lemma bad shows 2 < 1\n"


def tree(root, texts):
    for name, text in texts.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text)
    return root


def verdicts(report):
    return {item.name: item.verdict for item in report.items}


def faults(report):
    return [(Path(error.file).name, error.message) for error in report.errors]


@pytest.fixture
def locked(monkeypatch):
    """Folders named `locked` cannot be listed. Permissions would not stop root."""
    listdir = os.listdir

    def refusing(path):
        if Path(path).name == "locked":
            raise PermissionError(13, "Permission denied")
        return listdir(path)

    monkeypatch.setattr(os, "listdir", refusing)


def test_the_suffix_may_be_in_capitals(tmp_path):
    tree(tmp_path, {"a.proof": "import BAD lemma good shows 1 < 2", "BAD.PROOF": FALSE})
    assert verdicts(api.check(tmp_path)) == {"good": "proved", "bad": "refuted"}
    assert verdicts(api.check(f"{tmp_path}/BAD.PROOF:bad")) == {"bad": "refuted"}


def test_a_linked_folder_is_read_once_even_in_a_loop(tmp_path):
    tree(tmp_path, {"in/a.proof": TRUE, "out/b.proof": FALSE})
    (tmp_path / "in/link").symlink_to(tmp_path / "out")
    (tmp_path / "out/back").symlink_to(tmp_path / "in")
    report = api.check(tmp_path / "in")
    assert ([item.name for item in report.items], report.exit_code) == (["good", "bad"], 1)


@pytest.mark.usefixtures("locked")
def test_what_cannot_be_read_is_reported_and_hides_nothing_else(tmp_path):
    tree(tmp_path, {"a.proof": TRUE, "locked/b.proof": FALSE, "user.proof": f"import locked {TRUE}"})
    (tmp_path / "loop.proof").symlink_to("loop.proof")
    (tmp_path / "dangling.proof").symlink_to("nowhere")
    os.mkfifo(tmp_path / "pipe.proof")
    report = api.check(tmp_path)
    assert verdicts(report) == {"good": "proved"}
    assert dict(faults(report)) == {
        "locked": "cannot read the folder: Permission denied",
        "user.proof": f"{tmp_path / 'locked'}: cannot read the folder: Permission denied",
        "loop.proof": "cannot read the file: Too many levels of symbolic links",
        "dangling.proof": "cannot read the file: No such file or directory",
        "pipe.proof": "this is not an ordinary file",
    }


def test_what_editors_and_systems_leave_behind_is_not_read(tmp_path):
    litter = ("._a.proof", ".#a.proof", ".ipynb_checkpoints/a-checkpoint.proof", "__MACOSX/._a.proof", "lib/._b.proof")
    tree(tmp_path, {"a.proof": f"import lib {TRUE}", "lib/b.proof": "lemma b shows 1 < 3"} | dict.fromkeys(litter, "?"))
    report = api.check(tmp_path)
    assert (verdicts(report), report.errors) == ({"good": "proved", "b": "proved"}, ())


@pytest.mark.usefixtures("locked")
def test_grading_gives_a_row_to_all_but_litter(tmp_path):
    tree(tmp_path, {"sheet.proof": TRUE, "in/A.PROOF": TRUE, "in/._A.PROOF": "?", "in/locked/b.proof": TRUE})
    (tmp_path / "in/link").symlink_to(tmp_path)
    rows = {
        grade.file: (grade.score, grade.first_fault) for grade in api.grade(tmp_path / "sheet.proof", tmp_path / "in")
    }
    assert rows == {
        "A.PROOF": (1, ""),
        "link": (0, "this is a link, and not an ordinary folder"),
        "locked": (0, "cannot read the folder: Permission denied"),
    }


WESTERN = ["é", 'lemma t "Gödel’s “first” – €5" given x: Real shows x² × 2 >= 0', "# µ\nlemma t shows ¬ false", TRUE]
UNICODE = [*WESTERN, "lemma t given ε: ℝ shows ε^2 ≥ 0 # 中文 𝔼", "# coding: latin-1 +AGE- Ã©"]
ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"]


@pytest.mark.parametrize(
    ("text", "encoding"), [*((t, e) for t in UNICODE for e in ENCODINGS), *((t, "cp1252") for t in WESTERN)]
)
def test_a_file_reads_alike_in_every_encoding(text, encoding):
    assert files.decoded(text.encode(encoding)) == text


def test_what_powershell_writes_is_proved(tmp_path):
    (tmp_path / "a.proof").write_bytes("lemma t given ε: ℝ\r\n shows ε^2 ≥ 0\r\n".encode("utf-16"))
    assert verdicts(api.check(tmp_path)) == {"t": "proved"}


@pytest.mark.parametrize(
    "data",
    [
        "# ε\nab".encode() + b"\xe9 c",  # UTF-8 with a stray byte
        "# ε\nab≥".encode()[:-1],
        "# ε\nabc".encode("utf-16")[:-1],
        b"# \xe9\nab\x81",  # which Windows-1252 lacks
    ],
)
def test_a_damaged_file_is_refused_at_the_damage(tmp_path, data):
    (tmp_path / "a.proof").write_bytes(data)
    with pytest.raises(BadInput, match=r"a\.proof:2:3: .* save it as UTF-8"):
        text_of(tmp_path / "a.proof")
