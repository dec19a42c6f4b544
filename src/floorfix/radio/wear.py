"""A survey scan as it might come later, from another phone in a changed building."""

import numpy as np

from floorfix.core.scan import Scan

UNWORN = 0.4  # the share of scans that are left as they are
OFFSET, JITTER = 5.0, 2.0  # standard deviations in decibels: of a device, and of each of its readings
MUFFLED, MUFFLING = 0.15, (5, 25)  # the share taken in a pocket or a lift, and the decibels that costs
VANISHED = 0.4  # the most of its access points that a whole scan lacks
CUT_SHORT, LOST = 0.25, (0.5, 0.95)  # the share of scans that cover few channels, and how much they lack
STRAY = 0.3  # the share that hear an access point which was carried here from elsewhere


def worn(scan: Scan, elsewhere: Scan, random: np.random.Generator) -> Scan:
    if random.random() < UNWORN:
        return scan
    offset = random.normal(0, OFFSET) - (random.random() < MUFFLED) * random.uniform(*MUFFLING)
    rssi = random.normal(scan.rssi + offset, JITTER)
    lost = random.uniform(*LOST) if random.random() < CUT_SHORT else random.uniform(0, VANISHED)
    kept = (random.random(len(scan)) > lost) & (rssi > scan.rssi.min() - JITTER)
    if kept.sum() < 2:
        return scan
    address, rssi = scan.address[kept], rssi[kept]
    if random.random() < STRAY and (stray := random.choice(elsewhere.address)) not in scan.address:
        address, rssi = np.r_[address, stray], np.r_[rssi, random.uniform(scan.rssi.min(), scan.rssi.max())]
    return Scan(address, rssi)
