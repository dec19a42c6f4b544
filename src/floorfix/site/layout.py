"""What a site keeps of its survey besides the signals: floors, plans, and where each capture was."""

from dataclasses import dataclass
from functools import cached_property
from math import isnan
from typing import Self

import numpy as np

from floorfix.core.arrays import Floats, Ints, Mask
from floorfix.core.capture import positions
from floorfix.core.floor import Floor, Georeference, Raster
from floorfix.core.method import State, plain
from floorfix.core.survey import Link, Survey

AREA_CELL = 4.0  # metres: a capture stands for a square this wide
LABEL_REACH = 10.0  # metres: a label farther away than this does not name the place


@dataclass(frozen=True, eq=False)
class Layout:
    name: str
    floors: dict[int, Floor]
    georeference: Georeference | None
    links: list[Link]
    area: float  # square metres surveyed, over all floors
    # One entry for each capture:
    ids: list[str]
    labels: list[str]
    walks: list[str]
    floor: Ints
    xy: Floats
    z: Floats
    time: Floats
    photo_count: Ints
    has_scan: Mask

    @classmethod
    def of(cls, survey: Survey) -> Self:
        captures = survey.captures
        floor, xy = positions(captures)
        return cls(
            name=survey.name,
            floors={number: Floor(number) for number in np.unique(floor).tolist()} | survey.floors,
            georeference=survey.georeference,
            links=survey.links,
            area=surveyed_area(floor, xy),
            ids=[capture.id for capture in captures],
            labels=[capture.label for capture in captures],
            walks=[capture.walk for capture in captures],
            floor=floor,
            xy=xy,
            z=np.array([capture.z for capture in captures], float),
            time=np.array([capture.time for capture in captures], float),
            photo_count=np.array([len(capture.photos) for capture in captures]),
            has_scan=np.array([bool(capture.scan) for capture in captures]),
        )

    def label_at(self, floor: int, x: float, y: float) -> str | None:
        index, distance = self._nearest(self._labelled[floor], x, y)
        return self.labels[index] if distance <= LABEL_REACH else None

    def height_at(self, floor: int, x: float, y: float) -> float | None:
        index, _ = self._nearest(self._levelled[floor], x, y)
        height = self.floors[floor].elevation if index < 0 else float(self.z[index])
        return None if isnan(height) else height

    def _nearest(self, among: tuple[Ints, np.ndarray], x: float, y: float) -> tuple[int, float]:
        indices, places = among
        if not len(indices):
            return -1, np.inf
        distances = abs(places - complex(x, y))
        best = distances.argmin()
        return int(indices[best]), float(distances[best])

    @cached_property
    def _labelled(self) -> dict[int, tuple[Ints, np.ndarray]]:
        return self._by_floor(np.fromiter(map(bool, self.labels), bool))

    @cached_property
    def _levelled(self) -> dict[int, tuple[Ints, np.ndarray]]:
        return self._by_floor(~np.isnan(self.z))

    def _by_floor(self, chosen: Mask) -> dict[int, tuple[Ints, np.ndarray]]:
        """Return each floor's chosen captures: their indices, and their positions as complex numbers."""
        groups = {number: np.flatnonzero(chosen & (self.floor == number)) for number in self.floors}
        return {number: (index, self.xy[index] @ (1, 1j)) for number, index in groups.items()}

    def state(self) -> State:
        return plain(self) | {"floors": [plain(floor) for floor in self.floors.values()]}

    @classmethod
    def restore(cls, state: State) -> Self:
        floors = [
            Floor(**floor | {key: floor[key] and Raster(**floor[key]) for key in ("plan", "occupancy")})
            for floor in state["floors"]
        ]
        rebuilt: State = {
            "floors": {floor.number: floor for floor in floors},
            "georeference": state["georeference"] and Georeference(**state["georeference"]),
            "links": [Link(*link) for link in state["links"]],
        }
        return cls(**state | rebuilt)


def surveyed_area(floor: Ints, xy: Floats) -> float:
    return len(np.unique(np.c_[floor, xy // AREA_CELL], axis=0)) * AREA_CELL**2
