"""The plan that all floors share: a grid of square cells, each part of a room or of the open space."""

from typing import NamedTuple

import numpy as np

from floorfix.core.arrays import Floats, Ints

CELL = 1.5  # metres; also the width of a wall bay
STOREY = 3.4  # metres from floor to floor
CEILING = 2.7
RAMP_RISE = 0.25  # over two cells, which is 1 in 12

ROOM, CORRIDOR = 3, 2  # widths in cells
BLOCK = (14, 8)  # the most cells between corridors, along x and y
OPEN, OUTSIDE = 0, -1  # zones; closed rooms count from 1


class Bay(NamedTuple):
    """One cell's width of wall, seen from the open space."""

    x: float  # of its left end
    y: float
    heading: float  # degrees, from its left end to its right
    behind: int  # the zone on its other side


class Layout:
    """Offices line the outer walls. Corridors run in rings inside them, around blocks of inner rooms."""

    def __init__(self, width: float, depth: float) -> None:
        columns, rows = round(width / CELL), round(depth / CELL)
        self.size = np.array([columns, rows]) * CELL
        self.zones = _zones(columns, rows)  # (columns, rows)
        self.ramp = (columns - ROOM - CORRIDOR + np.array([-2, 0])) * CELL  # x at its ends
        self.stairs = Bay(ROOM * CELL, (rows - ROOM + 1) * CELL, 0, OPEN)  # the lowest step
        self.lift = Bay((ROOM + CORRIDOR + 1) * CELL, (ROOM + CORRIDOR) * CELL, 0, OPEN)
        self.lounge = (1.5 * ROOM * CELL, 0.5 * ROOM * CELL)

    def zone(self, xy: Floats) -> Ints:
        """Return the zone at (..., 2) positions."""
        cell = np.clip(xy // CELL + 1, 0, np.add(self.zones.shape, 1)).astype(int)
        return np.pad(self.zones, 1, constant_values=OUTSIDE)[cell[..., 0], cell[..., 1]]

    def rise(self, x: Floats | float) -> Floats:
        """Return how far the ramps have lifted the floor at `x`: the east wing stands higher."""
        return np.asarray(np.interp(x, self.ramp, (0, RAMP_RISE)))

    def open_cells(self) -> Floats:
        """Return the (cells, 2) centres of the open space."""
        return (np.argwhere(self.zones == OPEN) + 0.5) * CELL

    def bays(self) -> list[Bay]:
        centres, bays = self.open_cells(), []
        for heading, (east, north) in {0: (0, 1), 90: (-1, 0), 180: (0, -1), 270: (1, 0)}.items():
            behind = self.zone(centres + np.array([east, north]) * CELL)
            ends = centres + np.array([east - north, north + east]) * CELL / 2
            bays += [Bay(x, y, heading, zone) for (x, y), zone in zip(ends, behind) if zone != OPEN]
        return bays


def room_number(floor: int, zone: int) -> str:
    return f"{floor}{zone:02}"


def _zones(columns: int, rows: int) -> Ints:
    across, along = _corridors(columns, BLOCK[0]), _corridors(rows, BLOCK[1])
    zones = _rooms(columns)[:, None] + _rooms(rows) * columns + 1
    block_x, block_y = across.searchsorted(np.arange(columns)), along.searchsorted(np.arange(rows))
    blocks = block_x[:, None] + block_y * len(across)
    inner = (blocks + rows) * columns + _rooms(columns)[:, None]
    zones[ROOM:-ROOM, ROOM:-ROOM] = inner[ROOM:-ROOM, ROOM:-ROOM]
    for start in across:
        zones[start : start + CORRIDOR, ROOM:-ROOM] = OPEN
    for start in along:
        zones[ROOM:-ROOM, start : start + CORRIDOR] = OPEN
    zones[ROOM : ROOM + CORRIDOR, -ROOM:] = OPEN  # the stairwell
    zones[ROOM : 2 * ROOM, :ROOM] = OPEN  # the lounge
    return np.unique(zones, return_inverse=True)[1]


def _corridors(cells: int, block: int) -> Ints:
    """Return the first cell of each corridor along one axis."""
    last = cells - ROOM - CORRIDOR
    return np.linspace(ROOM, last, 2 + (last - ROOM - 1) // block).round().astype(int)


def _rooms(cells: int) -> Ints:
    """Number the rooms along one axis, with a whole one at each end."""
    return np.digitize(np.arange(cells), np.linspace(ROOM, cells - ROOM, round(cells / ROOM) - 1).round())
