"""Photos to a belief: describe, search, verify, solve poses, and find where they agree."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from functools import partial
from typing import Self

import numpy as np

from floorfix.core.arrays import Mask
from floorfix.core.belief import Belief, Trial
from floorfix.core.blas import one_blas_thread
from floorfix.core.capture import MAX_PHOTOS, Capture, Photo
from floorfix.core.errors import FloorfixError
from floorfix.core.method import Settings, State
from floorfix.core.parallel import in_threads
from floorfix.core.survey import Camera, Survey
from floorfix.vision.encoding.extractor import Extractor
from floorfix.vision.geometry.consensus import Agreement, Opinions, agree
from floorfix.vision.geometry.lenses import Lens
from floorfix.vision.geometry.resection import Matched, resect, sight
from floorfix.vision.geometry.scene import Scene
from floorfix.vision.retrieval.gallery import Gallery
from floorfix.vision.retrieval.search import rank, verify
from floorfix.vision.retrieval.twins import floor_odds
from floorfix.vision.retrieval.vocabulary import Vocabulary

POSED = 13  # less the number of views: the survey photos that each view is posed beside
FEWEST_POSED = 6
SHARPNESS = 3  # the power of a place's support that gives its weight
ENOUGH = 8.0  # support × agreeing photos, for each view: about 1 in 50 photos of other buildings reach it
LEAST_DOUBT = 0.003
POSED_INLIERS = 5.0  # with fewer, a fix rests on likeness alone, and is calibrated apart
POSE, LIKENESS = "pose", "likeness"  # the two kinds of evidence
TWIN_REACH = 1.7  # spacings around a position within which floors are compared


@dataclass(frozen=True, eq=False)
class PhotoLocator:
    extractor: Extractor
    vocabulary: Vocabulary
    gallery: Gallery
    scene: Scene
    cameras: dict[str, Camera]  # by device

    @classmethod
    def fit(cls, survey: Survey, settings: Settings) -> tuple["PhotoLocator", list[Trial]]:
        from floorfix.vision.training import train  # SciPy is for building only

        return train(survey, settings)

    @property
    def encoder_name(self) -> str:
        return self.extractor.name

    def believe(self, query: Capture, hint: Belief | None = None) -> Belief:
        """`hint` is where another signal points. It only suggests photos to look at."""
        if len(query.photos) > MAX_PHOTOS:
            raise FloorfixError(f"a query has at most {MAX_PHOTOS} photos, not {len(query.photos)}")
        with one_blas_thread() as idle:
            hurry = idle and len(query.photos) == 1

            def describe(photo: Photo) -> np.ndarray:
                return self.vocabulary.describe(self.extractor.extract(photo, hurry=hurry))

            return self.place(list(in_threads(describe, query.photos)), query.device, hint)

    def place(
        self,
        views: Sequence[np.ndarray],
        device: str = "",
        hint: Belief | None = None,
        allowed: Mask | None = None,
    ) -> Belief:
        """Locate VIEW records among all the survey's photos, or among those that are `allowed`."""
        gallery, scene = self.gallery, self.scene
        numbers = [number for number, view in enumerate(views) if not view["frame"]["blank"]]
        if not (views := [views[number] for number in numbers]):
            return Belief.unknown("the photo is blank")
        candidates = verify(gallery, views, rank(gallery, views, hint, allowed))
        posed = max(POSED - len(views), FEWEST_POSED)
        matched = [
            Matched(
                number, view, Lens.of(view["frame"], self.cameras.get(device)), photos[:posed], score[:posed]
            )
            for number, view, (photos, score) in zip(numbers, views, candidates)
        ]
        opinions = resect(gallery, scene, matched, list(in_threads(partial(sight, gallery, scene), matched)))
        return self._conclude(views, opinions, agree(opinions), allowed)

    def _conclude(
        self, views: list[np.ndarray], opinions: Opinions, found: Agreement, allowed: Mask | None
    ) -> Belief:
        gallery, best = self.gallery, found.support.argmax()
        # Opinions that agree grow into the same place, and share its weight.
        weight = (found.support / found.support[best]) ** SHARPNESS / found.members.sum(0)
        floor, rows = gallery.floor[opinions.photo], np.arange(len(weight))
        if gallery.storeyed:  # the best place is repeated on each floor that looks the same there
            near = gallery.near(found.xy[best], TWIN_REACH * self.scene.spacing, allowed)
            near = np.union1d(near, opinions.photo[best])
            floors, chances = floor_odds(gallery, views, near, self.scene.angles[near, 0])
            here = np.hypot(*(found.xy - found.xy[best]).T) <= self.scene.spacing
            rows = np.r_[rows[~here], [best] * len(floors)].astype(int)
            floor, weight = np.r_[floor[~here], floors], np.r_[weight[~here], chances * weight[here].sum()]

        strength = found.support[best] * found.members[best].sum() / (ENOUGH * len(views))
        captures = gallery.capture[opinions.photo[np.argsort(-opinions.score, kind="stable")]]
        return Belief(
            floor,
            found.xy[rows],
            found.spread[rows],
            weight / weight.sum(),
            np.degrees(found.heading[rows]),
            basis=POSE if (found.members[best] * opinions.inliers).max() >= POSED_INLIERS else LIKENESS,
            doubt=LEAST_DOUBT + (1 - 2 * LEAST_DOUBT) / (1 + float(strength) ** 3),
            reason="" if strength >= 1 else "the photos match nothing in this site well enough",
            matches=tuple(gallery.ids[index] for index in dict.fromkeys(captures.tolist())),
        )

    def state(self) -> State:
        parts = {name: getattr(self, name) for name in ("vocabulary", "gallery", "scene")}
        return {
            "encoder": self.encoder_name,
            "cameras": {device: asdict(camera) for device, camera in self.cameras.items()},
            **{
                name: {key: getattr(part, key) for key in part.__dataclass_fields__}
                for name, part in parts.items()
            },
        }

    @classmethod
    def restore(cls, state: State, settings: Settings) -> Self:
        return cls(
            Extractor(settings, state["encoder"]),
            Vocabulary(**state["vocabulary"]),
            Gallery(**state["gallery"]),
            Scene(**state["scene"]),
            {
                device: Camera(**camera | {"distortion": tuple(camera["distortion"])})
                for device, camera in state["cameras"].items()
            },
        )
