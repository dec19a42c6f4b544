"""A query's pose beside each of the survey photos that it matched, through a lens that may be unknown."""

from collections.abc import Sequence
from math import isclose, log
from typing import NamedTuple

import numpy as np

from floorfix.core.arrays import Floats, Ints
from floorfix.vision.geometry.consensus import Opinions, agree
from floorfix.vision.geometry.lenses import Lens
from floorfix.vision.geometry.pose import solve
from floorfix.vision.geometry.projection import FOCAL, Sightings
from floorfix.vision.geometry.scene import CORRELATED, Scene
from floorfix.vision.retrieval.gallery import Gallery
from floorfix.vision.retrieval.matching import match_corners

HELD = np.radians([60, 9, 5])  # how a visitor's heading, pitch and roll differ from a matching photo's
KNOWN_FOCAL = 0.02  # the deviation of a log focal length that has been settled

# An unknown lens is tried at these log focal lengths beside the survey's, with the few best pairs.
ZOOMS, ZOOM_PAIRS = np.arange(-2, 6) * 0.16, 4
ANOTHER_LENS = 0.68, 0.3  # its usual focal length, a phone's slightly cropped, and the deviation of its log
SAME_LENS = 8.0  # the odds that a photo of the survey's shape, also without EXIF, comes from its camera
# Matches share their errors of depth, and those pass for a zoom, the more so the sparser the survey. So the
# evidence is divided by the first number, plus the second times the spacing's share of the scene's depth.
OVERSTATED = 2.0, 25.0
# A zoom that is misjudged moves the answer by this share of the scene's depth times as much:
ZOOM_STEP = 0.73, 1.1  # when the lens is taken for the survey's own, and for another

# What a pose is off by, beyond what its matches show:
POSITION_ERROR = 0.1, 0.2  # the survey's own: in metres, and in spacings
DEPTH_ERROR = 0.25  # a share of the way from the survey photo
FEW_INLIERS = 2.0  # spacings, over the number of inliers
LIKENESS_WORTH = 2  # inliers that a pair is credited with for its patches alone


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
    photos = np.concatenate([each.photos for each in views])
    which = np.arange(len(views)).repeat([len(each.photos) for each in views])
    focal = np.log([each.lens.focal for each in views])[which]
    expected = np.c_[np.zeros((len(photos), 3)), scene.angles[photos], focal]
    deviation = np.r_[scene.spacing, scene.spacing, 0.15 * scene.spacing + 0.1, HELD, KNOWN_FOCAL]

    number = np.array([each.number for each in views])[which]
    score, oriented = np.concatenate([each.score for each in views]), scene.oriented[photos]
    unknown = np.array([each.lens == Lens() for each in views])[which]
    expected[unknown, FOCAL] = log(scene.usual_focal)

    def opinions(zoom: float, shared_error: float) -> Opinions:
        poses = solve(sightings, expected + np.outer(unknown, np.eye(FOCAL + 1)[FOCAL]) * zoom, deviation)
        offset, inliers = poses.values[:, :2], poses.inliers / CORRELATED
        blur = POSITION_ERROR[0] ** 2 + scene.spacing**2 * (
            POSITION_ERROR[1] ** 2 + (FEW_INLIERS / (inliers + 1)) ** 2
        )
        blur += np.where(oriented, DEPTH_ERROR**2, 1) * (offset**2).sum(1)
        return Opinions(
            number,
            photos,
            gallery.xy[photos] + (offset * oriented[:, None]) @ scene.freedom,
            np.linalg.inv(poses.information)[:, :2, :2] + blur[:, None, None] * np.eye(2),
            np.where(oriented, poses.values[:, 3] - scene.bias, np.nan),
            inliers,
            score * (inliers + LIKENESS_WORTH) + 1e-6,
            shared_error,
        )

    if not unknown.any():
        return opinions(0, 0)
    best = np.argsort(-sightings.weight.sum(1) - 1e3 * unknown, kind="stable")[:ZOOM_PAIRS]
    same = all(isclose(each.view["frame"]["aspect"], scene.usual_aspect, rel_tol=0.02) for each in views)
    likely = log(ANOTHER_LENS[0] / scene.usual_focal)
    zoom, doubt = _zoom(
        Sightings(*(part[best] for part in sightings)), expected[best], deviation, likely, same
    )
    shared_error = ZOOM_STEP[zoom != 0] * doubt / float(np.median(sightings.nearness[best[0]]))
    # A wrong lens pushes each view along its own axis, so several views agree only through the right one.
    zooms = {0.0, zoom} if same and len(views) > 1 else {zoom}
    tried = [opinions(each, shared_error) for each in sorted(zooms)]
    return tried[0] if len(tried) == 1 else max(tried, key=lambda each: agree(each).support.max())


def _zoom(
    sightings: Sightings, expected: Floats, deviation: Floats, likely: float, same_shape: bool
) -> tuple[float, float]:
    """Return how the query's log focal length differs from the survey's, and the deviation of that.

    A longer lens looks much like a step forward. The difference is that a step moves near things more.
    """
    tried = np.tile(expected, (len(ZOOMS), 1))
    tried[:, FOCAL] += ZOOMS.repeat(len(expected))
    poses = solve(Sightings(*(np.concatenate([part] * len(ZOOMS)) for part in sightings)), tried, deviation)
    surprise = poses.surprise.reshape(len(ZOOMS), -1).sum(1)
    surprise /= OVERSTATED[0] + OVERSTATED[1] * deviation[0] * sightings.nearness.mean()
    chance = np.exp(-(((ZOOMS - likely) / ANOTHER_LENS[1]) ** 2) / 2)
    evidence = np.exp(surprise.min() - surprise)
    same, chance = same_shape * SAME_LENS * evidence[ZOOMS == 0].item(), chance * evidence / chance.sum()
    zoom = 0.0 if same > chance.sum() else float(chance @ ZOOMS / chance.sum())
    return zoom, float((chance @ (ZOOMS - zoom) ** 2 + same * zoom**2) / (chance.sum() + same)) ** 0.5
