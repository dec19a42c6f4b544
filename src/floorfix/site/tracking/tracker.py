"""A walk's captures, one after another or all at once."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from math import nan
from typing import TYPE_CHECKING, Literal

import numpy as np

from floorfix.core.belief import Belief
from floorfix.core.capture import Capture, Odometry, Photo
from floorfix.core.estimate import estimate
from floorfix.core.fix import Fix
from floorfix.core.scan import Scan
from floorfix.site.layout import Layout
from floorfix.site.tracking.filter import Forecast, correct, forecast, reduced
from floorfix.site.tracking.ground import Ground
from floorfix.site.tracking.memory import MOST_PLACES, PLACE, Memory
from floorfix.site.tracking.motion import next_step, observed

if TYPE_CHECKING:
    from floorfix.site.site import Site

# Errors persist along a walk, so a capture says less that is new than it would alone.
NEWS = 0.7  # the power to which its weights are raised
PERSISTENT = 0.2  # the share of its radius that no number of captures removes
FARTHEST_GUESS = 3.0  # metres of deviation up to which odometry alone may answer


class Tracker:
    """One device's walk. `state()` is a short text; pass it back to go on, in any process."""

    def __init__(self, site: "Site", state: str | None = None) -> None:
        self._site = site
        self._memory = Memory.parse(state) if state else Memory()

    def update(
        self,
        photos: Sequence[Photo | str] | Photo | str = (),
        wifi: Mapping[str, float] | Scan | None = None,
        *,
        time: float | None = None,
        odometry: Odometry | tuple[float, float, float] | None = None,
        best_guess: bool = False,
    ) -> Fix:
        """Answer the walk's next capture. `time` is in seconds, and `odometry` is x, y and heading."""
        query = replace(
            Capture.query(photos, wifi),
            time=nan if time is None else time,
            odometry=None if odometry is None else Odometry(*odometry),
        )
        ground, alone = Ground.of(self._site.layout), self._site.believe(query)
        self._memory, _, belief = _advance(self._memory, query, alone, ground)
        return self._site.answer(belief, best_guess=best_guess)

    def state(self) -> str:
        return self._memory.text()


def follow(
    layout: Layout, queries: Sequence[Capture], beliefs: Sequence[Belief], mode: Literal["live", "smooth"]
) -> list[Belief]:
    """Track each walk. To smooth it, go backwards too, and join that forecast to each forward answer."""
    ground, walks, followed = Ground.of(layout), defaultdict(list), list(beliefs)
    for row, query in enumerate(queries):
        if not query.problem:
            walks[query.walk, query.device].append(row)
    for rows in walks.values():
        memory = Memory()
        for row in rows:
            memory, _, followed[row] = _advance(memory, queries[row], beliefs[row], ground, mode == "live")
        memory = Memory(memory.walk.anew())
        for row in reversed(rows) if mode == "smooth" else ():
            memory, ahead, _ = _advance(memory, queries[row], beliefs[row], ground)
            if len(past := followed[row]):
                joined = past if ahead is None else _believed(*correct(ahead, past, ground), past)
                followed[row] = _widened(joined, beliefs[row])
    return followed


def _advance(
    memory: Memory, query: Capture, alone: Belief, ground: Ground, final: bool = True
) -> tuple[Memory, Forecast | None, Belief]:
    """Return the new memory, the forecast before this capture, and the belief after it."""
    step, places = (
        next_step(memory.walk, query),
        memory.places[np.isin(memory.places["floor"], ground.floors)],
    )
    if step.driven != memory.walk.driven:
        places["rate"], places["covariance"], places["rate_variance"] = 0, 0, step.unknown_rate
    ahead = forecast(places, step) if len(places) else None
    walk = observed(memory.walk, query, alone, step.driven)
    if not len(alone):
        places = places if ahead is None else reduced(ahead.places, MOST_PLACES)
        sure = step.driven and len(places) and places["weight"] @ places["variance"] < FARTHEST_GUESS**2
        return (
            Memory(walk, places),
            ahead,
            _believed(places, 1, replace(alone, basis="odometry")) if sure else alone,
        )
    news = alone.weight**NEWS
    start = Forecast(np.empty(0, PLACE), np.empty(0, complex), step.unknown_rate)
    places, agreement = correct(ahead or start, replace(alone, weight=news / news.sum()), ground)
    belief = alone if ahead is None else _believed(places, agreement, alone)
    return (
        Memory(walk, reduced(places, MOST_PLACES)),
        ahead,
        _widened(belief, alone) if final and ahead else belief,
    )


def _believed(places: np.ndarray, agreement: float, alone: Belief) -> Belief:
    """The first places are those of `alone`. Evidence too weak by itself is enough if the track bears it out."""
    unseen = np.full(len(places) - len(alone), nan)
    return replace(
        alone,
        floor=places["floor"].astype(int),
        xy=np.c_[places["position"].real, places["position"].imag],
        spread=np.sqrt(places["variance"]),
        weight=places["weight"] / places["weight"].sum(),
        heading=None if alone.heading is None else np.r_[alone.heading, unseen],
        reason="" if agreement > 0.5 else alone.reason,
    )


def _widened(belief: Belief, alone: Belief) -> Belief:
    return (
        replace(belief, spread=np.hypot(belief.spread, PERSISTENT * estimate(alone).radius))
        if len(alone)
        else belief
    )
