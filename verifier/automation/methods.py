"""The methods that may prove a goal which logic cannot take apart, each with the work that it usually needs."""

from collections.abc import Callable, Iterable, Iterator
from functools import cached_property, partial

from verifier.automation import splitting
from verifier.automation.algebra import atoms_of, gap, has_binder, is_comparison, unknowns, with_replaced
from verifier.automation.cases import by_cases
from verifier.automation.closest import by_closest_instances, cited_of_functions
from verifier.automation.combination import by_combination
from verifier.automation.comparison import add_comparisons
from verifier.automation.conditioning import by_conditioning, by_conditioning_each_term, may_condition
from verifier.automation.context import Context, Level
from verifier.automation.factoring import by_factoring
from verifier.automation.induction import by_induction, by_unrolling, follows_a_recurrence
from verifier.automation.integration.goals import by_integration, has_integrals
from verifier.automation.known_laws import add_known_laws
from verifier.automation.limits.consequences import at_some_index, with_its_constant, without_slack
from verifier.automation.linearity import normal, plainer
from verifier.automation.logarithms import by_logarithms
from verifier.automation.merging import merges
from verifier.automation.monotonicity import by_derivative
from verifier.automation.normal_forms import add_forms, add_unions, binder_atoms
from verifier.automation.particulars import at_the_answer, by_particular_values, identities
from verifier.automation.problem import Problem
from verifier.automation.quantifiers import is_update
from verifier.automation.remainders import add_remainders, by_remainders
from verifier.automation.rewriting import (
    by_cited_equations,
    by_identity,
    by_rewrite_rules,
    by_substitution,
    by_unfolding,
    cited_updates,
)
from verifier.automation.rules.backward import by_rules
from verifier.automation.scaling import by_scaling
from verifier.automation.scheduler import Method
from verifier.automation.solution_sets import by_first_members, by_solution_sets
from verifier.automation.suprema import compares_extrema
from verifier.automation.swapping import swapped, with_means_outside
from verifier.automation.symmetries import by_symmetry
from verifier.automation.termwise import by_summing, facing, may_sum, term_by_term
from verifier.automation.vectors import goals as vectors
from verifier.kernel.polynomial import Polynomial
from verifier.kernel.rules import Theorem
from verifier.logic.forms import minus
from verifier.logic.terms import Term

USUAL, LARGE = 150, 500  # first allowances, in small z3 queries
LIKELY = 4  # the promise of a method that the goal's form and what it cites both point to

Proofs = Iterator[Theorem | None]
Run = Callable[[], Proofs]
OfGoal = Callable[[Term, Context], Proofs]

# These see at once whether a goal has their shape.
_SPECIAL = splitting.by_totals, splitting.by_extremum, splitting.by_vanishing, splitting.at_a_draw, by_derivative
_FOR_BINDERS = splitting.by_contradiction, splitting.by_branches
_GENERAL = (
    splitting.from_the_outside_in,
    by_cited_equations,
    splitting.by_congruence,
    splitting.both_directions,
    splitting.with_every_fact,
    by_unfolding,
    by_solution_sets,
    by_first_members,
    by_unrolling,
    at_the_answer,
    at_some_index,
    without_slack,
    with_its_constant,
)


def _when(applies: object, runs: Iterable[Run], allowance: int = USUAL, promise: int = 1) -> list[Method]:
    return [Method(allowance, run, promise) for run in runs] if applies else []


