"""One access point's level between and beyond the surveyed spots, by Gaussian process regression."""

import numpy as np
from scipy.linalg import cho_factor, cho_solve

from floorfix.core.arrays import Floats, Ints
from floorfix.radio.fingerprints import SPOT, squares

RANGE = 12.0  # metres over which the correlation of two levels falls to 1/e
ACROSS_FLOORS = 0.6  # the correlation of two levels one floor apart
NOISE = 0.15  # one reading's variance, as a share of the variance over the building
PERSISTENT = 0.4  # the share of that noise which repeating the scan at one spot does not average away
MOST_POINTS = 256  # the cost grows with the cube of this, so more readings are averaged over larger squares
AT_ONCE = 256  # predictions: so many stay in the processor's cache


def krige(floor: Ints, xy: Floats, excess: Floats, at_floor: Ints, at_xy: Floats) -> Floats:
    """Predict the level above the faintest from readings of it. Far from them all, that is zero."""
    size, square = SPOT, squares(floor, xy, SPOT)
    while square.max() >= MOST_POINTS and size < 1e6:
        size *= max(1.2, (square.max() / MOST_POINTS) ** 0.5)
        square = squares(floor, xy, size)
    count = np.bincount(square)
    *known, mean = (np.bincount(square, values) / count for values in (*xy.T, floor, excess))
    points, wanted = np.array(known, np.float32), np.array([*at_xy.T, at_floor], np.float32)
    covariance = _covariance(points, points)
    covariance.flat[:: len(count) + 1] += NOISE * (PERSISTENT + (1 - PERSISTENT) / count)
    factor = cho_factor(covariance.T, overwrite_a=True, check_finite=False)
    pull = cho_solve(factor, mean.astype(np.float32), check_finite=False)
    parts = range(0, len(at_xy), AT_ONCE)
    return np.concatenate([pull @ _covariance(points, wanted[:, at : at + AT_ONCE]) for at in parts])


def _covariance(a: Floats, b: Floats) -> Floats:
    """Gudmundson's exponential model of shadowing, between (3, n) and (3, m) columns of x, y and floor."""
    x, y, floors = a[:, :, None] - b[:, None]
    decay = np.sqrt(x * x + y * y) * (-1 / RANGE) + abs(floors) * float(np.log(ACROSS_FLOORS))
    return np.exp(np.maximum(decay, -15))  # smaller numbers would only slow the processor
