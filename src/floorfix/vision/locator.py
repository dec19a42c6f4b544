"""Photos to a belief."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from floorfix.core.belief import Belief, Trial
from floorfix.core.capture import MAX_PHOTOS, Capture
from floorfix.core.errors import FloorfixError
from floorfix.core.holdout import splits
from floorfix.core.method import Settings, State
from floorfix.core.parallel import in_threads
from floorfix.core.progress import progress
from floorfix.core.survey import Survey
from floorfix.vision.features import Extractor, load_features, read_photo
from floorfix.vision.gallery import Gallery
from floorfix.vision.matching import match
from floorfix.vision.vocabulary import Vocabulary, likeness


@dataclass(frozen=True, eq=False)
class PhotoLocator:
    extractor: Extractor
    vocabulary: Vocabulary
    gallery: Gallery

    @property
    def encoder_name(self) -> str:
        return self.extractor.name

    def believe(self, query: Capture, hint: Belief | None = None) -> Belief:
        if len(query.photos) > MAX_PHOTOS:
            raise FloorfixError(f"a query has at most {MAX_PHOTOS} photos, not {len(query.photos)}")
        features = in_threads(lambda photo: self.extractor.extract(*read_photo(photo)), query.photos)
        views = [(*self.vocabulary.describe(f), f["frame"]) for f in features if not f["frame"]["blank"]]
        return (
            self._place(views, np.ones(len(self.gallery), bool))
            if views
            else Belief.unknown("the photo is blank")
        )

    def _place(self, views: list, allowed: np.ndarray) -> Belief:
        gallery, total = self.gallery, np.zeros(len(self.gallery.ids))
        for descriptors, sketch, frame in views:
            best = np.argsort(-(likeness(gallery.sketches, sketch) + 9 * allowed))[: min(16, allowed.sum())]
            found = match(descriptors, frame, gallery.descriptors[best], gallery.frames[best])
            own = np.zeros(len(total))
            lift = (found.similarity - np.median(found.similarity, 0)).clip(0)
            np.maximum.at(own, gallery.capture[best], (found.support * lift).sum(1) + 1e-6)
            total += own
        order = np.argsort(-total)[:16]
        order = order[total[order] > 0]
        weight, photo = total[order] ** 3, gallery.first[order]
        return Belief(
            gallery.floor[photo],
            gallery.xy[photo],
            np.full(len(order), 0.7),
            weight / weight.sum(),
            basis="photos",
            matches=tuple(gallery.ids[index] for index in order[:10]),
        )

    @classmethod
    def fit(cls, survey: Survey, settings: Settings) -> tuple[Self, list[Trial]]:
        captures = [capture for capture in survey.captures if capture.photos]
        photos = [photo for capture in captures for photo in capture.photos]
        extractor = Extractor(settings.encoder)
        files = list(progress(extractor.store(photos), "Encoding photos", len(photos)))
        vocabulary = Vocabulary.learn([load_features(file) for file in files[:: len(files) // 160 + 1]])
        gallery = Gallery.of(captures, files, vocabulary)
        locator, trials = cls(extractor, vocabulary, gallery), []
        for split in splits(captures):
            for held in split.held[:: len(split.held) // 20 + 1]:
                own = np.flatnonzero(gallery.capture == held)
                views = list(zip(gallery.descriptors[own], gallery.sketches[own], gallery.frames[own]))
                trials.append(
                    Trial(captures[held], locator._place(views, np.isin(gallery.capture, split.kept)))
                )
        return locator, trials

    def state(self) -> State:
        gallery = {name: getattr(self.gallery, name) for name in Gallery.__dataclass_fields__}
        return {"encoder": self.encoder_name, "vocabulary": vars(self.vocabulary), "gallery": gallery}

    @classmethod
    def restore(cls, state: State, settings: Settings) -> Self:
        return cls(
            Extractor(settings.encoder, state["encoder"]),
            Vocabulary(**state["vocabulary"]),
            Gallery(**state["gallery"]),
        )
