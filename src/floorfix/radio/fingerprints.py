"""The survey's scans as one table, with each device's offset removed and each access point weighed."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
from scipy.sparse import csr_array
from scipy.spatial import KDTree

from floorfix.core.arrays import Floats, Ints
from floorfix.core.capture import FLOOR_GAP, stacked
from floorfix.core.scan import Scan
from floorfix.radio.readings import LOUDEST, distinct

SPOT = 1.0  # metres: scans in a square this wide are averaged
NEARBY = 16  # spots that are averaged to say what is heard at a place
FALL = 5.0  # the farthest of them weighs e to the minus this
DISTRUST = 5.0  # readings: a scan's offset is shrunk as if it had so many more that showed none
PAIRS = 3e8  # of readings, at most, from which to find the access points that vary together


@dataclass(frozen=True, eq=False)
class Fingerprints:
    level: csr_array  # (scans, access points)
    floor: Ints  # (scans,)
    xy: Floats  # (scans, 2) metres from the site's origin

    @classmethod
    def of(cls, scans: Sequence[Scan], floor: Ints, xy: Floats) -> tuple[Self, Ints]:
        """Return the table, and the sorted addresses of its columns."""
        addresses, levels = zip(*(distinct(scan)[:2] for scan in scans))
        heard = np.concatenate(addresses)
        address = np.unique(heard)
        starts = np.cumsum([0, *map(len, levels)], dtype=np.int32)
        level = csr_array((np.concatenate(levels), address.searchsorted(heard).astype(np.int32), starts))
        return cls(level, floor, xy), address

    def only(self, scans: Ints) -> Self:
        return type(self)(self.level[scans], self.floor[scans], self.xy[scans])

    @cached_property
    def faintest(self) -> float:
        """The level about which the survey's receivers stop hearing."""
        return float(np.percentile(self.level.data, 5))

    @cached_property
    def spot(self) -> Ints:
        return squares(self.floor, self.xy, SPOT)

    @cached_property
    def at_spots(self) -> csr_array:
        """The (spots, scans) matrix that averages."""
        share = (1 / np.bincount(self.spot)[self.spot]).astype(np.float32)
        return csr_array((share, (self.spot.astype(np.int32), np.arange(len(share), dtype=np.int32))))

    @cached_property
    def spots(self) -> KDTree:
        return KDTree(centres(self.spot, stacked(self.floor, self.xy)))

    @cached_property
    def hearing(self) -> csr_array:
        """The share of each spot's scans that heard each access point."""
        return self.at_spots @ self.level.sign()

    def around(self, points: Floats) -> csr_array:
        """Return the matrix that averages over the spots near each of (n, 3) stacked points."""
        count = min(NEARBY, self.spots.n)
        distance, spot = self.spots.query(points, np.arange(count) + 1)
        near = distance < FLOOR_GAP / 2
        farthest = np.maximum((distance * near).max(axis=1, keepdims=True), SPOT)
        weight = np.exp(-FALL * (distance / farthest) ** 2) * near + 1e-9
        weight = (weight / weight.sum(axis=1, keepdims=True)).astype(np.float32)
        starts = np.arange(len(points) + 1, dtype=np.int32) * count
        return csr_array((weight.ravel(), spot.ravel().astype(np.int32), starts), (len(points), self.spots.n))

    def levelled(self) -> tuple[Self, Floats]:
        """Remove each scan's offset. Also return each access point's worth: one over its twins."""
        level, around = self.level, self.around(self.spots.data)
        scan = np.arange(level.shape[0], dtype=np.int32).repeat(np.diff(level.indptr))
        total, share = (
            _at(around @ mean, self.spot[scan], level.indices)
            for mean in (self.at_spots @ level, self.hearing)
        )
        excess = level.data - total / share
        offset = (np.bincount(scan, excess) / (np.diff(level.indptr) + DISTRUST)).astype(np.float32)[scan]
        even, residual = (
            csr_array((data, level.indices, level.indptr), level.shape)
            for data in ((level.data - offset).clip(1, LOUDEST), excess - offset)
        )
        return replace(self, level=even), 1 / _twins(residual)


def squares(floor: Ints, xy: Floats, size: float) -> Ints:
    """Number the occupied squares of a grid, and return each position's."""
    x, y = ((xy - xy.min(axis=0)) // size).astype(np.int64).T
    return np.unique(((floor - floor.min()) * (x.max() + 1) + x) * (y.max() + 1) + y, return_inverse=True)[1]


def centres(group: Ints, points: Floats) -> Floats:
    """Return the mean of each group's points."""
    return np.transpose([np.bincount(group, axis) for axis in points.T]) / np.bincount(group)[:, None]


def _at(table: csr_array, rows: Ints, columns: Ints) -> Floats:
    table.sort_indices()
    return np.asarray(table[rows, columns])


def _twins(residual: csr_array) -> Floats:
    """One radio often has several addresses. Their readings err together, and must count only once."""
    pairs = np.square(np.diff(residual.indptr), dtype=float).sum()
    sample = residual[:: int(pairs // PAIRS) + 1]
    shared = (sample.T @ sample).tocoo()
    power = shared.diagonal() + 50  # decibels squared: two chance agreements do not make twins
    correlation = shared.data.clip(0) / np.sqrt(power[shared.row] * power[shared.col])
    others = np.bincount(shared.row, correlation**2 * (shared.row != shared.col), len(power))
    return (1 + others).astype(np.float32)
