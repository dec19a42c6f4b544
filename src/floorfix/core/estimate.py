"""A belief summed up as one position, before calibration."""

from math import nan
from typing import NamedTuple

import numpy as np

from floorfix.core.arrays import Floats
from floorfix.core.belief import Belief

COVERAGE = 0.95
MEDIAN_STEPS = 8


class Estimate(NamedTuple):
    floor: int
    x: float
    y: float
    heading: float  # NaN when unknown
    radius: float  # holds COVERAGE of the belief
    floor_probability: float


def _normal_points(count: int) -> Floats:
    """Equally likely points of a standard normal on the plane, as complex numbers on a spiral."""
    step = np.arange(count)
    return np.sqrt(-2 * np.log((step + 0.5) / count)) * np.exp(1j * np.pi * (3 - 5**0.5) * step)


_POINTS = _normal_points(20)


def estimate(belief: Belief) -> Estimate:
    """Return the likeliest floor, and the point on it with the least expected error."""
    lowest = belief.floor.min()
    shares = np.bincount(belief.floor - lowest, belief.weight)
    floor = shares.argmax() + lowest
    weight = belief.weight * (belief.floor == floor)
    places = belief.xy[:, 0] + 1j * belief.xy[:, 1]

    # Weiszfeld's geometric median. A place's spread softens its pull, so the answer does not snap to it.
    pull = weight
    for _ in range(MEDIAN_STEPS):
        centre = pull @ places / pull.sum()
        pull = weight / np.hypot(abs(places - centre), belief.spread)

    distances = abs((places - centre)[:, None] + belief.spread[:, None] * _POINTS).ravel()
    order = distances.argsort()
    held = belief.weight[order // len(_POINTS)].cumsum()
    radius = distances[order[held.searchsorted(COVERAGE * held[-1])]]
    heading = nan if belief.heading is None else _mean_heading(belief.heading, pull)
    return Estimate(
        int(floor), float(centre.real), float(centre.imag), heading, float(radius), float(shares.max())
    )


def _mean_heading(headings: Floats, weight: Floats) -> float:
    known = ~np.isnan(headings)
    if weight[known].sum() < 0.5 * weight.sum():
        return nan
    return float(np.angle(weight[known] @ np.exp(1j * np.radians(headings[known])), deg=True))
