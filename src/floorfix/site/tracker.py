"""Following a walk: each capture's belief is combined with those around it."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any, Literal

import numpy as np

from floorfix.core.belief import Belief
from floorfix.core.capture import Capture, Odometry, Photo
from floorfix.core.errors import FloorfixError
from floorfix.core.fix import Fix
from floorfix.core.scan import Scan
from floorfix.site.fusion import fuse

if TYPE_CHECKING:
    from floorfix.site.site import Site

PLACES = 24
STRIDE = 2.0
JUMP = 0.02


class Tracker:
    """One device's walk. `state()` is small JSON; pass it back to go on, in any process."""

    def __init__(self, site: "Site", state: Any = None) -> None:
        self._site = site
        self._belief: Belief | None = None
        if state is not None:
            try:
                floor, x, y, spread, weight = np.array(state["places"], float).T
            except (KeyError, TypeError, ValueError, IndexError):
                raise FloorfixError("the tracking state is not one that a tracker gave") from None
            self._belief = Belief(floor.astype(int), np.c_[x, y], spread, weight)

    def update(
        self,
        photos: Sequence[Photo | str] | Photo | str = (),
        wifi: Mapping[str, float] | Scan | None = None,
        *,
        time: float | None = None,
        odometry: Odometry | None = None,
        best_guess: bool = False,
    ) -> Fix:
        belief = self.step(self._site.believe(Capture.query(photos, wifi)))
        return self._site.answer(belief, best_guess=best_guess)

    def step(self, belief: Belief) -> Belief:
        if belief.reason:
            return belief
        if self._belief is not None:
            moved = replace(self._belief, spread=np.hypot(self._belief.spread, STRIDE), doubt=JUMP)
            belief = replace(fuse(belief, moved, self._site.layout.area), basis=belief.basis)
        self._belief = belief.thinned(PLACES)
        return belief

    def state(self) -> Any:
        if (belief := self._belief) is None:
            return None
        return {"places": np.c_[belief.floor, belief.xy, belief.spread, belief.weight].tolist()}


def follow(
    site: "Site", queries: Sequence[Capture], beliefs: list[Belief], mode: Literal["live", "smooth"]
) -> list[Belief]:
    trackers = {query.walk: Tracker(site) for query in queries}
    return [trackers[query.walk].step(belief) for query, belief in zip(queries, beliefs)]
