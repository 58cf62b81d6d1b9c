"""What people bring from paper, LaTeX and programming, and what to write for it here.

Each pattern is sought in the faulty line, in which @ marks the place of the fault. Advice may quote its groups.
"""

import re

LATEX = "LaTeX is not read here: write a / b, x <= y, sum[i in 1..n](...), or paste the symbols themselves"
BARS = (
    "write abs(x) for |x|, card(S) for |S| and divides(a, b) for a | b; "
    "a bar belongs in {x in S | P} and Pr[x ~ D](A | B)"
)
_COMMENT = "a comment starts with #"
_CONTRADICTION = "to argue by contradiction, `suppose` the opposite of the goal, and end with `contradiction`"
_CONGRUENCE = "write mod(a, n) = mod(b, n), or divides(n, a - b)"
_CASES = "write each case with its condition and no number, as in `case x > 0`"
_LABEL = "a label is a name and a colon, as in `have h1: x > 0`, and is cited as `by h1`"
_OBTAIN = "write `obtain k in Int where P` to name something that exists, and `use 3` to prove an `exists`"

_COMMANDS = {
    **{"cup": "union", "cap": "inter", "setminus": "\\", "subseteq": "subset", "subset": "subset", "in": "in"},
    **{"notin": "not in", "emptyset": "{}", "varnothing": "{}", "forall": "forall", "exists": "exists"},
    **{"le": "<=", "leq": "<=", "ge": ">=", "geq": ">=", "ne": "!=", "neq": "!=", "cdot": "*", "times": "*"},
    **{"land": "and", "wedge": "and", "lor": "or", "vee": "or", "neg": "not", "lnot": "not", "to": "->"},
    **{"implies": "implies", "Rightarrow": "implies", "iff": "iff", "Leftrightarrow": "iff"},
    **{"frac": "a / b", "sqrt": "sqrt(x)", "sum": "sum[i in 1..n](...)", "prod": "prod[i in 1..n](...)"},
    **{"mid": "divides(a, b)", "pmod": "mod(a, n)", "bmod": "mod(a, n)", "binom": "binomial(n, k)"},
    **{"mathbb{N}": "Nat", "mathbb{Z}": "Int", "mathbb{R}": "Real"},
}

_CHARACTERS = (
    (r"^\s*@%|@% *[^\W\d]\w+ +[^\W\d]+ *\w*$", _COMMENT),
    (r"(?<![-+*/^\w])(\w+) *@% *(\w+)(?![(^\w])", r"write mod(\1, \2) for the remainder"),
    (r"@%", "write mod(a, b) for a remainder; " + _COMMENT),
    (r"@\$", LATEX),
    (r"(?i)contradiction *@!", "write `contradiction` alone"),
    (r"@!", "write factorial(n) for n!, not P for a negation and != for 'differs from'"),
    (r"@&", "write and"),
    (r"@;", "steps need no separator"),
    (r"@\.\.|\.@\.|@[…⋯]", "write a long sum as sum[i in 1..n](...), and a range as 1..n"),
    (r"\b(forall|exists)\b[^:]*@\.", r"a colon follows the range: \1 x in Real: ..."),
    (r"@\.", "write a number as 0.5, a range as 1..n, and no full stop after a formula"),
    (r'@["“”„]', "this string is never closed"),
    (r"@['‘’`]", "text goes in double quotes; write the complement of A in U as U \\\\ A"),
    (r"@√", "write sqrt(x)"),
    (r"@∞", "there is no infinity; quantify over Nat or Real"),
    (r"@⊂", "write subset or ⊆, which allow equality"),
    (r"@[⊇⊃]", "turn it round, and write subset or ⊆"),
    (r"@[⊄⊈]", "write not (A subset B)"),
    (r"@∤", "write not divides(a, b)"),
    (r"@≡", _CONGRUENCE),
    (r"@÷", "write /"),
    (r"@±", "write both values, as in x = 1 or x = -1"),
    (r"@[⇐⟸]", "turn it round, and write implies"),
    (r"@[⌊⌈]", "write floor(x) or ceil(x)"),
    (r"@[∎□■◻]", "a proof ends with `qed`"),
    (r"@[⊥↯]", "write `contradiction` as a step, and false in a formula"),
    (r"@\?", "write `todo` for a step that you cannot yet fill in"),
)

