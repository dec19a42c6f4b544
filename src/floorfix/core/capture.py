"""What was sensed at one spot at one moment."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from math import isnan, nan
from pathlib import Path
from typing import NamedTuple, Self, TypeAlias

import numpy as np

from floorfix.core.arrays import Floats, Ints
from floorfix.core.scan import Scan

MAX_PHOTOS = 8  # in one query
FLOOR_GAP = 1e6  # metres: any place on the same floor is nearer than one on the next

Photo: TypeAlias = Path | bytes  # an image file, or its content


class Odometry(NamedTuple):
    """A pose in the device's own drifting frame: metres, and degrees counter-clockwise."""

    x: float
    y: float
    heading: float


@dataclass(frozen=True, slots=True, eq=False)
class Capture:
    """A survey's captures have positions; a query is a capture that needs none. Unknown numbers are NaN."""

    id: str = ""
    floor: int = 0
    x: float = nan
    y: float = nan
    z: float = nan
    heading: float = nan  # of the first photo, in degrees counter-clockwise from +x
    photos: tuple[Photo, ...] = ()
    scan: Scan | None = None
    time: float = nan  # seconds
    walk: str = ""
    device: str = ""
    label: str = ""
    odometry: Odometry | None = None
    problem: str = ""  # why a query's row could not be read; its answer is then `unknown`

    @classmethod
    def query(
        cls, photos: Sequence[Photo | str] | Photo | str, wifi: Mapping[str, float] | Scan | None
    ) -> Self:
        """Make a query from the forms in which programs give one."""
        photos = [photos] if isinstance(photos, str | bytes | Path) else photos
        return cls(
            photos=tuple(photo if isinstance(photo, bytes) else Path(photo) for photo in photos),
            scan=wifi if wifi is None or isinstance(wifi, Scan) else Scan.of(wifi),
        )

    @property
    def placed(self) -> bool:
        return not isnan(self.x)


def positions(captures: Sequence[Capture]) -> tuple[Ints, Floats]:
    """Return the floors (n,) and the positions (n, 2) in metres."""
    floors = np.array([capture.floor for capture in captures], np.int64)
    return floors, np.array([(capture.x, capture.y) for capture in captures], float).reshape(-1, 2)


def stacked(floor: Ints, xy: Floats) -> Floats:
    """Return (n, 3) points, among which a search for neighbours stays on one floor."""
    return np.c_[xy, floor * FLOOR_GAP]


def central(xy: Floats) -> Floats:
    """Return the one of (n, 2) positions that is nearest to their mean, which may itself lie in a wall."""
    return xy[np.linalg.norm(xy - xy.mean(axis=0), axis=1).argmin()]
