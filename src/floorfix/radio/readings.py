"""A scan made ready for matching: one level for each access point, the stale readings set aside."""

from typing import NamedTuple

import numpy as np

from floorfix.core.arrays import Floats, Ints
from floorfix.core.scan import Scan

SILENCE_DBM = -105  # no receiver hears less; levels count decibels up from here, and 0 means not heard
LOUDEST = 95  # a higher level is a driver's placeholder
HALF_STALE = 8.0  # seconds behind the scan's newest reading at which one counts half: a walker is 10 m on
STALE = 30.0  # seconds behind at which it is left out


class Heard(NamedTuple):
    """Readings of the access points that a site knows."""

    source: Ints  # (readings,) the site's numbers for them
    level: Floats  # (readings,) decibels above silence
    weight: Floats  # (readings,) how much each counts, 1 at most


def distinct(scan: Scan) -> tuple[Ints, Floats, Floats]:
    """Return the sorted addresses, with each one's level and freshness. Repeats are averaged."""
    address, level = scan.address, np.minimum(np.maximum(scan.rssi - SILENCE_DBM, 1), LOUDEST)
    fresh = np.ones(len(address))
    if scan.age is not None:
        behind = np.nan_to_num(scan.age - np.fmin.reduce(scan.age))
        recent = behind <= STALE
        address, level, fresh = address[recent], level[recent], 1 / (1 + (behind[recent] / HALF_STALE) ** 2)
    order = address.argsort(kind="stable")
    address, level, fresh = address[order], level[order], fresh[order]
    if (repeats := address[1:] == address[:-1]).any():
        first = np.flatnonzero(np.r_[True, ~repeats])
        level = np.add.reduceat(level * fresh, first) / np.add.reduceat(fresh, first)
        address, fresh = address[first], np.maximum.reduceat(fresh, first)
    return address, level.astype(np.float32), fresh.astype(np.float32)


def strength(level: Floats) -> Floats:
    """Loud readings tell more about a place than faint ones, so they weigh more in any comparison."""
    return np.square(level * np.float32(1 / 60))
