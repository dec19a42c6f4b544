"""A second opinion on the floor: logistic regression on which access points are loud.

The map and the neighbours both judge by one small area. This pools a whole floor, and so errs differently.
"""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Self

import numpy as np

from floorfix.core.arrays import Floats, Ints
from floorfix.radio.readings import Heard, strength
from floorfix.radio.wear import JITTER, OFFSET

if TYPE_CHECKING:
    from floorfix.radio.fingerprints import Fingerprints

LESSONS = 10_000, 20_000  # scans to learn from, least and most; a small survey's repeat, worn anew
MOST_LOST = 0.85  # of the readings of one of them
FREEDOM = 10.0  # scikit-learn's C
WORTH = 1.5  # of its log odds beside the others'; worn lessons make them timid
SUREST = 1e-3


@dataclass(frozen=True, slots=True, eq=False)
class FloorClassifier:
    floors: Ints  # sorted
    weights: Floats  # (access points, floors)

    @classmethod
    def fit(cls, prints: "Fingerprints", worth: Floats) -> Self:
        from sklearn.linear_model import LogisticRegression
        from sklearn.preprocessing import normalize

        floors, random = np.unique(prints.floor), np.random.default_rng(0)
        if len(floors) == 1:
            return cls(floors, np.zeros((len(worth), 1), np.float32))
        rows = np.resize(random.permutation(len(prints.floor)), np.clip(len(prints.floor), *LESSONS))
        rows = np.r_[rows, np.unique(prints.floor, return_index=True)[1]]
        table = prints.level[rows]
        offset, lost = (
            each.repeat(np.diff(table.indptr))
            for each in (random.normal(0, OFFSET, len(rows)), random.uniform(0, MOST_LOST, len(rows)))
        )
        level = random.normal(table.data + offset, JITTER).clip(1)
        table.data = strength(level) * np.sqrt(worth[table.indices]) * (random.random(len(level)) > lost)
        # Balanced, since the number of scans on a floor says nothing of where visitors are.
        model = LogisticRegression(
            C=FREEDOM, fit_intercept=False, class_weight="balanced", tol=1e-3, max_iter=500
        )
        weights = model.fit(normalize(table), prints.floor[rows]).coef_.T
        return cls(floors, (weights if len(floors) > 2 else weights * (0, 1)).astype(np.float32, order="C"))

    def odds(self, heard: Heard, floor: Ints) -> Floats:
        """Return what to add to the log odds of places on these (places,) floors."""
        loud = strength(heard.level) * np.sqrt(heard.weight)
        odds = loud @ self.weights[heard.source] / np.sqrt(loud @ loud)
        chance = np.exp(odds - odds.max())
        return WORTH * np.log(chance / chance.sum() + SUREST)[self.floors.searchsorted(floor)]
