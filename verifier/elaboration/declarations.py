"""The settings, definitions and items of one file."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from itertools import count
from typing import Any, TypeGuard

from lark import Token
from msgspec import Struct, field

from verifier.elaboration import sorts, statements, templates, unknown_names, versions
from verifier.elaboration.citations import Citable, Fact
from verifier.elaboration.expressions import Elaborator
from verifier.elaboration.instances import instance
from verifier.elaboration.papers import read_paper
from verifier.elaboration.scope import RESERVED, SPACE, Broken, Meaning, Scope, Value
from verifier.elaboration.sorts import Sort
from verifier.elaboration.statements import Result
from verifier.elaboration.steps import StepReader
from verifier.elaboration.type_expressions import read_type
from verifier.elaboration.usages import names_in_rules, usage
from verifier.logic.forms import TRUE
from verifier.logic.items import (
    HOLE,
    Assume,
    Formula,
    Given,
    Have,
    Header,
    Instance,
    Item,
    Paper,
    Proof,
    Span,
    Stipulation,
)
from verifier.logic.space import CHANCE, OUTCOME, OUTCOMES
from verifier.logic.terms import make
from verifier.logic.types import IllFormed
from verifier.printing.printer import show
from verifier.syntax import limits
from verifier.syntax.errors import BadInput, Source
from verifier.syntax.parser import Node, string
from verifier.syntax.recovery import Unread


class Heading(Struct, eq=False):
    """A setting, or the header of an item, with each `within` written out."""

    entries: dict[Header, None] = field(default_factory=dict)  # in order, and each once
    givens: dict[Given, Value | Sort] = field(default_factory=dict)
    names: dict[str, Meaning] = field(default_factory=dict)
    facts: dict[str, Fact] = field(default_factory=dict)
    settings: dict[str, Heading] = field(default_factory=dict)
    source: str | None = None
    notes: list[str] = field(default_factory=list)
    instances: list[Instance] = field(default_factory=list)
    stipulations: list[Stipulation] = field(default_factory=list)


class Names(Struct):
    """What a file offers to those that import it, or what it can see."""

    results: dict[str, Result | Broken] = field(default_factory=dict)
    settings: dict[str, Heading | Broken] = field(default_factory=dict)
    definitions: dict[str, Meaning] = field(default_factory=dict)
    papers: tuple[Paper, ...] = ()  # of the file itself; an import does not pass them on

    @property
    def tables(self) -> dict[str, dict[str, Any]]:
        """By the rule of the grammar that declares their names."""
        return {"item": self.results, "setting": self.settings, "definition": self.definitions}

    def __or__(self, other: Names) -> Names:
        return Names(self.results | other.results, self.settings | other.settings, self.definitions | other.definitions)


def read_declarations(
    source: Source,
    parts: Sequence[Node | Unread],
    imported: Names,
    foundation: Callable[[str], Meaning | None],
    *,
    in_foundation: bool,
) -> tuple[Names, tuple[Item, ...], list[BadInput]]:
    """What the file offers, the items to check in it, and an error for each declaration that cannot be read."""
    nodes = [part for part in parts if isinstance(part, Node)]
    reader = _Reader(source, Names() | imported, Names(), set(), foundation, in_foundation, set(names_in_rules(nodes)))
    for ruled in reader.ruled & imported.definitions.keys():
        reader.visible.definitions[ruled] = templates.folded(imported.definitions[ruled], ruled)
    reader.rules = {name: each.item for name, each in imported.results.items() if _is_rule(each)}
    reader.ahead.update(node.children[1] for node in nodes if node.data == "item")
    reader.ahead.update(part.name for part in parts if isinstance(part, Unread) and part.kind == "item" and part.name)
    for part in sorted(parts, key=lambda part: isinstance(part, Node) and part.data == "paper"):
        reader.read(part)
    items = reader.items
    in_items = {entry for item in items for entry in item.header}
    for name, heading in reversed(reader.own.settings.items()):
        if isinstance(heading, Heading) and {each for each in heading.entries if isinstance(each, Have)} - in_items:
            items.append(_check_of_setting(name, heading, reader.places["setting", name]))
            in_items.update(heading.entries)
    return reader.own, tuple(sorted(items, key=lambda item: (item.span.line, item.span.column))), reader.errors


def _is_rule(result: Result | Broken) -> TypeGuard[Result]:
    return isinstance(result, Result) and result.is_rule


def _check_of_setting(name: str, heading: Heading, span: Span) -> Item:
    """A setting's `have`s are proved with the items within it. This stands in where its file has no such item."""
    return Item(
        name=f"setting.{name}",
        kind="lemma",
        title=f"The remarks in the setting {name}",
        span=span,
        in_foundation=False,
        repair=None,
        header=tuple(heading.entries),
        shows=Formula(TRUE, (), span, "true"),
        proof=None,
        source=heading.source,
        notes=tuple(heading.notes),
        instances=tuple(heading.instances),
    )


