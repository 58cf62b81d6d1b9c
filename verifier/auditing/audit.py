"""A referee's questions, each answered by checking a variant of the item."""

from collections.abc import Mapping
from dataclasses import replace
from typing import TypeVar

from report.model import Audit, HypothesisAudit, ItemResult, Need, Report, Verdict
from verifier.auditing.variants import bare, made_strict, without
from verifier.checking.identity import Identity
from verifier.checking.results import check_selection
from verifier.checking.targets import Selection, place_of
from verifier.logic.items import Assume, Item, Reference
from verifier.options import Options

_HOLDS = (Verdict.PROVED, Verdict.CONDITIONAL)
_FALSE = (Verdict.REFUTED, Verdict.UNDEFINED)
Key = TypeVar("Key")


def audit_selection(selection: Selection, options: Options) -> tuple[Report, list[Audit]]:
    report = check_selection(selection, options)
    neighbours = replace(selection, items=_possible_dependents(selection))
    around = check_selection(neighbours, replace(options, cache=True)).by_id
    pairs = zip(selection.items, report.items, strict=True)
    return report, [_audit(item, result, _dependents(result, around), selection, options) for item, result in pairs]


def _audit(item: Item, result: ItemResult, dependents: list[str], selection: Selection, options: Options) -> Audit:
    if result.verdict not in (*_HOLDS, Verdict.ASSUMED):  # the questions presume that it holds as it stands
        return Audit(result, (), (), is_bound=False, attained=None, dependents=tuple(dependents))
    hypotheses = [entry for entry in item.header if isinstance(entry, Assume)]
    # A fact in scope serves whether it is cited or not, so only a cited item can be spare.
    reasons = [reason for reason in Identity(item, ()).references if reason.item]
    parts: list[Assume | Reference] = [*hypotheses, *reasons]
    lacking = _checked({part: without(item, part) for part in parts}, selection, replace(options, hasty=True))

    def stands(variant: ItemResult) -> bool:
        return variant.verdict in (Verdict.PROVED, result.verdict) and variant.verdict in _HOLDS

    # Where the proof falls, it remains to ask whether the statement does.
    doubts: dict[Assume | None, Item] = {h: bare(without(item, h)) for h in hypotheses if not stands(lacking[h])}
    doubts |= {None: strict} if (strict := made_strict(item)) else {}
    statements = _checked(doubts, selection, options)
    for hypothesis in hypotheses:
        if hypothesis in statements and statements[hypothesis].verdict in _FALSE:
            lacking[hypothesis] = replace(statements[hypothesis], kind=item.kind)

    def need(variant: ItemResult) -> Need:
        if variant.verdict in _FALSE:
            return Need.NEEDED
        return Need.UNUSED if stands(variant) else Need.UNDECIDED

    # A variant of a foundation lemma can lean on the lemma itself, which shows nothing about its reasons.
    spare = [reason for reason in reasons if stands(lacking[reason]) and result.id not in lacking[reason].uses]
    return Audit(
        result,
        hypotheses=tuple(HypothesisAudit(h.formula.text, need(lacking[h]), lacking[h]) for h in hypotheses),
        spare_reasons=tuple((reason.name, place_of(reason.span, selection.lines)) for reason in spare),
        is_bound=strict is not None,
        attained=statements[None].witness if strict and statements[None].verdict is Verdict.REFUTED else None,
        dependents=tuple(dependents),
    )


def _checked(variants: Mapping[Key, Item], selection: Selection, options: Options) -> dict[Key, ItemResult]:
    report = check_selection(replace(selection, items=tuple(variants.values())), options)
    return dict(zip(variants, report.items, strict=True))


def _possible_dependents(selection: Selection) -> tuple[Item, ...]:
    """Only the foundation is used without being cited."""
    if any(item.in_foundation for item in selection.items):
        return tuple(selection.loaded)
    reached = dict.fromkeys(selection.items)
    for item in selection.loaded:
        if any(cited in reached for cited in Identity(item, ()).cited):
            reached[item] = None
    return tuple(reached)


def _dependents(target: ItemResult, results: Mapping[str, ItemResult]) -> list[str]:
    reached: list[ItemResult] = [target]
    for item in reached:
        reached += [user for user in results.values() if item.id in user.uses and user not in reached]
    return [item.name for item in reached[1:]]
