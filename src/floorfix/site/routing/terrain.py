"""What a floor's map or plan says about where one can walk."""

from dataclasses import dataclass, replace
from functools import cached_property
from math import ceil, sqrt
from typing import Self

import numpy as np
from scipy.ndimage import binary_erosion, black_tophat, distance_transform_edt, label
from scipy.spatial import KDTree

from floorfix.core.arrays import Floats, Ints, Mask, Pixels
from floorfix.core.floor import FREE, WALL, Floor, Raster
from floorfix.formats.picture import pixels

BLOCKED, DOUBTFUL, TIGHT, ROOMY = range(4)  # the kinds of ground, worst first

BODY = 0.15  # metres from a wall that nobody can walk in; this also closes the pinholes in a lidar map
ELBOW_ROOM = 0.4  # metres that a route keeps from the walls where it can
WAYPOINT_SPACING = 0.4  # metres: under half a door, so that each doorway gets a waypoint
INK, CONTRAST = 100, 40  # a plan's grey levels this dark, or this much darker than their sides, are lines
PLAN_REACH = 4.0  # metres from a surveyed spot; farther off, a plan's blank may be the street or a void
FINEST = 0.08  # metres: smaller cells only cost time
MOST_CELLS = 4_000_000  # in a floor; about a second's work


@dataclass(frozen=True, eq=False)
class Terrain:
    raster: Raster
    ground: Pixels  # (height, width) kinds of ground
    mapped: bool  # an occupancy map's walls block the way; a plan's lines may be lettering, and only deter

    @classmethod
    def of(cls, floor: Floor) -> Self | None:
        if (picture := floor.occupancy or floor.plan) is None:
            return None
        raster, grey = _coarsened(picture)
        walls = grey == WALL if floor.occupancy else (grey < INK) | (black_tophat(grey, 5) > CONTRAST)
        to_wall = distance_transform_edt(np.pad(~walls, 1))[1:-1, 1:-1] * raster.resolution
        ground = np.where(to_wall < ELBOW_ROOM, TIGHT, ROOMY).astype(np.uint8)
        if floor.occupancy:
            ground[grey != FREE] = DOUBTFUL
        ground[(to_wall <= BODY) | walls] = BLOCKED if floor.occupancy else DOUBTFUL
        return cls(raster, ground, bool(floor.occupancy))

    def at(self, xy: Floats) -> Ints:
        """Return the kind of ground under (n, 2) positions."""
        return self._look_up(self.ground, self.raster.to_pixels(xy), DOUBTFUL)

    def worst(self, start: Floats, end: Floats) -> Ints:
        """Return the worst ground on each straight line between (n, 2) starts and ends."""
        start, end = np.broadcast_arrays(self.raster.to_pixels(start), self.raster.to_pixels(end))
        length = np.minimum(np.linalg.norm(end - start, axis=1), 2 * sum(self.ground.shape))
        counts = 2 + (2 * length).astype(int)  # two samples a cell
        firsts, line = counts.cumsum() - counts, np.repeat(np.arange(len(counts)), counts)
        along = (np.arange(len(line)) - firsts[line]) / (counts[line] - 1)
        samples = start[line] + along[:, None] * (end - start)[line]
        return np.minimum.reduceat(self._look_up(self.ground, samples, DOUBTFUL), firsts)

    def unblock(self, xy: Floats) -> Floats:
        """Move those of (n, 2) positions that lie in a wall to the nearest spot where one can stand."""
        moved, stuck = xy.copy(), self.at(xy) == BLOCKED
        if stuck.any() and self._edge.n:
            moved[stuck] = self._edge.data[self._edge.query(xy[stuck])[1]]
        return moved

    def waypoints(self, spots: Floats) -> Floats:
        """Return (n, 2) points along the middle of the corridors, doors and rooms around surveyed spots."""
        regions, _ = label(self.ground >= TIGHT)
        visited = self._look_up(regions, self.raster.to_pixels(spots), 0)
        ridge = _ridge(np.isin(regions, visited[visited > 0]), self.raster.resolution)
        points = self.raster.to_metres(ridge)
        return points if self.mapped else points[KDTree(spots).query(points)[0] <= PLAN_REACH]

    def _look_up(self, cells: Ints, places: Floats, outside: int) -> Ints:
        column, row = np.floor(places).T
        inside = (row >= 0) & (row < self.raster.height) & (column >= 0) & (column < self.raster.width)
        found = np.full(len(places), outside, cells.dtype)
        found[inside] = cells[row[inside].astype(int), column[inside].astype(int)]
        return found

    @cached_property
    def _edge(self) -> KDTree:
        free = self.ground >= TIGHT
        return KDTree(self.raster.to_metres(np.argwhere(free & ~binary_erosion(free))[:, ::-1] + 0.5))


def _coarsened(raster: Raster) -> tuple[Raster, Pixels]:
    """Merge pixels into cells. Each takes its darkest, so that no thin wall is lost."""
    grey = np.atleast_3d(pixels(raster))[..., :2][..., -1]  # of colours, green is nearest to brightness
    step = max(int(FINEST / raster.resolution), ceil(sqrt(grey.size / MOST_CELLS)))
    rows, columns = (np.arange(0, side, step) for side in grey.shape)
    # Rows are merged from the bottom, where the origin is.
    cells = np.minimum.reduceat(np.minimum.reduceat(grey[::-1], rows), columns, axis=1)[::-1]
    return replace(raster, width=len(columns), height=len(rows), resolution=raster.resolution * step), cells


def _ridge(free: Mask, resolution: float) -> Floats:
    """Return (n, 2) columns and rows on the medial axis of the free ground: the roomiest in each square."""
    room = distance_transform_edt(np.pad(free, 1))
    here = room[1:-1, 1:-1]
    across = (here > room[1:-1, :-2]) & (here >= room[1:-1, 2:])
    down = (here > room[:-2, 1:-1]) & (here >= room[2:, 1:-1])
    ridge = across | down
    cells = np.argwhere(ridge)[np.argsort(-here[ridge], kind="stable"), ::-1] + 0.5
    return cells[np.unique(cells * resolution // WAYPOINT_SPACING @ (1, 1j), return_index=True)[1]]
