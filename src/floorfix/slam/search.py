"""Branch-and-bound search for where points lie in an occupancy grid (Hess et al. 2016)."""

from heapq import heappop, heappush
from typing import NamedTuple

import numpy as np
from numba import njit

from floorfix.core.arrays import Floats, Ints
from floorfix.core.floor import FREE, UNEXPLORED, WALL
from floorfix.slam.occupancy import Grid
from floorfix.slam.poses import Points, pose_of, position, separation

# A point scores for lying on or beside a wall, and loses for lying where beams passed freely.
ON_WALL, BESIDE_WALL, IN_THE_OPEN = 100, 60, -60
RESOLUTION = 0.1  # metres: near enough for matching to take over
RIVAL = 0.85  # a pose that scores this share of the best is as believable
SAME_PLACE = 0.6  # metres by which a rival may move the points and still be the same answer
FEWEST, SAMPLE = 20, 250  # points that are needed, and that are scored
LEVELS = 6


class Found(NamedTuple):
    pose: Floats  # (3,)
    certain: bool  # no other place is nearly as good, as one would be further along a bare corridor


class Searcher:
    def __init__(self, grid: Grid) -> None:
        self.corner, self.resolution = grid.corner, grid.resolution
        margin = 2 ** (LEVELS - 1)  # so that a block which starts outside the map still sees into it
        cells = np.pad(grid.cells, (margin, 0), constant_values=UNEXPLORED)
        self.corner -= margin * self.resolution * (1 + 1j)
        scores = np.where(cells == FREE, np.int8(IN_THE_OPEN), np.int8(0))
        scores[np.roll(_widen(_widen(cells == WALL, 1), 1), (1, 1), (0, 1))] = BESIDE_WALL
        scores[cells == WALL] = ON_WALL
        levels = [scores]
        for level in range(LEVELS - 1):
            levels.append(_widen(levels[-1], 2**level))
        self.bounds = np.array(levels)  # at each level, the most that a block of cells scores

    def find(
        self, points: Points, guess: Floats, metres: float, radians: float, least: float
    ) -> Found | None:
        """Search that far around the guess, for a pose that scores at least `least`."""
        if len(points) < FEWEST:
            return None
        points = points[np.linspace(0, len(points) - 1, min(SAMPLE, len(points))).astype(int)]
        step = self.resolution / max(np.quantile(abs(points), 0.8), 1)
        turns = np.ceil(min(radians, np.pi) / step)
        headings = guess[2] + step * np.arange(-turns, turns + 1)
        reach = int(np.ceil(metres / self.resolution))
        start = position(guess) - reach * self.resolution * (1 + 1j)
        cells = (points * np.exp(1j * headings)[:, None] + start - self.corner) / self.resolution
        rows, columns = np.floor(cells.imag).astype(np.int32), np.floor(cells.real).astype(np.int32)
        perfect = ON_WALL * len(points)
        leaves = np.array(_search(self.bounds, rows, columns, 2 * reach + 1, RIVAL * least * perfect))
        best = leaves[:, 0].max()
        if best < least * perfect:
            return None
        leaves = leaves[leaves[:, 0] >= RIVAL * best]
        _, heading, row, column, _ = leaves[np.argsort(-leaves[:, 0], kind="stable")].T
        poses = pose_of(start + (column + 1j * row) * self.resolution, headings[heading])
        return Found(poses[0], bool(separation(poses, poses[0], points).max() < SAME_PLACE))


def _widen(cells: Ints, by: int) -> Ints:
    """The most of each cell and the three that lie `by` further on."""
    cells = cells.copy()
    np.maximum(cells[:-by], cells[by:], out=cells[:-by])
    np.maximum(cells[:, :-by], cells[:, by:], out=cells[:, :-by])
    return cells


@njit(cache=True)
def _search(
    bounds: Ints, rows: Ints, columns: Ints, width: int, least: float
) -> list[tuple[int, int, int, int, int]]:
    """Best first. A node is its bound, its heading, its block's first row and column, and its level."""
    levels, height, breadth = bounds.shape
    leaves = [(0, 0, 0, 0, 0)]
    queue = [(-(1 << 40), heading, 0, 0, levels) for heading in range(len(rows))]
    while queue and -queue[0][0] >= least:
        bound, heading, top, left, level = heappop(queue)
        if level == 0:
            leaves.append((-bound, heading, top, left, level))
            least = max(least, -RIVAL * bound)
            continue
        span = width if level == levels else 1 << level
        for row in range(top, min(top + span, width), 1 << level - 1):
            for column in range(left, min(left + span, width), 1 << level - 1):
                score = 0
                for point in range(rows.shape[1]):
                    y, x = rows[heading, point] + row, columns[heading, point] + column
                    if 0 <= y < height and 0 <= x < breadth:
                        score += bounds[level - 1, y, x]
                if score >= least:
                    heappush(queue, (-score, heading, row, column, level - 1))
    return leaves
