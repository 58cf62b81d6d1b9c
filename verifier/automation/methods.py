"""The methods that may prove a goal which logic cannot take apart, each with the work that it usually needs."""

from collections.abc import Callable, Iterable, Iterator
from functools import cached_property, partial

from verifier.automation import splitting
from verifier.automation.algebra import atoms_of, gap, has_binder, is_comparison, with_replaced
from verifier.automation.cases import by_cases
from verifier.automation.comparison import add_comparisons
from verifier.automation.conditioning import by_conditioning, may_condition, term_by_term
from verifier.automation.context import Context, Level
from verifier.automation.induction import by_induction, by_unrolling
from verifier.automation.integration.goals import by_integration, has_integrals
from verifier.automation.known_laws import add_known_laws
from verifier.automation.limits.consequences import at_some_index, with_its_constant, without_slack
from verifier.automation.linearity import normal, plainer
from verifier.automation.logarithms import by_logarithms
from verifier.automation.merging import merges
from verifier.automation.monotonicity import by_derivative
from verifier.automation.normal_forms import add_forms, add_unions, binder_atoms
from verifier.automation.problem import Problem
from verifier.automation.remainders import add_remainders
from verifier.automation.rewriting import (
    by_cited_equations,
    by_identity,
    by_rewrite_rules,
    by_substitution,
    by_unfolding,
)
from verifier.automation.rules.backward import by_rules
from verifier.automation.scheduler import Method
from verifier.automation.solution_sets import by_first_members, by_solution_sets
from verifier.automation.suprema import compares_extrema
from verifier.automation.swapping import swapped, with_means_outside
from verifier.automation.symmetries import by_symmetry
from verifier.automation.vectors import goals as vectors
from verifier.kernel.polynomial import Polynomial
from verifier.kernel.rules import Theorem
from verifier.logic.forms import minus
from verifier.logic.terms import Term

USUAL, LARGE = 150, 500  # first allowances, in small z3 queries

Proofs = Iterator[Theorem | None]
OfGoal = Callable[[Term, Context], Proofs]

# These see at once whether a goal has their shape.
_SPECIAL = splitting.by_totals, splitting.by_extremum, splitting.by_vanishing, splitting.at_a_draw, by_derivative
_FOR_BINDERS = splitting.by_contradiction, splitting.by_branches
_GENERAL = (
    by_induction,
    splitting.from_the_outside_in,
    by_cited_equations,
    splitting.by_congruence,
    splitting.both_directions,
    splitting.with_every_fact,
    by_unfolding,
    by_solution_sets,
    by_first_members,
    by_unrolling,
    at_some_index,
    without_slack,
    with_its_constant,
)


class Attempt:
    """One goal, with a problem for z3 that only grows: each method finds there what the earlier ones added."""

    def __init__(self, goal: Term, context: Context, level: Level) -> None:
        self.goal, self.context, self.level = goal, context, level
        self.problem = Problem(context, [goal])

    def ground(self) -> Proofs:
        """With sums and means left as they stand."""
        goal, problem = self.goal, self.problem
        problem.saturate()
        yield from problem.attempts(goal)
        if problem.equate_sides():
            yield from problem.attempts(goal)
        yield by_identity(goal, problem) if problem.is_nonlinear() else None
        if problem.young(2, "floor") and problem.is_nonlinear():
            add_remainders(problem)
            problem.saturate()
            yield problem.solve(goal, ["linear"])

    def methods(self) -> Iterator[Method]:
        goal, context = self.goal, self.context
        is_full, has_sums = self.level == Level.FULL, bool(binder_atoms(self.problem))
        has_binders = any(map(has_binder, (goal, *context.focus)))
        of_vectors = vectors.is_about_vectors((goal, *context.focus), context)
        beside_vectors = is_full and not of_vectors and vectors.is_about_vectors(context.facts, context)

        def on_goal(methods: Iterable[OfGoal]) -> list[Callable[[], Proofs]]:
            return [partial(method, goal, context) for method in methods]

        table: list[tuple[int, bool, list[Callable[[], Proofs]]]] = [
            (
                USUAL,
                of_vectors,
                [*on_goal([vectors.by_definition]), partial(vectors.by_vector_algebra, goal, self.problem)],
            ),
            (USUAL, has_integrals(self.problem), [self._integrated]),
            (USUAL, has_sums and may_condition(goal, context, self.level), on_goal([by_conditioning, term_by_term])),
            (USUAL, has_sums, [self._under_known_laws, self._merged_as_written]),
            (USUAL, True, [self._by_rules, self._rewritten]),
            (USUAL, has_sums, [self._in_normal_form, self._integrated, self._compared, self._merged_neatly]),
            (
                USUAL,
                of_vectors,
                [partial(each, goal, self.problem) for each in (vectors.by_normal_sums, vectors.by_entries)],
            ),
            (USUAL, is_full, [self._near_the_goal, *on_goal(_SPECIAL)]),
            (USUAL, has_sums, [self._compared_deeply]),
            (USUAL, True, [self._with_more_facts]),
            (USUAL, has_sums, [self._integrated]),  # a rarer rule may have made an integral of a mean
            (USUAL, beside_vectors, [partial(vectors.by_vector_algebra, goal, self.problem)]),
            (USUAL, is_full and has_binders, on_goal(_FOR_BINDERS)),
            (USUAL, is_full, on_goal(_GENERAL)),
            (LARGE, is_full and not compares_extrema(goal), on_goal([by_symmetry])),
            (LARGE, is_full and has_binders, [*on_goal([splitting.beyond_facts]), self._merged_loosely]),
            (LARGE, is_full, [*on_goal([by_cases]), self._with_patience]),
        ]
        return (Method(allowance, run) for allowance, applies, runs in table if applies for run in runs)

    def _under_known_laws(self) -> Proofs:
        if add_known_laws(self.problem, binder_atoms(self.problem)):
            self.problem.saturate()
            yield from self.problem.attempts(self.goal)
            yield from self._in_normal_form()

    def _integrated(self) -> Proofs:
        yield from by_integration(self.goal, self.problem)

    def _by_rules(self) -> Proofs:
        if self.goal.op != "defined":
            yield by_rules(self.goal, self.context, late=None if self.context.inwards else False)

    def _rewritten(self) -> Proofs:
        yield by_substitution(self.goal, self.context)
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
            wider = Problem(context, [goal])
            wider.widen(everything=False)
            yield from wider.attempts(goal)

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
