"""Honest radii and floor probabilities, learned from trials on held-out parts of the survey."""

from collections import defaultdict
from collections.abc import Sequence
from math import ceil, exp, log
from typing import NamedTuple

import numpy as np

from floorfix.core.arrays import Floats, Mask
from floorfix.core.belief import Trial
from floorfix.core.capture import positions
from floorfix.core.estimate import COVERAGE, Estimate, estimate
from floorfix.core.holdout import spots

CAUTION = 1.15  # how much wider radii are when there are too few trials to measure them
LEAST_STRETCH = 0.95  # trials share the survey's day, light and errors, so very good ones are not believed
FEWEST_SPOTS = 20  # fewer cannot show an error that happens once in twenty
SMALLEST_RADIUS = 0.1  # metres: no survey's positions are better than this
SUREST = 1 - 1e-4
POWERS = np.linspace(0.7, 1.2, 6)  # never flat: a scattered belief must always get a wider radius


class Calibration(NamedTuple):
    """radius = stretch × raw radius ^ power, and the floor's log odds = slope × raw log odds + bias."""

    stretch: float = CAUTION
    power: float = 1.0
    slope: float = 0.5
    bias: float = 0.0

    def radius(self, raw: float) -> float:
        return max(self.stretch * float(raw**self.power), LEAST_STRETCH * raw, SMALLEST_RADIUS)

    def floor_probability(self, raw: float) -> float:
        return 1 / (1 + exp(-self.slope * _log_odds(raw) - self.bias))


def calibrate(trials: Sequence[Trial]) -> dict[str, Calibration]:
    """Return a calibration for each kind of evidence that the trials hold."""
    groups = defaultdict(list)
    for trial in trials:
        if len(trial.belief) and not trial.belief.reason:
            groups[trial.belief.basis].append(trial)
    return {basis: _fit(group) for basis, group in groups.items()}


def _fit(trials: Sequence[Trial]) -> Calibration:
    truths = [trial.truth for trial in trials]
    floor, xy = positions(truths)
    guess = Estimate(*np.array([estimate(trial.belief) for trial in trials]).T)
    error = np.hypot(guess.x - xy[:, 0], guess.y - xy[:, 1])
    independent = int(spots(truths).max()) + 1
    radius = _fit_radius(np.maximum(guess.radius, 1e-3), error, independent)
    odds = np.array([_log_odds(raw) for raw in np.array(guess.floor_probability)])
    return Calibration(*radius, *_fit_floor(odds, floor == guess.floor, independent))


def _fit_radius(raw: Floats, error: Floats, independent: int) -> tuple[float, float]:
    """Conformal quantile regression: of the curves that cover the trials, take the tightest."""
    if independent < FEWEST_SPOTS:
        return CAUTION * max(1.0, float(np.quantile(error / raw, 0.9))), 1.0
    level = min(ceil((independent + 1) * COVERAGE) / independent, 1.0)
    curves = raw ** POWERS[:, None]
    stretches = np.quantile(error / curves, level, axis=1, method="higher")
    excess = error - stretches[:, None] * curves
    best = np.maximum(COVERAGE * excess, (COVERAGE - 1) * excess).mean(1).argmin()
    return float(stretches[best]), float(POWERS[best])


def _fit_floor(odds: Floats, right: Mask, independent: int) -> tuple[float, float]:
    """Logistic regression on a grid, held near the default by a prior that a few trials cannot outweigh."""
    slope, bias = (axis.ravel() for axis in np.meshgrid(np.linspace(0.1, 2, 20), np.linspace(-3, 3, 31)))
    margin = (slope[:, None] * odds + bias[:, None]) * np.where(right, 1, -1)
    loss = independent * np.logaddexp(0, -margin).mean(1) + 4 * (slope - Calibration().slope) ** 2 + bias**2
    return float(slope[loss.argmin()]), float(bias[loss.argmin()])


def _log_odds(probability: float) -> float:
    probability = min(probability, SUREST)
    return log(probability / (1 - probability))
