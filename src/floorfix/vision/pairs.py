"""Pairs of survey photos that show the same things from different spots."""

from typing import NamedTuple

import numpy as np
from scipy.spatial import KDTree

from floorfix.core.arrays import Floats, Ints
from floorfix.core.parallel import in_threads
from floorfix.core.progress import progress
from floorfix.vision.gallery import Gallery
from floorfix.vision.matching import match
from floorfix.vision.vocabulary import likeness

PARTNERS = 4
BASELINE = 0.5  # metres: over less, the error of the positions swamps the parallax
NEAR_SPOTS = 24  # a photo's partners are among this many spots around it, on a grid as fine as BASELINE
STOREY = 1e6  # metres that keep floors apart in one tree


class Pairs(NamedTuple):
    """Each photo's patches as its partners show them. A missing partner is the photo itself, unweighted."""

    partner: Ints  # (photos, PARTNERS)
    seen: np.ndarray  # (photos, PARTNERS, PATCHES) points in the partner
    weight: Floats  # (photos, PARTNERS, PATCHES)


def pair_up(gallery: Gallery) -> Pairs:
    spots, spot = np.unique(
        np.c_[gallery.xy // BASELINE, gallery.floor * STOREY], axis=0, return_inverse=True
    )
    members = np.split(spot.argsort(kind="stable"), np.bincount(spot).cumsum())
    around = KDTree(spots).query(spots, np.arange(NEAR_SPOTS) + 1, distance_upper_bound=STOREY / 2)[1]
    shape = len(gallery), PARTNERS, gallery.descriptors.shape[1]
    pairs = Pairs(np.empty(shape[:2], int), np.empty(shape, np.complex64), np.empty(shape, np.float16))

    def pair(photo: int) -> None:
        near = np.concatenate([members[index] for index in around[spot[photo]]])
        near = near[np.hypot(*(gallery.xy[near] - gallery.xy[photo]).T) >= BASELINE]
        near = near[np.argsort(-likeness(gallery.sketches[near], gallery.sketches[photo]), kind="stable")]
        near = near[np.sort(np.unique(spot[near], return_index=True)[1])]
        partner = pairs.partner[photo] = np.r_[near, [photo] * PARTNERS][:PARTNERS]
        found = match(
            gallery.descriptors[photo],
            gallery.frames[photo],
            gallery.descriptors[partner],
            gallery.frames[partner],
        )
        pairs.seen[photo] = gallery.points(partner, found.place)
        pairs.weight[photo] = found.weight * (partner != photo)[:, None]

    list(progress(in_threads(pair, range(len(gallery))), "Matching photos", len(gallery)))
    return pairs
