"""The geometry of the plot of a sweep."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from math import ceil, floor, log10

from report.document import Sweep

LEFT, RIGHT, TOP, BOTTOM = 48, 428, 10, 180


@dataclass(frozen=True)
class Plot:
    curves: list[list[tuple[float, float]]]
    x_ticks: dict[str, float]
    y_ticks: dict[str, float]
    start: float  # where the instance itself lies


def plot(sweep: Sweep) -> Plot:
    xs, *sides = zip(*sweep.rows, strict=True)
    across, x_ticks = _axis([*xs, sweep.start], LEFT, RIGHT, least_step=int(sweep.whole))
    up, y_ticks = _axis([0, *(y for side in sides for y in side)], BOTTOM, TOP)
    curves = [[(across(x), up(y)) for x, y in zip(xs, side, strict=True)] for side in sides]
    return Plot(curves, x_ticks, y_ticks, across(sweep.start))


def _axis(
    values: Sequence[float], start: int, end: int, least_step: int = 0
) -> tuple[Callable[[float], float], dict[str, float]]:
    """A scale, and the places of a few round numbers on it."""
    low, span = min(values), max(values) - min(values) or 1

    def scale(value: float) -> float:
        return round(start + (value - low) / span * (end - start), 1)

    unit = 10.0 ** floor(log10(span))
    step = max(least_step, next(size * unit for size in (0.2, 0.5, 1, 2) if span / (size * unit) <= 6))
    marks = (n * step for n in range(ceil(low / step), floor((low + span) / step) + 1))
    return scale, {f"{mark:.4g}": scale(mark) for mark in marks}
