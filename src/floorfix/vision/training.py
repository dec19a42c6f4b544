"""Learn a survey's photos, and try some of them against the rest."""

from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryFile

import numpy as np

from floorfix.core.arrays import Ints, Mask
from floorfix.core.belief import Trial
from floorfix.core.blas import one_blas_thread
from floorfix.core.capture import Capture, positions
from floorfix.core.errors import FloorfixError
from floorfix.core.files import cache_folder
from floorfix.core.holdout import splits
from floorfix.core.method import Settings
from floorfix.core.parallel import in_threads
from floorfix.core.progress import progress
from floorfix.core.survey import Survey
from floorfix.vision.encoding.extractor import Extractor, load_features
from floorfix.vision.geometry.pairs import Pairs, pair_up
from floorfix.vision.geometry.reconstruct import reconstruct
from floorfix.vision.geometry.rig import Rig
from floorfix.vision.groundwork import Groundwork, Shelf, first_captures
from floorfix.vision.locator import PhotoLocator
from floorfix.vision.retrieval.gallery import Gallery
from floorfix.vision.retrieval.views import VIEW
from floorfix.vision.retrieval.vocabulary import Vocabulary
from floorfix.vision.retrieval.whitening import learn_vocabulary

GROUPS, GROUP = 24, 20  # of neighbouring photos, from which the vocabulary is learned
TRIALS = 150
TRIAL_VIEWS = 1, 1, 3  # how many of a capture's photos are tried, in turn


def train(survey: Survey, settings: Settings) -> tuple[PhotoLocator, list[Trial]]:
    captures = [capture for capture in survey.captures if capture.photos]
    photos = [photo for capture in captures for photo in capture.photos]
    if not photos:
        raise FloorfixError("the survey has no photos")
    extractor = Extractor(settings)
    with one_blas_thread():
        files = list(progress(extractor.store(photos), "Encoding photos", len(photos)))
        first = first_captures(captures)
        first_files = files[: _count(first)]
        shelf = Shelf(first, first_files, survey.cameras)
        work = shelf.read()
        vocabulary = work.vocabulary if work else learn_vocabulary(_groups(first, first_files))
        views = _describe(vocabulary, files)

        def assemble(some: Sequence[Capture], known: Pairs | None) -> tuple[PhotoLocator, Pairs]:
            gallery = Gallery.of(some, views[: _count(some)])
            rig = Rig.of(some, gallery, survey.cameras)
            pairs = pair_up(gallery, rig.heading, known)
            scene = reconstruct(rig, gallery, pairs)
            return PhotoLocator(extractor, vocabulary, gallery, scene, survey.cameras), pairs

        if work is None:
            locator, pairs = assemble(first, None)
            shelf.write(work := Groundwork(vocabulary, pairs, _try(locator, first)))
            if len(first) == len(captures):
                return locator, work.trials
            del locator  # an airport's scene is hundreds of megabytes
        return assemble(captures, work.pairs)[0], work.trials


def _count(captures: Sequence[Capture]) -> int:
    return sum(len(capture.photos) for capture in captures)


def _groups(captures: Sequence[Capture], files: Sequence[Path]) -> list[list[np.ndarray]]:
    counts = [len(capture.photos) for capture in captures]
    floor, xy = (part.repeat(counts, 0) for part in positions(captures))
    seeds = np.linspace(0, len(files) - 1, min(GROUPS, len(files) // GROUP + 1)).astype(int)
    distances = (np.where(floor == floor[seed], np.hypot(*(xy - xy[seed]).T), np.inf) for seed in seeds)
    return [
        [load_features(files[photo]) for photo in each.argsort(kind="stable")[:GROUP]] for each in distances
    ]


def _describe(vocabulary: Vocabulary, files: Sequence[Path]) -> np.ndarray:
    """The views go to a nameless file, so that a survey need not fit in memory."""
    views = in_threads(lambda file: vocabulary.describe(load_features(file)), files)
    with TemporaryFile(dir=cache_folder()) as scratch:
        scratch.writelines(view.tobytes() for view in progress(views, "Describing photos", len(files)))
        scratch.flush()
        return np.asarray(np.memmap(scratch, VIEW, "r"))


def _try(locator: PhotoLocator, captures: Sequence[Capture]) -> list[Trial]:
    gallery, parts, random = locator.gallery, splits(captures), np.random.default_rng(0)
    tasks: list[tuple[Capture, Ints, Mask]] = []
    for kept, held in parts:
        allowed = np.isin(gallery.capture, kept)
        for row in random.permutation(held)[: TRIALS // len(parts)]:
            own = gallery.first[row] + random.permutation(len(captures[row].photos))
            tasks.append((captures[row], own[: TRIAL_VIEWS[len(tasks) % len(TRIAL_VIEWS)]], allowed))

    def attempt(task: tuple[Capture, Ints, Mask]) -> Trial:
        truth, photos, allowed = task
        return Trial(truth, locator.place(list(gallery.views[photos]), truth.device, None, allowed))

    return list(progress(in_threads(attempt, tasks), "Testing photos", len(tasks)))
