"""Fixes compared with the truth. Every query counts, so a method cannot gain by declining the hard ones."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any, NamedTuple

import numpy as np

from floorfix.core.arrays import Floats, Mask
from floorfix.core.capture import Capture, positions
from floorfix.core.fix import Fix
from floorfix.evaluation.coverage import gaps, sensed
from floorfix.site.layout import Layout

KS = (1, 2, 3, 5, 10)  # metres for CDF@k, and matches for Recall@k, as in the GLN paper
STOREY = 4.0  # metres between floors, where the survey gives no heights
SAME_PLACE = 0.5  # metres: half of the GLN paper's grid, on which a match is then right only if it is exact
ROUNDING = 0.002  # metres: fixes are rounded to millimetres, which must not push an error of k past k


class Errors(NamedTuple):
    """One entry for each query. One with no position stands at the survey's centre, on a wrong floor."""

    horizontal: Floats  # metres
    spatial: Floats  # metres, with the height
    right_floor: Mask
    answered: Mask
    radius: Floats  # metres, NaN without a position
    heading: Floats  # degrees, NaN unless both the truth and the fix have one


@dataclass(frozen=True, slots=True)
class Summary:
    mean: float
    median: float
    p95: float

    @classmethod
    def of(cls, values: Floats) -> "Summary | None":
        values = values[~np.isnan(values)]
        return cls(float(values.mean()), *np.percentile(values, [50, 95]).tolist()) if len(values) else None


@dataclass(frozen=True, slots=True)
class Score:
    """Lengths are metres and shares run from 0 to 1. A figure that no query bears on is None."""

    queries: int
    answered: float
    floor_accuracy: float
    error_2d: Summary
    error_3d: Summary
    error_2d_right_floor: Summary | None
    error_2d_answered: Summary | None
    heading_error: Summary | None  # degrees
    metre_level: float  # within a metre, on the right floor
    cdf: dict[int, float]  # within k metres, horizontally
    recall: dict[int, float]  # the nearest place of the survey is among the first k matches
    radius: Summary | None  # of the answers
    radius_coverage: float | None  # of the answers
    seconds_per_query: float | None

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)


def score(
    queries: Sequence[Capture], fixes: Sequence[Fix], layout: Layout, seconds: float | None = None
) -> Score:
    """Score one or more queries that have positions. `seconds` is the time that all of them took."""
    error = errors(queries, fixes, layout)
    flat, answered = error.horizontal, error.answered
    error_2d, error_3d = Summary.of(flat), Summary.of(error.spatial)
    assert error_2d and error_3d, "there is nothing to score"
    return Score(
        queries=len(queries),
        answered=float(answered.mean()),
        floor_accuracy=float(error.right_floor.mean()),
        error_2d=error_2d,
        error_3d=error_3d,
        error_2d_right_floor=Summary.of(flat[error.right_floor]),
        error_2d_answered=Summary.of(flat[answered]),
        heading_error=Summary.of(error.heading),
        metre_level=float(np.mean(error.right_floor & (flat <= 1 + ROUNDING))),
        cdf={k: float(np.mean(flat <= k + ROUNDING)) for k in KS},
        recall=recall(queries, fixes, layout),
        radius=Summary.of(error.radius[answered]),
        radius_coverage=float(np.mean((flat <= error.radius)[answered])) if answered.any() else None,
        seconds_per_query=None if seconds is None else seconds / len(queries),
    )


def errors(queries: Sequence[Capture], fixes: Sequence[Fix], layout: Layout) -> Errors:
    def column(records: Sequence[Capture | Fix], name: str) -> Floats:
        return np.array([getattr(record, name) for record in records], float)

    def level(floors: Floats) -> Floats:
        elevations = {number: floor.elevation for number, floor in layout.floors.items()}
        return np.array([elevations.get(number, np.nan) for number in floors.tolist()])

    floor, xy = positions(queries)
    guess, guessed_floor = np.c_[column(fixes, "x"), column(fixes, "y")], column(fixes, "floor")
    horizontal = np.hypot(*(np.where(np.isnan(guess), layout.xy.mean(0), guess) - xy).T)
    rise = column(fixes, "z") - column(queries, "z")
    for estimate in level(guessed_floor) - level(floor * 1.0), STOREY * (guessed_floor - floor), STOREY:
        rise = np.where(np.isnan(rise), estimate, rise)
    return Errors(
        horizontal=horizontal,
        spatial=np.hypot(horizontal, rise),
        right_floor=guessed_floor == floor,
        answered=np.array([fix.status == "ok" for fix in fixes]),
        radius=column(fixes, "radius"),
        heading=abs((column(fixes, "heading") - column(queries, "heading") + 180) % 360 - 180),
    )


def recall(queries: Sequence[Capture], fixes: Sequence[Fix], layout: Layout) -> dict[int, float]:
    """A match is right if it is within SAME_PLACE of being the nearest capture on the query's floor."""
    floor, xy = positions(queries)
    row_of = {name: row for row, name in enumerate(layout.ids)}
    has_signals = sensed(layout)
    # Only a zero-shot method can match a place that has no signals.
    zero_shot = not all(has_signals[row_of[name]] for fix in fixes for name in fix.matches)
    reach = gaps(layout, has_signals | zero_shot, floor, xy) + SAME_PLACE
    first_right = np.full(len(queries), np.inf)
    for query, fix in enumerate(fixes):
        rows = np.array([row_of[name] for name in fix.matches], int)
        near = np.hypot(*(layout.xy[rows] - xy[query]).T) <= reach[query]
        if (right := near & (layout.floor[rows] == floor[query])).any():
            first_right[query] = right.argmax() + 1
    listed = max(len(fix.matches) for fix in fixes)
    return {k: float(np.mean(first_right <= k)) for k in KS if k <= listed}
