"""A survey in memory: captures with known positions, plus floors and plans."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from math import nan
from typing import NamedTuple

from floorfix.core.capture import Capture
from floorfix.core.floor import Floor, Georeference

PATH_KINDS = ("walk", "stairs", "lift", "ramp")


@dataclass(frozen=True, slots=True)
class Camera:
    """A device's pinhole calibration, in pixels of an upright photo of this size."""

    width: int
    height: int
    fx: float
    fy: float
    cx: float
    cy: float
    distortion: tuple[float, ...] = ()  # OpenCV's order: k1, k2, p1, p2, k3
    mount_height: float = nan  # metres above the floor
    pitch: float = nan  # degrees above the horizon


def camera_of(device: str, cameras: Mapping[str, Camera]) -> Camera | None:
    """Tables are typed by hand, so a device's letter case may differ between them."""
    alike = (camera for name, camera in cameras.items() if name.casefold() == device.casefold())
    return cameras.get(device) or next(alike, None)


class Link(NamedTuple):
    """A row of `paths.csv`: one can go either way between these two captures."""

    start: str
    end: str
    kind: str = "walk"


@dataclass(frozen=True, slots=True)
class Survey:
    captures: list[Capture] = field(default_factory=list)
    floors: dict[int, Floor] = field(default_factory=dict)  # once read: every floor that a capture is on
    cameras: dict[str, Camera] = field(default_factory=dict)  # by device
    links: list[Link] = field(default_factory=list)
    name: str = ""
    georeference: Georeference | None = None
