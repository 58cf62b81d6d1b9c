"""A document's theorems, each with the chains of its statement and of its proof."""

from dataclasses import dataclass, field

from verifier.documents.model import Boundary, Chain, Display, Document, Place

_NO_CLAIMS = ("definition", "assumption")


@dataclass
class Result:
    heading: Boundary
    stated: list[tuple[Chain, ...]] = field(default_factory=list)  # for each display
    inline: list[Chain] = field(default_factory=list)  # of the statement
    steps: list[Chain] = field(default_factory=list)


def results_of(document: Document) -> list[Result]:
    """A proof belongs to the statement that its title refers to, or else to the one before it.

    In a document with no such statement, each section is the proof of its last chain.
    """
    statements: list[Result] = []
    sections = [Result(Boundary(Place(document.file, 1, 1), "section"))]
    opened: list[tuple[Result, bool]] = []  # with whether it is the proof that is open
    for block in document.blocks:
        if isinstance(block, Boundary):
            if block.kind == "section":
                sections.append(Result(block))
                opened.clear()
            elif not block.opens:
                del opened[-1:]
            elif block.kind == "proof":
                opened.append((_proved_by(block, statements), True))
            else:
                statements.append(Result(block))
                opened.append((statements[-1], False))
        elif isinstance(block, Display):
            sections[-1].steps += block.chains
            for result, is_proof in opened[-1:]:
                result.steps += block.chains if is_proof else ()
                result.stated += [] if is_proof else [block.chains]
        elif opened and not opened[-1][1]:
            opened[-1][0].inline += block.chains
    claims = [each for each in statements if each.heading.kind not in _NO_CLAIMS and (each.steps or any(each.stated))]
    return claims or [each for each in sections if each.steps]


def _proved_by(proof: Boundary, statements: list[Result]) -> Result:
    for result in statements:
        if result.heading.label and rf"\ref{{{result.heading.label}}}" in proof.title:
            return result
    waiting = [each for each in statements[-3:] if each.heading.kind not in (*_NO_CLAIMS, "remark") and not each.steps]
    if not waiting:
        statements.append(Result(proof))
    return waiting[-1] if waiting else statements[-1]