class _Block(Struct):
    """The names and facts of a header."""

    scope: Scope
    facts: dict[str, Fact]
    citable: Citable

    def steps(self) -> StepReader:
        """It works on copies, so that no fault in reading a step can change what the statement says."""
        return StepReader(self.scope.inner(), dict(self.facts), self.citable, [])


class _Reader(Struct):
    source: Source
    visible: Names
    own: Names
    ahead: set[str]
    foundation: Callable[[str], Meaning | None]
    in_foundation: bool
    ruled: set[str]  # the names that the file's rules mention. A definition among them stays folded
    rules: dict[str, Item] = field(default_factory=dict)  # the visible results that have a `rule` line
    places: dict[tuple[str, str], Span] = field(default_factory=dict)  # of the names declared so far, by kind
    items: list[Item] = field(default_factory=list)
    errors: list[BadInput] = field(default_factory=list)

    def read(self, part: Node | Unread) -> None:
        """Declares its name: with a meaning, or as broken."""
        if isinstance(part, Unread):
            for kind, name in part.others:
                if (kind, name) not in self.places:
                    self._break(kind, name, Broken(part.error, "may be declared in text that has an error"))
            self._fail(part.kind, part.name, part.error)
            return
        name = part.children[1]
        try:
            if "." in name:
                raise self.source.error(name, f"{name} cannot be declared: it has a dot")
            if first := self.places.get((part.data, name)):
                raise self.source.error(name, f"{name} is already declared on line {first.line}")
            self.places[part.data, name] = self.source.span(name)
            getattr(self, part.data)(*part.children)
        except BadInput as error:
            self._fail(part.data, str(name), error.with_traceback(None))
        except RecursionError:
            self._fail(part.data, str(name), self.source.error(name, limits.TOO_DEEP))
        except IllFormed as error:
            self._fail(part.data, str(name), self.source.error(name, f"the types in {name} do not fit: {error}"))

    def _fail(self, kind: str | None, name: str | None, error: BadInput) -> None:
        self.errors.append(error)
        if kind and name:
            self._break(kind, name, Broken(error))
            if kind == "item":
                error.item = name
                self.ahead.discard(name)

    def _break(self, kind: str, name: str, broken: Broken) -> None:
        if kind in self.own.tables and name not in RESERVED:
            self.visible.tables[kind][name] = self.own.tables[kind][name] = broken
        if kind == "item":
            self.rules.pop(name, None)

    def _block(self, owner: str) -> _Block:
        """Serials count within their owner, so that an edit elsewhere renames no variable."""
        serials: Iterator[str] = (f"{owner}.{serial}" for serial in count(1))
        scope = Elaborator(self.source, dict(self.visible.definitions), serials, [], self.foundation)
        return _Block(scope, {}, Citable(self.visible.results, self.ahead))

    def paper(self, *parts: Any) -> None:
        self.own.papers += (read_paper(self.source, Node("paper", list(parts)), self.visible.results),)

    def definition(self, _keyword: Token, name: Token, *parts: Any) -> None:
        variables, parameters, body, _note, where, _notation = parts
        if (body.args[-1] if body.kind == "typed" else body)[:2] == ("name", HOLE):
            raise self.source.error(body, "a value to fill in belongs in a header, as `let c = todo`")
        scope = self._block(f"define.{name}").scope
        if variables:
            meaning: Meaning = templates.generic(scope, variables, parameters or (), body, where)
        else:
            meaning = templates.abbreviation(scope, parameters or (), body, where)
        if self.in_foundation:
            meaning = templates.folded(templates.as_stated(meaning), f"foundation.{name}")
        elif name in self.ruled:
            meaning = templates.folded(meaning, str(name))
        scope.declare(name, name, meaning)
        self.visible.definitions[str(name)] = self.own.definitions[str(name)] = meaning

    def setting(self, _keyword: Token, name: Token, _title: Token | None, headers: list[Node]) -> None:
        for word in (node.children[0] for node in headers if node.data == "pitfall"):
            raise self.source.error(word, "a pitfall is an erratum, not a setting")
        for word in (node.children[0] for node in headers if node.data == "rule"):
            raise self.source.error(word, "only a result can be a rule; put this line in its header")
        heading = self._heading(self._block(f"setting.{name}"), headers)
        if name in heading.settings:
            raise self.source.error(name, f"this setting includes another named {name}; rename it")
        heading.settings[str(name)] = heading
        self.visible.settings[str(name)] = self.own.settings[str(name)] = heading

    def item(self, kind: Token, name: Token, repair: Token | None, title: Token | None, *parts: Any) -> None:
        headers, claim, reason, written_proof = parts
        if repair and repair not in self.ahead and repair not in self.visible.results:
            advice = self.source.suggestion(repair, self.ahead, self.visible.results)
            raise self.source.error(repair, f"no result is named {repair}{advice}")
        if kind == "axiom" and (written_proof or reason.references):
            raise self.source.error(kind, "an axiom has no proof; call it a theorem or a lemma")
        if written_proof and reason.references:
            raise self.source.error(reason.references[0].children[0], "with a proof, the reasons go after its qed")
        pitfall = next((node.children[0] for node in headers if node.data == "pitfall"), None)
        if pitfall and (kind != "erratum" or any(node.data == "source" for node in headers)):
            raise self.source.error(pitfall, "a pitfall is an erratum that names no source")
        rules = [node for node in headers if node.data == "rule"]
        if rules and kind == "erratum":
            raise self.source.error(rules[0].children[0], "an erratum is faulty, so it cannot be a rule")
        block = self._block(name)
        heading = self._heading(block, headers)
        shows = statements.formula(block.scope, claim)
        proof = block.steps().proof(written_proof, shows.term) if written_proof else None
        if reason.references:
            proof = Proof((), None, shows.span, block.steps().references(reason), reason.note)
        elif reason.note:
            heading.notes.append(reason.note)
        sheet = self.own.settings.get("sheet")
        header = versions.in_header(block.scope, list(heading.entries), shows)
        item = Item(
            name=str(name),
            kind=str(kind),
            title=string(title),
            span=self.source.span(name),
            in_foundation=self.in_foundation,
            repair=str(repair) if repair else None,
            header=header,
            shows=shows,
            proof=versions.in_proof(block.scope, header, proof),
            source=None if pitfall else heading.source,
            notes=tuple(heading.notes),
            instances=tuple(heading.instances),
            usages=tuple(usage(block.scope, list(heading.givens), node) for node in rules),
            rules=tuple(dict.fromkeys(self.rules.values())),
            is_pitfall=bool(pitfall),
            stipulations=(*(sheet.stipulations if isinstance(sheet, Heading) else ()), *heading.stipulations),
        )
        result = Result(item, {given.name: meaning for given, meaning in heading.givens.items()})
        self.visible.results[item.name] = self.own.results[item.name] = result
        self.items.append(item)
        self.ahead.discard(name)
        self.rules.pop(name, None)
        if result.is_rule:
            self.rules[item.name] = item

    def _heading(self, block: _Block, nodes: list[Node]) -> Heading:
        heading, outside = Heading(), block.scope.inner()
        declarations = [each for node in nodes if node.data in ("given", "random") for each in node.children[0]]
        templates.declared(block.scope, declarations)
        labels = [node.children[0] for node in nodes if node.data in ("assume", "have") and node.children[0]]
        templates.distinct(block.scope, labels)
        for node in nodes:
            match node.data:
                case "within":
                    self._include(block, heading, node.children[0])
                case "given":
                    _given(block.scope, heading, *node.children)
                case "random":
                    _random(block.scope, heading, *node.children)
                case "source":
                    heading.source = string(node.children[0])
                case "stipulation":
                    word, *values = node.children
                    span = self.source.span(word, values[-1])
                    heading.stipulations.append(Stipulation(str(word), tuple(map(str, values)), span))
                case "note":
                    heading.notes.append(string(node.children[0]) or "")
                case "let":
                    heading.entries[let := statements.let(block.scope, *node.children)] = None
                    heading.names[let.name] = block.scope.names[let.name]
                case "assume" | "have":
                    heading.entries[fact := _fact(block, node)] = None
                    block.facts |= {fact.name: fact} if fact.name else {}
        heading.facts = dict(block.facts)
        heading.entries = dict.fromkeys(versions.in_header(block.scope, list(heading.entries)))
        # A setting's instance serves as long as it has a value for every given.
        heading.instances = [
            each for each in heading.instances if len(each.carriers) + len(each.values) == len(heading.givens)
        ]
        givens = [(given.name, meaning) for given, meaning in heading.givens.items()]
        heading.instances += [instance(outside.inner(), givens, node) for node in nodes if node.data == "instance"]
        return heading

    def _include(self, block: _Block, heading: Heading, name: Token) -> None:
        if name not in self.visible.settings:
            advice = unknown_names.missing_import("setting", name) or self.source.suggestion(
                name, self.visible.settings
            )
            raise self.source.error(name, f"no setting is named {name}{advice}")
        setting = self.visible.settings[name]
        if isinstance(setting, Broken):
            raise setting.used(self.source, name, name)
        for key, included in setting.settings.items():
            # Their variables would have the same serials.
            if heading.settings.setdefault(key, included) is not included:
                raise self.source.error(name, f"this brings in a second setting named {key}; rename one of them")
        repeated = {each for each in setting.givens if each.kind == "space" and block.scope.has_space}
        heading.entries |= {each: None for each in setting.entries if each not in repeated}
        heading.givens |= {each: meaning for each, meaning in setting.givens.items() if each not in repeated}
        heading.names |= setting.names
        heading.stipulations += setting.stipulations
        heading.source = heading.source or setting.source
        heading.notes += [note for note in setting.notes if note not in heading.notes]
        heading.instances += [each for each in setting.instances if each not in heading.instances]
        block.scope.names |= setting.names
        block.facts |= setting.facts


