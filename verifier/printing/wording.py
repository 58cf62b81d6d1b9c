"""The author's letters, abbreviations and directions of inequalities, which terms do not hold.

They are looked up in one item's own phrases, so a message never depends on what else has been read.
"""

from __future__ import annotations

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from functools import cached_property, lru_cache, reduce
from typing import TypeVar

from msgspec import Struct, structs

from verifier.logic import items
from verifier.logic.forms import ONE, ZERO, apply
from verifier.logic.items import Formula, Phrase, Span
from verifier.logic.terms import Term, make, substitute, subterms
from verifier.logic.types import BOOL, Type, fits

Position = tuple[bool, int, int]  # whether it is in the item's own file; the line; the column
Letters = tuple[Phrase, ...]  # the `bound` phrases of one function: several if it takes a tuple
Written = TypeVar("Written", Phrase, Formula)

APART, FAMILY = "foundation.independent_values", "foundation.independent_family"  # both are written `independent`
_END: Position = (True, 10**9, 0)
_NEIGHBOURS = 100  # how many phrases before a place are tried as patterns
_DISTINCTIVE = 4  # a definition with fewer operators, such as a - b, is folded only where the author used it


class _Declaration(Struct):
    meaning: Term | Phrase | Type  # a variable, an abbreviation's definition, or a type
    start: Position
    end: Position = _END


class _Glossary:
    """The phrases of some parts of an item. Each list is in the order of the text."""

    def __init__(self, parts: Sequence[object], home: str) -> None:
        self._home = home
        self.formulas: dict[Term, list[Formula]] = defaultdict(list)
        self.exact: dict[tuple[str, Term], list[Phrase]] = defaultdict(list)  # by kind and term
        self.alike: dict[tuple[str, object], list[Phrase]] = defaultdict(list)  # by kind and operator, domain or type
        self.declarations: dict[str, list[_Declaration]] = defaultdict(list)
        self.definitions: dict[str, list[tuple[str, Phrase]]] = defaultdict(list)  # by operator, with their names
        self.patterns: dict[Term, Phrase] = {}  # the `bound` phrase of each variable
        self.ranges: list[Phrase] = []
        self.holes: set[Term] = set()  # variables for which a message may have other terms
        self._seen: set[Phrase] = set()
        self._phrases: list[Phrase] = []
        self._open: list[_Declaration] = []
        self._reached: Position = (False, 0, 0)
        self._inductions: dict[Term, dict[Term, None]] = defaultdict(dict)
        self._walk(parts)
        for phrase in sorted(self._phrases, key=self.start):
            self._index(phrase)
        self.ranges.sort(key=self.start)

    def start(self, written: Phrase | Formula | Span) -> Position:
        span = written if isinstance(written, Span) else written.span
        return span.file == self._home, span.line, span.column

    def end(self, span: Span) -> Position:
        return span.file == self._home, span.end_line, span.end_column

    def _walk(self, part: object) -> None:
        opened = len(self._open)
        if isinstance(part, Span):
            self._reached = max(self._reached, self.end(part))
        elif isinstance(part, Formula):
            self._walk(part.span)
            self._read(part.phrases)
            if part.term.type is BOOL:
                self.formulas[part.term].append(part)
        elif isinstance(part, items.Given) and part.kind != "space":
            self._declare(part.name, part.variable, part.span)
        elif isinstance(part, items.Let):
            if part.definition:
                self._define(part.name, part.definition)
            self._declare(part.name, part.definition or BOOL, part.span)
        elif isinstance(part, tuple | list):
            for each in part:
                self._walk(each)
        elif isinstance(part, Struct) and not isinstance(part, Term | Type | items.Reference | items.Instance):
            self._walk(structs.astuple(part))
        if isinstance(part, items.Fix | items.Obtain):
            for phrase in filter(None, (self.patterns.get(each.variable) for each in part.bindings)):
                for name in phrase.word.split():
                    self._declare(name, phrase.term, phrase.span)
        elif isinstance(part, items.Induction):
            values = part.start.term if part.start else ZERO, make("add", part.variable, ONE)
            self._inductions[part.variable] |= dict.fromkeys(values)
        elif isinstance(part, items.Proof | items.Case | list):  # a block; each branch of an induction is a list
            while len(self._open) > opened:
                self._open.pop().end = self._reached

    def _declare(self, name: str, meaning: Term | Phrase | Type, span: Span) -> None:
        self._open.append(_Declaration(meaning, self.start(span)))
        self.declarations[name].append(self._open[-1])

    def _define(self, name: str, definition: Phrase) -> None:
        pending = [(name, definition)]
        for word, each in pending:
            if each not in self._seen:
                self._seen.add(each)
                self.holes.update(each.parts)
                self.definitions[each.term.op].append((word, each))
                pending += [(use.word, use.inner[0]) for use in each.inner if use.kind == "use" and use.inner]
                self._read(each.inner, define=False)

    def _read(self, phrases: Iterable[Phrase], *, define: bool = True) -> None:
        unclaimed: list[Phrase] = []
        for phrase in phrases:
            if phrase.kind == "form":
                self.holes.update(phrase.parts)
                own = [each for each in unclaimed if self.start(each) >= self.start(phrase)]
                del unclaimed[len(unclaimed) - len(own) :]
                self.holes.update(each.term for each in own)
                self._phrases += _functions(phrase.term, own)
                continue
            self._phrases.append(phrase)
            if phrase.kind == "bound":
                unclaimed.append(phrase)
                self.ranges.append(phrase)
                self.patterns[phrase.term] = phrase
            elif phrase.kind == "use" and phrase.inner and define:
                self._define(phrase.word, phrase.inner[0])

    def _index(self, phrase: Phrase) -> None:
        if phrase.kind == "bound":
            for key in (*phrase.parts, phrase.term.type):
                self.alike["bound", key].append(phrase)
            return
        for each in (phrase, *self._in_inductions(phrase)):
            self.exact[each.kind, each.term].append(each)
            if each.term.variables and (each.kind != "use" or each.parts):
                self.alike[each.kind, each.term.op].append(each)

    def _in_inductions(self, phrase: Phrase) -> Iterator[Phrase]:
        """The phrase as it reads in the goals of `base` and `step`."""
        for counter, values in self._inductions.items():
            if counter.data in phrase.term.variables and not _is_fixed_in(phrase, counter):
                for value in (value for value in values if fits(value.type, counter.type)):
                    term, *parts = (substitute(each, {counter: value}) for each in (phrase.term, *phrase.parts))
                    yield structs.replace(phrase, term=term, parts=tuple(parts))


