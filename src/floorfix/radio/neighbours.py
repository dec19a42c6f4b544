"""The survey scans that are most like a query's, by Sørensen's similarity."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from floorfix.core.arrays import Floats, Ints
from floorfix.core.scan import Scan

SILENCE_DBM = -105


def strength(rssi: Floats) -> Floats:
    return (np.maximum(rssi - SILENCE_DBM, 1) / -SILENCE_DBM) ** np.float32(np.e)


@dataclass(frozen=True, slots=True, eq=False)
class Neighbours:
    """An inverted index: for each access point, the scans that heard it."""

    address: Ints  # (access points,) sorted
    start: Ints  # (access points + 1,)
    scan: Ints  # (readings,)
    strength: Floats  # (readings,)
    total: Floats  # (scans,)

    @classmethod
    def of(cls, scans: Sequence[Scan]) -> Self:
        address = np.concatenate([scan.address for scan in scans])
        rssi = np.concatenate([scan.rssi for scan in scans])
        scan = np.repeat(np.arange(len(scans), dtype=np.int32), [len(scan) for scan in scans])
        order = np.argsort(address, kind="stable")
        known, start = np.unique(address[order], return_index=True)
        values = strength(rssi).astype(np.float32)
        return cls(known, np.r_[start, len(order)], scan[order], values[order], np.bincount(scan, values))

    def similarity(self, scan: Scan) -> Floats:
        address, first = np.unique(scan.address, return_index=True)
        column = self.address.searchsorted(address) % len(self.address)
        known = self.address[column] == address
        column, values = column[known], strength(scan.rssi[first][known])
        counts = self.start[column + 1] - self.start[column]
        rows = np.repeat(self.start[column + 1] - counts.cumsum(), counts) + np.arange(counts.sum())
        shared = np.minimum(self.strength[rows], values.repeat(counts))
        return 2 * np.bincount(self.scan[rows], shared, len(self.total)) / (self.total + values.sum())
