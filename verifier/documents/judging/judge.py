"""Gives each link of a document its verdict."""

from collections.abc import Callable

from verifier.documents.judging.judgement import Judgement
from verifier.documents.model import Document, Link, Place


class Judge:
    def __init__(self, document: Document, *, proves: Callable[[str], bool], lost: frozenset[Place]) -> None:
        pass

    def of(self, link: Link) -> Judgement:
        return Judgement(link.place, "unread", reason="formulas are not read yet")
