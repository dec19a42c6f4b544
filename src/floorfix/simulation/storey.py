"""One floor of the building, as a camera, a lidar and a walker meet it."""

from collections.abc import Sequence
from functools import cached_property

import cv2
import numpy as np

from floorfix.core.arrays import Floats, Ints, Pixels
from floorfix.core.floor import FREE, UNEXPLORED, WALL, Raster
from floorfix.core.survey import Camera
from floorfix.formats.picture import to_raster
from floorfix.simulation.interior import Interior
from floorfix.simulation.layout import CELL, STOREY, Layout
from floorfix.simulation.render import Atlas, render
from floorfix.simulation.shapes import Surface

LIDAR_HEIGHT = 0.15  # metres: below the first step of the stairs
RESOLUTION = 0.05  # metres per pixel of the occupancy map
MARGIN = 0.5  # metres of map around the building
FACE_LIGHT = np.array([0.09, 0.04, 0.05])  # how much brighter a face is that looks east, north and up


class Storey:
    def __init__(self, layout: Layout, number: int, interior: Interior) -> None:
        self.layout, self.number, self.places = layout, number, interior.places
        self._surfaces = interior.surfaces
        self._corners = np.array([surface.corners for surface in self._surfaces])
        self._tints = np.array([surface.tint for surface in self._surfaces])
        crossing = (self._corners[:, 2, 2] < LIDAR_HEIGHT) & (self._corners[:, 0, 2] > LIDAR_HEIGHT)
        self.obstacles = self._corners[crossing, :2, :2]  # (segments, 2 ends, 2) metres

    def height(self, x: float) -> float:
        """Return the height of the floor at `x`, above the building's ground."""
        return self.number * STOREY + float(self.layout.rise(x))

    def view(
        self, camera: Camera, eye: Floats, rotation: Floats, lighting: Floats, extra: Sequence[Surface] = ()
    ) -> Floats:
        """Render from `eye` (x, y, metres above the floor). `lighting` is RGB at each corner of each cell."""
        corners = np.concatenate([self._corners, *(surface.corners[None] for surface in extra)])
        tints = np.vstack([self._tints, *(surface.tint for surface in extra)]) / 255
        atlas, entries = self._pictures
        entries = np.concatenate([entries, atlas.entries([surface.paint for surface in extra])])

        across, down = corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0]
        normal = np.cross(down, across)
        facing = 1 + normal @ FACE_LIGHT / np.linalg.norm(normal, axis=1)
        all_four = np.concatenate([corners, (corners[:, 1] + down)[:, None]], axis=1)
        node = np.rint(all_four[..., :2] / CELL).astype(int)
        light = lighting[node[..., 0], node[..., 1]] * (tints * facing[:, None])[:, None]

        corners[..., 2] += self.layout.rise(corners[..., 0]) - self.layout.rise(eye[0])
        return render(camera, rotation, corners - eye, entries, light, atlas.texels)

    def clearance(self, xy: Floats) -> Floats:
        """Return the metres from (..., 2) positions to the nearest obstacle; 0 where nobody can go."""
        pixel = np.clip((xy + MARGIN) // RESOLUTION, 0, np.subtract(self._grid.shape[::-1], 1)).astype(int)
        return self._clearance[pixel[..., 1], pixel[..., 0]]

    def ranges(self, xy: Floats, headings: Floats) -> Floats:
        """Return the metres from one position to the first obstacle along each heading, in degrees."""
        start, end = ((self.obstacles - xy) @ np.array([1, 1j])).T
        area = (start.conj() * end).imag
        start, end, area = start[area < 0], end[area < 0], area[area < 0]  # the others face away
        turn = np.exp(-1j * np.radians(headings))[:, None]
        left, right = (start * turn).imag, (end * turn).imag
        hit = (left >= 0) & (right < 0)
        return np.divide(area, right - left, out=np.full(hit.shape, np.inf), where=hit).min(axis=1)

    def occupancy(self) -> Raster:
        return to_raster(self._grid[::-1], RESOLUTION, -MARGIN, -MARGIN)

    @cached_property
    def _grid(self) -> Pixels:
        """The occupancy map, with row 0 at the bottom."""
        size = np.rint((self.layout.size + 2 * MARGIN) / RESOLUTION).astype(int)
        grid = np.full(size[::-1], UNEXPLORED, np.uint8)
        cv2.polylines(
            grid, list(np.rint((self.obstacles + MARGIN) / RESOLUTION - 0.49).astype(np.int32)), False, WALL
        )
        cv2.floodFill(grid, None, [int((value + MARGIN) / RESOLUTION) for value in self.places["Lift"]], FREE)
        return grid

    @cached_property
    def _clearance(self) -> Floats:
        return cv2.distanceTransform((self._grid == FREE).astype(np.uint8), cv2.DIST_L2, 5) * RESOLUTION

    @cached_property
    def _pictures(self) -> tuple[Atlas, Ints]:
        paints = [surface.paint for surface in self._surfaces]
        atlas = Atlas(paints)
        return atlas, atlas.entries(paints)
