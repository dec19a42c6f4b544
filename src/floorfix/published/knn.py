"""The usual WiFi baseline: weighted nearest neighbours, by Sørensen's distance on powered strengths."""

from dataclasses import dataclass
from functools import partial
from typing import Self

import numpy as np
from scipy.sparse import csc_array

from floorfix.core.arrays import Floats, Ints
from floorfix.core.belief import Belief, Trial
from floorfix.core.capture import Capture
from floorfix.core.errors import FloorfixError
from floorfix.core.method import Settings, State, plain
from floorfix.core.survey import Survey
from floorfix.published.options import KnnOptions
from floorfix.published.places import LEAST_SPREAD, RANKED, RIVALS, Places
from floorfix.published.scans import UNHEARD, addresses_in, strengths
from floorfix.published.trials import with_trials


@dataclass(frozen=True, eq=False)
class Knn:
    k: int
    scans: Places
    addresses: Ints  # (access points,) sorted
    table: csc_array  # (scans, access points)
    totals: Floats  # (scans,)

    @classmethod
    def fit(cls, survey: Survey, settings: Settings) -> tuple[Self, list[Trial]]:
        options = KnnOptions.parse(settings.options)
        if not (scanned := [capture for capture in survey.captures if capture.scan]):
            raise FloorfixError("this method needs WiFi scans, and the survey has none")
        return with_trials(partial(cls._of, options.k), scanned)

    @classmethod
    def _of(cls, k: int, captures: list[Capture]) -> Self:
        scans = [capture.scan for capture in captures if capture.scan]
        table = strengths(scans, addresses := addresses_in(scans)).power(np.e).tocsc()
        return cls(k, Places.of(captures, np.arange(len(captures))), addresses, table, table.sum(axis=1))

    def believe(self, query: Capture) -> Belief:
        if query.scan is None:
            raise FloorfixError("this method needs a WiFi scan")
        heard = strengths([query.scan], self.addresses).power(np.e)
        if not heard.sum():
            return UNHEARD
        shared = self.table[:, heard.indices]
        shared.data = np.minimum(shared.data, heard.data.repeat(np.diff(shared.indptr)))
        distance = 1 - 2 * shared.sum(axis=1) / (self.totals + heard.sum())
        ranked = distance.argsort(kind="stable")
        nearest = ranked[: self.k]
        weight = 1 / (distance[nearest] + 1e-9)
        floors, floor = np.unique(self.scans.floor[nearest], return_inverse=True)
        votes, centre = np.bincount(floor, weight), weight @ self.scans.xy[nearest] / weight.sum()
        scatter = np.linalg.norm(self.scans.xy[ranked[: RIVALS * self.k]] - centre, axis=1).mean()
        return Belief(
            floors,
            np.tile(centre, (len(floors), 1)),
            np.full(len(floors), max(scatter, LEAST_SPREAD)),
            votes / votes.sum(),
            basis="wifi",
            matches=tuple(self.scans.ids[scan] for scan in ranked[:RANKED]),
        )

    def state(self) -> State:
        return plain(self) | {"table": [self.table.data, self.table.indices, self.table.indptr]}

    @classmethod
    def restore(cls, state: State, settings: Settings) -> Self:
        table = csc_array(tuple(state["table"]), (len(state["totals"]), len(state["addresses"])), copy=True)
        return cls(state["k"], Places(**state["scans"]), state["addresses"], table, state["totals"])
