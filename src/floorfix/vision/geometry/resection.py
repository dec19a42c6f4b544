"""A query's pose beside each of the survey photos that it matched, through a lens that may be unknown."""

from collections.abc import Sequence
from math import isclose, log
from typing import NamedTuple

import numpy as np

from floorfix.core.arrays import Floats, Ints
from floorfix.vision.geometry.consensus import Opinions
from floorfix.vision.geometry.lenses import Lens
from floorfix.vision.geometry.pose import Poses, solve
from floorfix.vision.geometry.projection import FOCAL, Sightings
from floorfix.vision.geometry.scene import CORRELATED, Scene
from floorfix.vision.retrieval.gallery import Gallery
from floorfix.vision.retrieval.matching import match_corners

HELD = np.radians([60, 9, 5])  # how a visitor's heading, pitch and roll differ from a matching photo's
SAME_LENS, ANOTHER_LENS = 0.02, 0.35  # deviations of the log focal length from the survey's
ANOTHER_ODDS = (
    0.02  # before the evidence, that a photo of the survey's shape and without EXIF has another lens
)
FOCAL_ERROR = 0.06  # of one pair's estimate, beyond what its matches show
# What a pose is off by, beyond what its matches show:
POSITION_ERROR = 0.1  # metres: the survey's own
DEPTH_ERROR = 0.25  # a share of the way from the survey photo
FEW_INLIERS = 1.5  # spacings, over the number of inliers


class Matched(NamedTuple):
    """One view of a query, and the survey photos that are most like it."""

    number: int
    view: np.ndarray
    lens: Lens
    photos: Ints
    score: Floats


def sight(gallery: Gallery, scene: Scene, matched: Matched) -> Sightings:
    found = match_corners(matched.view, gallery.views[matched.photos])
    return scene.sightings(matched.view, matched.lens, matched.photos, found)


def resect(gallery: Gallery, scene: Scene, views: Sequence[Matched], seen: Sequence[Sightings]) -> Opinions:
    sightings = Sightings(*map(np.concatenate, zip(*seen)))
    photos, score = (
        np.concatenate([each.photos for each in views]),
        np.concatenate([each.score for each in views]),
    )
    which = np.arange(len(views)).repeat([len(each.photos) for each in views])
    unknown = np.array([each.lens == Lens() for each in views])[which]
    focal, doubt = np.array([(log(each.lens.focal), each.lens.doubt) for each in views])[which].T
    focal[unknown], doubt[unknown] = log(scene.usual_focal), ANOTHER_LENS

    expected = np.c_[np.zeros((len(photos), 3)), scene.angles[photos], focal]
    reach = np.r_[scene.spacing, scene.spacing, 0.15 * scene.spacing + 0.1, HELD]
    deviation = np.c_[np.tile(reach, (len(photos), 1)), doubt]
    poses = solve(sightings, expected, deviation)
    if unknown.any():
        alike = all(isclose(each.view["frame"]["aspect"], scene.usual_aspect, rel_tol=0.02) for each in views)
        change, deviation[unknown, FOCAL] = _shared_lens(
            poses, unknown * score, log(scene.usual_focal), alike
        )
        expected[unknown, FOCAL] += change
        poses = solve(sightings, expected, deviation, poses, (4, 3, 3))

    offset, inliers, oriented = poses.values[:, :2], poses.inliers / CORRELATED, scene.oriented[photos]
    blur = (
        POSITION_ERROR**2
        + np.where(oriented, DEPTH_ERROR**2, 1) * (offset**2).sum(1)
        + (FEW_INLIERS * scene.spacing / (inliers + 1)) ** 2
    )
    return Opinions(
        np.array([each.number for each in views])[which],
        photos,
        gallery.xy[photos] + (offset * oriented[:, None]) @ scene.freedom,
        np.linalg.inv(poses.information)[:, :2, :2] + blur[:, None, None] * np.eye(2),
        np.where(oriented, poses.values[:, 3] - scene.bias, np.nan),
        inliers,
        score * (inliers + 2) + 1e-6,
    )


def _shared_lens(poses: Poses, score: Floats, usual: float, same_shape: bool) -> tuple[float, float]:
    """Return how the query's log focal length differs from the survey's, and the deviation of that.

    A longer lens looks much like a step forward, so a free focal length costs accuracy. The survey's own lens
    is therefore assumed unless the pairs together speak against it.
    """
    precision = 1 / np.linalg.inv(poses.information)[:, FOCAL, FOCAL]
    measured = np.maximum(precision - ANOTHER_LENS**-2, 1e-6)
    change = (poses.values[:, FOCAL] - usual) * precision / measured
    trust = score * poses.inliers
    tried = np.linspace(-1.2, 1.2, 61)[:, None]
    misfit = (tried - change) ** 2 / (1 / measured + FOCAL_ERROR**2)
    odds = -2.5 * np.log1p(misfit / 4) @ (trust / (trust.max() + 1e-9)) ** 0.5
    tried, odds = tried[:, 0], np.exp(odds - odds.max())
    another = np.exp(-((tried / ANOTHER_LENS) ** 2) / 2)
    another *= odds / another.sum()
    if same_shape and ANOTHER_ODDS * another.sum() < odds[len(tried) // 2]:
        return 0.0, SAME_LENS
    return float(another @ tried / another.sum()), 2 * SAME_LENS
