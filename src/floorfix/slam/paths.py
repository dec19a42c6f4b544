"""Shortest ways across a grid of cells that are safe to drive on."""

from itertools import pairwise
from typing import TypeAlias

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import dijkstra

from floorfix.core.arrays import Mask

Cell: TypeAlias = tuple[int, ...]  # row and column


class Flood:
    """The ways from one cell to all within `reach` cells of it. Only that window of the grid is touched."""

    def __init__(self, safe: Mask, source: Cell, reach: int, row_cost: float = 1.0) -> None:
        self.corner = np.maximum(np.subtract(source, reach), 0)
        self.window = tuple(slice(low, middle + reach + 1) for low, middle in zip(self.corner, source))
        near = safe[self.window]
        index = np.ravel_multi_index(tuple(source - self.corner), near.shape)
        distance, self.previous = dijkstra(
            _steps(near, row_cost), directed=False, indices=index, limit=reach, return_predecessors=True
        )
        self.distance = distance.reshape(near.shape)

    def way_to(self, targets: Mask) -> list[Cell]:
        """The cells from the source to the nearest target; none if no target is in reach."""
        distance = np.where(targets[self.window], self.distance, np.inf)
        if np.isinf(distance.min()):
            return []
        way = [distance.argmin()]
        while self.previous[way[-1]] >= 0:
            way.append(self.previous[way[-1]])
        return list(map(tuple, np.transpose(np.unravel_index(way[::-1], distance.shape)) + self.corner))


def _steps(safe: Mask, row_cost: float) -> csr_array:
    """The graph of steps between neighbours. A diagonal step needs all four cells around it."""
    index = np.arange(safe.size, dtype=np.int32).reshape(safe.shape)
    along, across = safe[:, :-1] & safe[:, 1:], safe[:-1] & safe[1:]
    square = along[:-1] & along[1:]
    starts = [index[:, :-1][along], index[:-1][across], index[:-1, :-1][square], index[:-1, 1:][square]]
    ends = [index[:, 1:][along], index[1:][across], index[1:, 1:][square], index[1:, :-1][square]]
    costs = np.repeat([1, row_cost, *[np.hypot(1, row_cost)] * 2], [len(kind) for kind in starts])
    return csr_array((costs, (np.concatenate(starts), np.concatenate(ends))), shape=(safe.size, safe.size))


def straighten(way: list[Cell], safe: Mask) -> list[Cell]:
    """Keep only the corners that a straight line cannot cut."""
    if len(way) == 1:
        return way
    if len(way) == 2 or _in_sight(way[0], way[-1], safe):
        return [way[0], way[-1]]
    corners = [way[0]]
    for before, cell in pairwise(way[1:]):
        if not _in_sight(corners[-1], cell, safe):
            corners.append(before)
    return [*corners, way[-1]]


def _in_sight(start: Cell, end: Cell, safe: Mask) -> bool:
    rows, columns = np.linspace(start, end, 2 * np.abs(np.subtract(end, start)).max() + 1).T
    sides = [np.floor, np.ceil]
    return all(safe[a(rows).astype(int), b(columns).astype(int)].all() for a in sides for b in sides)
