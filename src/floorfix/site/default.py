"""The default method: each signal gives a belief, and the beliefs are multiplied."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from floorfix.core.belief import Belief, Trial
from floorfix.core.capture import Capture, positions
from floorfix.core.errors import FloorfixError
from floorfix.core.method import Settings, State
from floorfix.core.survey import Survey
from floorfix.radio.locator import WifiLocator
from floorfix.site.fusion import fuse
from floorfix.site.layout import surveyed_area
from floorfix.vision.locator import POSE, PhotoLocator

SAME_PLACE = 1.5  # metres: a scan taken this near a photo can stand in for one taken with it


@dataclass(frozen=True)
class DefaultMethod:
    wifi: WifiLocator | None
    photos: PhotoLocator | None
    area: float

    def believe(self, query: Capture) -> Belief:
        heard = seen = None
        if query.scan is not None:
            heard = self.wifi.believe(query) if self.wifi else Belief.unknown("the survey has no WiFi scans")
        if query.photos:
            # WiFi only suggests where else to look; it is counted once, in the product.
            seen = (
                self.photos.believe(query, heard)
                if self.photos
                else Belief.unknown("the survey has no photos")
            )
        if seen is not None and heard is not None:
            exact = None
            if self.wifi and query.scan and len(heard) and seen.basis == POSE:
                exact = self.wifi.density(query.scan, seen.floor, seen.xy)
            return fuse(seen, heard, self.area, exact)
        alone = heard if seen is None else seen
        return Belief.unknown("the query has neither photos nor a WiFi scan") if alone is None else alone

    @classmethod
    def fit(cls, survey: Survey, settings: Settings) -> tuple[Self, list[Trial]]:
        if settings.options:
            raise FloorfixError(f"the default method has no options, but got {', '.join(settings.options)}")
        has_photos = any(capture.photos for capture in survey.captures)
        has_scans = any(capture.scan for capture in survey.captures)
        if not (has_photos or has_scans):
            raise FloorfixError("the survey has neither photos nor WiFi scans to learn from")
        photos, seen = PhotoLocator.fit(survey, settings) if has_photos else (None, [])
        wifi, heard = WifiLocator.fit(survey, settings) if has_scans else (None, [])
        area = surveyed_area(*positions(survey.captures))
        return cls(wifi, photos, area), [*seen, *heard, *_fused_trials(seen, heard, area)]

    def state(self) -> State:
        return {
            "wifi": self.wifi and self.wifi.state(),
            "photos": self.photos and self.photos.state(),
            "area": self.area,
            "about": {"encoder": self.photos.encoder_name} if self.photos else {},
        }

    @classmethod
    def restore(cls, state: State, settings: Settings) -> Self:
        return cls(
            state["wifi"] and WifiLocator.restore(state["wifi"], settings),
            state["photos"] and PhotoLocator.restore(state["photos"], settings),
            state["area"],
        )


def _fused_trials(seen: list[Trial], heard: list[Trial], area: float) -> list[Trial]:
    """Pair each photo trial with the nearest WiFi trial, which need not come from the same capture."""
    floor, xy = positions([trial.truth for trial in heard])
    fused = []
    for truth, belief in seen if heard else []:
        distance = np.where(floor == truth.floor, np.hypot(*(xy - (truth.x, truth.y)).T), np.inf)
        if distance.min() <= SAME_PLACE:
            fused.append(Trial(truth, fuse(belief, heard[distance.argmin()].belief, area)))
    return fused
