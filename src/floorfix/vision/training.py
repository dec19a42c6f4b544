"""Learn a survey's photos, and try some of them against the rest."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from floorfix.core.belief import Trial
from floorfix.core.blas import one_blas_thread
from floorfix.core.capture import MAX_PHOTOS, Capture, positions
from floorfix.core.holdout import splits
from floorfix.core.method import Settings
from floorfix.core.parallel import in_threads
from floorfix.core.progress import progress
from floorfix.core.survey import Survey
from floorfix.vision.encoding.extractor import Extractor, load_features
from floorfix.vision.geometry.reconstruct import reconstruct
from floorfix.vision.locator import PhotoLocator
from floorfix.vision.retrieval.gallery import Gallery
from floorfix.vision.retrieval.views import VIEW
from floorfix.vision.retrieval.whitening import learn_vocabulary

GROUPS, GROUP = 24, 20  # of neighbouring photos, from which the vocabulary is learned
TRIALS = 150


def train(survey: Survey, settings: Settings) -> tuple[PhotoLocator, list[Trial]]:
    captures = [capture for capture in survey.captures if capture.photos]
    photos = [photo for capture in captures for photo in capture.photos]
    extractor = Extractor(settings)
    with one_blas_thread():
        files = list(progress(extractor.store(photos), "Encoding photos", len(photos)))
        vocabulary = learn_vocabulary(_groups(captures, files))
        views = np.empty(len(files), VIEW)
        for index, view in enumerate(
            in_threads(lambda file: vocabulary.describe(load_features(file)), files)
        ):
            views[index] = view
        gallery = Gallery.of(captures, views)
        scene = reconstruct(captures, gallery, survey.cameras)
        locator = PhotoLocator(extractor, vocabulary, gallery, scene, survey.cameras)
        return locator, _try(locator, captures)


def _groups(captures: Sequence[Capture], files: Sequence[Path]) -> list[list[np.ndarray]]:
    floor, xy = (
        part.repeat([len(capture.photos) for capture in captures], 0) for part in positions(captures)
    )
    seeds = np.linspace(0, len(files) - 1, min(GROUPS, len(files) // GROUP + 1)).astype(int)
    distances = (np.hypot(*(xy - xy[seed]).T) + 1e6 * (floor != floor[seed]) for seed in seeds)
    return [
        [load_features(files[photo]) for photo in distance.argsort(kind="stable")[:GROUP]]
        for distance in distances
    ]


def _try(locator: PhotoLocator, captures: Sequence[Capture]) -> list[Trial]:
    gallery, parts, random = locator.gallery, splits(captures), np.random.default_rng(0)
    tasks = []
    for kept, held in parts:
        allowed = np.isin(gallery.capture, kept)
        for row in random.permutation(held)[: TRIALS // len(parts)]:
            own = random.permutation(np.flatnonzero(gallery.capture == row))[:MAX_PHOTOS]
            tasks.append((captures[row], own[: 1 if len(tasks) % 2 else None], allowed))

    def attempt(task: tuple[Capture, np.ndarray, np.ndarray]) -> Trial:
        truth, photos, allowed = task
        return Trial(truth, locator.place(list(gallery.views[photos]), truth.device, None, allowed))

    return list(progress(in_threads(attempt, tasks), "Testing photos", len(tasks)))
