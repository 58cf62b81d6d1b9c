"""What a beginner types is read in its one meaning, or gets a message that says what to write."""

import pytest
from msgspec import Struct, structs

from verifier.elaboration.loader import Loader
from verifier.logic.items import Span
from verifier.logic.terms import Term
from verifier.logic.types import Type
from verifier.syntax.errors import BadInput

LOADER = Loader()
HEAD = "theorem t\n given U: Type, A, B: Set(U), x, y: Real, n: Nat\n assume h: x > 0\n shows x >= 0\n"


def proof(steps):
    return f"{HEAD}proof\n{steps}\nqed"


def shape(part):
    """Everything but the places, and the circle from `ih` back to its induction."""
    if isinstance(part, Span):
        return None
    if isinstance(part, Struct) and not isinstance(part, Term | Type):
        return type(part), [shape(value) for name, value in structs.asdict(part).items() if name != "fact"]
    return list(map(shape, part)) if isinstance(part, list | tuple) else part


@pytest.mark.parametrize(
    ("everyday", "plain"),
    [
        *[(f"{word} x > 0", "have x > 0") for word in ("therefore", "So", "hence,", "thus", "then", "∴", "Have")],
        ("have (if x > 0 then 1 else 0) = 1 then g: x > 0", "have (if x > 0 then 1 else 0) = 1 have g: x > 0"),
        ("so use 2", "use 2"),
        ("assume g: x > 1", "suppose g: x > 1"),
        ("let eps > 0", "fix eps > 0"),
        ("Let a, b ∈ A", "fix a, b in A"),
        ("suppose x < 0 contradiction by h", "suppose x < 0 have false by h"),
        ("suppose x < 0 so contradiction", "suppose x < 0 have false"),
        *[(f"have x > 0 {word} h", "have x > 0 by h") for word in ("since", "because", "using")],
        *[(f"have x > 0 by {word}", "have x > 0") for word in ("assumption", "definition", "algebra", "even")],
        ("obtain k in Int such that n = k", "obtain k in Int where n = k"),
        ("obtain k in Int such that exists j in Int such that j = k", "obtain k in Int where exists j in Int: j = k"),
        ("induction on n: base case: inductive step: have true by IH", "induction n base step have true by ih"),
        ("by induction on n base case\nhave true induction step", "induction n base have true step"),
        ("strong induction on n", "strong induction n"),
        ("case forall z in A: z in B: have g: true Case true:", "case forall z in A: z in B have g: true case true"),
        (": suffices x > 0.\nhave x > 0;  # clear\nhave true.", "suffices x > 0 have x > 0 have true"),
    ],
)
def test_an_everyday_form_reads_as_the_plain_one(everyday, plain):
    first, second = (LOADER.load_text(proof(steps)).items[0].proof for steps in (everyday, plain))
    assert shape(first) == shape(second) and (first.steps or first.branches)


@pytest.mark.parametrize("word", ["so", "therefore", "since", "contradiction", "on", "such", "that", "Step", "QED"])
def test_the_words_stay_free_as_names(word):
    text = (
        "lemma @ given @: Nat shows @ = @ proof have @: @ >= 0 have @ = @ by @ suffices @ = @ use @, @ induction @ qed"
    )
    (item,) = LOADER.load_text(text.replace("@", word)).items
    assert (item.name, len(item.proof.steps), item.proof.steps[1].by[0].fact) == (word, 4, item.proof.steps[0])
    assert item.proof.branches.variable is item.header[0].variable


@pytest.mark.parametrize("word", ["assumption", "IH", "even"])
def test_a_fact_keeps_a_name_that_has_an_everyday_meaning(word):
    first, second = LOADER.load_text(proof(f"have {word}: true have true by {word}")).items[0].proof.steps
    assert second.by[0].fact is first