def _is_fixed_in(phrase: Phrase, variable: Term) -> bool:
    """Whether the phrase is an abbreviation that mentions the variable otherwise than through its arguments."""
    return phrase.kind == "use" and (not phrase.inner or variable.data in phrase.inner[0].term.variables)


def _functions(form: Term, bound: Sequence[Phrase]) -> Iterator[Phrase]:
    """The outermost functions in the term of a form such as `sum[...]`, each with the letters that it binds."""
    layer = [form] if bound else []
    while layer:
        for function in (term for term in layer if term.op == "lam"):
            for letters in (tuple(bound[:count]) for count in range(1, len(bound) + 1)):
                if (point := tupled([each.term for each in letters])).type is function.data:
                    yield Phrase("function", "", function, (), letters[0].span, letters)
                    yield from _functions(apply(function, point), bound[len(letters) :])
        found = any(term.op == "lam" for term in layer)
        layer = [] if found else list(dict.fromkeys(arg for term in layer for arg in term.args))
    if bound and (form.op == "independent" or form.data == FAMILY):  # its index is written last, but is bound first
        yield Phrase("function", "", form.args[-1], (), bound[-1].span, (bound[-1],))
        yield from _functions(apply(form.args[-1], bound[-1].term), bound[:-1])


def tupled(terms: Sequence[Term]) -> Term:
    return reduce(lambda rest, first: make("pair", first, rest), reversed(terms))


