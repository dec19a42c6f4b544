"""How near each corner of a survey photo is, triangulated from its partners."""

import numpy as np

from floorfix.core.arrays import Floats, Ints
from floorfix.vision.geometry.bundle import POSITION_ERROR, Cameras
from floorfix.vision.geometry.pose import INLIER
from floorfix.vision.geometry.projection import fit
from floorfix.vision.geometry.rig import Rig, Ties

WIDE = 2.0  # the doubt of a nearness before it is measured, as a share of the usual one
GOOD = 0.25  # a measurement this sure, as a share of the usual nearness, counts half
GRID = np.linspace(-0.5, 0.5, 16, dtype=np.float32)  # across a picture, in diagonals
BLUR = 0.06  # diagonals over which measurements stand in for a corner that has none
OWN = 4.0  # how much more a corner's own measurements count than those around it
# A corner without a measurement is guessed nearer than the photo's others, since near things fail to match.
UNMEASURED, UNMEASURED_DOUBT, UNMEASURED_WEIGHT = 1.45, 0.6, 0.25
LEAST_DOUBT = 0.12


def triangulate(rig: Rig, ties: Ties, cameras: Cameras) -> tuple[Floats, Floats]:
    """Return the (pairs, points) nearness of the pairs' matches, and how far to trust each."""
    first, second, usual = ties.first, ties.second, cameras.nearness
    sightings = ties.sightings(slice(None), cameras.angles[first], cameras.focal[first], usual, WIDE)
    offset, nearness = rig.position[second] - rig.position[first], sightings.nearness
    for _ in range(3):
        step = fit(sightings, nearness, offset, cameras.angles[second], cameras.focal[second], INLIER)
        nearness = step.nearness
    trust = sightings.weight / (1 + step.misfit / INLIER)
    share = trust.sum(1, keepdims=True) / (sightings.weight.sum(1, keepdims=True) + 1)
    baseline = np.linalg.norm(offset, axis=1, keepdims=True).clip(POSITION_ERROR)
    variance = 1 / step.parallax**2 + (usual * POSITION_ERROR / baseline) ** 2
    return nearness.clip(0, 8 * usual), trust * share**2 / (1 + variance / (GOOD * usual) ** 2)


def pool(points: np.ndarray, corner: Ints, nearness: Floats, trust: Floats, usual: float) -> Floats:
    """Return the (photos, corners, 2) nearness and its doubt, from (photos, n) measurements of corners."""
    moments = np.stack([trust, trust * nearness, trust * nearness**2]).astype(np.float32)
    photo = np.arange(len(points))[:, None]
    at = (photo * points.shape[1] + corner).ravel()
    own = np.array([np.bincount(at, moment.ravel(), points.size) for moment in moments], np.float32)
    own = own.reshape(3, *points.shape)

    down, across = (
        np.exp(((axis[..., None] - GRID) / BLUR) ** 2 / -2) for axis in (points.imag, points.real)
    )
    smooth = (own[..., None] * down).mT @ across
    around = smooth[:, photo, down.argmax(2), across.argmax(2)]

    whole = own.sum(2, keepdims=True)
    guess = UNMEASURED * (whole[1] + usual) / (whole[0] + 1)
    prior = UNMEASURED_WEIGHT * np.array([np.ones_like(guess), guess, guess**2 * (1 + UNMEASURED_DOUBT**2)])
    weight, first, second = OWN * own + around + prior
    mean = first / weight
    return np.stack([mean, np.sqrt((second / weight - mean**2).clip(0) + (LEAST_DOUBT * mean) ** 2)], -1)
