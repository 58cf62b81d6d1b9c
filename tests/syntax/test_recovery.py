"""An error costs its own declaration, and whatever uses that."""

import re
from random import Random

import pytest

from verifier.api import check, check_text
from verifier.elaboration.loader import Loader
from verifier.runtime.library_files import LIBRARY
from verifier.syntax import errors
from verifier.syntax.parser import Node, parse
from verifier.syntax.recovery import parse_leniently

LOADER = Loader()
BEFORE = 'theorem a "First"\n  shows true\nproof\nqed\n\n'
AFTER = '\ntheorem c "lemma d shows false"\n  shows true\n'


def outcome(text, folder=None):
    module = Loader().read_text(text, folder=folder) if folder else LOADER.read_text(text)
    return [item.name for item in module.items], [error.item for error in module.errors]


@pytest.mark.parametrize(
    "broken",
    [
        "theorem b shows 2x > 0",
        "theorem b shows y > 0",
        "theorem b shows true\nproof\n  have true",
        "theorem b shows true\nproof\n  have true\n  qed\n  have true\nqed",
        'theorem b "Open\n  shows true',
        'theorem b Open"\n  shows true',
        "theorem b “Open\n  shows true",
        'theorem b shows true "Open',
        'theorem b note "Open, and\n    lemma z shows false\n  shows true',
        'theorem b note "Closed, and\nlemma z shows false\n" shows $',
        "theorem b shows $ # lemma z shows false\n# lemma y shows false",
        "theorem b shows true // lemma z shows false",
        "theorem b shows true /*\nlemma z shows false\nlemma y shows false\n*/",
        "theorem b shows true proof\n  Now the lemma z shows false\nqed",
        "theorem b shows true proof\n  have true by lemma a\n  have true\nqed",
        "theorem b shows true proof\n  lemma a gives it\nqed",
        "theorem b shows true\nund false",
        "theorem b shows true\n\nAnd false",
        "theorem b shows true\nexample + 1",
        "theorm b shows true",
        "theorem (b) shows true",
        "Theorem b shows 2x",
        "proposition b shows true",
        "theorem b shows [1]",
    ],
)
def test_an_error_costs_its_own_item(broken):
    assert outcome(BEFORE + broken + AFTER + "lemma e shows true by a") == (["a", "c", "e"], ["b"])


@pytest.mark.parametrize("stray", ["Name: Ada", "Question 2", "theorem 2 shows true", "$$$", '"'])
def test_text_between_items_costs_none(stray):
    assert outcome(f"{stray}\n{BEFORE}{stray}{AFTER}") == (["a", "c"], [None, None])


@pytest.mark.parametrize("step", ["therefore x = x", "Therefore x = x", "then x = x", "Suppose x = x"])
def test_a_step_at_the_margin_starts_no_item(step):
    assert outcome(f"Name: Ada\nlemma a given x: Real shows true\nproof\n{step}\nqed") == (["a"], [None])


def test_an_equation_in_a_broken_proof_hides_no_name():
    text = "lemma a shows 2x\nproof\nso abs(1) = 1\nsqrt(1) = 1\nqed\nlemma b shows abs(1) = sqrt(1)"
    assert outcome(text) == (["b"], ["a"])


def test_items_that_share_a_line():
    assert outcome("lemma a shows true lemma b shows 2x proof qed lemma c shows true") == (["a", "c"], ["b"])


@pytest.mark.parametrize("name", ["even", "abs", "theirs"])
@pytest.mark.parametrize(
    "broken",
    [
        "define @(n: Int) = 2n",
        "define @(n: Int) = m",
        "define @ n = 2",
        "define\n  @(n: Int) = 2n",
        "defin @(n: Int) = 2",
        "Definition: @(n: Int) = 2",
        "function @(n: Int) = 2",
        "let @(n: Int) = 2",
        "  let @(n: Int) = 2",
        "@(n: Int) := 2",
        "define @(n: Int) = 2\n  plus 1",
        "define @(n: Int) = 2\ndefine @(n: Int) = 3",
        "lemma b shows $ define @(n: Int) = 2",
        'lemma b "Open shows true\ndefine @(n: Int) = 2\nlemma b2 Shut" shows $',
        "import nowhere",
        "imprt mine",
    ],
)
def test_a_broken_definition_hides_its_namesakes(tmp_path, broken, name):
    if name == "theirs" and broken.startswith("imp"):
        name = "pi"  # two imports never hide one another
    (tmp_path / "other.proof").write_text("define theirs(n: Int) = n")
    text = f"import other\n{BEFORE}{broken.replace('@', name)}\nlemma user shows {name}(2) = {name}(2){AFTER}"
    module = Loader().read_text(text, folder=tmp_path)
    assert [item.name for item in module.items] == ["a", "c"]
    assert module.errors[-1].item == "user" and module.errors[-1].message.startswith(f"this uses {name}, which")