def shown_name(name: str) -> str:
    return name.partition("#")[0]


def _match(pattern: Term, term: Term, is_hole: Callable[[Term], bool]) -> dict[Term, Term] | None:
    """Terms for the holes that turn the pattern into the term."""
    values: dict[Term, Term] = {}
    pending, seen = [(pattern, term)], set()
    while pending:
        if (pair := pending.pop()) in seen:
            continue
        seen.add(pair)
        old, new = pair
        if old.op == "var" and is_hole(old):
            if new.loose or not fits(new.type, old.type) or values.setdefault(old, new) is not new:
                return None
        elif old.op != new.op or old.data != new.data or len(old.args) != len(new.args):
            return None
        else:
            pending += zip(old.args, new.args, strict=True)
    return values


class Wording:
    """How the author of some parts of an item writes terms. `at` gives the wording for one line of them."""

    def __init__(self, parts: Sequence[object] = (), file: str = "") -> None:
        self._parts, self._file = parts, file
        self._whole: Wording = self
        self._near: Span | None = None

    @staticmethod
    def of_header(entries: Sequence[items.Header]) -> Wording:
        """For the last of these lines, which items can share."""
        last = entries[-1]
        span = last.span if isinstance(last, items.Given | items.Let) else last.formula.span
        return Wording(entries, span.file)

    @staticmethod
    @lru_cache(maxsize=4)
    def of(item: items.Item) -> Wording:
        return Wording((item.header, item.shows, item.proof), item.span.file).at(item.shows.span)

    def at(self, line: Span | None) -> Wording:
        narrowed = Wording()
        narrowed._whole, narrowed._near = self._whole, line or self._near
        return narrowed

    @cached_property
    def _glossary(self) -> _Glossary:
        return _Glossary(self._parts, self._file) if self._whole is self else self._whole._glossary

    @cached_property
    def _extent(self) -> tuple[Position, Position]:
        return (self._glossary.start(self._near), self._glossary.end(self._near)) if self._near else (_END, _END)

    def _split(self, written: Sequence[Written]) -> tuple[int, int]:
        """Where those on this line start and end."""
        low, high = (bisect_left(written, position, key=self._glossary.start) for position in self._extent)
        return low, high

    def _by_nearness(self, written: Sequence[Phrase]) -> list[Phrase]:
        low, high = self._split(written)
        return [*written[low:high], *reversed(written[max(low - _NEIGHBOURS, 0) : low]), *written[high : high + 1]]

    def _here_or_first(self, written: Sequence[Written]) -> Written:
        """A claim that this line does not write is a goal, and a goal is written before the steps towards it."""
        low, high = self._split(written)
        return written[low if low < high else 0]

    def _visible(self, name: str) -> list[Term | Phrase | Type]:
        """What is declared under the name here. The last hides the others."""
        start, end = self._extent
        declared = self._glossary.declarations.get(name, ())
        return [each.meaning for each in declared if each.start <= end and start <= each.end]

    def is_abbreviation(self, name: str) -> bool:
        visible = self._visible(name)
        defined = (word for group in self._glossary.definitions.values() for word, _ in group)
        return isinstance(visible[-1], Phrase) if visible else name in defined

    def names(self, variable: Term) -> list[str]:
        """One name, or one for each part of a tuple pattern. A name that a later declaration hides gets a prime."""
        pattern = self._glossary.patterns.get(variable)
        found = []
        for name in pattern.word.split() if pattern else [shown_name(variable.data)]:
            visible = self._visible(name)
            for _ in visible[visible.index(variable) + 1 :] if variable in visible else ():
                name = primed(name + "'", self._glossary.declarations)
            found.append(name)
        return found

    def text(self, formula: Term) -> str | None:
        """The author's own text, if the term is a whole formula whose names still mean the same here."""
        if not (written := self._glossary.formulas.get(formula)):
            return None
        chosen = self._here_or_first(written)
        there = self.at(chosen.span)
        variables = (term for term in subterms(formula) if term.op == "var")
        same = all(self.names(each) == there.names(each) for each in variables)
        used = (each.word for each in chosen.phrases if each.kind == "use")
        return chosen.text if same and all(self._visible(name) == there._visible(name) for name in used) else None

    def ranges(self) -> list[Phrase]:
        """The `bound` phrases on this line."""
        return self._glossary.ranges[slice(*self._split(self._glossary.ranges))]

    def is_almost_sure(self) -> bool:
        """Whether some of this line is read almost surely."""
        low, high = self._split(self._glossary.alike.get(("surely", "eq"), ()))
        return low < high

    def is_implied(self, certainty: Term) -> bool:
        """Whether the author writes `Pr[P] = 1` as P alone."""
        return ("surely", certainty) in self._glossary.exact or any(self._resembling("surely", certainty))

    def _resembling(self, kind: str, term: Term) -> Iterator[tuple[Phrase, dict[Term, Term]]]:
        holes = self._glossary.holes
        for phrase in self._by_nearness(self._glossary.alike.get((kind, term.op), ())):

            def is_hole(variable: Term, owner: Phrase = phrase) -> bool:
                return variable in holes and not _is_fixed_in(owner, variable)

            if (values := _match(phrase.term, term, is_hole)) is not None:
                yield phrase, values

    def points_down(self, inequality: Term) -> bool:
        """Whether the author writes it with > or >=, which a term holds the other way round."""
        if written := self._glossary.exact.get(("relation", inequality)):
            return ">" in self._here_or_first(written).word
        return next((">" in phrase.word for phrase, _ in self._resembling("relation", inequality)), False)

    def letters(self, function: Term) -> Letters:
        """What the author calls the variable of this function; empty if the author wrote nothing like it."""
        if written := self._glossary.exact.get(("function", function)):
            return self._by_nearness(written)[0].inner
        return next((phrase.inner for phrase, _ in self._resembling("function", function)), ())

    def habits(self, domain: Term | None, type_: Type) -> list[Phrase]:
        """The variables that the author binds over this domain, and then over others of the type."""
        found = (self._by_nearness(self._glossary.alike.get(("bound", key), ())) for key in (domain, type_))
        return [phrase for group in found for phrase in group if phrase.term.type is type_]

    def abbreviation(self, term: Term) -> tuple[str, Sequence[Term]] | None:
        """The name and arguments of a `let` or `define` in scope that stands for the term."""
        candidates = self._abbreviations(term) if term.args else ()
        return next(((name, parts) for name, parts in candidates if term not in subterms(*parts)), None)

    def _abbreviations(self, term: Term) -> Iterator[tuple[str, Sequence[Term]]]:
        for use in self._by_nearness(self._glossary.exact.get(("use", term), ())):
            if self._means(use.word, use.inner, use.span):
                yield use.word, use.parts
        for use, values in self._resembling("use", term):
            known = all(part.variables <= use.term.variables for part in use.parts)
            if known and self._means(use.word, use.inner, use.span):
                yield use.word, [substitute(part, values) for part in use.parts]
        for name, definition in reversed(self._glossary.definitions.get(term.op, ())):
            parameters = definition.parts
            found = _match(definition.term, term, parameters.__contains__) if parameters else None
            if definition.term is term and not parameters:
                found = {}
            elif found and sum(bool(part.args) for part in subterms(definition.term)) < _DISTINCTIVE:
                continue
            if found is not None and len(found) == len(parameters) and self._means(name, [definition], None):
                yield name, [found[parameter] for parameter in parameters]

    def _means(self, name: str, definition: Sequence[Phrase], used: Span | None) -> bool:
        visible = self._visible(name)
        if not definition:
            return visible == self.at(used)._visible(name)
        declared = any(each.meaning is definition[0] for each in self._glossary.declarations.get(name, ()))
        return visible[-1] is definition[0] if visible else not declared


def primed(name: str, taken: Collection[str]) -> str:
    while name in taken:
        name += "'"
    return name
