"""Trials that calibrate a published method: it is trained again, without a part of the survey."""

from collections.abc import Callable
from contextlib import suppress
from math import ceil
from typing import TypeVar

from floorfix.core.belief import Trial
from floorfix.core.capture import Capture
from floorfix.core.errors import FloorfixError
from floorfix.core.holdout import splits
from floorfix.core.method import Method
from floorfix.core.progress import progress

MOST_TRIALS = 200  # enough to place a 95th percentile

Trained = TypeVar("Trained", bound=Method)


def with_trials(
    train: Callable[[list[Capture]], Trained], captures: list[Capture]
) -> tuple[Trained, list[Trial]]:
    method, trials = train(captures), []
    for kept, held in splits(captures)[:1]:
        with suppress(FloorfixError):  # too little of a small survey is left to train on
            understudy = train([captures[index] for index in kept])
            for index in progress(held[:: ceil(len(held) / MOST_TRIALS)], "Trying held-out captures"):
                with suppress(FloorfixError):  # this capture lacks a signal that the method needs
                    trials.append(Trial(captures[index], understudy.believe(captures[index])))
    return method, trials
