"""Where the poses that a query has beside several survey photos agree."""

from typing import NamedTuple

import numpy as np

from floorfix.core.arrays import Floats, Ints

TAILS = 4.0  # degrees of freedom of Student's t: a few poses are far off
STEPS = 3


class Opinions(NamedTuple):
    """One row for each pair of a view and a survey photo."""

    view: Ints
    floor: Ints
    xy: Floats  # (pairs, 2)
    covariance: Floats  # (pairs, 2, 2)
    heading: Floats  # radians
    score: Floats


class Agreement(NamedTuple):
    """What each opinion grows into, once those that agree with it have joined."""

    xy: Floats
    spread: Floats
    heading: Floats  # of view 0; NaN where it has no say
    support: Floats
    members: Floats  # (pairs, pairs) how well each opinion agrees, from 0 to 1


def agree(opinions: Opinions) -> Agreement:
    view, floor, xy, covariance, heading, score = opinions
    information, same_floor = np.linalg.inv(covariance), floor[:, None] == floor
    centre, doubt = xy, covariance
    for _ in range(STEPS):
        gap = xy - centre[:, None]
        misfit = _misfit(gap, covariance + doubt[:, None])
        members = same_floor * (1 + misfit / TAILS) ** -2
        pull = members * (score / score.max() + 1e-6) ** 0.5
        pull /= pull.max(1, keepdims=True)
        doubt = np.linalg.inv(np.tensordot(pull, information, 1))
        centre = (doubt @ (pull @ (information @ xy[..., None])[..., 0])[..., None])[..., 0]

    # One view's photos repeat each other's evidence, whereas another view adds to it.
    support = np.sqrt((members * score) ** 2 @ (view[:, None] == np.unique(view))).sum(1)
    facing = (members * score**2 * (view == 0)) @ np.exp(1j * heading)
    sure = members @ (view == 0) > 0.3
    spread = np.sqrt(np.trace(doubt, axis1=1, axis2=2) / 2)
    return Agreement(centre, spread, np.where(sure, np.angle(facing), np.nan), support, members)


def _misfit(gap: Floats, covariance: Floats) -> Floats:
    """Mahalanobis's squared distance, written out for the plane."""
    x, y, a, b, c = (
        gap[..., 0],
        gap[..., 1],
        covariance[..., 0, 0],
        covariance[..., 0, 1],
        covariance[..., 1, 1],
    )
    return (c * x * x - 2 * b * x * y + a * y * y) / (a * c - b * b)
