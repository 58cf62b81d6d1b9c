"""Laws that turn one kind of sum, mean or product into another. Each brings in a new atom to compare."""

from collections.abc import Iterator

from verifier.automation.algebra import coefficient_of, is_card, mentions, polynomial, product, surface, term_of
from verifier.automation.independence import factorisations
from verifier.automation.problem import Problem
from verifier.automation.reindexing import closed_form, counting_laws, shorter_range
from verifier.kernel.rules import Theorem
from verifier.logic.forms import absolute, apply, subset, universe
from verifier.logic.terms import Term, abstract, make, subterms


def bridges(atom: Term, problem: Problem) -> Iterator[Theorem | None]:
    context, (domain, function) = problem.context, atom.args
    yield from counting_laws(atom, problem)
    for formula in [each for each in problem.young(1, "eq") if domain in each.args and problem.in_front(each)]:
        other = formula.args[formula.args[0] is domain]
        if other.type is domain.type and other.op != "empty":
            problem.notice(make(atom.op, other, function), 1)  # z3 sees for itself that the two are equal
    if atom.op != "prod" and absolute(atom) in problem.age:
        yield context.apply(f"{atom.op}_triangle", domain, function)
    if atom.op == "prod":
        yield from _products(atom, problem)
    elif atom.op == "sum" and not is_card(atom):
        yield closed_form(atom, context)
        yield shorter_range(atom, context)
        for power in [each for each in problem.young(0, "exp") if atom in surface(each)][:1]:
            yield from _exp_of_sum(power.args[0], atom, problem)
    elif atom.op == "mean":
        yield from _means(atom, problem)


def _exp_of_sum(exponent: Term, atom: Term, problem: Problem) -> Iterator[Theorem | None]:
    context = problem.context
    if problem.index["prod"]:
        point = context.new_point(atom.args[1].type.args[0])
        factor = coefficient_of(atom, polynomial(exponent))
        yield context.apply("prod_of_exp", atom.args[0], abstract(point, product([factor, apply(atom.args[1], point)])))


def _products(atom: Term, problem: Problem) -> Iterator[Theorem | None]:
    context, (domain, function) = problem.context, atom.args
    point = context.new_point(function.type.args[0])
    body = apply(function, point)
    if make("log", atom) in problem.age:
        yield context.apply("log_of_prod", domain, function)
    if body.op == "mul" and mentions(body, point):
        yield context.apply("prod_multiply", domain, *(abstract(point, arg) for arg in body.args))
    elif body.op == "exp":
        yield context.apply("prod_of_exp", domain, abstract(point, body.args[0]))
    elif body.op == "pow" and not mentions(body.args[0], point):
        yield context.apply("prod_of_powers", domain, body.args[0], abstract(point, body.args[1]))
    for other in [each for each in problem.young(0, "prod") if each.args[0] is not domain][:2]:
        larger = other.args[0]
        if larger.type is domain.type and context.prove(subset(domain, larger)):
            yield context.apply("prod_extend", domain, larger, function)
            singles = [part.args[1] for part in subterms(domain) if part.op == "eq" and not part.args[1].loose]
            yield from (context.apply("prod_remove", larger, other.args[1], each) for each in singles[:1])


def _means(atom: Term, problem: Problem) -> Iterator[Theorem | None]:
    context, (dist, function) = problem.context, atom.args
    point = context.new_point(function.type.args[0])
    if problem.wide and make("pow", atom, term_of({(): 2})) in problem.age:
        yield context.apply("mean_square", dist, function)
    for op in ("exp", "log", "sqrt") if problem.wide else ():
        if problem.age.get(make(op, atom)) == 0 and any(each is not atom for each in problem.young(0, "mean")):
            yield context.apply(f"mean_{op}", dist, function)
    yield from factorisations(dist, function, context)
    for summed in problem.young(0, "sum"):
        points = summed.args[0]
        of_points = any(part.op == "mean" and part.args[0] is dist for part in subterms(summed))
        if of_points and points.type is universe(point.type).type and problem.age.get(atom) == 0:
            yield context.apply("mean_by_points", dist, points, function)
