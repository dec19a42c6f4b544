"""Learn a survey: map parts of it, try the held-out scans on those maps, then map it all."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
from threadpoolctl import threadpool_limits

from floorfix.core.arrays import Floats
from floorfix.core.belief import Trial
from floorfix.core.capture import Capture, positions, stacked
from floorfix.core.errors import FloorfixError
from floorfix.core.holdout import Split, splits, spots
from floorfix.core.survey import Survey
from floorfix.radio.fingerprints import Fingerprints
from floorfix.radio.floors import FloorClassifier
from floorfix.radio.locator import Evidence, WifiLocator
from floorfix.radio.mapping import draw_map, index_scans
from floorfix.radio.radio_map import NOWHERE
from floorfix.radio.wear import worn
from floorfix.radio.weights import USUAL, Lesson, learn

TRIALS = 1000
READINGS = 1_200_000  # to map for the trials, about: a survey with so many has enough to try in one split
COVERED = 0.85  # the map reaches so far beyond the survey that this share of held-out scans lie on it
REACH = (1.0, 7.0)  # metres, least and most: farther out, the map knows nothing
SPACING = (1.0, 2.5)  # metres between its places, least and most
ON_MAP = 0.05  # a truth that no candidate place is this near to, about two spacings, was missed


def train(survey: Survey) -> tuple[WifiLocator, list[Trial]]:
    captures = [capture for capture in survey.captures if capture.scan]
    if not captures:
        raise FloorfixError("the survey has no WiFi scans")
    floor, xy = positions(captures)
    origin = xy.mean(axis=0)
    prints, address = Fingerprints.of(
        [capture.scan for capture in captures if capture.scan], floor, xy - origin
    )
    prints, worth = prints.levelled()
    usual_worth = float(np.median(prints.level.sign() @ worth))
    parts = splits(captures)
    reach = _reach(prints, parts)
    spacing = float(np.clip(0.8 * reach, *SPACING))

    def locator(scans: np.ndarray, label: str) -> WifiLocator:
        some = prints.only(scans)
        known = np.unique(some.level.indices)
        some = replace(some, level=some.level[:, known])
        radio_map = draw_map(some, worth[known], spacing, reach, label)
        neighbours = index_scans(some, worth[known])
        ids = [captures[scan].id for scan in scans]
        return WifiLocator(
            address[known],
            worth[known],
            radio_map,
            neighbours,
            FloorClassifier.fit(some, worth[known]),
            origin,
            ids,
            usual_worth,
            USUAL,
            1.0,
        )

    with threadpool_limits(1):  # the matrices are small; the cores share out the access points instead
        parts = parts[: max(1, READINGS // prints.level.nnz)]
        tried = [
            (captures[row], evidence._replace(scans=kept[evidence.scans]))
            for number, (kept, held) in enumerate(parts, 1)
            for row, evidence in _try(
                locator(kept, f"Testing WiFi {number}/{len(parts)}"), captures, held, TRIALS // len(parts)
            )
        ]
        lessons = [_lesson(truth, evidence, origin, spacing) for truth, evidence in tried]
        lessons = [lesson for lesson in lessons if lesson.truth.max() > ON_MAP]
        weights = learn(lessons, len(set(spots([truth for truth, _ in tried]))))
        doubt = (len(tried) - len(lessons) + 1) / (len(tried) + 2)
        whole = replace(locator(np.arange(len(captures)), "Mapping WiFi"), weights=weights, doubt=doubt)
    return whole, [Trial(truth, whole.conclude(evidence)) for truth, evidence in tried]


def _reach(prints: Fingerprints, parts: Sequence[Split]) -> float:
    gaps = [
        prints.only(kept).spots.query(stacked(prints.floor[held], prints.xy[held]))[0] for kept, held in parts
    ]
    return float(np.clip(np.quantile(np.concatenate(gaps), COVERED), *REACH)) if gaps else REACH[1]


def _try(
    locator: WifiLocator, captures: Sequence[Capture], held: np.ndarray, count: int
) -> Iterator[tuple[int, Evidence]]:
    random = np.random.default_rng(held[0])
    for row in random.permutation(held)[:count].tolist():
        scan, elsewhere = captures[row].scan, captures[int(random.integers(len(captures)))].scan
        assert scan and elsewhere
        heard, _ = locator.hear(worn(scan, elsewhere, random))
        if len(heard.source):
            yield row, locator.weigh(heard)


def _lesson(truth: Capture, evidence: Evidence, origin: Floats, spacing: float) -> Lesson:
    apart = abs(evidence.place - complex(truth.x - origin[0], truth.y - origin[1])) / (0.8 * spacing)
    near = (
        np.exp(-np.minimum(apart**2 / 2, 30)) * (evidence.floor == truth.floor) * (evidence.prior > NOWHERE)
    )
    return Lesson(evidence.terms, evidence.prior, evidence.shortness, near)