_NOTATION = (
    (r"\\(math\w+|left|begin|end|text)(?![a-z])|_@?\{|\^ *@\{|@\\", LATEX),
    (r"/@[/*]|@/[/*]|^\s*@--|\(@\*", _COMMENT),
    (r"<=@>|<@->", "write iff"),
    (r"=@>", "write implies for =>, and >= for 'at least'"),
    (r"=@<", "write <="),
    (r"<@>|=@/=|/@=|~@=", "write != for 'differs from'"),
    (r"\|@\|", "write or"),
    (r"\w\[[^][]*(~| in )[^][]*\] *@[\w{]", "expected '(': the body goes in round brackets, as in sum[i in A](...)"),
    (r"(?i)\brandom +variables? +@", "write `random X: Real`, with the name and the type of its values"),
    (r"(?i)\brandom +[\w, ]+@[~∼]", "write `random X: Real`, and its law as a hypothesis: `assume X ~ D`"),
    (r"@~", "write not P for a negation"),
    (r":@=|@:=", "write = for :="),
    (r"\.\. *@[-+*,]|[-+*,] *@\.\.", "write a long sum as sum[i in 1..n](...), and a range as 1..n"),
    (r"[\w)}] +@[Uu] +[\w({]", "write union, or ∪"),
    (r"\b[A-Z] +@n +[A-Z(]|@(intersect|intersection|cap)\b", "write inter, or ∩"),
    (r"\S +@(subseteq|notin|cup)\b", "the words for sets are in, not in, subset, union and inter"),
    (r"\(mod +@|= *\w+ +@mod +\w+ *$", _CONGRUENCE),
    (r"(?<![-+*/^\w])(\w+) +@(mod|divides) +(\w+)(?![(^\w])", r"write \2(\1, \3)"),
    (r"\S +@(mod|divides)\b", r"write \1(a, b)"),
    (r"\S +@(?:is +)?(even|odd|prime|rational)\b(?!\()", r"write \1(n) for 'n is \1'"),
    (r"@is +not +(even|odd|prime|rational)\b", r"write not \1(...), as in not \1(n)"),
    (r"@is +irrational\b", "write not rational(x)"),
    (r"@(is +)?(divisible|a multiple)\b", "write divides(3, n) for 'n is divisible by 3'"),
    (r"(?i)@for +(all|every|each|any)\b|\bfor +@(all|every|each|any)\b", "write `forall x in S: P`, range first"),
    (
        r"(?i)@for +some\b|\bthere +@(exists?|is)\b|@there +(exists?|is)\b",
        "write `exists k in Int: P`, or `obtain k in Int where P` to go on with that k",
    ),
    (r"\b(forall|exists|obtain)\b[^:]*@(s\.t|st|with|satisfying)\b", "write `such that`"),
    (r"@if +and +only", "write iff"),
    (r"\{[^{}|]*@:", "a set is built with a bar: {x in S | P}"),
    (r"(?i)\bgiven .*\w +@(in\b|∈|[<>≤≥≠]|!=)", "write `given x: Real` with a colon, and a condition after `assume`"),
    (r"(?i)\blet +\w+ *@(in\b|[∈<>≤≥])", "before `shows`, write `given x: Real` and `assume x > 0`; after it, `proof`"),
    (r"(?i)\blet +\w+ +@be\b", "write `fix x in S` for an arbitrary x, or `let x = ...` to name a value"),
    (r"(?i)\bfix +[\w, ]+@:", "write `fix x in Real`, with `in`"),
    (r"(?i)^\s*(theorem|lemma|example|corollary) *@[\d\"“:(]", r"a name comes first, as in `\1 q1`"),
    (r"(?i)^\s*(theorem|lemma|example|corollary) +\w+ *@:", "no colon follows the name; the statement follows `shows`"),
    (r"(?i)^\s*(given|assume|shows|have|suppose) *@:", r"no colon follows `\1`"),
    (r"(?i)^\s*@?define +\w+ +@?\w+ *=", "parameters go in brackets, with their types: define f(n: Int) = ..."),
    (r"(?i)\b(define|let) +\w+\([\w, ]+@\)", r"a parameter needs its type: \1 f(n: Int) = ..."),
    (r"(?i)\b(have|assume|suppose) +\(?\d+\)? *@:|\bby +@[(\d]", _LABEL),
    (r"(?i)\b(assume|suppose|have) +that +@", "leave out `that`"),
)

