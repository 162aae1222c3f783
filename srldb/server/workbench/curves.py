"""The layout of a line chart, which model_parts.html draws as SVG."""

import math
from collections.abc import Iterable
from typing import NamedTuple

WIDTH, HEIGHT = 400, 200
LEFT, RIGHT, TOP, BOTTOM = 44, 388, 10, 164  # the edges of the plot


class Point(NamedTuple):
    step: int
    value: float
    x: float
    y: float


class Curve(NamedTuple):
    points: list[Point]
    levels: list[tuple[str, float]]  # the label and the y of each grid line
    labelled: list[Point]  # those whose step is written on the axis


def curve(values: Iterable[tuple[int, float | None]]) -> Curve | None:
    """Lay out values by step. Missing ones are left out, and so are those of a training that diverged."""
    known = [(step, value) for step, value in values if value is not None and math.isfinite(value)]
    if not known:
        return None
    ticks = _ticks(min(value for _, value in known), max(value for _, value in known))
    first, last = known[0][0], known[-1][0]

    def x(step: int) -> float:
        return round(LEFT + 12 + (RIGHT - LEFT - 24) * ((step - first) / (last - first) if last > first else 0.5), 1)

    def y(value: float) -> float:
        return round(BOTTOM - (BOTTOM - TOP) * (value - ticks[0]) / (ticks[-1] - ticks[0]), 1)

    points = [Point(step, value, x(step), y(value)) for step, value in known]
    return Curve(points, [(f"{tick:g}", y(tick)) for tick in ticks], points[:: math.ceil(len(points) / 10)])


def _ticks(low: float, high: float) -> list[float]:
    """Return two to six round numbers that cover the range."""
    rough = max(high - low, abs(high) / 100, 0.001) / 4
    unit = 10.0 ** math.floor(math.log10(rough))
    gap = next(unit * factor for factor in (1, 2, 5, 10) if unit * factor >= rough)
    first = math.floor(low / gap)
    return [gap * each for each in range(first, max(math.ceil(high / gap), first + 1) + 1)]
