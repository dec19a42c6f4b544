"""Reference points on a map's free space, and an S-shaped route that passes through them all."""

from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy import ndimage

from floorfix.core.arrays import Floats, Ints, Mask
from floorfix.core.errors import FloorfixError
from floorfix.core.floor import FREE, Raster
from floorfix.formats.picture import pixels
from floorfix.formats.table import write_table
from floorfix.slam.drawing import draw_path
from floorfix.slam.paths import Cell, Flood, straighten

CELL = 0.1  # metres: fine enough to find the way through a door
ROW_CHANGE_COST = 1.3  # moving across rows costs more, so the route finishes a row before it turns


class Route(NamedTuple):
    path: Floats  # (corners, 2) metres; the robot drives straight from each to the next
    stops: Ints  # (points,) which corners are reference points

    @property
    def points(self) -> Floats:
        """The reference points (points, 2), in the order of their visits."""
        return self.path[self.stops]

    @property
    def length(self) -> float:
        return float(np.linalg.norm(np.diff(self.path, axis=0), axis=1).sum())


def plan_route(
    occupancy: Raster, spacing: float = 1.5, clearance: float = 0.25, start: tuple[float, float] | None = None
) -> Route:
    """Cover the free space around `start`, or else the largest, keeping `clearance` metres from walls."""
    if not 2 * CELL <= spacing <= 100 or not clearance >= 0:
        raise FloorfixError(f"the spacing must be from {2 * CELL} to 100 m, and the clearance at least 0")
    stride = round(spacing / CELL)
    cell = spacing / stride
    xy, room = _grid(occupancy, cell)
    regions, count = ndimage.label(room >= max(clearance, cell))
    if not count:
        raise FloorfixError(f"the map has no free space that is {clearance} m from every wall")
    cells = np.argwhere(regions)
    if start is None:
        safe = regions == np.bincount(regions[regions > 0]).argmax()
    else:
        distance = np.linalg.norm(xy[regions > 0] - start, axis=1)
        if not distance.min() <= spacing:
            raise FloorfixError(f"the start {start} is not in the map's free space")
        first = tuple(cells[distance.argmin()])
        safe = regions == regions[first]
    points = _reference_points(safe, room, stride)
    corners, stops = _tour(safe, points, tuple(np.argwhere(points)[0]) if start is None else first, stride)
    return Route(xy[tuple(np.transpose(corners))], np.array(stops))


def route_files(output: Path) -> tuple[Path, Path]:
    """Return the table's path and the picture's. `output` is either of them, or their folder."""
    stem = output if output.suffix.lower() in (".csv", ".png") else output / "route"
    return stem.with_suffix(".csv"), stem.with_suffix(".png")


def write_route(table: Path, picture: Path, route: Route, occupancy: Raster) -> None:
    numbers = {corner: number for number, corner in enumerate(route.stops, 1)}
    rows = [
        {"x": x, "y": y, "point": numbers.get(n)} for n, (x, y) in enumerate(route.path.round(3).tolist())
    ]
    write_table(table, rows)
    draw_path(picture, occupancy, route.path, route.points)


def _grid(occupancy: Raster, cell: float) -> tuple[Floats, Floats]:
    """Lay cells along the walls. Return their positions (rows, columns, 2), and the free room around each."""
    free = np.pad(pixels(occupancy) == FREE, 1)
    # One pixel less, because a wall and a cell may each lie anywhere within theirs.
    room = (ndimage.distance_transform_edt(free) - 1) * occupancy.resolution
    turn = np.exp(1j * (np.radians(occupancy.rotation) + _wall_direction(free)))
    outline = occupancy.to_metres(np.array([[0, 0], [0, 1], [1, 0], [1, 1]]) * free.shape[::-1])
    outline = outline @ np.array([1, 1j]) / turn
    along, across = (np.arange(axis.min(), axis.max(), cell) for axis in (outline.real, outline.imag))
    places = (along + 1j * across[:, None]) * turn
    xy = np.stack([places.real, places.imag], axis=-1)
    column, row = np.moveaxis(occupancy.to_pixels(xy) + 0.5, -1, 0)
    return xy, ndimage.map_coordinates(room, [row, column], order=1)


def _wall_direction(free: Mask) -> float:
    """The angle within 45° of the picture's rows, in radians, that most walls run along or across."""
    down, right = np.gradient(ndimage.gaussian_filter(free.astype(np.float32), 3))
    return float(np.angle(((right - 1j * down) ** 4).sum()) / 4)


def _reference_points(safe: Mask, room: Floats, stride: int) -> Mask:
    """The square lattice that fits most points, and more down the middle of any passage that it misses."""
    rows, columns = np.nonzero(safe)
    phase = rows % stride * stride + columns % stride
    on_lattice = phase == np.bincount(phase, room[safe] ** 0.1).argmax()  # ties go to the roomier lattice
    points, covered = np.zeros_like(safe), np.zeros_like(safe)
    for index in np.lexsort((-room[safe], ~on_lattice)):
        cell = rows[index], columns[index]
        if on_lattice[index] or not covered[cell]:
            flood = Flood(safe, cell, stride)
            covered[flood.window] |= flood.distance < stride
            points[cell] = True
    return points


def _tour(safe: Mask, points: Mask, start: Cell, stride: int) -> tuple[list[Cell], list[int]]:
    """Always go to the nearest point that is left. Return the corners, and which of them are points."""
    left, corners, stops = points.copy(), [start], []
    for _ in range(points.sum()):
        reach = 2 * stride
        while not (way := Flood(safe, corners[-1], reach, ROW_CHANGE_COST).way_to(left)):
            reach *= 2
        corners += straighten(way, safe)[1:]
        stops.append(len(corners) - 1)
        left[corners[-1]] = False
    return corners, stops