_PROOFS = (
    (r"(?i)\bproof:? +@by +contradiction|^\s*@(by +)?contradiction|\bproof +@contradiction", _CONTRADICTION),
    (r"(?i)\b(assume|suppose) +(for|towards?|the)\b.*@", _CONTRADICTION),
    (r"(?i)@by +contrapos", "write `suffices not Q implies not P`, and prove that"),
    (r"(?i)\bproof +@by +cases|@cases\b|\bcase +\d+ *:? *@|^\s*@(otherwise|else)\b", _CASES),
    (r"(?i)\bby +(the +@)?@?induct\w+ +@?hyp", "the induction hypothesis is cited as `by ih`"),
    (
        r"(?i)@?by +@?induction|@induct\b|\binduction +(over +)?@",
        "write `induction n` as a step, then `base` and `step`",
    ),
    (r"(?i)\b(base|step)( +case)?\b:? *@(case|for|n\b)", "write `base` and `step` alone, with their steps below them"),
    (
        r"(?i)^\s*((so|thus|hence|then|therefore),? +)?@(as|by|from|using)\b.*,",
        "the claim comes first: `have Q by h`, after `have h: P`",
    ),
    (r"(?i)^\s*@(since|because)\b", "the claim comes first: `have Q by h`, after `have h: P`"),
    (r"(?i)\b(by|since|because) +(the +@)?def\w* +@?of\b", "a definition needs no citing: write `by definition`"),
    (r"(?i)\b(by|since|because) +[\w, ]+ @and\b", "separate the names after `by` with commas"),
    (r"(?i)\bby +@(lemma|theorem)\b", r"cite the name alone, without `\1`"),
    (
        r"(?i)\b(since|because) +[^@]*@|\bby +\w+ *@[-+*/^<>≤≥\w]",
        "a reason is the name of a fact: state it first, as `have h: P`, and then cite it `by h`",
    ),
    (r"(?i)\band +(so|hence|thus|therefore) +@", r"leave out `and` before `\1`"),
    (r"(?i)^\s*@(this|which|that|a)\b.*contradict", "write `contradiction`, or `contradiction by h`"),
    (r"(?i)^\s*@if\b.*\bthen\b", "write `have P implies Q`, or `case P` to treat that case"),
    (r"(?i)@, *(so|hence|thus|therefore|then)\b", r"leave out the comma before `\1`"),
    (r"(?i)\b(have|suppose|assume|so|therefore)\b[^(\[{]*@,", "join two statements with `and`"),
    (r"(?i)^\s*@(take|choose|pick|set|put|write|exists)\b|\b(let|fix)\b.*@(where|such|with)\b", _OBTAIN),
    (
        r"(?i)^\s*@(shows?|prove|claim|goal|wts|need)\b",
        "write `have P` to prove P, or `suffices P` to make it the goal",
    ),
    (r"(?i)^\s*@(it +suffices|enough)\b|\bsuffices +to +@", "write `suffices P`"),
    (r"(?i)^\s*@(end|done|q\.e\.d)\b", "a proof ends with `qed`"),
    (r"(?i)^\s*@(sorry|admit)\b", "write `todo` for a step that you cannot yet fill in"),
    (r"(?i)^\s*@(intros?|consider)\b", "write `fix x in S` for a variable, and `suppose P` for a hypothesis"),
    (r"(?i)^\s*@(wlog|without|similarly|likewise)\b", "write each case out; a lemma can hold what they share"),
    (r"(?i)^\s*@(trivial|obvious|clear)(ly)?\W*$", "leave this out: `qed` takes an easy last step by itself"),
    (r"(?i)^\s*@(we|now|clearly|obviously|note|notice|observe|but|also)\b.*[=<>(]", "start the step with `have`"),
)


def of_character(before: str, after: str) -> str:
    """Advice on a character that the language lacks, given the line before it and from it on; empty if none."""
    return _advice(_CHARACTERS, before, after)


def of_notation(before: str, after: str) -> str:
    """The same for a token that cannot stand where it does."""
    return of_latex(before + after) or _advice(_NOTATION, before, after)


def of_proof(before: str, after: str) -> str:
    """The same, for what makes sense only inside a proof."""
    return _advice(_PROOFS, before, after)


def of_latex(line: str) -> str:
    """What to write for the first LaTeX command of a line; empty if it has none that is known."""
    for command in re.findall(r"\\(mathbb\{.\}|[A-Za-z]+)", _code(line)):
        if command in _COMMANDS:
            return f"LaTeX is not read here: write {_COMMANDS[command]} for \\{command}"
    return ""


def outside_items(line: str) -> str:
    """Advice on a line that is no part of any item."""
    if re.match(r"(?i)(def|definition|function)\b", line):
        return "a definition is written `define f(n: Int) = ...`"
    if re.match(r"(?i)(proposition|thm|claim|fact) +\w", line):
        return "an item starts with theorem, lemma, corollary or example"
    return "to keep a line such as this as a comment, start it with #; an item starts with theorem or lemma"


def _code(line: str) -> str:
    return re.sub(r'"[^"@]*"|#.*', "", line)


def _advice(table: tuple[tuple[str, str], ...], before: str, after: str) -> str:
    line = _code(f"{before.replace('@', '')}@{after}").rstrip()
    return next((found.expand(advice) for pattern, advice in table if (found := re.search(pattern, line))), "")
