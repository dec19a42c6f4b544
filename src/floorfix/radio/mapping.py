"""Build the radio map and the table of neighbours from a survey's fingerprints."""

from collections.abc import Iterator

import numpy as np
from scipy.sparse import csc_array

from floorfix.core.arrays import Floats, Ints
from floorfix.core.capture import stacked
from floorfix.core.parallel import in_threads
from floorfix.core.progress import progress
from floorfix.radio.blocks import SIZE, Blocks, blocked
from floorfix.radio.fingerprints import Fingerprints, centres, squares
from floorfix.radio.kriging import krige
from floorfix.radio.neighbours import Neighbours
from floorfix.radio.radio_map import CHANCE_STEP, LEVEL_STEP, NOWHERE, RadioMap
from floorfix.radio.readings import strength

BELOW_FAINTEST = 5.0  # decibels: about where the access points lie that a scan did not hear


def index_scans(prints: Fingerprints, worth: Floats) -> Neighbours:
    scan, real = blocked(prints.floor, prints.xy)
    level = prints.level[scan.ravel()]
    total = np.where(real, (level.power(2) @ worth).reshape(-1, SIZE) * strength(np.ones(1)), np.inf)
    columns = (
        (blocks, strength(values).sum(axis=1), values.round().astype(np.uint8)[None])
        for blocks, values in _by_block(level.tocsc())
    )
    return Neighbours(
        Blocks.of(columns, np.zeros(1, np.uint8), len(scan)),
        scan.astype(np.int32),
        prints.floor[scan[:, 0]],
        _complex(prints.xy[scan]),
        total.astype(np.float32),
        prints.faintest - BELOW_FAINTEST,
    )


def draw_map(prints: Fingerprints, worth: Floats, spacing: float, reach: float, label: str) -> RadioMap:
    """Map the places within `reach` metres of the survey, `spacing` apart."""
    floor, xy, gap = _grid(prints, spacing, reach)
    place, real = blocked(floor, xy)
    floor, xy, faintest = floor[place], xy[place], prints.faintest
    chances = (prints.around(stacked(floor.ravel(), xy.reshape(-1, 2))) @ prints.hearing).tocsc()
    heard = prints.level.tocsc()

    def predict(column: tuple[int, tuple[Ints, Floats]]) -> tuple[Ints, Floats, Floats]:
        source, (blocks, chance) = column
        if not len(blocks):
            return blocks, chance, chance
        readings = slice(*heard.indptr[source : source + 2])
        scans, excess = heard.indices[readings], heard.data[readings] - faintest
        excess = krige(
            prints.floor[scans], prints.xy[scans], excess, floor[blocks].ravel(), xy[blocks].reshape(-1, 2)
        )
        return blocks, (faintest + excess.reshape(-1, SIZE)).clip(0, 255 * LEVEL_STEP), chance

    totals = np.full((3, *place.shape), 0.01, np.float32)
    totals[0] = np.where(real, -gap[place] / reach, NOWHERE)  # people mostly go where the surveyor went
    columns = []
    predictions = progress(in_threads(predict, enumerate(_by_block(chances))), label, len(worth))
    for (blocks, level, chance), weight in zip(predictions, worth):
        loudness = chance * strength(level)
        totals[1:, blocks] += weight * np.array([loudness, chance * loudness])
        values = np.array([level / LEVEL_STEP, chance / CHANCE_STEP]).round().astype(np.uint8)
        columns.append((blocks, loudness.sum(axis=1), values))
    table = Blocks.of(columns, np.array([faintest / LEVEL_STEP, 0]).astype(np.uint8), len(place))
    return RadioMap(table, floor[:, 0], _complex(xy), totals, spacing, faintest)


def _grid(prints: Fingerprints, spacing: float, reach: float) -> tuple[Ints, Floats, Floats]:
    """Return floors, positions and distances to the survey. A square with scans stands at their centre."""
    cell = np.c_[np.round(prints.xy / spacing), prints.floor].astype(int)
    cells, inside = np.unique(cell, axis=0, return_inverse=True)
    surveyed, steps = len(cells), np.arange(-int(reach / spacing + 1), int(reach / spacing + 2))
    for axis in np.eye(3, dtype=int)[:2]:  # widen along x, then along y, keeping the surveyed squares first
        cells = np.r_[cells, (cells[:, None] + steps[:, None] * axis).reshape(-1, 3)]
        cells = cells[np.sort(np.unique(squares(cells[:, 2], cells[:, :2], 1), return_index=True)[1])]
    floor, xy = cells[:, 2], cells[:, :2] * spacing
    xy[:surveyed] = centres(inside, prints.xy)
    gap = prints.spots.query(stacked(floor, xy))[0]
    near = (gap <= reach) | (np.arange(len(gap)) < surveyed)
    return floor[near], xy[near], gap[near]


def _by_block(table: csc_array) -> Iterator[tuple[Ints, Floats]]:
    """Yield, for each column, the blocks in which it has values, and those (blocks, SIZE) values."""
    for begin, end in zip(table.indptr, table.indptr[1:]):
        places = table.indices[begin:end]
        blocks, row = np.unique(places // SIZE, return_inverse=True)
        values = np.zeros((len(blocks), SIZE), np.float32)
        values[row, places % SIZE] = table.data[begin:end]
        yield blocks, values


def _complex(xy: Floats) -> np.ndarray:
    return (xy @ (1, 1j)).astype(np.complex64)
