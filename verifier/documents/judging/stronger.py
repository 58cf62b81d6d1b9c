"""Stronger readings of a link, which cost the prover less. The one that is proved is the one that is shown.

A part that both sides share becomes an unknown, and integrals over one range are compared at each point.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

from verifier.documents.judging.equations import Attempt, Fact, Rule
from verifier.documents.judging.trees import ZERO, for_all, is_number, parts, relation, size, symbols, unplaced
from verifier.documents.judging.writing import Plan
from verifier.documents.notation.tree import BINDERS, Node, free_symbols, free_variables, substitute

MOST_UNKNOWNS = 12
LIGHT = 4  # a link with fewer costly parts is proved as it stands
_MOMENTS = ("E", "Var", "Cov", "Pr")
_COSTLY = ("Gamma", "binomial", "factorial", "exp", "det", "trace", "inverse", "erf")
_LINEAR = ("integral", "sum", "mean")


def forms(plan: Plan) -> Iterator[Plan]:
    """One or two forms in which to try a plan."""
    if plan.premises or plan.claim.name != "=" or not plan.supposes_convergence:
        yield plan
        return
    # Conditions are tried where the link itself has a value.
    plan = replace(plan, point=next((point for point, _ in plan.points.defined(plan.attempt.claim)), None))
    pointwise = _at_each_point(plan)
    wholes = [part for part in plan.claim.walk() if part.op in ("integral", "prod", "mean")]
    is_hard = any(each.op == "prod" or each.args[0].shape or any(map(_is_costly, each.walk())) for each in wholes)
    is_light = len({part for part in plan.claim.walk() if _is_costly(part) or part.shape}) < LIGHT
    first, last = pointwise if pointwise and is_hard else plan, pointwise or plan
    yield (tried := first if is_light else _with_unknowns(first))
    if (last is not first or is_light) and (general := _with_unknowns(last)) is not tried:
        yield general


def _restated(plan: Plan, claim: Node) -> Plan | None:
    """If the same equations make the other claim true."""
    attempt = Attempt(claim)
    for rule in plan.attempt.rules:
        attempt = attempt.with_rule(rule) or attempt
    return replace(plan, claim=claim, attempt=attempt) if plan.points.renewed().truth(attempt.claim) else None


def _is_costly(node: Node) -> bool:
    """Whether the prover has many laws to try on it."""
    is_power = node.op == "pow" and node.args[1].op != "number"
    return is_power or (node.op == "call" and node.name in _COSTLY)


def _with_unknowns(plan: Plan) -> Plan:
    """The largest parts first, each if the claim stays true without knowing it."""
    tried, claim = set[Node](), _grouped(plan.claim)
    while len(tried) < MOST_UNKNOWNS and (found := [each for each in _in_common(claim) if each[0] not in tried]):
        part, bound = max(found, key=lambda each: size(each[0]))
        tried.add(part)
        is_random = any(each.random for each in free_symbols(part))
        unknown = Node("symbol", bound, name := f"part{len(plan.unknowns) + 1}", random=is_random, tex=name)
        fact, blanks = Fact(relation(part, "=", unknown)), frozenset(each.name for each in bound)
        if general := _restated(plan, Rule(fact, part, unknown, blanks).applied(claim, [])):
            claim = general.claim
            plan = replace(general, unknowns=(*plan.unknowns, Rule(fact, unknown, unplaced(part), blanks)))
    return plan


def _in_common(claim: Node) -> Iterator[tuple[Node, tuple[Node, ...]]]:
    """The costly numbers that occur twice, each with the bound variables in it."""
    found = [(part, binders) for part, binders in parts(claim) if part.args and _may_be_unknown(part)]
    counts = Counter(part for part, _ in found)
    for part, binders in found:
        if counts[part] > 1:
            free = free_variables(part)
            yield part, tuple({variable.name: variable for variable, _ in binders if variable.name in free}.values())


def _may_be_unknown(part: Node) -> bool:
    is_whole = part.op in BINDERS and part.op != "forall"
    is_product = part.op == "mul" and not any(map(is_number, part.args))
    if not (_is_costly(part) or is_product or (is_whole and (part.op != "sum" or any(map(_is_costly, part.walk()))))):
        return False
    return is_number(part) and bool(symbols(part))


def _grouped(node: Node) -> Node:
    """With the vectors and matrices of each product apart from its numbers, where they make a number by themselves."""
    args = list(map(_grouped, node.args))
    arrays = [each for each in args if not is_number(each)] if node.op == "mul" and is_number(node) else []
    if 0 < len(arrays) < len(args):
        args = [*filter(is_number, args), Node("mul", tuple(arrays))]
    return node.with_args(*args)


def _at_each_point(plan: Plan) -> Plan | None:
    """Both sides must be linear in sums, integrals or means over one range, or be products over one range."""
    binders, (left, right) = [], plan.claim.args
    while whole := next((each for each in reversed([*_outermost(left)]) if each.op in (*_LINEAR, "prod")), None):
        variable, domain, _ = whole.args
        sides = [[*side.args] if side.op == "add" else [side] for side in (left, right)]
        common = list((Counter(sides[0]) & Counter(sides[1])).elements()) if whole.op != "prod" else []
        rests = [list((Counter(terms) - Counter(common)).elements()) for terms in sides]
        inner = [
            _term(Node("add", tuple(rest)) if len(rest) > 1 else rest[0], whole) if rest else ZERO for rest in rests
        ]
        if not (inner[0] and inner[1]) or variable.name in free_variables(relation(left, "=", right)):
            break
        if whole.op == "prod" and not left.op == right.op == "prod":
            break
        support = Node("symbol", name=f"values_of_{variable.name}", sort="set")
        binders.append((variable, support if domain.sort == "law" else domain))
        left, right = inner[0], inner[1]
    found = _restated(plan, for_all(binders, relation(left, "=", right))) if binders else None
    return found and replace(found, is_pointwise=True)


def _term(node: Node, whole: Node) -> Node | None:
    """The node with the bodies in place of the sums that are like `whole`, if it is linear in those."""
    if node.op == whole.op and node.args[1] == whole.args[1]:
        variable = whole.args[0]
        is_captured = variable.name in free_variables(node) or len(node.args[0].shape) != len(variable.shape)
        return None if is_captured else substitute(node.args[2], {node.args[0].name: variable})
    if node.op in ("add", "neg"):
        terms = [each for arg in node.args if (each := _term(arg, whole))]
        return node.with_args(*terms) if len(terms) == len(node.args) else None
    for place in reversed(range(len(node.args) if node.op == "mul" else int(node.op == "div"))):
        if term := _term(node.args[place], whole):
            return node.with_args(*node.args[:place], term, *node.args[place + 1 :])
    return None


def _outermost(node: Node) -> Iterator[Node]:
    if node.op in BINDERS:
        yield node
    elif node.op not in _MOMENTS:
        for arg in node.args:
            yield from _outermost(arg)
