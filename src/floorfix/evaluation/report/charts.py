"""The geometry of the report's drawings, in the units of their SVG."""

from dataclasses import dataclass
from math import floor, log10
from typing import NamedTuple, Self

import numpy as np

from floorfix.core.arrays import Floats
from floorfix.core.floor import Raster

WIDTH, TALLEST = 1000, 720  # of a floor's map
MARGIN = 0.05
WHOLE_PLAN = 2  # times the positions' extent
CURVE_POINTS = 400


def round_length(metres: float) -> float:
    """Return the largest of 1, 2, 5, 10, 20, 50... (or 0.5, 0.2...) that is no more than this."""
    unit = 10.0 ** floor(log10(metres))
    return unit * max(step for step in (1, 2, 5) if step * unit <= metres * (1 + 1e-9))


class Curve(NamedTuple):
    """The share of errors up to each length, with both axes from 0 to 1."""

    points: list[list[float]]

    @classmethod
    def of(cls, errors: Floats, longest: float) -> Self:
        lengths = np.linspace(0, longest, CURVE_POINTS)
        shares = np.sort(errors).searchsorted(lengths, "right") / len(errors)
        return cls(np.c_[lengths / longest, shares].tolist())


def ticks(longest: float) -> list[float]:
    """Return round lengths from 0 to just past `longest`."""
    step = round_length(max(longest, 0.1) / 4)
    return (np.arange(int(max(longest, 0.1) / step) + 2) * step).tolist()


@dataclass(frozen=True)
class View:
    """A window on a floor. It has y down, as SVG does."""

    corner: Floats  # (2,) metres at the top left
    scale: float  # units a metre
    height: int

    @classmethod
    def around(cls, xy: Floats, plan: Raster | None) -> Self:
        """Frame (n, 2) positions, and the whole plan unless they take up only a small part of it."""
        if plan:
            corners = plan.to_metres(np.array([[0, 0], [0, 1], [1, 0], [1, 1]]) * (plan.width, plan.height))
            if np.ptp(whole := np.r_[xy, corners], axis=0).max() < WHOLE_PLAN * np.ptp(xy, axis=0).max():
                xy = whole
        low, high = xy.min(0), xy.max(0)
        size = high - low + 2 * MARGIN * max(float((high - low).max()), 10)
        scale = float(min(WIDTH / size[0], TALLEST / size[1]))
        return cls((low + high) / 2 + (-WIDTH / scale / 2, size[1] / 2), scale, round(size[1] * scale))

    def __call__(self, xy: Floats | tuple[float, float]) -> list:
        return ((np.asarray(xy) - self.corner) * (self.scale, -self.scale)).round(1).tolist()

    def placing(self, raster: Raster) -> str:
        """Return the SVG transform of a picture that is drawn one unit a pixel."""
        x, y = self((raster.origin_x, raster.origin_y))
        size = raster.resolution * self.scale
        return f"translate({x} {y}) rotate({-raster.rotation}) scale({size}) translate(0 {-raster.height})"

    @property
    def ruler(self) -> float:
        return round_length(WIDTH / 6 / self.scale)
