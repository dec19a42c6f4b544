"""A table of access points by places, stored so that a query reads only the part near it."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self

import numpy as np

from floorfix.core.arrays import Floats, Ints

SIZE = 32  # neighbouring places in a block


def blocked(floor: Ints, xy: Floats) -> tuple[Ints, np.ndarray]:
    """Group places into compact blocks, each on one floor.

    Returns (blocks, SIZE) indices, and which of them are real: a short block is filled by repeating.
    """
    blocks = []
    parts = [np.flatnonzero(floor == number) for number in np.unique(floor)]
    while parts:
        part = parts.pop()
        if len(part) <= SIZE:
            blocks.append(part)
        else:
            along = xy[part, np.ptp(xy[part], axis=0).argmax()]
            half = (len(part) + SIZE - 1) // SIZE // 2 * SIZE
            parts += np.split(part[along.argsort(kind="stable")], [half])
    real = np.arange(SIZE) < np.array([len(block) for block in blocks])[:, None]
    return np.array([np.resize(block, SIZE) for block in blocks]), real


@dataclass(frozen=True, slots=True, eq=False)
class Blocks:
    """Each access point has an entry for each block in which it is heard."""

    start: Ints  # (access points + 1,) each one's first entry; entry 0 is the blank
    block: Ints  # (entries,)
    gist: Floats  # (entries,) the strength over the block; those of one block form a vector of length 1
    values: Ints  # (layers, entries, SIZE) bytes
    count: int  # of blocks

    @classmethod
    def of(cls, columns: Iterable[tuple[Ints, Floats, Ints]], blank: Ints, count: int) -> Self:
        """Take each access point's blocks, its strength in each, and its (layers, blocks, SIZE) values."""
        nothing = np.zeros(1, int), np.zeros(1), np.tile(blank[:, None, None], SIZE)
        blocks, gists, values = zip(nothing, *columns)
        block, gist = np.concatenate(blocks).astype(np.int32), np.concatenate(gists)
        gist = gist / np.sqrt(np.bincount(block, gist**2) + 1e-12)[block]
        start = np.cumsum([len(column) for column in blocks])
        return cls(start, block, gist.astype(np.float32), np.concatenate(values, axis=1), count)

    def read(
        self, source: Ints, strength: Floats, most: int, also: Ints | None = None
    ) -> tuple[Ints, Floats]:
        """Return the blocks most like some readings, and their (layers, readings, places) values."""
        ends = self.start[source + 1]
        lengths = ends - self.start[source]
        row = np.arange(len(source)).repeat(lengths)
        entry = (ends - lengths.cumsum()).repeat(lengths) + np.arange(len(row))
        block = self.block.take(entry).astype(np.intp)
        chosen = _greatest(
            np.bincount(block, self.gist.take(entry) * strength.repeat(lengths), self.count), most
        )
        if also is not None:
            chosen = np.union1d(chosen, also)
        column = np.full(self.count, len(chosen), np.int32)
        column[chosen] = np.arange(len(chosen))
        table = np.zeros((len(source), len(chosen) + 1), np.intp)  # the last column takes all other blocks
        table[row, column.take(block)] = entry
        values = self.values.take(table[:, :-1], axis=1)
        return chosen, values.reshape(len(values), len(source), -1).astype(np.float32)


def _greatest(values: np.ndarray, count: int) -> Ints:
    among = (values > 0).nonzero()[0]  # few, however large the site
    if len(among) <= count:
        return np.argsort(-values, kind="stable")[:count]
    return among[values[among].argpartition(-count)[-count:]]