def _fact(block: _Block, node: Node) -> Assume | Have:
    if node.data == "assume":
        return statements.assume(block.scope, *node.children)
    have = block.steps().have(*node.children)
    if type(have) is not Have:  # anything else might count as a hypothesis
        raise TypeError("a have was read as something that is not a have")
    return have


def _given(scope: Scope, heading: Heading, declarations: templates.Declarations, notes: list[str | None]) -> None:
    for (names, type_), note in zip(declarations, notes, strict=True):
        sort = None if templates.declares_type(type_) else read_type(scope, type_)
        for name in names:
            span = scope.source.span(name)
            meaning: Value | Sort
            if sort:
                meaning = Value(scope.variable(name, sort.type), sort)
                given = Given(str(name), meaning.term, sorts.constraint(sort, meaning.term), span, show(type_), note)
            else:
                meaning = scope.type_variable(name)
                finite = make("finite", sorts.members(meaning)) if type_.text == "Finite" else None
                given = Given(str(name), meaning.type, finite, span, type_.text, note)
            scope.declare(name, name, meaning)
            heading.entries[given] = None
            heading.givens[given] = heading.names[given.name] = meaning


def _random(scope: Scope, heading: Heading, declarations: templates.Declarations, notes: list[str | None]) -> None:
    """Each name is given as a function of the outcome, and means that function's value."""
    outcomes = sorts.sort_of(OUTCOMES)
    if not scope.has_space:
        span, chance = scope.source.span(declarations[0][0][0]), Value(CHANCE, sorts.sort_of(CHANCE.type))
        heading.givens[Given("Outcomes", OUTCOMES, None, span, "Type", kind="space")] = outcomes
        heading.givens[Given("Pr", CHANCE, None, span, "Dist(Outcomes)", kind="space")] = chance
        heading.entries |= dict.fromkeys(heading.givens)
        scope.names[SPACE] = heading.names[SPACE] = chance
    for (names, type_), note in zip(declarations, notes, strict=True):
        if templates.declares_type(type_):
            raise scope.error(type_, f"a type cannot be random; write `given {names[0]}: {type_.text}`")
        sort = sorts.compound("Fun", outcomes, read_type(scope, type_))
        for name in names:
            function, span = scope.variable(name, sort.type), scope.source.span(name)
            given = Given(str(name), function, sorts.constraint(sort, function), span, show(type_), note, "random")
            scope.declare(name, name, value := Value(make("app", function, OUTCOME), sort.args[1]))
            heading.entries[given] = None
            heading.givens[given], heading.names[given.name] = Value(function, sort), value