@pytest.mark.parametrize(
    ("broken", "user"),
    [
        ("lemma l shows 2x", "shows true by l"),
        ("lemma l shows true proof", "shows true by l"),
        ("fact l shows true", "shows true by l"),
        ("setting s given x: Rael", "within s shows true"),
        ("setting s given x: Real\n\nasume x > 0", "within s shows true"),
        ("setting s let y = z", "within s shows true"),
        ("define T = Set(Rael)", "given x: T shows true"),
    ],
)
def test_importers_keep_the_rest_and_never_get_a_namesake(tmp_path, broken, user):
    (tmp_path / "ground.proof").write_text("lemma l shows true setting s given x: Real define T = Int")
    (tmp_path / "mid.proof").write_text(f"import ground\n{broken}\nlemma own {user}\nlemma good shows true")
    module = Loader().read_text(f"import mid lemma far {user} lemma fine shows true by good", folder=tmp_path)
    assert [item.name for each in (*module.imports, module) for item in each.items] == ["good", "fine"]
    assert [error.message[:9] for error in (module.imports[0].errors[-1], *module.errors)] == ["this uses"] * 2


def test_a_name_from_two_imports_costs_only_its_users(tmp_path):
    for name in ("one", "two"):
        (tmp_path / f"{name}.proof").write_text("lemma l shows true")
    text = "import one import two\nlemma a shows true by l\nlemma b shows true by one.l"
    assert outcome(text, tmp_path) == (["b"], [None, "a"])


def test_a_check_reports_every_error_and_proves_the_rest(tmp_path):
    text = "lemma a shows 2x > 0\nlemma b shows 1 < 2\nlemma c shows y > 0\nlemma d shows true by a"
    report = check_text(text)
    assert [(item.name, item.verdict) for item in report.items] == [("b", "proved")] and not report.ok
    assert [(error.item, error.place.line) for error in report.errors] == [("a", 1), ("c", 3), ("d", 4)]
    (tmp_path / "f.proof").write_text(text)
    assert len(check(f"{tmp_path / 'f.proof'}:a").errors) == 3


def test_similar_names_are_sought_for_the_first_errors_only(monkeypatch):
    sought = []
    monkeypatch.setattr(errors, "did_you_mean", lambda name, _: sought.append(name) or "")
    assert len(outcome("\n".join(f"lemma a{n} shows true by b{n}" for n in range(300)))[1]) == 300
    assert len(sought) == 100


TEXTS = [path.read_text("utf-8") for path in sorted(LIBRARY.glob("*/*.proof"))]


def read(text):
    parts = parse_leniently(errors.Source("", text))
    return [part for part in parts if isinstance(part, Node)], [part for part in parts if not isinstance(part, Node)]


def test_cutting_a_library_file_into_pieces_changes_no_declaration():
    for text in TEXTS[::8]:
        assert read("$\n" + text)[0] == parse(errors.Source("", " \n" + text))


@pytest.mark.parametrize("seed", range(30))
def test_a_stray_character_costs_one_declaration_and_changes_no_other(seed):
    random = Random(seed)
    text = random.choice(TEXTS)
    place = random.choice([space.start() for space in re.finditer(r"(?<=\w) (?=\w)", text)])
    whole = parse(errors.Source("", text))
    good, unread = read(text[:place] + random.choice('"$(') + text[place + 1 :])
    if unread:
        assert all(node in whole for node in good) and len(good) >= len(whole) - 1
    else:  # it fell in a comment or a note
        assert len(good) == len(whole)