class Attempt:
    """One goal, with a problem for z3 that only grows: each method finds there what the earlier ones added."""

    def __init__(self, goal: Term, context: Context, level: Level) -> None:
        self.goal, self.context, self.level = goal, context, level

    @cached_property
    def problem(self) -> Problem:
        return Problem(self.context, [self.goal])

    def ground(self) -> Proofs:
        """With sums and means left as they stand."""
        yield as_it_stands(self.goal, self.context)
        goal, problem = self.goal, self.problem
        for _ in problem.growing():
            yield self.context.follows(problem.everything(), goal)
        yield from problem.attempts(goal)
        if problem.equate_sides():
            yield from problem.attempts(goal)
        yield by_identity(goal, problem) if problem.is_nonlinear() else None
        if problem.young(2, "floor") and problem.is_nonlinear():
            add_remainders(problem)
            problem.saturate()
            yield problem.solve(goal, ["linear"])

    def methods(self) -> Iterator[Method]:
        """In the order in which those with equal allowances are tried."""
        goal, context, problem = self.goal, self.context, self.problem
        is_full, has_sums = self.level == Level.FULL, bool(binder_atoms(problem))
        has_binders = is_full and any(map(has_binder, (goal, *context.focus)))
        of_vectors = vectors.is_about_vectors((goal, *context.focus), context)
        beside_vectors = is_full and not of_vectors and vectors.is_about_vectors(context.facts, context)
        conditions = has_sums and may_condition(goal, context, self.level)
        updates = cited_updates(goal, context)
        sums = is_full and may_sum(goal, context)
        recurs = is_full and not updates and not sums and follows_a_recurrence(goal, context)

        def on_goal(*methods: OfGoal) -> list[Run]:
            return [partial(method, goal, context) for method in methods]

        def on_problem(*methods: Callable[[Term, Problem], Proofs]) -> list[Run]:
            return [partial(method, goal, problem) for method in methods]

        yield from _when(updates, on_goal(by_substitution), promise=LIKELY)
        yield from _when(cited_of_functions(context), on_goal(by_closest_instances), promise=LIKELY)
        yield from _when(recurs, on_goal(by_induction), promise=LIKELY)
        yield from _when(sums, [self._merged_as_written, *on_goal(by_summing)], promise=2)
        yield from _when(not has_sums and identities(context), on_goal(by_particular_values), promise=LIKELY)
        yield from _when(True, on_problem(by_scaling))
        yield from _when(not has_sums, on_problem(by_combination, by_remainders))
        yield from _when(has_integrals(problem), on_problem(by_integration))
        yield from _when(conditions, on_goal(by_conditioning, by_conditioning_each_term))
        yield from _when(has_sums, [self._under_known_laws])
        yield from _when(has_sums and not sums, [self._merged_as_written])
        yield from _when(True, [self._by_rules])
        yield from _when(is_full and problem.instances.has_waiting_facts, [self._with_the_updates], promise=LIKELY)
        yield from _when(of_vectors, [*on_goal(vectors.by_definition), *on_problem(vectors.by_vector_algebra)])
        yield from _when(True, [self._rewritten], promise=2)
        yield from _when(facing(goal), [partial(term_by_term, goal, context, self.level)], promise=LIKELY)
        yield from _when(has_sums, [self._in_normal_form], promise=2)
        yield from _when(has_sums, on_problem(by_integration))  # a normal form may have made an integral of a mean
        yield from _when(has_sums, [self._compared])
        yield from _when(has_sums, [self._merged_neatly], promise=2)
        yield from _when(of_vectors, on_problem(vectors.by_normal_sums, vectors.by_entries))
        yield from _when(is_full, [self._near_the_goal, *on_goal(*_SPECIAL)])
        yield from _when(has_sums, [self._compared_deeply])
        yield from _when(True, [self._with_more_facts], promise=LIKELY if is_full else 1)
        yield from _when(has_sums, on_problem(by_integration))  # and so may a rarer rule
        yield from _when(is_full or not has_sums, on_problem(by_combination, by_factoring))
        yield from _when(beside_vectors, on_problem(vectors.by_vector_algebra))
        yield from _when(has_binders, on_goal(*_FOR_BINDERS))
        yield from _when(is_full and not recurs, on_goal(by_induction))
        yield from _when(is_full, on_goal(*_GENERAL))
        yield from _when(is_full and not compares_extrema(goal), on_goal(by_symmetry), LARGE)
        yield from _when(has_binders, [*on_goal(splitting.beyond_facts), self._merged_loosely], LARGE)
        yield from _when(is_full, [*on_goal(by_cases), self._with_patience], LARGE)
        yield from _when(is_full and has_sums, [self._merged_for_every_method], LARGE)

    def _under_known_laws(self) -> Proofs:
        if add_known_laws(self.problem, binder_atoms(self.problem)):
            self.problem.saturate()
            yield from self.problem.attempts(self.goal)
            yield from self._in_normal_form()

    def _by_rules(self) -> Proofs:
        if self.goal.op != "defined":
            yield by_rules(self.goal, self.context, late=None if self.context.inwards else False)

    def _rewritten(self) -> Proofs:
        yield by_logarithms(self.goal, self.context)
        yield by_rewrite_rules(self.goal, self.context, self.level)

    def _in_normal_form(self) -> Proofs:
        goal, context, problem = self.goal, self.context, self.problem
        unfolded = [fact for atom in problem.young(0, "mean") if (fact := plainer(atom, context))]
        yield context.follows([*unfolded, *problem.everything()], goal) if unfolded else None
        if is_comparison(goal) and (gathered := with_means_outside(gap(*goal.args), context)):
            problem.add_all(gathered.facts, 2)
            problem.merged += [fact.claim for fact in gathered.facts]
            yield from self._merged([gathered.polynomial])
        add_forms(problem)
        yield from problem.attempts(goal)
        if not context.inside and problem.young(0, "exp", "log", "pow", "sqrt"):
            yield from self._wider.attempts(goal)

    def _with_the_updates(self) -> Proofs:
        yield self._wider.solve(self.goal, ["linear"])
        yield from by_scaling(self.goal, self._wider)
        updates = [fact for claim, fact in self.context.facts.items() if is_update(claim)]
        yield from by_substitution(self.goal, self.context.knowing(updates, in_focus=True))

    @cached_property
    def _wider(self) -> Problem:
        """Apart from the main problem, which the methods in between need small."""
        problem = Problem(self.context, [self.goal])
        problem.widen(everything=False)
        return problem

    def _compared(self) -> Proofs:
        problem = self.problem
        add_comparisons(problem, [each for each in binder_atoms(problem) if each not in problem.pieces], deep=False)
        yield from problem.attempts(self.goal)

    def _compared_deeply(self) -> Proofs:
        with self.context.limited():
            add_comparisons(self.problem, add_forms(self.problem))
        yield from self.problem.attempts(self.goal)

    def _with_more_facts(self) -> Proofs:
        """Also those that nobody cited, and the rarer rules."""
        goal, problem, is_full = self.goal, self.problem, self.level == Level.FULL
        in_front = binder_atoms(problem)
        problem.widen(everything=False)
        yield from problem.attempts(goal)
        yield from by_scaling(goal, problem)
        if is_full:
            problem.widen(everything=True)
            yield problem.solve(goal)
            add_unions(problem)
        if binder_atoms(problem) != in_front or (in_front and is_full):
            yield from self._compared_deeply()
        yield from self._near_the_goal() if is_full else ()

    def _near_the_goal(self) -> Proofs:
        yield self.problem.solve_near(self.goal, 1, 3)
        yield self.problem.solve_near(self.goal, 0, 6)

    def _with_patience(self) -> Proofs:
        yield self.problem.solve(self.goal, ["nonlinear", "algebraic"], 4)

    def _merged_as_written(self) -> Proofs:
        yield from self._merged([gap(*self.goal.args)], level=Level.GROUND) if is_comparison(self.goal) else ()

    def _merged_neatly(self) -> Proofs:
        yield from self._merged(self._differences)

    def _merged_for_every_method(self) -> Proofs:
        yield from self._merged(self._differences[:1], level=Level.FULL)

    def _merged_loosely(self) -> Proofs:
        yield from self._merged(self._differences, neatly=False)

    def _merged(self, differences: list[Polynomial], neatly: bool = True, level: Level = Level.BINDERS) -> Proofs:
        goal, problem = self.goal, self.problem
        for difference in differences:
            for facts in merges(difference, goal.op, self.context, neatly, level):
                yield self.context.follows(facts, goal)
                problem.add_all(facts, 2)
                problem.merged += [fact.claim for fact in facts]
                problem.saturate()
                yield problem.solve(goal)

    @cached_property
    def _differences(self) -> list[Polynomial]:
        """The forms of the goal that are worth merging."""
        if not is_comparison(self.goal):
            return []
        written = gap(*self.goal.args)
        return [written, *(each for each in _rearrangements(self.goal, self.context) if each != written)]


