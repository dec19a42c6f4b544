"""Occupancy grids, by casting each beam."""

from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np
from numba import njit
from scipy import ndimage

from floorfix.core.arrays import Floats, Ints, Pixels
from floorfix.core.floor import FREE, UNEXPLORED, WALL, Raster
from floorfix.formats.picture import pixels, to_raster
from floorfix.slam.outline import Outline
from floorfix.slam.poses import Points, place

WALL_SHARE = 0.25  # of the beams that reach a wall's cell, at least this share end in it
MOST_CELLS = 60e6  # a map of more, which at 5 cm is 390 m square, gets larger cells


class Grid(NamedTuple):
    cells: Pixels  # (rows, columns) of WALL, UNEXPLORED and FREE; rows go up with y
    corner: complex  # metres: the lower left corner of the first cell
    resolution: float  # metres

    @classmethod
    def of(cls, raster: Raster) -> Self:
        cells, corner = pixels(raster)[::-1], complex(raster.origin_x, raster.origin_y)
        if raster.rotation:
            middle = complex(*raster.to_metres(np.array([raster.width, raster.height]) / 2))
            cells = ndimage.rotate(cells, -raster.rotation, order=0, cval=UNEXPLORED)
            corner = middle - complex(*cells.shape[::-1]) * raster.resolution / 2
        return cls(cells, corner, raster.resolution)

    def raster(self) -> Raster:
        return to_raster(
            self.cells[::-1], self.resolution, *np.round([self.corner.real, self.corner.imag], 6)
        )


def cast(outlines: Sequence[Outline], poses: Floats, laser: complex, resolution: float) -> Grid:
    """Map outlines seen from (n, 3) poses by a laser at that point of the robot."""
    beams = [place(pose, np.append(laser, outline.points)) for outline, pose in zip(outlines, poses)]
    ends = np.concatenate(beams)
    while np.ptp(ends.real) * np.ptp(ends.imag) > MOST_CELLS * resolution**2:
        resolution *= 2
    ends /= resolution
    corner = complex(np.floor(ends.real.min()) - 2, np.floor(ends.imag.min()) - 2)
    shape = int(ends.imag.max() - corner.imag) + 3, int(ends.real.max() - corner.real) + 3
    hits, passes = np.zeros(shape, np.uint16), np.zeros(shape, np.uint16)
    for points in beams:
        _cast(points / resolution - corner, hits, passes)
    cells = np.full(shape, UNEXPLORED, np.uint8)
    cells[passes > 0] = FREE
    cells[hits > passes // round(1 / WALL_SHARE - 1)] = WALL
    return Grid(cells, corner * resolution, resolution)


@njit(cache=True)
def _cast(points: Points, hits: Ints, passes: Ints) -> None:
    """Count the beams from the first point to each of the others, in units of cells."""
    for end in points[1:]:
        length = abs(end - points[0]) + 1e-9
        step = (end - points[0]) / length
        for travelled in range(int(length - 0.5)):
            point = points[0] + step * travelled
            passes[int(point.imag), int(point.real)] += passes[int(point.imag), int(point.real)] < 65535
        hits[int(end.imag), int(end.real)] += hits[int(end.imag), int(end.real)] < 65535
