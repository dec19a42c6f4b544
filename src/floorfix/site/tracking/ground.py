"""How the building constrains a step: walls stand in the way, and floors change at stairs and lifts."""

from functools import cache
from typing import TYPE_CHECKING
from weakref import WeakKeyDictionary

import numpy as np

from floorfix.core.arrays import Floats, Ints
from floorfix.site.layout import Layout

if TYPE_CHECKING:
    from floorfix.site.routing.terrain import Terrain

# The odds of changing floor in one step:
ANYWHERE = 0.02  # when no way between floors is known
AT_STAIRS, ELSEWHERE = 0.3, 0.001  # when some are; the survey may have left one out
FARTHER = 0.3  # the factor for each floor beyond the next
STAIRS_REACH = 3.0  # metres
THROUGH_WALL = 0.05  # not zero: a long step may have gone round a corner, or through a door that was shut
WALL_SAMPLES = 32  # along a step


class Ground:
    """What a tracker needs of one layout, worked out once and shared between trackers."""

    def __init__(self, layout: Layout) -> None:
        self.area = layout.area
        self.floors = np.array(list(layout.floors))
        index = {name: row for row, name in enumerate(layout.ids)} if layout.links else {}
        listed = np.array([(index[link.start], index[link.end]) for link in layout.links], int).reshape(-1, 2)
        ends = np.unique(listed[layout.floor[listed[:, 0]] != layout.floor[listed[:, 1]]])
        self._stairs_floor, self._stairs = layout.floor[ends], layout.xy[ends] @ (1, 1j)
        mapped = {number: floor for number, floor in layout.floors.items() if floor.occupancy}

        @cache
        def terrain(number: int) -> "Terrain | None":
            if number not in mapped:
                return None
            from floorfix.site.routing.terrain import Terrain

            return Terrain.of(mapped[number])

        self._terrain = terrain

    @classmethod
    def of(cls, layout: Layout) -> "Ground":
        if layout not in _grounds:
            _grounds[layout] = cls(layout)
        return _grounds[layout]

    def climbing(self, floor: Ints, position: np.ndarray, variance: Floats, to_floor: Ints) -> Floats:
        """Return the (from, to) odds of each change of floor, against 1 for staying."""
        odds = np.full(len(floor), ANYWHERE)
        if len(self._stairs):
            apart = abs(position[:, None] - self._stairs) ** 2 / (2 * (variance[:, None] + STAIRS_REACH**2))
            near = np.exp(-apart) * (floor[:, None] == self._stairs_floor)
            odds = ELSEWHERE + AT_STAIRS * near.max(axis=1)
        floors = abs(floor[:, None] - to_floor)
        return np.where(floors, odds[:, None] * FARTHER ** np.minimum(floors - 1.0, 3), 1)

    def passing(self, floor: Ints, start: np.ndarray, end: np.ndarray, slack: Floats) -> Floats:
        """Return the odds of (n,) straight steps. A wall within `slack` metres of an end is ignored."""
        odds = np.ones(len(floor))
        for number in set(floor.tolist()):
            if (terrain := self._terrain(number)) is not None:
                from floorfix.site.routing.terrain import BLOCKED

                steps = np.flatnonzero((floor == number) & (abs(end - start) > 2 * slack))
                trim = slack[steps] * np.sign(end - start)[steps]
                points = np.linspace(start[steps] + trim, end[steps] - trim, WALL_SAMPLES).ravel()
                ground = terrain.at(np.c_[points.real, points.imag]).reshape(WALL_SAMPLES, -1)
                odds[steps[(ground == BLOCKED).any(axis=0)]] = THROUGH_WALL
        return odds


_grounds: WeakKeyDictionary[Layout, Ground] = WeakKeyDictionary()
