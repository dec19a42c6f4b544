"""Where the poses that a query has beside several survey photos agree.

Floors play no part here: one that looks the same as the true floor gives the same position.
"""

from typing import NamedTuple

import numpy as np

from floorfix.core.arrays import Floats, Ints

TAILS = 3.0  # degrees of freedom of Student's t: a few poses are far off
STEPS = 2
JOINED = 0.2  # an opinion that agrees this well is about the same place


class Opinions(NamedTuple):
    """One row for each pair of a view and a survey photo."""

    view: Ints
    photo: Ints
    xy: Floats  # (pairs, 2)
    covariance: Floats  # (pairs, 2, 2)
    heading: Floats  # radians; NaN where the survey photo's is unknown
    inliers: Floats
    score: Floats
    shared_error: float  # metres that all may be off by together


class Agreement(NamedTuple):
    """What each opinion grows into, once those that agree with it have joined."""

    xy: Floats
    spread: Floats
    heading: Floats  # of view 0; NaN where it has no say
    support: Floats
    members: Floats  # (pairs, pairs) how well each opinion agrees, from 0 to 1


def agree(opinions: Opinions) -> Agreement:
    view, _, xy, covariance, heading, _, score, shared_error = opinions
    information = np.linalg.inv(covariance)
    centre, doubt = xy, covariance
    for _ in range(STEPS):
        gap = xy - centre[:, None]
        misfit = _misfit(gap, covariance + doubt[:, None])
        members = _agreement(misfit)
        pull = members * (score / score.max() + 1e-6) ** 0.5
        pull /= pull.max(1, keepdims=True)
        doubt = np.linalg.inv(np.tensordot(pull, information, 1))
        centre = (doubt @ (pull @ (information @ xy[..., None])[..., 0])[..., None])[..., 0]

    # One view's photos repeat each other's evidence, whereas another view adds to it.
    support = np.sqrt((members * score) ** 2 @ (view[:, None] == np.unique(view))).sum(1)
    facing = members * ((view == 0) & ~np.isnan(heading))
    sure, facing = facing.max(1) > JOINED, facing * score**2 @ np.exp(1j * np.nan_to_num(heading))
    # Opinions share the survey's errors, so many are surer than one, but by less than usual.
    spread = np.sqrt(np.trace(doubt, axis1=1, axis2=2) / 2 * pull.sum(1) ** 0.5 + shared_error**2)
    return Agreement(centre, spread, np.where(sure, np.angle(facing), np.nan), support, members)


def by_chance(opinions: Opinions, found: Agreement, place: int, anywhere: Floats) -> float:
    """Return how well an opinion would agree with a place if it stood at any of (n, 2) positions."""
    variance = np.median(np.trace(opinions.covariance, axis1=1, axis2=2)) / 2 + found.spread[place] ** 2
    return float(_agreement(((anywhere - found.xy[place]) ** 2).sum(1) / variance).mean())


def _agreement(misfit: Floats) -> Floats:
    return (1 + misfit / TAILS) ** -2


def _misfit(gap: Floats, covariance: Floats) -> Floats:
    """Mahalanobis's squared distance, written out for the plane."""
    x, y = gap[..., 0], gap[..., 1]
    a, b, c = covariance[..., 0, 0], covariance[..., 0, 1], covariance[..., 1, 1]
    return (c * x * x - 2 * b * x * y + a * y * y) / (a * c - b * b)
