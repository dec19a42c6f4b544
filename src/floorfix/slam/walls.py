"""A finished map as something to match against."""

from functools import cached_property

import numpy as np
from scipy import ndimage

from floorfix.core.floor import FREE, UNEXPLORED, WALL
from floorfix.slam.occupancy import Grid
from floorfix.slam.outline import Outline
from floorfix.slam.poses import Points
from floorfix.slam.search import RESOLUTION, Searcher
from floorfix.slam.submap import Submap

CLEAR = 0.15  # metres from any wall, at which free space is surely free
SMOOTHING = 0.1  # metres over which the direction of a wall is judged


class Walls:
    def __init__(self, grid: Grid) -> None:
        self.grid, walls, free = grid, grid.cells == WALL, grid.cells == FREE
        self.outline = _faces(grid)
        self.open = free & ~ndimage.maximum_filter(walls, 2 * round(CLEAR / grid.resolution) + 1)

    @cached_property
    def submap(self) -> Submap:
        return Submap(self.outline, self.outline)  # a surface counts in full once it is seen again

    @cached_property
    def searcher(self) -> Searcher:
        size = max(round(RESOLUTION / self.grid.resolution), 1)
        cells = np.pad(self.grid.cells, (0, size), constant_values=UNEXPLORED)
        darkest = ndimage.minimum_filter(cells, size)[size // 2 :: size, size // 2 :: size]
        return Searcher(Grid(darkest, self.grid.corner, size * self.grid.resolution))

    def in_the_open(self, points: Points) -> float:
        """The share of the points that lie where this map has free space."""
        cells = (points - self.grid.corner) / self.grid.resolution - (0.5 + 0.5j)
        return float(ndimage.map_coordinates(self.open, [cells.imag, cells.real], order=0).mean())


def _faces(grid: Grid) -> Outline:
    """The wall cells that border on free space, each moved to the middle of the wall cells around it."""
    walls, free = grid.cells == WALL, grid.cells == FREE
    rows, columns = np.nonzero(walls & ndimage.binary_dilation(free))
    reach = max(round(2 * SMOOTHING / grid.resolution), 2)
    walls, free = np.pad(walls, reach), np.pad(free, reach)
    down, across = np.mgrid[-reach : reach + 1, -reach : reach + 1].reshape(2, -1)
    offsets, around = across + 1j * down, (rows[:, None] + reach + down, columns[:, None] + reach + across)
    near = walls[around] * (abs(offsets) < 1.5)
    points = columns + 1j * rows + (0.5 + 0.5j) + near @ offsets / near.sum(1)
    # Doubled angles add up along a line and cancel in clutter.
    along = walls[around] @ (offsets**2 * np.exp(-2 * abs(offsets / reach) ** 2))
    straightness = abs(along) / (
        walls[around] @ (abs(offsets) ** 2 * np.exp(-2 * abs(offsets / reach) ** 2)) + 1e-9
    )
    normals = 1j * np.exp(0.5j * np.angle(along)) * straightness
    sides = []
    for side in (normals, -normals):  # a thin wall has free space on both
        ahead = np.round(side / (abs(side) + 1e-9) * 1.4)
        faces = free[rows + reach + ahead.imag.astype(int), columns + reach + ahead.real.astype(int)]
        faces &= straightness > 0.3
        sides.append((grid.corner + points[faces] * grid.resolution, side[faces]))
    return Outline(*map(np.concatenate, zip(*sides)))
