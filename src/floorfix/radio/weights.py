"""How much each kind of evidence counts, learned from scans that were held out of the survey."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from floorfix.core.arrays import Floats

# One row for a full scan, and one that is added as far as a scan is short. The columns are the terms of
# `RadioMap.match`, then those of `Alike.terms`. Fitted to held-out parts of seven public surveys together.
USUAL = np.array(
    [
        [-0.42, 0.64, -0.56, -1.25, 2.99, 0.92, -0.81, 0.12, 0.95, 0.95],
        [-1.43, -0.52, -0.70, -1.22, 0.32, -1.09, 1.92, -0.03, -1.13, -0.51],
    ],
    np.float32,
)
USUAL_WORTH = 50  # held-out spots: a survey with more leans on its own trials, and one with fewer on USUAL
# A held-out spot leaves a hole in the survey just where the truth is, which understates the nearest scans.
VOTE_BONUS = 0.2
VOTE = 7  # its column
SHARPEN = 2.2  # most trials are worn scans, so the fit is more timid than a common scan needs
NEWTON_STEPS = 12
PLACES_A_LESSON = 192  # the likeliest; the others add nothing to the fit


class Lesson(NamedTuple):
    """The evidence about one held-out scan, and the right answer."""

    terms: Floats  # (terms, places)
    prior: Floats  # (places,)
    shortness: float  # from 0 for a very full scan to 1 for an empty one
    truth: Floats  # (places,) 1 at the true position, and falling off around it


def score(weights: Floats, terms: Floats, shortness: float) -> Floats:
    """Return each place's log odds."""
    return (weights[0] + shortness * weights[1]) @ terms


def learn(lessons: Sequence[Lesson], spots: int) -> Floats:
    """Fit a conditional logit model, held near USUAL, to lessons from so many distinct spots."""
    weights = fit(lessons, USUAL_WORTH / spots) if lessons else USUAL.copy()
    weights[0, VOTE] += VOTE_BONUS
    return SHARPEN * weights


def fit(lessons: Sequence[Lesson], restraint: float) -> Floats:
    terms, prior, truth = map(np.array, zip(*map(_likeliest, lessons)))
    flat, usual = terms.reshape(-1, USUAL.size), USUAL.ravel()
    stiffness = restraint * flat.var(axis=0) + 1e-3
    wanted = truth.ravel() @ flat / len(terms)

    def judge(weights: Floats) -> tuple[float, Floats]:
        odds = terms @ weights + prior
        odds = np.maximum(odds - odds.max(axis=1, keepdims=True), -30)
        odds -= np.log(np.exp(odds).sum(axis=1, keepdims=True))
        return stiffness @ (weights - usual) ** 2 / 2 - (truth * odds).sum() / len(terms), np.exp(odds)

    weights, (loss, chance) = usual, judge(usual)
    for _ in range(NEWTON_STEPS):
        mean = (chance[:, None] @ terms)[:, 0]
        covariance = ((flat * chance.reshape(-1, 1)).T @ flat - mean.T @ mean) / len(terms)
        curvature = covariance + np.diag(stiffness)
        step = np.linalg.solve(curvature, mean.mean(axis=0) - wanted + stiffness * (weights - usual))
        tries = ((weights - step / 2**halved, *judge(weights - step / 2**halved)) for halved in range(4))
        if (better := next((tried for tried in tries if tried[1] < loss - 1e-3), None)) is None:
            break
        weights, loss, chance = better
    return weights.reshape(USUAL.shape).copy()


def _likeliest(lesson: Lesson) -> tuple[Floats, Floats, Floats]:
    """Return the (places, weights) terms, the prior and the truth, at the same number of places for each."""
    odds = score(USUAL, lesson.terms, lesson.shortness) + lesson.prior + 100 * (lesson.truth > 0.05)
    kept = np.resize(np.argsort(-odds, kind="stable"), PLACES_A_LESSON)
    terms = lesson.terms[:, kept].T - lesson.terms[:, kept].mean(axis=1)
    return (
        np.c_[terms, terms * lesson.shortness],
        lesson.prior[kept],
        lesson.truth[kept] / lesson.truth[kept].sum(),
    )
