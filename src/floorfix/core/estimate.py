"""A belief summed up as one position, before calibration."""

from math import nan
from typing import NamedTuple

import numpy as np

from floorfix.core.arrays import Floats
from floorfix.core.belief import Belief
from floorfix.core.fix import Alternative

COVERAGE = 0.95
MEDIAN_STEPS = 8
MOST_ALTERNATIVES = 3
LEAST_LIKELY = 0.03  # an alternative less likely than this is not worth naming
APART = 3.0  # spreads: places nearer to each other than this are one place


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


def alternatives(belief: Belief, best: Estimate) -> tuple[Alternative, ...]:
    """Return the likeliest places apart from the estimate."""
    places = belief.xy[:, 0] + 1j * belief.xy[:, 1]
    reach = max(APART * float(belief.weight @ belief.spread), 2.0)
    left = belief.weight * ((belief.floor != best.floor) | (abs(places - complex(best.x, best.y)) > reach))
    found = []
    for _ in range(MOST_ALTERNATIVES):
        peak = left.argmax()
        near = left * ((belief.floor == belief.floor[peak]) & (abs(places - places[peak]) <= reach))
        if (share := float(near.sum())) < LEAST_LIKELY:
            break
        x, y = (near @ belief.xy / share).round(3).tolist()
        found.append(Alternative(int(belief.floor[peak]), x, y, round(share, 3)))
        left = left - near
    return tuple(sorted(found, key=lambda place: -place.probability))


def _mean_heading(headings: Floats, weight: Floats) -> float:
    known = ~np.isnan(headings)
    if weight[known].sum() < 0.5 * weight.sum():
        return nan
    return float(np.angle(weight[known] @ np.exp(1j * np.radians(headings[known])), deg=True))
