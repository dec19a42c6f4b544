"""A Gaussian sum filter: each place where the walker may be is a small Kalman filter of its own."""

from typing import NamedTuple

import numpy as np

from floorfix.core.belief import Belief
from floorfix.site.tracking.ground import Ground
from floorfix.site.tracking.memory import PLACE

JUMP = 0.05  # the chance at each step that the track is simply wrong, and the walker could be anywhere
LURCH, LURCH_SIZE = 0.1, 2.0  # the share of steps that are wilder than the rest, and by what factor
LEAST_DOUBT = 0.02
NEGLIGIBLE = 1e-9
APART = 20.0  # places more unlike than this are never merged


class Step(NamedTuple):
    """One move: position += rate × drive + noise, then rate = rate × keeps + noise."""

    drive: complex
    variance: float  # of the position's noise, along each axis
    keeps: float
    rate_variance: float  # of the rate's noise
    unknown_rate: float  # the variance of a rate about which nothing is known
    driven: bool  # whether the drive is odometry


class Forecast(NamedTuple):
    places: np.ndarray
    origin: np.ndarray  # (places,) the position before the step
    unknown_rate: float


def forecast(places: np.ndarray, step: Step) -> Forecast:
    """Move each place twice over: by a usual step, and by a wild one."""
    moved, wildness = np.tile(places, 2), np.repeat([1, LURCH_SIZE**2], len(places))
    origin, drive = moved["position"].copy(), step.drive
    moved["weight"] *= np.repeat([1 - LURCH, LURCH], len(places)) / places["weight"].sum()
    moved["position"] += moved["rate"] * drive
    moved["variance"] += (
        2 * (moved["covariance"] * drive.conjugate()).real
        + abs(drive) ** 2 * moved["rate_variance"]
        + wildness * step.variance
    )
    moved["covariance"] = step.keeps * (moved["covariance"] + drive * moved["rate_variance"])
    moved["rate"] *= step.keeps
    moved["rate_variance"] = step.keeps**2 * moved["rate_variance"] + wildness * step.rate_variance
    return Forecast(moved, origin, step.unknown_rate)


def correct(ahead: Forecast, belief: Belief, ground: Ground) -> tuple[np.ndarray, float]:
    """Multiply a forecast by a belief. Either may be wrong, so each one's places also survive alone.

    Returns a place for each of the belief's, then the forecast's own; and the chance that the two agree.
    """
    old, seen, noise = ahead.places, belief.xy @ (1, 1j), belief.spread**2
    fresh = np.zeros((1, len(belief)), PLACE)
    fresh["position"], fresh["variance"], fresh["rate_variance"] = seen, noise, ahead.unknown_rate
    doubt = max(belief.doubt, LEAST_DOUBT)

    # Kalman's update for every pair of an old place (rows) and a seen one (columns).
    variance, covariance = old["variance"][:, None], old["covariance"][:, None]
    gap, total = seen - old["position"][:, None], variance + noise
    pairs = np.zeros(gap.shape, PLACE)
    pairs["position"] = seen - gap * noise / total
    pairs["rate"] = old["rate"][:, None] + gap * covariance.conj() / total
    pairs["variance"] = variance * noise / total
    pairs["covariance"] = covariance * noise / total
    pairs["rate_variance"] = old["rate_variance"][:, None] - abs(covariance) ** 2 / total
    odds = old["weight"][:, None] * np.exp(-(abs(gap) ** 2) / (2 * total)) / (2 * np.pi * total)
    odds *= ground.climbing(old["floor"], old["position"], old["variance"], belief.floor)
    i, j = np.nonzero((old["floor"][:, None] == belief.floor) & (odds > 1e-3 * odds.max(axis=0, initial=0)))
    odds[i, j] *= ground.passing(
        belief.floor[j], ahead.origin[i], pairs["position"][i, j], pairs["variance"][i, j] ** 0.5
    )
    pairs["weight"] = (1 - JUMP) * (1 - doubt) * odds * ground.area * belief.weight
    fresh["weight"] = JUMP * (1 - doubt + NEGLIGIBLE) * belief.weight + 1e-300

    merged, unseen = _merge(np.concatenate([pairs, fresh])), old.copy()
    merged["floor"] = belief.floor
    unseen["weight"] *= (1 - JUMP) * doubt
    places = np.concatenate([merged, unseen])
    whole = places["weight"].sum()
    places["weight"] /= whole
    return places, float(pairs["weight"].sum() / whole)


def _merge(parts: np.ndarray) -> np.ndarray:
    """Replace each column of places by one with the same mean and covariance."""
    merged = np.zeros(parts.shape[1], PLACE)
    merged["weight"] = parts["weight"].sum(axis=0)
    share = parts["weight"] / merged["weight"]

    def mean(values: np.ndarray) -> np.ndarray:
        return (share * values).sum(axis=0)

    merged["position"], merged["rate"] = mean(parts["position"]), mean(parts["rate"])
    position, rate = parts["position"] - merged["position"], parts["rate"] - merged["rate"]
    merged["variance"] = mean(parts["variance"] + abs(position) ** 2 / 2)
    merged["rate_variance"] = mean(parts["rate_variance"] + abs(rate) ** 2 / 2)
    merged["covariance"] = mean(parts["covariance"] + position * rate.conj() / 2)
    return merged


def reduced(places: np.ndarray, count: int) -> np.ndarray:
    """Keep `count` places that cover the heavy and the distinct, and merge each other into its nearest."""
    places = places[places["weight"] > NEGLIGIBLE]
    if len(places) <= count:
        return places
    position, variance, weight = places["position"], places["variance"], places["weight"]
    total = variance[:, None] + variance
    sizes = np.log(total**2 / (4 * np.outer(variance, variance)))
    unlike = abs(position[:, None] - position) ** 2 / total + sizes
    unlike = np.where(places["floor"][:, None] == places["floor"], np.minimum(unlike, APART), APART)
    picked, nearest, claim = [], np.full(len(places), APART), weight**0.5
    for _ in range(count):
        picked.append((claim * nearest).argmax())
        nearest = np.minimum(nearest, unlike[picked[-1]])
    kept = np.unique(picked)
    parts = np.tile(places[:, None], len(kept))
    joins = np.where(nearest < APART, unlike[:, kept].argmin(axis=1), -1)
    parts["weight"] *= joins[:, None] == np.arange(len(kept))
    parts["weight"][kept, np.arange(len(kept))] = weight[kept]
    merged = _merge(parts)
    merged["floor"] = places["floor"][kept]
    return merged
