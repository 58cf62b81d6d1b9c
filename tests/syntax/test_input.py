"""Files, imports and bad input."""

import re
from pathlib import Path
from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from verifier.elaboration.loader import Loader
from verifier.logic.items import Have
from verifier.syntax.errors import BadInput

ROOT = Path(__file__).parents[2]
NO_LIBRARY = ROOT / "tests" / "no library"
START = "theorem t given S: Type, D: Dist(S), A: Set(S), x, delta: Real, n: Nat, f: (Int, Int) -> Real\n"


def refusal(text: str) -> BadInput:
    with pytest.raises(BadInput) as caught:
        Loader(NO_LIBRARY).load_text(text)
    return caught.value


def write(folder: Path, **files: str) -> Path:
    for name, text in files.items():
        path = folder.joinpath(*name.split("__")).with_suffix(".proof")
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, encoding="utf-8")
    return folder


@pytest.mark.parametrize(
    ("marked", "cause"),
    [
        ("shows 2@x > 0", "a product needs *"),
        ("shows @x(x + 1) > 0", "a product needs *"),
        ("shows @|x| > 0", "abs(x)"),
        ("shows @\\frac{1}{2} > 0", "LaTeX"),
        ("shows x \\leq @1", "LaTeX"),
        ("shows @$x$ > 0", "LaTeX"),
        ("shows n@! > 0", "factorial"),
        ("shows x > 0 =@> x > 1", "implies"),
        ("shows @detla > 0", "did you mean delta?"),
        ("shows @Summ[i in A](1) > 0", "did you mean sum?"),
        ("given y: @real shows true", "did you mean Real?"),
        ("assume x > 0 @show true", "did you mean shows?"),
        ("given @step: Real shows true", "reserved"),
        ("given @true: Bool shows true", "reserved"),
        ("given @x: Int shows true", "declared twice"),
        ("given y: @A shows true", "a set never stands for a type"),
        ("shows (fun s in @A: 1) = 1", "a set never stands for a type"),
        ("shows @x + 1", "expected a statement"),
        ("shows f(@x, 1) = 1", "expected a value of type Int"),
        ("shows @f(1) = 1", "too few arguments"),
        ("shows f(@2^(n - 1), 1) = 1", "has type Real"),
        ("shows @x = A", "do not match"),
        ("given g: Nat -> Real, h: Int -> Real shows @g = h", "do not match"),
        ("shows true implies true @iff true", "brackets"),
        ("shows (x > @0", "expected ')'"),
        ("shows forall @y: y = y", "ranges over"),
        ("shows E[@s in A](1) = 1", "distribution"),
        ("shows independent[s ~ D, @i in {s}](1)", "does not depend on the draw"),
        ("shows len(seq[@i in 0..n](i)) = 1", "1..m"),
        ('note @"open shows true', "never closed"),
        ("shows true proof calc 0 <= x @>= 1 qed", "both ways"),
        ("shows true proof calc 0 @!= x qed", "a link of a calc"),
        ("shows true proof induction @x qed", "integer"),
        ("shows true proof case true have h: true case false have true by @h qed", "no fact or result"),
        ("shows true proof have true proof obtain y in Real where true qed have @y = y qed", "unknown name y"),
        ("shows true lemma @t shows true", "already declared on line 1"),
        ("shows true lemma u shows true by t(@y = 1)", "no given named y"),
        ("shows true @axiom u shows true proof qed", "no proof"),
        ("shows true erratum u of @v shows true", "no result is named v"),
        ("within @nowhere shows true", "no setting"),
        ("@instance S = {1} shows true", "no value to D"),
        ("instance @y = 1 shows true", "not a given"),
        ("instance n = @x shows true", "unknown name x"),
        ("shows x < @1e99999999", "too large"),
    ],
)
def test_a_refusal_names_the_place_and_the_cause(marked: str, cause: str) -> None:
    error = refusal(START + marked.replace("@", ""))
    assert cause in error.message
    assert error.span and (error.span.line, error.span.column) == (2, marked.index("@") + 1)
    assert error.line_text == marked.replace("@", "")


def doubling(first: str, later: str) -> str:
    return f"let a0{first} " + " ".join(f"let a{i + 1}" + later.replace("@", f"a{i}") for i in range(60))


@pytest.mark.parametrize(
    "text",
    [
        "shows " + "-" * 5000 + "x = 0",
        "shows " + "exp(" * 5000 + "x" + ")" * 5000 + " = 0",
        "shows " + "x + " * 5000 + "x = 0",
        "shows x in {" + "1, " * 5000 + "1}",
        "shows true " + "proof have true " * 2000 + "qed " * 2000,
        "shows x = " + "9" * 5000,
        "# " + "a" * 1_000_000,
        doubling("(u: Real) = exp(u)", "(u: Real) = @(@(u))") + " shows true",
        doubling("(u: Real) = exp(u)", "(u: Real) = @(2 * u) + @(3 * u)") + " shows true",
        doubling(" = x", " = (@, @)") + " shows true",
        doubling(" = S", " = (@, @)") + " shows true",
    ],
    ids=lambda text: text[:24],
)
def test_what_is_too_large_is_refused_with_the_limit(text: str) -> None:
    assert "limit" in refusal(START + text).message


