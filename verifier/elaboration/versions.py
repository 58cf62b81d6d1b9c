"""The choice of conditional means on which an item depends, if it conditions on a value.

A conditional mean is determined only almost surely, and no one choice serves every distribution (see docs/trust.md).
So a statement that conditions on a value is claimed for every choice on its own space, and a proof may obtain one.
"""

from collections.abc import Sequence
from functools import cache

from msgspec import Struct
from msgspec.structs import astuple, replace

from verifier.elaboration.scope import Scope
from verifier.elaboration.templates import of_foundation
from verifier.logic import forms
from verifier.logic.items import Binding, Formula, Given, Header, Obtain, Phrase, Proof, Reference, Span
from verifier.logic.space import CHANCE, VERSIONS, VERSIONS_NAME
from verifier.logic.terms import Term
from verifier.syntax.tree import Expr

_CHOICE = "a choice of conditional means"


def in_header(scope: Scope, header: Sequence[Header], shows: Formula | None = None) -> tuple[Header, ...]:
    """The header, with the choice as a given after the distribution if it or the claim depends on one."""
    if not (scope.has_space and _depends((*header, shows))):
        return tuple(header)
    others = [each for each in header if not (isinstance(each, Given) and each.variable is VERSIONS)]
    chance = next(each for each in others if isinstance(each, Given) and each.variable is CHANCE)
    place = others.index(chance) + 1
    return *others[:place], _given(_is_a_choice(scope), chance.span), *others[place:]


def in_proof(scope: Scope, header: Sequence[Header], proof: Proof | None) -> Proof | None:
    """The proof, which first obtains a choice if only it depends on one."""
    if not (proof and scope.has_space and _depends(proof)) or _depends(header):
        return proof
    choices = forms.universe(VERSIONS.type)
    existence = Formula(forms.exists(VERSIONS, choices, _is_a_choice(scope)), (), proof.qed, _CHOICE)
    obtain = Obtain(None, (Binding(VERSIONS, replace(existence, term=choices)),), existence, (), None)
    return replace(proof, steps=(obtain, *proof.steps))


def _is_a_choice(scope: Scope) -> Term:
    return of_foundation(scope.inner(), "chooses_means", (CHANCE, VERSIONS), Expr("name", VERSIONS_NAME)).term


@cache
def _given(constraint: Term, span: Span) -> Given:
    """One object for all the items within a setting, so that they share its header."""
    return Given(VERSIONS_NAME, VERSIONS, constraint, span, _CHOICE, kind="space")


def _depends(part: object) -> bool:
    if isinstance(part, Term):
        return VERSIONS.data in part.variables
    if isinstance(part, Reference):
        return _depends(tuple(part.arguments.values()))
    if isinstance(part, Struct):
        return not isinstance(part, Phrase) and _depends(astuple(part))
    return isinstance(part, tuple | list) and any(map(_depends, part))
