"""The WiFi method: a scan becomes a belief."""

from dataclasses import asdict, dataclass, replace
from typing import Self

import numpy as np

from floorfix.core.arrays import Floats, Ints
from floorfix.core.belief import Belief, Trial
from floorfix.core.capture import Capture, positions
from floorfix.core.errors import FloorfixError
from floorfix.core.holdout import splits
from floorfix.core.method import Settings, State
from floorfix.core.survey import Survey
from floorfix.radio.neighbours import Neighbours

PLACES = 48
TRIALS_A_SPLIT = 200


@dataclass(frozen=True, slots=True, eq=False)
class WifiLocator:
    neighbours: Neighbours
    floor: Ints
    xy: Floats
    ids: list[str]
    spread: float = 3.0

    @classmethod
    def fit(cls, survey: Survey, settings: Settings) -> tuple[Self, list[Trial]]:
        captures = [capture for capture in survey.captures if capture.scan]
        if not captures:
            raise FloorfixError("the survey has no WiFi scans")
        trials = []
        for kept, held in splits(captures):
            locator = cls._learn([captures[row] for row in kept])
            tried = [captures[row] for row in held[:: len(held) // TRIALS_A_SPLIT + 1]]
            trials += [Trial(capture, locator.believe(capture)) for capture in tried]
        trials = [trial for trial in trials if len(trial.belief)]
        spread = max((3.0, 0.5, 1.0, 2.0, 5.0, 8.0), key=lambda spread: _likelihood(_spread(trials, spread)))
        return replace(cls._learn(captures), spread=spread), _spread(trials, spread)

    @classmethod
    def _learn(cls, captures: list[Capture]) -> Self:
        neighbours = Neighbours.of([capture.scan for capture in captures if capture.scan])
        return cls(neighbours, *positions(captures), [capture.id for capture in captures])

    def believe(self, query: Capture) -> Belief:
        if not query.scan:
            return Belief.unknown("the query has no WiFi readings")
        similarity = self.neighbours.similarity(query.scan)
        if not similarity.any():
            return Belief.unknown("no access point in the scan is known to this site")
        best = np.argsort(-similarity, kind="stable")[:PLACES]
        weight = (similarity[best] / similarity[best[0]]) ** 25 + 1e-9
        spread = np.full(len(best), self.spread)
        matches = tuple(self.ids[row] for row in best[:5])
        return Belief(
            self.floor[best], self.xy[best], spread, weight / weight.sum(), basis="wifi", matches=matches
        )

    def state(self) -> State:
        return asdict(self)

    @classmethod
    def restore(cls, state: State, settings: Settings) -> Self:
        return cls(
            Neighbours(**state["neighbours"]), state["floor"], state["xy"], state["ids"], state["spread"]
        )


def _spread(trials: list[Trial], spread: float) -> list[Trial]:
    return [Trial(truth, replace(belief, spread=np.full(len(belief), spread))) for truth, belief in trials]


def _likelihood(trials: list[Trial]) -> float:
    return sum(np.log(belief.density(*positions([truth]))[0] + 1e-6) for truth, belief in trials)