def test_an_empty_file_is_told_so() -> None:
    assert "empty" in refusal("# only a comment\n").message


def test_a_pasted_file_means_the_same_as_a_clean_one(tmp_path: Path) -> None:
    clean = "theorem t \"A title\"\n given x': Real # remark\n shows x' <= 1"
    pasted = "\ufefftheorem\u00a0t “A title”\r given x’: Real # remark\r\n shows x′ ≤ 1"
    (tmp_path / "t.proof").write_bytes(pasted.encode())
    (a,), (b,) = Loader(NO_LIBRARY).load_text(clean).items, Loader(NO_LIBRARY).load_path(tmp_path / "t.proof").items
    assert (a.title, a.shows.term, a.shows.span.line) == (b.title, b.shows.term, b.shows.span.line)


def test_own_names_hide_imported_ones_which_hide_the_foundation(tmp_path: Path) -> None:
    library = write(
        tmp_path / "library",
        foundation__one="axiom a shows true axiom b shows true",
        foundation__two="import foundation.one lemma c shows true by a",
        topic__setting="setting s given x: Real define two = 2",
        topic__results="import topic.setting lemma b within s shows true lemma c shows true",
    )
    loader = Loader(library)
    module = loader.load_text(
        "import topic lemma c shows true lemma t within s shows x = two by a, b, c, topic.c, foundation.c", "user"
    )
    proof = module.items[1].proof
    assert proof
    cited = [(Path(each.item.span.file).stem, each.item.in_foundation) for each in proof.by if each.item]
    assert cited == [("one", True), ("results", False), ("user", False), ("results", False), ("two", True)]
    assert proof.by[0].item is loader.foundation()[0]
    assert len(loader.library()) == 4


def test_a_neighbour_comes_first_but_never_joins_the_foundation(tmp_path: Path) -> None:
    library = write(tmp_path / "library", foundation__1="axiom a shows true", topic="lemma b shows true")
    home = write(tmp_path / "home", foundation__1="axiom a shows false", topic="lemma b shows false")
    module = Loader(library).load_text("import foundation import topic", folder=home)
    assert [(Path(each.file).is_relative_to(home), each.items[0].in_foundation) for each in module.imports] == [
        (True, False)
    ] * 2


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("import one import two", "two imported files give the name a"),
        ("import loop", "cycle"),
        ("import onee", "did you mean one?"),
        ("import relay lemma t shows true by a", "no fact or result is named a"),
        ("import one import relay lemma t within s within r shows true", None),
        ("import two import relay lemma t within s within r shows true", "second setting named s"),
    ],
)
def test_imports(tmp_path: Path, text: str, cause: str | None) -> None:
    twin = "setting s given x: Real lemma a shows true"
    write(tmp_path, one=twin, two=twin, relay="import one setting r within s", loop="import back", back="import loop")
    if cause is None:
        assert len(Loader(NO_LIBRARY).load_text(text, folder=tmp_path).items[0].header) == 1
    else:
        with pytest.raises(BadInput, match=re.escape(cause)):
            Loader(NO_LIBRARY).load_text(text, folder=tmp_path)


def test_a_condition_of_an_imported_let_points_at_its_use(tmp_path: Path) -> None:
    write(tmp_path, other="define recip(x: Real) = 1 / x")
    module = Loader(NO_LIBRARY).load_text("import other\nlemma t have recip(0) = 1 shows true", "user", tmp_path)
    (have,) = module.items[0].header
    assert isinstance(have, Have)
    assert [(each.span.file, each.span.line) for each in have.formula.conditions] == [("user", 2)]


def test_the_examples_of_the_manual_load() -> None:
    examples = re.findall(r"```proof\n(.*?)```", (ROOT / "docs" / "language.md").read_text(encoding="utf-8"), re.S)
    loader = Loader()
    assert examples and all(loader.load_text(example).items for example in examples)


WORDS = [
    re.findall(
        r'"[^"]*"|[\w\']+|->|\.\.|[<>!]=|\S', re.sub(r"#.*|import \w+|by markov\S*", "", path.read_text("utf-8"))
    )
    for path in sorted((ROOT / "tests" / "cases" / "core").glob("*.proof"))
]


@settings(max_examples=200, derandomize=True, deadline=None, database=None)
@given(st.sampled_from(range(len(WORDS))), st.randoms(use_true_random=False))
def test_a_damaged_file_loads_or_is_bad_input(index: int, random: Random) -> None:
    words = list(WORDS[index])
    place = random.randrange(len(words))
    words[place : place + random.randrange(2)] = random.sample(words, random.randrange(2))
    try:
        Loader(NO_LIBRARY).load_text(" ".join(words))
    except BadInput as error:
        assert error.span and error.message


def test_the_words_of_a_sheet_stay_free_as_names():
    text = """setting sheet steps large
    theorem points points 2.5 require induction allow markov, sum_last
      given steps, allow: Nat let forbid: Int = todo let require = todo shows steps + allow + forbid >= require"""
    (item,) = Loader().load_text(text).items
    assert [(each.word, *each.values) for each in item.stipulations] == [
        ("steps", "large"),
        ("points", "2.5"),
        ("require", "induction"),
        ("allow", "markov", "sum_last"),
    ]
    assert [entry.is_blank for entry in item.header[2:]] == [True, True]
