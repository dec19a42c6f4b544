"""From a survey's matched photos and their positions to a scene: orient, then triangulate."""

import numpy as np

from floorfix.core.arrays import Floats
from floorfix.core.parallel import in_threads
from floorfix.vision.geometry.bundle import Cameras, adjust
from floorfix.vision.geometry.depth import pool, triangulate
from floorfix.vision.geometry.headings import rough_headings
from floorfix.vision.geometry.pairs import PARTNERS, Pairs
from floorfix.vision.geometry.rig import CHUNK, Rig, Ties
from floorfix.vision.geometry.scene import Scene
from floorfix.vision.retrieval.gallery import Gallery
from floorfix.vision.retrieval.views import points_of

FIRM = 3.0  # the weight of matches that ties two photos together
FIRMEST = 32  # matches of a pair that orient it
LONE_SPACING, LONE_NEARNESS = 2.0, 0.25  # for a survey in which no two photos overlap


def reconstruct(rig: Rig, gallery: Gallery, pairs: Pairs) -> Scene:
    points = points_of(gallery.views)
    for number, lens in enumerate(rig.lenses):
        points[rig.lens == number] = lens.straighten(points[rig.lens == number])

    strength = pairs.weight.sum(2, dtype=np.float32)
    first, rank = np.nonzero(strength > FIRM)
    if len(first):
        ties = _ties(pairs, points, first, rank, FIRMEST)
        cameras = adjust(rig, ties, rough_headings(rig, ties))
        likest = pairs.partner[first, strength[first].argmax(1)]
        spacing = float(np.median(np.hypot(*(gallery.xy[likest] - gallery.xy[first]).T)))
    else:
        angles = np.nan_to_num(np.c_[rig.heading, rig.pitch, np.zeros(len(gallery))])
        cameras = Cameras(angles, np.array([lens.focal for lens in rig.lenses])[rig.lens], 0.0, LONE_NEARNESS)
        spacing = LONE_SPACING

    def measure(photos: np.ndarray) -> Floats:
        ties = _ties(pairs, points, photos.repeat(PARTNERS), np.tile(np.arange(PARTNERS), len(photos)), None)
        corner, own = pairs.own[photos].reshape(len(photos), -1), points[photos]
        nearness, trust = (part.reshape(corner.shape) for part in triangulate(rig, ties, cameras))
        pooled = pool(own, corner, nearness, trust, cameras.nearness)
        return np.dstack([own.real, own.imag, pooled]).astype(np.float16)

    chunks = np.array_split(np.arange(len(gallery)), len(gallery) * PARTNERS // CHUNK + 1)
    usual_photo = int((rig.lens == np.bincount(rig.lens).argmax()).argmax())
    tied = np.isin(gallery.capture, gallery.capture[np.r_[first, pairs.partner[first, rank]]])
    return Scene(
        cameras.angles,
        cameras.focal,
        tied | ~np.isnan(rig.heading),
        np.concatenate(list(in_threads(measure, chunks))),
        spacing,
        _freedom(gallery.xy),
        float(cameras.focal[usual_photo]),
        float(gallery.views[usual_photo]["frame"]["aspect"]),
        cameras.bias,
    )


def _freedom(xy: Floats) -> Floats:
    """Positions on one exact line measure the way along a route, and a step aside then means nothing."""
    variance, axes = np.linalg.eigh(np.cov(xy.T, bias=True))
    return np.outer(axes[:, 1], axes[:, 1]) if variance[0] < 1e-6 < variance[1] else np.eye(2)


def _ties(pairs: Pairs, points: np.ndarray, first: np.ndarray, rank: np.ndarray, count: int | None) -> Ties:
    second = pairs.partner[first, rank]
    own, other = pairs.own[first, rank, :count], pairs.other[first, rank, :count]
    weight = pairs.weight[first, rank, :count]
    return Ties(
        first, second, points[first[:, None], own], points[second[:, None], other], weight.astype("f4")
    )
