"""What each access point should sound like at each place of a grid, and how well a scan fits that."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from floorfix.core.arrays import Floats, Ints
from floorfix.radio.blocks import SIZE, Blocks
from floorfix.radio.readings import Heard, strength

LEVEL_STEP = 0.5  # decibels in which levels are stored
CHANCE_STEP = 1 / 255
CANDIDATE_BLOCKS = 16
NOWHERE = -500.0  # the prior of the places that only fill a short block
SURPRISE = 0.02  # the chance of hearing an access point where the survey never did
SCATTER = 6.0  # decibels by which readings at one place differ: the unit of all misfits
EVEN_DEVICE = 3.0  # readings: a device's offset is shrunk as if so many more showed none
CUT_SCATTER, CUT_TAILS = 4.0, 4  # for a scan that was cut short: Student's t, of this scale in decibels
# Its few readings hardly show an offset, so its device is either like the survey's or, at these odds, not.
ALIKE_DEVICE, ODD_DEVICE, ODD_ODDS = 10.0, 0.3, 0.01  # the first two as EVEN_DEVICE


class Match(NamedTuple):
    """A scan beside the places where it may have been taken."""

    floor: Ints  # (places,)
    place: np.ndarray  # (places,) complex metres from the site's origin
    prior: Floats  # (places,) log odds before any scan
    offset: Floats  # (places,) decibels that the device reads high, if it is there
    terms: Floats  # (terms, places) kinds of evidence; `weights.score` adds them up
    expected: Floats  # (readings, places) levels
    chance: Floats  # (readings, places) of being heard

    def likelihood(self, heard: Heard) -> Floats:
        """Return the log likelihood of the readings alone, with no regard to what the scan leaves out."""
        excess = (heard.level[:, None] - self.expected) / CUT_SCATTER

        def fit(even: float) -> Floats:
            offset = heard.weight @ excess / (heard.weight.sum() + even)
            misfit = (CUT_TAILS + 1) / 2 * np.log1p(np.square(excess - offset) / CUT_TAILS)
            return -heard.weight @ misfit - even * offset**2 / 2

        levels = np.logaddexp(fit(ALIKE_DEVICE), fit(ODD_DEVICE) + np.log(ODD_ODDS))
        return levels + heard.weight @ np.log(self.chance + SURPRISE)


@dataclass(frozen=True, slots=True, eq=False)
class RadioMap:
    table: Blocks  # two layers: the level when heard, and the chance of being heard
    floor: Ints  # (blocks,)
    place: np.ndarray  # (blocks, SIZE) complex metres from the site's origin
    totals: Floats  # (3, blocks, SIZE) the prior; the strength of all access points, and of the reliable
    spacing: float  # metres between places
    faintest: float  # the level about which the survey's receivers stopped hearing

    def match(self, heard: Heard, also: Ints | None = None) -> Match:
        """Compare a scan with the blocks that sound most like it, and `also` with others."""
        source, level, weight = heard
        blocks, (expected, chance) = self.table.read(source, weight * strength(level), CANDIDATE_BLOCKS, also)
        expected *= LEVEL_STEP
        chance *= CHANCE_STEP
        prior, total, reliable = self.totals.take(blocks, axis=1).reshape(3, -1)
        loudness = chance * strength(expected)

        excess, trust = level[:, None] - expected, chance + 0.2
        offset = weight @ (excess * trust) / (weight @ trust + EVEN_DEVICE)
        excess -= offset
        excess *= 1 / SCATTER

        # Readings are not independent, so evidence grows only with the root of their number.
        count = float(weight.sum()) + 1
        each = weight * count**-0.5
        terms = [
            # Are the loud access points, and all of them, usually heard here?
            each * np.maximum(level - self.faintest, 0) @ np.log(chance + SURPRISE) / (5 * SCATTER),
            each @ chance,
            # Are they as loud as usual? Bodies and pockets only weaken, so too loud is worse than too faint.
            each @ (chance * np.sqrt(excess * excess + 0.5)),
            each @ np.log(np.square(np.maximum(excess, 0)) * 0.7 + 1),
            # Are they the loudest here, and is a loud one missing?
            weight @ np.log(loudness / total + 1e-3) / count,
            (reliable - weight @ (chance * loudness)) * count**-0.5,
            np.square(offset / SCATTER),
        ]
        floor, place = self.floor[blocks].repeat(SIZE), self.place[blocks].ravel()
        return Match(floor, place, prior, offset, np.array(terms), expected, chance)

    def blocks_near(self, floor: Ints, place: np.ndarray) -> Ints:
        """Return the blocks that hold or border any of (n,) places."""
        blocks = np.flatnonzero(np.isin(self.floor, floor))
        centre = self.place[blocks].mean(axis=1)
        reach = abs(self.place[blocks] - centre[:, None]).max(axis=1) + self.spacing
        return blocks[
            ((abs(centre - place[:, None]) <= reach) & (self.floor[blocks] == floor[:, None])).any(axis=0)
        ]
