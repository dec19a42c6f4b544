"""Photos to a belief: describe, search, verify, solve poses, and find where they agree."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from functools import partial
from typing import Self

import numpy as np

from floorfix.core.arrays import Floats, Mask
from floorfix.core.belief import Belief, Trial
from floorfix.core.blas import one_blas_thread
from floorfix.core.capture import MAX_PHOTOS, Capture, Photo
from floorfix.core.errors import FloorfixError
from floorfix.core.method import Settings, State, plain
from floorfix.core.parallel import in_threads
from floorfix.core.survey import Camera, Survey, camera_of
from floorfix.vision.encoding.extractor import Extractor
from floorfix.vision.geometry.consensus import Agreement, Opinions, agree, by_chance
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
ENOUGH = 7.4  # support × agreeing photos, for each view: about 1 in 40 photos of other buildings reach it
# In a small site, any photo has a best match, and all its matches lie together. So a fix counts less unless
# a match shows this much in its own right, and loses up to this share for the agreement that chance gives.
SHOWN, CHANCE_COST = 3.5, 0.9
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
        posed, camera = max(POSED - len(views), FEWEST_POSED), camera_of(device, self.cameras)
        matched = [
            Matched(number, view, Lens.of(view["frame"], camera), photos[:posed], score[:posed])
            for number, view, (photos, score, _) in zip(numbers, views, candidates)
        ]
        opinions = resect(gallery, scene, matched, list(in_threads(partial(sight, gallery, scene), matched)))
        found, shown = agree(opinions), np.concatenate([each.shown[:posed] for each in candidates])
        strength = self._strength(opinions, found, shown) / len(views)
        return self._conclude(views, opinions, found, strength, allowed)

    def _strength(self, opinions: Opinions, found: Agreement, shown: Floats) -> float:
        """Return the evidence for the best place, where 1 for each view is just enough to answer."""
        best = int(found.support.argmax())
        chance = by_chance(opinions, found, best, self.gallery.xy[:: len(self.gallery) // 1000 + 1])
        real = min((found.members[best] * shown).max() / SHOWN, 1) ** 3 * (1 - CHANCE_COST * chance)
        return float(found.support[best] * found.members[best].sum() * real / ENOUGH)

    def _conclude(
        self,
        views: list[np.ndarray],
        opinions: Opinions,
        found: Agreement,
        strength: float,
        allowed: Mask | None,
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

        captures = gallery.capture[opinions.photo[np.argsort(-opinions.score, kind="stable")]]
        return Belief(
            floor,
            found.xy[rows],
            found.spread[rows],
            weight / weight.sum(),
            np.degrees(found.heading[rows]),
            basis=POSE if (found.members[best] * opinions.inliers).max() >= POSED_INLIERS else LIKENESS,
            doubt=LEAST_DOUBT + (1 - 2 * LEAST_DOUBT) / (1 + strength**3),
            reason="" if strength >= 1 else "the photos match nothing in this site well enough",
            matches=tuple(gallery.ids[index] for index in dict.fromkeys(captures.tolist())),
        )

    def state(self) -> State:
        return {
            "encoder": self.encoder_name,
            "cameras": {device: asdict(camera) for device, camera in self.cameras.items()},
            **{name: plain(getattr(self, name)) for name in ("vocabulary", "gallery", "scene")},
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