def as_it_stands(goal: Term, context: Context) -> Theorem | None:
    """From the facts alone, if they mention all of its unknowns. That spares most side conditions any instance."""
    wanted = set(atoms_of(gap(*goal.args))) if is_comparison(goal) else unknowns(goal)
    near = [fact for claim, fact in context.facts.items() if not wanted.isdisjoint(unknowns(claim))]
    known = frozenset[Term]().union(*(unknowns(fact.claim) for fact in near))
    if not wanted <= known:
        return None
    return context.follows(
        [fact for claim, fact in context.facts.items() if not known.isdisjoint(unknowns(claim))], goal
    )


def _rearrangements(goal: Term, context: Context) -> Iterator[Polynomial]:
    """The goal in normal form; then with each swap made that brings a shared domain to the outside, or one of two."""
    difference = normal(minus(goal.args[1], goal.args[0]), context).polynomial
    atoms = [atom for atom in atoms_of(difference) if atom.op in ("sum", "mean")]
    yield difference
    for domain in dict.fromkeys(atom.args[0] for atom in atoms):
        replacements = {
            atom: form.polynomial
            for atom in atoms
            if atom.args[0] is not domain
            for form in swapped(atom, context)
            if any(each.op in ("sum", "mean") and each.args[0] is domain for each in atoms_of(form.polynomial))
        }
        if replacements:
            yield with_replaced(difference, replacements)
    for form in swapped(atoms[0], context) if len(atoms) == 2 and atoms[0].args[0] is atoms[1].args[0] else ():
        yield with_replaced(difference, {atoms[0]: form.polynomial})
