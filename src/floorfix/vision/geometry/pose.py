"""The pose of one camera beside another, from the corners that they share."""

from typing import NamedTuple

import numpy as np

from floorfix.core.arrays import Floats
from floorfix.vision.geometry.projection import ANGLES, FOCAL, POSITION, Sightings, fit

TOLERANCES = (1000, 100, 30, 10, 4, 3)  # each step trusts fewer of the matches that do not fit
INLIER = 3.0  # the misfit at which a match counts half


class Poses(NamedTuple):
    """One row for each pair."""

    values: Floats  # (pairs, 7): the offset from the first camera, the angles, and the log focal length
    information: Floats  # (pairs, 7, 7) the inverse of their covariance
    inliers: Floats  # (pairs,) the weight of the matches that fit
    surprise: Floats  # (pairs,) minus the log likelihood of the matches, for comparing lenses


def solve(
    sightings: Sightings,
    expected: Floats,
    deviation: Floats,
) -> Poses:
    """Robust Gauss-Newton from (pairs, 7) expected values, which are also a prior with these deviations."""
    values, nearness = expected, sightings.nearness
    stiffness = np.broadcast_to(deviation, values.shape) ** -2.0
    prior = stiffness[..., None] * np.eye(values.shape[1])
    for tolerance in TOLERANCES:
        step = fit(
            sightings, nearness, values[:, POSITION], values[:, ANGLES], np.exp(values[:, FOCAL]), tolerance
        )
        information, pull = step.information + prior, step.gradient + stiffness * (expected - values)
        values, nearness = values + np.linalg.solve(information, pull[..., None])[..., 0], step.nearness
        values[:, FOCAL] = values[:, FOCAL].clip(-2, 1.5)  # from fisheye to telephoto
    each = INLIER * np.log1p(step.misfit / INLIER) + np.log(step.blur)  # a vague prediction explains less
    surprise = ((sightings.weight * each).sum(1) + (stiffness * (values - expected) ** 2).sum(1)) / 2
    return Poses(values, information, (sightings.weight / (1 + step.misfit / INLIER)).sum(1), surprise)