@pytest.mark.parametrize(
    ("text", "advice"),
    [
        (proof("since x > 0, x >= 0"), "`have Q by h`"),
        (proof("have x >= 0 since x > 0"), "state it first"),
        (proof("have x > 0, so x >= 0"), "leave out the comma"),
        (proof("have x > 0 and so x >= 0"), "leave out `and`"),
        (proof("contradiction"), "`suppose` the opposite"),
        (proof("by contradiction"), "`suppose` the opposite"),
        (proof("suppose for contradiction x < 0"), "`suppose` the opposite"),
        (proof("have true\nx^2 >= 0"), "write `have x^2 >= 0`"),
        (proof("have x > 0\n(x + 1)^2 >= 0"), "put `have` before it"),
        (proof("have x > 0.\n-x < 0"), "no full stop"),
        (proof("This follows from the hypothesis"), "a sentence goes after #"),
        (proof("supose x > 0"), "did you mean suppose?"),
        (proof("let eps be positive"), "`fix x in S`"),
        (proof("let k in Int such that n = k"), "`obtain k in Int where P`"),
        (proof("take k = 2"), "`use 3`"),
        (proof("use k = 2"), "the value alone"),
        (proof("case 1: x > 0"), "`case x > 0`"),
        (proof("induction n\nstep\ncase n = 0"), "its own `proof ... qed`"),
        (proof("have true by IH"), "only in the `step`"),
        (proof("have true by markov"), "`import concentration`"),
        (proof("have true by h and h"), "commas"),
        (proof("have x = x by h\n= x"), "`calc`"),
        (proof("have (1): x > 0"), "`have h1: x > 0`"),
        (proof("have A \\cup B = A"), "write union for \\cup"),
        (proof("have A \\cap (B) = A"), "write inter for \\cap"),
        (proof("have A U B = A"), "write union"),
        (proof("have A - B = A"), "A \\ B"),
        (proof("have A^c = A"), "complement"),
        (proof("have P(A) = P(B)"), "subsets(A)"),
        (proof("have {z in Real : z > 0} = {}"), "{x in S | P}"),
        (proof("have forall z in Real, z > 0"), "`forall x in Real: "),
        ("lemma t shows exists z in Real, z > 0\nproof qed", "`exists x in Real: "),
        (proof("have n = 2 * k for some k"), "`exists k in Int: P`"),
        (proof("have forall z in R: z > 0"), "write Real"),
        (proof("have n % 2 = 0"), "write mod(n, 2)"),
        (proof("have n + 1 mod 2 = 0"), "mod("),
        (proof("have 2 | n"), "divides(a, b)"),
        (proof("have n is even"), "even(n)"),
        (proof("have 2^{n+1} > 0"), "2^(n + 1)"),
        (proof("have 1 + 2 + ... + n > 0"), "sum[i in 1..n]"),
        (proof("have if x > 0 then x >= 0"), "P implies Q"),
        (proof("have x > 0 <=> x > 1"), "write iff"),
        (proof("have k > 0"), "introduce it first"),
        (proof("have x > 0 // clear"), "a comment starts with #"),
        ("Name: Ada Lovelace\n" + HEAD, "start it with #"),
        (HEAD + "therefore true", "is `proof` missing?"),
        (HEAD + "proof\n∎", "ends with `qed`"),
        ("theorem 1 shows true", "a name comes first"),
        ("theorem t given x in Real shows true", "`given x: Real`"),
        ("theorem t given x: Real, x > 0 shows true", "after `assume`"),
        ("theorem t given x: Real\nx^2 >= 0", "expected 'shows'"),
        ("theorem t let eps > 0 shows true", "`given x: Real` and `assume"),
        ("theorem t given n: integer shows true", "write Int"),
        ("theorem t given A: Set(U) shows true", "`given U: Type`"),
        ("define f n = 2", "define f(n: Int)"),
        ("let c = 2", "write `define`"),
    ],
    ids=lambda text: text.removeprefix(HEAD)[:40],
)
def test_a_form_that_is_not_read_is_told_what_to_write(text, advice):
    (error,) = LOADER.read_text(text).errors
    assert advice in error.message


def test_a_rich_text_file_is_told_to_be_saved_as_plain_text():
    with pytest.raises(BadInput, match="save it as plain text"):
        LOADER.read_text("{\\rtf1\\ansi\ntheorem t shows true\\\n}")
