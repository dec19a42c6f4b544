"""Which patches and corners of one photo show the same things as those of others."""

from typing import NamedTuple

import numpy as np

from floorfix.core.arrays import Floats, Ints
from floorfix.vision.encoding.corners import CORNERS
from floorfix.vision.encoding.encoder import PATCHES
from floorfix.vision.retrieval.grid import cells, neighbours
from floorfix.vision.retrieval.views import length, points_of, unpack

SAME_SHIFT = 2.1  # patches: neighbours whose matches moved this much alike support each other
RIVALRY = 11.0  # how fast a patch's credit goes to the candidate that matches it best
REPEAT = 0.5  # the similarity above which two patches of one photo count as the same pattern
MATCHES = 64  # corners kept for each pair of photos
REACH = 0.15  # diagonals over which a corner's neighbours count
# Two corners agree if their shifts differ by less than this share of their distance, plus this much.
STRETCH, SLACK = 0.6, 0.004


class PatchMatches(NamedTuple):
    """Every field is (other photos, PATCHES): one entry for each patch of the first photo."""

    patch: Ints  # the most alike patch of the other photo
    similarity: Floats
    support: Floats  # 0 unless the two chose each other; else the share of neighbours that moved alike


class CornerMatches(NamedTuple):
    """Every field is (other photos, MATCHES), the most trusted first."""

    own: Ints
    other: Ints
    weight: Floats  # from 0 to 1


def match_patches(view: np.ndarray, others: np.ndarray) -> PatchMatches:
    patch, similarity, mutual = _nearest(view["patches"], others["patches"])
    frame, everyone = view["frame"], np.arange(PATCHES)
    shift = np.full((len(others), PATCHES + 1), np.inf, np.complex64)
    shift[:, :-1] = cells(others["frame"][:, None], patch) - cells(frame, everyone)
    beside = shift[:, neighbours(int(frame["rows"]), int(frame["columns"]))]
    agreeing = (abs(beside - shift[:, None, :-1]) <= SAME_SHIFT).mean(1, dtype=np.float32)
    return PatchMatches(patch, similarity, agreeing * mutual)


def rarity(view: np.ndarray) -> Floats:
    """Weigh a photo's patches so that a repeated pattern, such as a tiled floor, counts little."""
    own = unpack(view["patches"]) / length(view["patches"])
    return np.maximum(2 * np.maximum(own @ own.T - REPEAT, 0).sum(1), 1) ** -0.5


def scores(found: PatchMatches, rare: Floats) -> Floats:
    """Return how much of a photo each candidate shows better than its rivals do."""
    credit = np.exp(RIVALRY * found.similarity)
    return (credit * found.support) @ (rare / credit.sum(0))


def match_corners(view: np.ndarray, others: np.ndarray) -> CornerMatches:
    other, similarity, mutual = _nearest(view["corners"], others["corners"])
    similarity *= mutual
    rows, own = np.arange(len(others))[:, None], similarity.argpartition(CORNERS - MATCHES)[:, -MATCHES:]
    other, similarity = other[rows, own], similarity[rows, own]

    here = points_of(view)[own]
    shift = points_of(others)[rows, other] - here
    apart = abs(here[:, None] - here[..., None])
    near = np.exp(apart * (-1 / REACH)) * (apart > 0.01)  # a corner is often found twice, at two scales
    agrees = abs(shift[:, None] - shift[..., None]) < STRETCH * apart + SLACK
    voice = similarity[..., None]
    weight = similarity * (((near * agrees) @ voice) / (near @ voice + 0.5))[..., 0]
    order = (-weight).argsort(kind="stable")
    return CornerMatches(own[rows, order], other[rows, order], weight[rows, order])


def _nearest(packed: Ints, others: Ints) -> tuple[Ints, Floats, np.ndarray]:
    """For each descriptor: the nearest in each other photo, their cosine, and whether both chose."""
    own, shape = unpack(packed) / length(packed) ** 2, others.shape[:2]
    best = np.empty(shape, np.intp)
    similarity = np.empty(shape, np.float32)
    rival = np.empty(shape, np.float32)
    everyone = np.arange(len(own))
    for index, other in enumerate(others):  # one at a time, so that the table stays in the processor's cache
        table = own @ unpack(other).T
        chosen = best[index] = table.argmax(1)
        similarity[index], rival[index] = table[everyone, chosen], table.max(0)[chosen]
    return best, similarity, (similarity >= rival) & (similarity > 0)
