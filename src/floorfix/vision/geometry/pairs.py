"""Pairs of survey photos that show the same things from different spots."""

from typing import NamedTuple

import numpy as np
from scipy.spatial import KDTree

from floorfix.core.arrays import Floats, Ints
from floorfix.core.capture import FLOOR_GAP, stacked
from floorfix.core.parallel import in_threads
from floorfix.core.progress import progress
from floorfix.vision.retrieval.gallery import Gallery
from floorfix.vision.retrieval.matching import MATCHES, match_corners

PARTNERS = 4
BASELINE = 0.5  # metres: over less, the error of the positions swamps the parallax
NEAR_SPOTS = 24  # a photo's partners are among this many spots around it, on a grid as fine as BASELINE
OVERLAP = np.radians(55)  # photos whose headings differ by more share too little


class Pairs(NamedTuple):
    """Each photo's corners as its partners show them. A missing partner is the photo itself, unweighted."""

    partner: Ints  # (photos, PARTNERS)
    own: Ints  # (photos, PARTNERS, MATCHES) corners of the photo
    other: Ints  # and of the partner
    weight: Floats


def pair_up(gallery: Gallery, heading: Floats, known: Pairs | None = None) -> Pairs:
    """`heading` is each photo's in radians, NaN where the survey gives none.

    The first photos may have `known` pairs, which stand unless a later photo is a better partner.
    """
    cells = stacked(gallery.floor, gallery.xy // BASELINE)
    spots, spot = np.unique(cells, axis=0, return_inverse=True)
    members = np.split(spot.argsort(kind="stable"), np.bincount(spot).cumsum())
    around = KDTree(spots).query(spots, np.arange(NEAR_SPOTS) + 1, distance_upper_bound=FLOOR_GAP / 2)[1]
    shape = len(gallery), PARTNERS, MATCHES
    pairs = Pairs(np.empty(shape[:2], int), *(np.empty(shape, kind) for kind in ("i2", "i2", "f2")))

    def pair(photo: int) -> None:
        near = np.concatenate([members[index] for index in around[spot[photo]]])
        apart = np.hypot(*(gallery.xy[near] - gallery.xy[photo]).T) >= BASELINE
        near = near[apart & ~(np.cos(heading[near] - heading[photo]) < np.cos(OVERLAP))]
        near = near[np.argsort(-gallery.likeness(gallery.views[photo], near), kind="stable")]
        near = near[np.sort(np.unique(spot[near], return_index=True)[1])]
        partner = pairs.partner[photo] = np.r_[near, [photo] * PARTNERS][:PARTNERS]
        if known and photo < len(known.partner) and (known.partner[photo] == partner).all():
            own, other, weight = known.own[photo], known.other[photo], known.weight[photo]
        else:
            own, other, weight = match_corners(gallery.views[photo], gallery.views[partner])
        pairs.own[photo], pairs.other[photo] = own, other
        pairs.weight[photo] = weight * (partner != photo)[:, None]

    list(progress(in_threads(pair, range(len(gallery))), "Matching photos", len(gallery)))
    return pairs
