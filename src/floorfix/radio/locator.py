"""The WiFi method: a scan is compared with a smooth radio map and with the survey's own scans."""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from floorfix.core.arrays import Floats, Ints
from floorfix.core.belief import Belief, Trial
from floorfix.core.capture import Capture
from floorfix.core.method import Settings, State, plain
from floorfix.core.scan import Scan
from floorfix.core.survey import Survey
from floorfix.radio.blocks import Blocks
from floorfix.radio.floors import FloorClassifier
from floorfix.radio.neighbours import Neighbours
from floorfix.radio.radio_map import NOWHERE, RadioMap
from floorfix.radio.readings import Heard, distinct
from floorfix.radio.weights import USUAL, score

PLACES = 64  # in a belief
SPREAD = 0.6  # of each, in grid spacings: just enough to close the gaps between them
MATCHES = 10
TEMPERED = 0.4  # the odds of one exact place are noisier than those of an area, and count this much
# Hotspots travel between buildings, so a few known access points among many strange ones prove nothing.
ENOUGH, LEAST_SHARE = 5, 0.25
# A phone may scan only a few channels, and what it leaves out then says nothing of the place. Between these
# shares of its nearest scans' strength lacking, a scan is more and more judged by its readings alone.
CUT_SHORT = 0.3, 0.7
STILL_LONG = 0.4, 0.6  # of a usual scan: a longer one lacks only what the building has lost since
CUT_WORTH = 1.5  # of their log likelihood


class Evidence(NamedTuple):
    floor: Ints  # (places,)
    place: np.ndarray  # (places,) complex metres from the site's origin
    prior: Floats  # (places,)
    terms: Floats  # (terms, places)
    shortness: float
    scans: Ints  # the most alike in the survey, best first
    cut: float  # from 0 for a whole scan to 1 for one that was surely cut short
    settled: Floats  # (places,) the log odds that need no learned weights


@dataclass(frozen=True, slots=True, eq=False)
class WifiLocator:
    address: Ints  # (access points,) sorted
    worth: Floats  # (access points,) 1, or less for one of several addresses of one radio
    radio_map: RadioMap
    neighbours: Neighbours
    classifier: FloorClassifier
    origin: Floats  # (2,) metres; single precision is enough for positions measured from here
    ids: list[str]  # of the survey's scans
    usual_worth: float  # of all the readings of a survey scan
    weights: Floats
    doubt: float

    @classmethod
    def fit(cls, survey: Survey, settings: Settings) -> tuple["WifiLocator", list[Trial]]:
        from floorfix.radio.training import train  # SciPy is for building only

        return train(survey)

    def believe(self, query: Capture) -> Belief:
        if not query.scan:
            return Belief.unknown("the query has no WiFi readings")
        heard, strange = self.hear(query.scan)
        if not (known := len(heard.source)):
            return Belief.unknown("no access point in the scan is known to this site")
        too_few = known < ENOUGH and known < LEAST_SHARE * (known + strange)
        reason = f"this site knows only {known} of the {known + strange} access points in the scan"
        return self.conclude(self.weigh(heard), reason if too_few else "")

    def density(self, scan: Scan, floor: Ints, xy: Floats) -> Floats:
        """Return the belief's density, per square metre, at (n,) floors and (n, 2) positions.

        Unlike a `Belief`, which keeps only the likeliest places, this holds anywhere. It leaves out `doubt`.
        """
        heard, _ = self.hear(scan)
        place, spacing = (xy - self.origin) @ (1, 1j), self.radio_map.spacing
        evidence = self.weigh(heard, self.radio_map.blocks_near(floor, place))
        odds = TEMPERED * self._odds(evidence)
        there = (floor[:, None] == evidence.floor) & (evidence.prior > NOWHERE)
        apart = np.where(there, np.square(abs(place[:, None] - evidence.place) / spacing), 1e9)
        nearest = apart.min(axis=1)
        near = np.exp(2 * (nearest[:, None] - apart))
        beyond = np.clip(nearest - 1, 0, 60) / 2  # past the map's edge
        return np.exp(near @ odds.clip(-60) / near.sum(axis=1) - beyond) / (np.exp(odds).sum() * spacing**2)

    def hear(self, scan: Scan) -> tuple[Heard, int]:
        """Return the readings of known access points, and the number of the others."""
        address, level, fresh = distinct(scan)
        source = self.address.searchsorted(address)
        known = self.address.take(source, mode="clip") == address
        source = source[known]
        return Heard(source, level[known], self.worth[source] * fresh[known]), len(address) - len(source)

    def weigh(self, heard: Heard, also: Ints | None = None) -> Evidence:
        """The map gives likely places and the device's offset. The scan, rid of that, finds neighbours."""
        floor, place, prior, offset, terms, *_ = match = self.radio_map.match(heard, also)
        length = float(heard.weight.sum()) / self.usual_worth
        shortness = 1 / (1 + 3 * length)
        odds = score(USUAL[:, : len(terms)], terms, shortness) + prior
        chance = np.exp(np.maximum(odds - odds.max(), -30))
        even = heard._replace(level=np.maximum(heard.level - chance @ offset / chance.sum(), 1))
        alike = self.neighbours.nearest(even)
        terms = np.concatenate([terms, alike.terms(floor, place, self.radio_map.spacing)])
        settled = prior + self.classifier.odds(even, floor)
        if cut := float(np.interp(alike.lacking, CUT_SHORT, (0, 1)) * np.interp(length, STILL_LONG, (1, 0))):
            settled += cut * CUT_WORTH * match.likelihood(heard)
        return Evidence(floor, place, prior, terms, shortness, alike.scan, cut, settled)

    def conclude(self, evidence: Evidence, reason: str = "") -> Belief:
        chance = np.exp(self._odds(evidence), dtype=float)
        return Belief(
            floor=evidence.floor,
            xy=evidence.place.view(np.float32).reshape(-1, 2) + self.origin,
            spread=np.full(len(chance), SPREAD * self.radio_map.spacing),
            weight=chance / chance.sum(),
            basis="wifi",
            doubt=self.doubt,
            reason=reason,
            matches=tuple([self.ids[scan] for scan in evidence.scans[:MATCHES].tolist()]),
        ).thinned(PLACES)

    def _odds(self, evidence: Evidence) -> Floats:
        odds = (1 - evidence.cut) * score(self.weights, evidence.terms, evidence.shortness) + evidence.settled
        return odds - odds.max()

    def state(self) -> State:
        return plain(self)

    @classmethod
    def restore(cls, state: State, settings: Settings) -> Self:
        parts: State = {
            name: kind(**state[name] | {"table": Blocks(**state[name]["table"])})
            for name, kind in (("radio_map", RadioMap), ("neighbours", Neighbours))
        }
        parts["classifier"] = FloorClassifier(**state["classifier"])
        return cls(**state | parts)
