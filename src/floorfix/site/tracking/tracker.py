"""A walk's captures, one after another or all at once."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from math import nan
from typing import TYPE_CHECKING, Literal, NamedTuple

import numpy as np

from floorfix.core.belief import Belief
from floorfix.core.capture import Capture, Odometry, Photo
from floorfix.core.estimate import estimate
from floorfix.core.fix import Fix
from floorfix.core.scan import Scan
from floorfix.site.layout import Layout
from floorfix.site.tracking.filter import Forecast, correct, forecast, reduced
from floorfix.site.tracking.ground import Ground
from floorfix.site.tracking.memory import MOST_PLACES, Memory
from floorfix.site.tracking.motion import next_step, observed, scan_lag

if TYPE_CHECKING:
    from floorfix.site.site import Site

BOTH = 0.75  # of the two directions' leads together: more than half, since each filter understates the speed
PERSISTENT = 0.25  # errors persist along a walk, so no number of captures removes this share of a radius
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
        self._memory, _, belief, lead = _advance(self._memory, query, alone, ground)
        return self._site.answer(_answer(belief, lead, alone), best_guess=best_guess)

    def state(self) -> str:
        return self._memory.text()


def follow(
    layout: Layout, queries: Sequence[Capture], beliefs: Sequence[Belief], mode: Literal["live", "smooth"]
) -> list[Belief]:
    """Track each walk. To smooth it, go backwards too, and join that forecast to each forward belief."""
    ground, walks, followed = Ground.of(layout), defaultdict(list), list(beliefs)
    for row, query in enumerate(queries):
        if not query.problem:
            walks[query.walk, query.device].append(row)
    for rows in walks.values():
        memory, forward = Memory(), {}
        for row in rows:
            forward[row] = step = _advance(memory, queries[row], beliefs[row], ground)
            memory, followed[row] = step.memory, _answer(step.belief, step.lead, beliefs[row])
        memory = Memory(memory.walk.anew())
        for row in reversed(rows) if mode == "smooth" else ():
            memory, ahead, _, back = _advance(memory, queries[row], beliefs[row], ground)
            if ahead is not None and len(past := forward[row].belief):
                joined = _believed(*correct(ahead, past, ground), past)
                followed[row] = _answer(joined, (forward[row].lead - back) * BOTH, beliefs[row])
    return followed


class _Advance(NamedTuple):
    memory: Memory
    ahead: Forecast | None  # before this capture; None at the start of a walk
    belief: Belief
    lead: complex  # how far the walker has gone since the signals were sensed


def _advance(memory: Memory, query: Capture, alone: Belief, ground: Ground) -> _Advance:
    step = next_step(memory.walk, query)
    places = memory.places[np.isin(memory.places["floor"], ground.floors)]
    if step.driven != memory.walk.driven:
        places["rate"], places["covariance"], places["rate_variance"] = 0, 0, step.unknown_rate
    ahead = forecast(places, step) if len(places) else None
    walk = observed(memory.walk, query, alone, step.driven)
    if len(alone):
        start = Forecast(places, places["position"], step.unknown_rate)
        places, agreement = correct(ahead or start, alone, ground)
        belief = _believed(places, agreement, alone) if ahead else alone
        if step.driven:  # odometry's frame is turned, not stretched
            places["rate"] /= np.where(abs(places["rate"]) > 0.5, abs(places["rate"]), 1)
    elif ahead:
        places = ahead.places
        sure = step.driven and places["weight"] @ places["variance"] < FARTHEST_GUESS**2
        belief = _believed(places, 1, replace(alone, basis="odometry")) if sure else alone
    else:
        belief = alone
    lead = places["weight"] @ places["rate"] * step.drive * scan_lag(memory.walk, query)
    return _Advance(Memory(walk, reduced(places, MOST_PLACES)), ahead, belief, complex(lead))


def _believed(places: np.ndarray, agreement: float, alone: Belief) -> Belief:
    """The first places are those of `alone`. Weak evidence is enough if the track confirms it."""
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


def _answer(tracked: Belief, lead: complex, alone: Belief) -> Belief:
    if tracked is alone or not len(alone):
        return tracked
    spread = np.hypot(tracked.spread, PERSISTENT * estimate(alone).radius)
    return replace(tracked, xy=np.add(tracked.xy, (lead.real, lead.imag)), spread=spread)
