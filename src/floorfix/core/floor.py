"""Floors, their pictures, and where the site lies on Earth."""

from dataclasses import dataclass
from math import cos, degrees, nan, radians, sin, sqrt

import numpy as np

from floorfix.core.arrays import Floats

# The grey levels of an occupancy raster, which are those that ROS's map_saver writes.
WALL, UNEXPLORED, FREE = 0, 205, 254

WGS84_RADIUS = 6378137.0
WGS84_ECCENTRICITY_SQUARED = 6.69437999014e-3


@dataclass(frozen=True, slots=True)
class Raster:
    """A picture laid on a floor."""

    image: bytes  # a PNG, JPEG or WebP file's content
    width: int
    height: int
    resolution: float  # metres per pixel
    origin_x: float = 0.0  # where the picture's lower left corner lies
    origin_y: float = 0.0
    rotation: float = 0.0  # degrees counter-clockwise about that corner

    def to_pixels(self, xy: Floats) -> Floats:
        """Turn (..., 2) metres into (..., 2) column and row, from the picture's top left corner."""
        along = (xy - (self.origin_x, self.origin_y)) @ self._axes().T / self.resolution
        return along * (1, -1) + (0, self.height)

    def to_metres(self, pixels: Floats) -> Floats:
        along = (pixels - (0, self.height)) * (1, -1)
        return along * self.resolution @ self._axes() + (self.origin_x, self.origin_y)

    def _axes(self) -> Floats:
        turn = radians(self.rotation)
        return np.array([[cos(turn), sin(turn)], [-sin(turn), cos(turn)]])


@dataclass(frozen=True, slots=True)
class Floor:
    number: int
    name: str = ""
    elevation: float = nan
    plan: Raster | None = None
    occupancy: Raster | None = None  # a grey PNG of WALL, UNEXPLORED and FREE

    @property
    def picture(self) -> Raster | None:
        """What to draw under a position."""
        return self.plan or self.occupancy


@dataclass(frozen=True, slots=True)
class Georeference:
    lat: float  # of the origin
    lon: float
    bearing: float = 0.0  # of +y, in degrees clockwise from true north

    def to_degrees(self, x: float, y: float) -> tuple[float, float]:
        """Return latitude and longitude, on the plane that touches the ellipsoid at the origin."""
        turn, lat = radians(self.bearing), radians(self.lat)
        east, north = x * cos(turn) + y * sin(turn), y * cos(turn) - x * sin(turn)
        squash = 1 - WGS84_ECCENTRICITY_SQUARED * sin(lat) ** 2
        meridian = WGS84_RADIUS * (1 - WGS84_ECCENTRICITY_SQUARED) / squash**1.5
        parallel = WGS84_RADIUS / sqrt(squash) * cos(lat)
        return self.lat + degrees(north / meridian), (self.lon + degrees(east / parallel) + 180) % 360 - 180
