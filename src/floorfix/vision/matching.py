"""Which patch of one photo shows the same thing as which patch of others."""

from typing import NamedTuple

import numpy as np

from floorfix.core.arrays import Floats, Ints
from floorfix.vision.encoder import PATCHES
from floorfix.vision.grid import cells, neighbours
from floorfix.vision.vocabulary import LENGTH

SAME_SHIFT = 1.2  # patches: neighbours whose matches moved this much alike support each other
_ALL = np.arange(PATCHES)


class Matches(NamedTuple):
    """Every field is (other photos, PATCHES): one entry for each patch of the first photo."""

    patch: Ints  # the most alike patch of the other photo
    place: np.ndarray  # where it is in that photo's grid, to a fraction of a patch
    similarity: Floats
    support: Floats  # 0 unless the two chose each other; else the share of neighbours that moved alike

    @property
    def weight(self) -> Floats:
        """How far geometry should trust each match."""
        return self.support * self.similarity.clip(0)


def match(descriptors: Ints, frame: np.ndarray, others: Ints, frames: np.ndarray) -> Matches:
    """Match one photo's descriptors with those of several others."""
    own, frames = descriptors.astype(np.float32) / LENGTH**2, frames[:, None]
    patch = np.empty((len(others), PATCHES), np.intp)
    around = np.empty((len(others), 9, PATCHES), np.float32)
    mutual = np.empty((len(others), PATCHES), bool)
    for index, other in enumerate(others):  # one at a time, so that the table stays in the processor's cache
        table = own @ other.astype(np.float32).T
        best = patch[index] = table.argmax(1)
        columns = int(frames["columns"][index, 0])
        steps = np.array([0, -1, 1, -columns, columns])[:, None]
        around[index, :5] = table.take(_ALL * PATCHES + best + steps, mode="clip")
        back_steps = np.array([-1, 1, -int(frame["columns"]), int(frame["columns"])])[:, None]
        around[index, 5:] = table.take((_ALL + back_steps) * PATCHES + best, mode="clip")
        mutual[index] = around[index, 0] >= table.max(0)[best]

    here, there = cells(frame, _ALL), cells(frames, patch)
    shift = np.pad(there - here, ((0, 0), (0, 1)), constant_values=np.inf)
    beside = shift[:, neighbours(int(frame["rows"]), int(frame["columns"]))]
    agreeing = (abs(beside - shift[:, None, :-1]) <= SAME_SHIFT).mean(1, dtype=np.float32)
    peak = around[:, 0]
    fraction = (_offset(peak, around[:, 1:5], there, frames) - _offset(peak, around[:, 5:], here, frame)) / 2
    return Matches(patch, there + fraction, peak, agreeing * mutual)


def _offset(peak: Floats, sides: Floats, cell: np.ndarray, frames: np.ndarray) -> np.ndarray:
    """Where a parabola through the similarities to the left, right, above and below has its top."""
    before, after = sides[:, ::2], sides[:, 1::2]
    top = ((after - before) / (2 * (2 * peak[:, None] - before - after)).clip(1e-3)).clip(-0.5, 0.5)
    across = top[:, 0] * ((cell.real > 0) & (cell.real < frames["columns"] - 1))
    down = top[:, 1] * ((cell.imag > 0) & (cell.imag < frames["rows"] - 1))
    return across + 1j * down
