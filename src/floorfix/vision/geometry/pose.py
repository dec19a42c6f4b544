"""The pose of one camera beside another, from the corners that they share."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from floorfix.core.arrays import Floats
from floorfix.vision.geometry.projection import ANGLES, FOCAL, POSITION, Sightings, fit

TOLERANCES = (1000, 100, 30, 10, 4, 3)  # each step trusts fewer of the matches that do not fit
INLIER = 3.0  # the misfit at which a match counts half


class Poses(NamedTuple):
    """One row for each pair."""

    values: (
        Floats  # (pairs, 7): the offset from the first camera, the angles, and the log of the focal length
    )
    information: Floats  # (pairs, 7, 7) the inverse of their covariance
    inliers: Floats  # (pairs,) the weight of the matches that fit
    nearness: Floats  # (pairs, points)


def solve(
    sightings: Sightings,
    expected: Floats,
    deviation: Floats,
    start: Poses | None = None,
    tolerances: Sequence[float] = TOLERANCES,
) -> Poses:
    """Robust Gauss-Newton from (pairs, 7) expected values, which also act as a prior with these deviations."""
    values, nearness = (start.values, start.nearness) if start else (expected, sightings.nearness)
    stiffness = np.broadcast_to(deviation, values.shape) ** -2.0
    prior = stiffness[..., None] * np.eye(values.shape[1])
    for tolerance in tolerances:
        step = fit(
            sightings, nearness, values[:, POSITION], values[:, ANGLES], np.exp(values[:, FOCAL]), tolerance
        )
        information, pull = step.information + prior, step.gradient + stiffness * (expected - values)
        values, nearness = values + np.linalg.solve(information, pull[..., None])[..., 0], step.nearness
        values[:, FOCAL] = values[:, FOCAL].clip(-2, 1.5)  # from fisheye to telephoto
    return Poses(values, information, (sightings.weight / (1 + step.misfit / INLIER)).sum(1), nearness)
