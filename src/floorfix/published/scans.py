"""WiFi scans as the table that the baselines learn from."""

from collections.abc import Sequence

import numpy as np
from scipy.sparse import csr_array

from floorfix.core.arrays import Ints
from floorfix.core.belief import Belief
from floorfix.core.scan import Scan

SILENCE = -105  # dBm: what an access point that is not heard counts as
UNHEARD = Belief.unknown("the scan has no access point of this site")


def addresses_in(scans: Sequence[Scan]) -> Ints:
    return np.unique(np.concatenate([scan.address for scan in scans]))


def strengths(scans: Sequence[Scan], addresses: Ints) -> csr_array:
    """Return (scans, access points), from 0 for silence to 1 for 0 dBm. Repeated readings are averaged."""
    row = np.repeat(np.arange(len(scans)), [len(scan) for scan in scans])
    address = np.concatenate([scan.address for scan in scans])
    strength = np.clip(1 - np.concatenate([scan.rssi for scan in scans]) / SILENCE, 0, 1)
    known = np.isin(address, addresses)
    cells = row[known].astype(np.int32), np.searchsorted(addresses, address[known]).astype(np.int32)
    shape = len(scans), len(addresses)
    total, count = (csr_array((each, cells), shape) for each in (strength[known], np.ones(known.sum())))
    return total * count.power(-1)
