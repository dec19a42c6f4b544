"""Photos to a belief: describe, search, verify, solve poses, and find where they agree."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Self

import numpy as np

from floorfix.core.arrays import Mask
from floorfix.core.belief import Belief, Trial
from floorfix.core.capture import MAX_PHOTOS, Capture, Photo
from floorfix.core.errors import FloorfixError
from floorfix.core.method import Settings, State
from floorfix.core.parallel import in_threads
from floorfix.core.survey import Camera, Survey
from floorfix.vision.encoding.features import Extractor, read_photo
from floorfix.vision.geometry.consensus import agree
from floorfix.vision.geometry.lenses import Lens
from floorfix.vision.geometry.projection import Sightings
from floorfix.vision.geometry.resection import Matched, resect, sight
from floorfix.vision.geometry.scene import Scene
from floorfix.vision.retrieval.gallery import Gallery
from floorfix.vision.retrieval.search import rank, verify
from floorfix.vision.retrieval.vocabulary import Vocabulary

POSED = 10
SHARPNESS = 4
DEBUG: dict = {}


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
        if len(query.photos) > MAX_PHOTOS:
            raise FloorfixError(f"a query has at most {MAX_PHOTOS} photos, not {len(query.photos)}")
        return self.place(list(in_threads(self._describe, query.photos)), query.device, hint)

    def _describe(self, photo: Photo) -> np.ndarray:
        return self.vocabulary.describe(self.extractor.extract(*read_photo(photo)))

    def place(
        self,
        views: Sequence[np.ndarray],
        device: str = "",
        hint: Belief | None = None,
        allowed: Mask | None = None,
    ) -> Belief:
        gallery, scene = self.gallery, self.scene
        usable = [number for number, view in enumerate(views) if not view["frame"]["blank"]]
        if not usable:
            return Belief.unknown("the photo is blank")

        def match(task: tuple[int, np.ndarray]) -> tuple[Matched, Sightings]:
            view = views[task[0]]
            photos, score = verify(gallery, view, task[1])
            lens = Lens.of(view["frame"], self.cameras.get(device))
            matched = Matched(task[0], view, lens, photos[:POSED], score[:POSED])
            return matched, sight(gallery, scene, matched)

        ranked = rank(gallery, [views[number] for number in usable], hint, allowed)
        matched, seen = zip(*in_threads(match, zip(usable, ranked)))
        opinions, inliers = resect(gallery, scene, matched, seen)
        found = agree(opinions)
        weight = (found.support / found.support.max()) ** SHARPNESS
        photos = np.concatenate([each.photos for each in matched])
        DEBUG.update(
            opinions=opinions,
            inliers=inliers,
            found=found,
            photos=photos,
            matched=matched,
            ranked=ranked,
            seen=seen,
        )
        captures = gallery.capture[photos[np.argsort(-opinions.score, kind="stable")]]
        return Belief(
            opinions.floor,
            found.xy,
            found.spread,
            weight / weight.sum(),
            np.degrees(found.heading),
            basis="photos",
            matches=tuple(gallery.ids[index] for index in dict.fromkeys(captures.tolist()))[:10],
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
            Extractor(settings.encoder, state["encoder"]),
            Vocabulary(**state["vocabulary"]),
            Gallery(**state["gallery"]),
            Scene(**state["scene"]),
            {
                device: Camera(**camera | {"distortion": tuple(camera["distortion"])})
                for device, camera in state["cameras"].items()
            },
        )
