"""Held-out parts of a survey. Random rows would leak, because surveys repeat themselves at each spot."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from floorfix.core.arrays import Ints, Mask
from floorfix.core.capture import Capture, positions

SPOT_SIZE = 0.05  # metres: captures this close were taken without moving


class Split(NamedTuple):
    kept: Ints  # indices of the captures to learn from
    held: Ints  # indices of the captures to try


def spots(captures: Sequence[Capture]) -> Ints:
    """Number the distinct spots, and return each capture's."""
    floor, xy = positions(captures)
    return np.unique(np.c_[floor, np.round(xy / SPOT_SIZE)], axis=0, return_inverse=True)[1]


def splits(captures: Sequence[Capture], count: int = 5) -> list[Split]:
    """Hold out whole devices, failing that whole walks, failing that whole spots; never keep a held spot."""
    floor, spot = positions(captures)[0], spots(captures)
    devices = np.unique([capture.device for capture in captures], return_inverse=True)[1]
    walks = np.unique([capture.walk for capture in captures], return_inverse=True)[1]
    for group in (devices, walks, spot):
        fold = np.random.default_rng(0).permutation(group.max() + 1)[group] % count
        parts = [_split(fold == part, spot, count) for part in np.unique(fold)]
        if len(parts) == count and all(_representative(part, floor) for part in parts):
            break
    return [part for part in parts if len(part.kept)]


def _split(out: Mask, spot: Ints, count: int) -> Split:
    """Others may have surveyed the same spots. Those go too where a capture is tried, so try only some."""
    shared = np.intersect1d(spot[out], spot[~out])
    spared = np.random.default_rng(0).permutation(shared)[spot.max() // (2 * count) + 1 :]
    held = out & ~np.isin(spot, spared)
    return Split(np.flatnonzero(~out & ~np.isin(spot, spot[held])), np.flatnonzero(held))


def _representative(split: Split, floor: Ints) -> bool:
    """A split stands for real use only if it keeps most of the survey, and every floor that it tries."""
    return 2 * len(split.kept) >= len(floor) and bool(np.isin(floor[split.held], floor[split.kept]).all())
