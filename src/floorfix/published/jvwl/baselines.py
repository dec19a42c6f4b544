"""The two baselines of the JVWL paper. Neither needs torch."""

from dataclasses import dataclass
from typing import Self

import cv2
import numpy as np

from floorfix.core.arrays import Ints, Pixels
from floorfix.core.belief import Belief, Trial
from floorfix.core.capture import Capture, Photo
from floorfix.core.errors import FloorfixError
from floorfix.core.method import Settings, State
from floorfix.core.progress import progress
from floorfix.core.survey import Survey
from floorfix.published.jvwl.areas import Areas
from floorfix.published.jvwl.catalogue import catalogue, photos_of
from floorfix.published.jvwl.svm import PointSvm
from floorfix.published.options import AreaOptions, Options
from floorfix.published.photos import picture
from floorfix.published.places import Places
from floorfix.published.scans import UNHEARD
from floorfix.published.trials import with_trials

SIDE, KEYPOINTS = 256, 300  # of each photo; the side allows about 590 by 440 pixels
RATIO = 0.8  # Lowe's test: a match is this much nearer than the next best


@dataclass(frozen=True)
class Svm:
    """Baseline 1: the likeliest reference point, from WiFi alone."""

    svm: PointSvm

    @classmethod
    def fit(cls, survey: Survey, settings: Settings) -> tuple[Self, list[Trial]]:
        Options.parse(settings.options)
        scanned = [capture for capture in survey.captures if capture.scan]
        return with_trials(lambda captures: cls(PointSvm.fit(captures)), scanned)

    def believe(self, query: Capture) -> Belief:
        likelihoods = self.svm.likelihoods(query.scan)
        return UNHEARD if likelihoods is None else self.svm.points.belief(likelihoods, "wifi")

    def state(self) -> State:
        return self.svm.state()

    @classmethod
    def restore(cls, state: State, settings: Settings) -> Self:
        return cls(PointSvm.restore(state))


@dataclass(frozen=True, eq=False)
class WifiThenMatch:
    """For baseline 2: WiFi settles the area, and the place in it with the most SIFT matches wins."""

    areas: Areas
    places: Places
    place: Ints  # (photos,) where each was taken
    ends: Ints  # (photos + 1,) where each photo's descriptors start and end
    descriptors: Pixels  # (keypoints, 128)

    @classmethod
    def fit(cls, survey: Survey, settings: Settings) -> tuple["WifiThenMatch", list[Trial]]:
        options = AreaOptions.parse(settings.options)
        if not any(capture.scan for capture in survey.captures):
            raise FloorfixError("this method needs WiFi scans, and the survey has none")
        described = {
            photo: sift(photo) for photo in progress(catalogue(survey.captures)[1], "Finding features")
        }

        def learn(captures: list[Capture]) -> "WifiThenMatch":
            places, photos, place = catalogue(captures)
            found = [described[photo] for photo in photos]
            areas = Areas.fit(captures, places, options.areas, options.best_areas)
            return cls(areas, places, place, np.cumsum([0, *map(len, found)]), np.concatenate(found))

        return with_trials(learn, [capture for capture in survey.captures if capture.photos or capture.scan])

    def believe(self, query: Capture) -> Belief:
        views = [sift(photo) for photo in photos_of(query)]
        likelihood = self.areas.choose(query)
        if likelihood is None:
            return UNHEARD
        counts = np.zeros((len(self.places), len(views)))
        for photo in np.flatnonzero(likelihood[self.place]):
            stored, place = self.descriptors[self.ends[photo] : self.ends[photo + 1]], self.place[photo]
            counts[place] = np.maximum(counts[place], [count_matches(view, stored) for view in views])
        return self.places.belief(np.where(likelihood > 0, counts.sum(axis=1), -np.inf), "both")

    def state(self) -> State:
        return vars(self) | {"areas": self.areas.state(), "places": vars(self.places)}

    @classmethod
    def restore(cls, state: State, settings: Settings) -> Self:
        rebuilt: State = {"areas": Areas.restore(state["areas"]), "places": Places(**state["places"])}
        return cls(**state | rebuilt)


def sift(photo: Photo) -> Pixels:
    grey = np.asarray(picture(photo, SIDE).convert("L"))
    found = cv2.SIFT.create(KEYPOINTS).detectAndCompute(grey, None)[1]
    return np.empty((0, 128), np.uint8) if found is None else found.astype(np.uint8)


def count_matches(query: Pixels, stored: Pixels) -> int:
    """Count the stored descriptors that some query descriptor picks out clearly."""
    if len(stored) < 2:
        return 0
    a, b = query.astype(np.float32), stored.astype(np.float32)
    squared = (a * a).sum(axis=1)[:, None] - 2 * a @ b.T + (b * b).sum(axis=1)
    best, second = np.partition(squared, 1, axis=1)[:, :2].T
    return len(np.unique(squared.argmin(axis=1)[best < RATIO**2 * second]))
