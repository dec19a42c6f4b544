"""What a robot's log says about its motion, whichever format it came in."""

from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np

from floorfix.core.arrays import Floats


class Sweep(NamedTuple):
    """One scan of a planar laser."""

    ranges: Floats  # (beams,) metres; NaN where nothing came back
    first_angle: float  # radians
    angle_step: float
    beam_delay: float = 0.0  # seconds from one beam to the next


@dataclass(frozen=True, slots=True, eq=False)
class LidarLog:
    """Sweeps in the order they were taken. Poses are x, y and radians; what was not measured is NaN."""

    name: str  # for messages
    sweeps: list[Sweep]
    times: Floats  # (sweeps,) seconds, as stamped, so they may step backwards
    odometry: Floats  # (sweeps, 3) the robot's pose according to its wheels
    gyro: Floats  # (sweeps,) its heading according to its IMU
    mount: Floats  # (4, 4) from the laser's frame to the robot's

    def part(self, sweeps: slice) -> Self:
        return replace(
            self, **{name: getattr(self, name)[sweeps] for name in ("sweeps", "times", "odometry", "gyro")}
        )

    @property
    def period(self) -> float:
        """The usual seconds from one sweep to the next."""
        return max(float(np.median(np.diff(self.times))), 1e-3) if len(self.times) > 1 else 1.0

    @property
    def start(self) -> Floats:
        """The first pose that the wheels give, or else the origin."""
        return np.nan_to_num(self.odometry[np.isfinite(self.odometry).all(1).argmax()], posinf=0, neginf=0)

    @property
    def laser(self) -> complex:
        """Where it is on the robot."""
        return complex(*self.mount[:2, 3])
