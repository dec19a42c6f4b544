"""The surveyed places. Every published method answers with the one that it ranks first."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.spatial import KDTree

from floorfix.core.arrays import Floats, Ints
from floorfix.core.belief import Belief
from floorfix.core.capture import FLOOR_GAP, Capture, positions, stacked
from floorfix.core.survey import Survey

RANKED = 10  # the GLN paper reports recall up to this rank
RIVALS = 4  # the runners-up whose scatter says how sure an answer is
LEAST_SPREAD = 0.5  # metres
CANDIDATES = 8  # the nearest places, among which neighbours are sought


@dataclass(frozen=True, eq=False)
class Places:
    ids: list[str]  # of one capture at each place
    floor: Ints  # (places,)
    xy: Floats  # (places, 2) metres

    @classmethod
    def of(cls, captures: Sequence[Capture], place: Ints) -> Self:
        """Merge the captures that share a number in `place`, which counts from 0."""
        floor, xy = positions(captures)
        _, first, count = np.unique(place, return_index=True, return_counts=True)
        centre = np.column_stack([np.bincount(place, axis) / count for axis in xy.T])
        return cls([captures[index].id for index in first], floor[first], centre)

    def __len__(self) -> int:
        return len(self.ids)

    def belief(self, scores: Floats, basis: str) -> Belief:
        """Answer with the best of the (places,) scores; minus infinity rules a place out."""
        ranked = np.argsort(-scores, kind="stable")[: min(RANKED, np.isfinite(scores).sum())]
        best, rivals = ranked[:1], ranked[: 1 + RIVALS]
        scatter = np.linalg.norm(self.xy[rivals] - self.xy[best], axis=1).mean()
        spread = np.array([max(scatter, LEAST_SPREAD)])
        matches = tuple(self.ids[place] for place in ranked)
        return Belief(self.floor[best], self.xy[best], spread, np.ones(1), basis=basis, matches=matches)

    def nearest(self, floor: Ints, xy: Floats, count: int = 1) -> Ints:
        """Return the (n, count) nearest places to n positions."""
        tree = KDTree(stacked(self.floor, self.xy))
        return tree.query(stacked(floor, xy), k=range(1, count + 1))[1]

    def neighbours(self) -> Ints:
        """Return the (edges, 2) pairs of places on one floor that have no third place between them."""
        near = self.nearest(self.floor, self.xy, min(CANDIDATES + 1, len(self)))
        points = stacked(self.floor, self.xy)[near]
        apart = np.linalg.norm(points[:, :, None] - points[:, None], axis=3)
        reach = apart[:, 0]
        between = (np.maximum(reach[:, None], apart) < reach[:, :, None]).any(axis=2)
        place, rank = np.nonzero(~between & (reach > 0) & (reach < FLOOR_GAP))
        return np.c_[place, near[place, rank]]


def plan_edges(survey: Survey, places: Places, place: Ints) -> Ints:
    """Return the floor plan's graph as (edges, 2), each edge both ways. `place` is each capture's."""
    number = {capture.id: index for capture, index in zip(survey.captures, place)}
    edges = np.array([(number[link.start], number[link.end]) for link in survey.links], int).reshape(-1, 2)
    if not any(link.kind == "walk" for link in survey.links):
        edges = np.r_[edges, places.neighbours()]
    edges = edges[edges[:, 0] != edges[:, 1]]
    return np.unique(np.r_[edges, edges[:, ::-1]], axis=0)
