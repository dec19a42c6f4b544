"""Everything in the building is made of flat, painted parallelograms."""

from math import cos, radians, sin
from typing import NamedTuple

import numpy as np

from floorfix.core.arrays import Floats
from floorfix.simulation.paint import Colour, Paint, plain

WHITE = (255, 255, 255)


class Surface(NamedTuple):
    corners: Floats  # (3, 3) metres: top left, top right and bottom left, as seen from the front
    paint: Paint
    tint: Colour = WHITE


class Frame(NamedTuple):
    """Builds against an upright plane. One who faces it sees `heading` point to the right."""

    x: float
    y: float
    heading: float

    def point(self, right: float, out: float, up: float = 0.0) -> tuple[float, float, float]:
        east, north = cos(radians(self.heading)), sin(radians(self.heading))
        return self.x + right * east + out * north, self.y + right * north - out * east, up

    def surface(self, corners: list[tuple[float, float, float]], paint: Paint, tint: Colour) -> Surface:
        return Surface(np.array([self.point(*corner) for corner in corners]), paint, tint)

    def panel(
        self, left: float, bottom: float, width: float, height: float, paint: Paint, out: float = 0.005
    ) -> Surface:
        top = bottom + height
        return self.surface([(left, out, top), (left + width, out, top), (left, out, bottom)], paint, WHITE)

    def box(
        self, left: float, bottom: float, size: tuple[float, float, float], tint: Colour, out: float = 0.0
    ) -> list[Surface]:
        """Return the four sides and the top of a box whose `size` is its width, height and depth."""
        right, top, front = left + size[0], bottom + size[1], out + size[2]
        ring = [(left, front), (right, front), (right, out), (left, out)]
        faces = [[(*a, top), (*b, top), (*a, bottom)] for a, b in zip(ring, ring[1:] + ring[:1])]
        faces.append([(left, out, top), (right, out, top), (left, front, top)])
        return [self.surface(face, Paint(plain), tint) for face in faces]
