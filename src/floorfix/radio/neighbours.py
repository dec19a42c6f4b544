"""The survey scans that are most like a query's, and where they point."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from floorfix.core.arrays import Floats, Ints
from floorfix.radio.blocks import SIZE, Blocks
from floorfix.radio.readings import Heard, strength

CANDIDATE_BLOCKS = 16
NEAREST = 48
VOTERS = 24  # of the nearest; the others' votes would be too small to count
VOTE_POWER = 20  # a scan's vote is its similarity to this power
WITNESSES = 8  # of the nearest: if even one lists no more than the query does, the query is a whole scan
FIT_POWER = 6  # and its share in the regression, which needs more scans to take part
RIDGE = 0.025  # of the levels' whole variance


class Alike(NamedTuple):
    """The nearest scans, best first."""

    scan: Ints  # (nearest,) numbers in the survey
    floor: Ints
    place: np.ndarray  # (nearest,) complex metres from the site's origin
    similarity: Floats  # (nearest,) 1 for the best
    blend: Floats  # (nearest,) the mixture of them that gives the query; sums to 1, and may be negative
    lacking: float  # the share of their strength that is in access points which the query does not list

    def terms(self, floor: Ints, place: np.ndarray, spacing: float) -> Floats:
        """Return (3, places) evidence: the votes nearby, and nearness to the blend's position and floor."""
        same = self.floor[:, None] == floor
        apart = (self.place[:VOTERS, None] - place) * (1 / (1.7 * spacing))
        near = np.exp(-np.minimum(np.square(apart.real) + np.square(apart.imag), 20)) * same[:VOTERS]
        vote = self.similarity[:VOTERS] ** VOTE_POWER
        away = abs(place - self.blend @ self.place) * (1 / (2 * spacing))
        share = np.minimum(np.maximum(self.blend @ same, 0), 1)
        return np.log([vote @ near / vote.sum() + 1e-3, 1 / (1 + away * away), share + 0.05])


@dataclass(frozen=True, slots=True, eq=False)
class Neighbours:
    table: Blocks  # one layer: the level
    scan: Ints  # (blocks, SIZE) numbers in the survey
    floor: Ints  # (blocks,)
    place: np.ndarray  # (blocks, SIZE) complex metres from the site's origin
    total: Floats  # (blocks, SIZE) the strength of all of a scan's readings; infinite where a block is short
    unheard: float  # the level that stands for an access point that was not heard

    def nearest(self, heard: Heard) -> Alike:
        """Rank scans by Sørensen's similarity: the strength that two share, over all that they have."""
        source, level, weight = heard
        loud = strength(level)
        blocks, (levels,) = self.table.read(source, weight * loud, CANDIDATE_BLOCKS)
        theirs, total = strength(levels), self.total.take(blocks, axis=0).ravel()
        similarity = weight @ np.minimum(theirs, loud[:, None]) / (total + weight @ loud)
        best = (-similarity).argsort()[: min(NEAREST, np.count_nonzero(similarity))]
        similarity = similarity[best] / similarity[best[0]]
        blend = _blend(np.maximum(levels[:, best], self.unheard), similarity**FIT_POWER, heard)
        at = blocks[best // SIZE], best % SIZE
        listed = weight @ theirs[:, best[:WITNESSES]] / total[best[:WITNESSES]]
        return Alike(self.scan[at], self.floor[at[0]], self.place[at], similarity, blend, 1 - listed.max())


def _blend(levels: Floats, share: Floats, heard: Heard) -> Floats:
    """Local linear regression, as weights on the scans. Unlike an average, it can land beyond them all."""
    share = share / share.sum() + 1e-12
    mean, root = levels @ share, np.sqrt(share)
    levels = (levels - mean[:, None]) * root
    weighted = levels.T * heard.weight
    gram = weighted @ levels
    gram.flat[:: len(gram) + 1] += RIDGE * gram.trace() + 1
    return share + root * np.linalg.solve(gram, weighted @ (heard.level - mean))
