"""One time axis for a bag's sensors, and values along it."""

import numpy as np

from floorfix.core.arrays import Floats

RESET = 0.5  # seconds: a longer step back is the clock being set, a shorter one is jitter
FOREIGN = 10.0  # seconds: a stamp that is further from the laser's clock comes from another one
GAP = 1.5  # seconds between two samples, beyond which nothing is known about the time between them


class Clock:
    """The laser's clock, with the times that it was set back taken out."""

    def __init__(self, recorded: Floats, stamps: Floats) -> None:
        steps = np.diff(stamps)
        self._recorded, self._lag = recorded, stamps - recorded
        self._shift = np.r_[0, np.where(steps < -RESET, np.diff(recorded) - steps, 0).cumsum()]

    def __call__(self, recorded: Floats | float, stamps: Floats | float) -> Floats:
        latest = np.maximum(np.searchsorted(self._recorded, recorded, "right") - 1, 0)
        expected = recorded + self._lag[latest]
        return np.where(abs(stamps - expected) < FOREIGN, stamps, expected) + self._shift[latest]


class Series:
    """Samples of (n, k) values at (n,) seconds, in any order. The column `angle` is in radians."""

    def __init__(self, times: Floats, values: Floats, angle: int | None = None) -> None:
        usable = np.isfinite(values).all(1)
        self.times, first = np.unique(times[usable], return_index=True)
        self._values = np.ascontiguousarray(values[usable][first].T)
        if angle is not None:
            self._values[angle] = np.unwrap(self._values[angle])

    def __call__(self, wanted: Floats) -> Floats:
        """Interpolate to (m, k) values, which are NaN in a gap and beyond either end."""
        if len(self.times) < 2:
            return np.full((len(wanted), len(self._values)), np.nan)
        after = np.searchsorted(self.times, wanted).clip(1, len(self.times) - 1)
        since, until = wanted - self.times[after - 1], self.times[after] - wanted
        # Just outside the samples, a value is as good as the nearest one.
        known = ((since + until <= GAP) & (since * until >= 0)) | (np.minimum(abs(since), abs(until)) < 0.02)
        values = np.stack([np.interp(wanted, self.times, column) for column in self._values], axis=1)
        return np.where(known[:, None], values, np.nan)
