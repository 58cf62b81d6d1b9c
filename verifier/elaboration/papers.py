"""A `paper`: the claims of one source in its own order, each with the items that decide it."""

from collections.abc import Mapping

from lark import Token
from msgspec.structs import replace

from verifier.elaboration.scope import Broken
from verifier.elaboration.statements import Result
from verifier.logic.items import Claim, Item, Paper, Qualifier
from verifier.syntax.errors import Source
from verifier.syntax.parser import Node, string


def read_paper(source: Source, node: Node, results: Mapping[str, Result | Broken]) -> Paper:
    """Raises BadInput for a name that is not among the `results`, and for an accusation that names no item."""

    def named(name: Token) -> Item:
        if name not in results:
            raise source.error(name, f"no result is named {name}{source.suggestion(name, results)}")
        if isinstance(result := results[name], Broken):
            raise result.used(source, name, name)
        item = result.item
        if item.is_pitfall:
            raise source.error(name, f"{name} is a pitfall, which nobody claims; remove that word or this name")
        return item

    def qualifier(word: Token, text: Token, evidence: list[Token] | None) -> Qualifier:
        if word != "provided" and not evidence:
            raise source.error(word, f'name the erratum that shows this: {word} "..." by NAME')
        return Qualifier(str(word), string(text) or "", tuple(map(named, evidence or ())))

    def claim(word: Token, label: Token, title: Token | None, basis: list[Token] | Node, *rest: Node) -> Claim:
        return Claim(
            label=string(label) or "",
            title=string(title),
            is_remark=word == "remark",
            statements=() if isinstance(basis, Node) else tuple(map(named, basis)),
            unchecked=string(basis.children[1]) if isinstance(basis, Node) else None,
            qualifiers=tuple(qualifier(*each.children) for each in rest),
        )

    _, name, citation, *claims = node.children
    paper = Paper(str(name), string(citation) or "", tuple(claim(*each.children) for each in claims))
    repairs = (results.get(item.repair or "") for item in paper.items)
    return replace(paper, repairs=tuple(result.item for result in repairs if isinstance(result, Result)))
