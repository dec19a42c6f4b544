"""Coarse localization: WiFi picks the areas in which the photos are compared (equations 2 to 9)."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from sklearn.cluster import KMeans

from floorfix.core.arrays import Floats, Ints
from floorfix.core.capture import Capture
from floorfix.core.method import State
from floorfix.published.jvwl.svm import PointSvm
from floorfix.published.places import Places


@dataclass(frozen=True, eq=False)
class Areas:
    svm: PointSvm
    of_point: Ints  # (reference points,) the area of each
    of_place: Ints  # (places with photos,) the area of the nearest reference point
    best: int  # how many are searched: the paper's J*

    @classmethod
    def fit(cls, captures: Sequence[Capture], places: Places, per_floor: int, best: int) -> Self:
        svm = PointSvm.fit(captures)
        of_point = partition(svm.points, per_floor)
        return cls(svm, of_point, of_point[svm.points.nearest(places.floor, places.xy)[:, 0]], best)

    def choose(self, query: Capture) -> Floats | None:
        """Return for each place the likelihood of its area, or 0 outside the best areas."""
        likelihoods = self.svm.likelihoods(query.scan)
        if likelihoods is None:
            return None
        return best_areas(likelihoods, self.of_point, self.of_place, self.best)

    def state(self) -> State:
        return vars(self) | {"svm": self.svm.state()}

    @classmethod
    def restore(cls, state: State) -> Self:
        return cls(PointSvm.restore(state["svm"]), state["of_point"], state["of_place"], state["best"])


def partition(points: Places, per_floor: int) -> Ints:
    """Divide each floor's reference points into compact areas."""
    area = np.zeros(len(points), int)
    for index, floor in enumerate(np.unique(points.floor)):
        here = points.floor == floor
        clusters = KMeans(min(per_floor, here.sum()), random_state=0).fit_predict(points.xy[here])
        area[here] = index * per_floor + clusters
    return area


def best_areas(likelihoods: Floats, of_point: Ints, of_place: Ints, count: int) -> Floats:
    of_area = np.bincount(of_point, likelihoods).astype(float)  # equation 3
    photographed = np.unique(of_place)
    chosen = photographed[np.argsort(-of_area[photographed], kind="stable")[:count]]  # equations 4 and 5
    return of_area[of_place] * np.isin(of_place, chosen)  # equations 6 and 8
