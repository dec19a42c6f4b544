"""JVWL: WiFi weighs the areas, and the ComboGAN's features find the most alike photos in the best."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import torch
from torch import nn

from floorfix.core.arrays import Floats, Ints, Pixels
from floorfix.core.belief import Belief, Trial
from floorfix.core.capture import Capture, Photo
from floorfix.core.errors import FloorfixError
from floorfix.core.method import Settings, State
from floorfix.core.progress import progress
from floorfix.core.survey import Survey
from floorfix.published.jvwl.areas import Areas
from floorfix.published.jvwl.catalogue import catalogue, photos_of
from floorfix.published.jvwl.combogan import Domain, encoder
from floorfix.published.jvwl.training import Albums, Recipe, fine_tune, network_input, pretrain
from floorfix.published.options import JvwlOptions
from floorfix.published.photos import picture
from floorfix.published.places import Places
from floorfix.published.scans import UNHEARD
from floorfix.published.tensors import loaded, square, weights
from floorfix.published.trials import with_trials

MARGIN = 286 / 256  # photos are scaled to this times the crop (section 5.1)
EPOCHS_PER_FLOOR = 100  # the paper's schedule; an epoch has a step for each photo of the largest floor


@dataclass(frozen=True, eq=False)
class Jvwl:
    options: JvwlOptions
    encoders: dict[int, nn.Module]  # by floor
    places: Places
    place: Ints  # (photos,) where each was taken
    vectors: Floats  # (photos, features) of unit length, each from its own floor's encoder
    areas: Areas | None  # None for a survey without WiFi

    @classmethod
    def fit(cls, survey: Survey, settings: Settings) -> tuple["Jvwl", list[Trial]]:
        options = JvwlOptions.parse(settings.options)
        places, photos, place = catalogue(survey.captures)
        pixels = {photo: _scaled(photo, options) for photo in progress(photos, "Reading the photos")}
        shots = list(zip(places.floor[place].tolist(), photos))
        albums = {floor: [pixels[photo] for on, photo in shots if on == floor] for floor in dict(shots)}
        encoders: dict[int, nn.Module] = {n: each.encoder for n, each in _train(albums, options).items()}
        described = {
            (floor, photo): describe(encoders[floor], pixels[photo], options).astype(np.float16)
            for floor, photo in progress(shots, "Describing the photos")
        }
        has_wifi = any(capture.scan for capture in survey.captures)

        def learn(captures: list[Capture]) -> "Jvwl":
            places, photos, place = catalogue(captures)
            vectors = np.array([described[shot] for shot in zip(places.floor[place], photos)])
            areas = Areas.fit(captures, places, options.areas, options.best_areas) if has_wifi else None
            return cls(options, encoders, places, place, vectors, areas)

        return with_trials(learn, [capture for capture in survey.captures if capture.photos or capture.scan])

    def believe(self, query: Capture) -> Belief:
        views = [_scaled(photo, self.options) for photo in photos_of(query)]
        likelihood = self.areas.choose(query) if self.areas else np.ones(len(self.places))
        if likelihood is None:
            return UNHEARD
        searched = np.flatnonzero(likelihood)
        scores = np.full(len(self.places), -np.inf)
        weight = likelihood[searched] if self.options.decision == "soft" else 1
        scores[searched] = -self.distances(views, searched) / weight  # equations 10 and 14
        return self.places.belief(scores, "both" if self.areas else "photos")

    def distances(self, views: list[Pixels], searched: Ints) -> Floats:
        """Return each searched place's cosine distance: the mean, over the views, to its closest photo."""
        alike = np.full((len(self.places), len(views)), -1, np.float32)
        # The query's floor is not known, so each floor reads it with its own encoder.
        for floor in np.unique(self.places.floor[searched]):
            photos = np.isin(self.place, searched[self.places.floor[searched] == floor])
            query = np.array([describe(self.encoders[floor], view, self.options) for view in views])
            cosines = torch.from_numpy(self.vectors[photos]).float() @ torch.from_numpy(query).T
            np.maximum.at(alike, self.place[photos], cosines.numpy())
        return np.maximum(1 - alike[searched].mean(axis=1), 1e-6)

    def state(self) -> State:
        return vars(self) | {
            "options": self.options.model_dump(),
            "encoders": {str(floor): weights(network) for floor, network in self.encoders.items()},
            "places": vars(self.places),
            "areas": self.areas and self.areas.state(),
        }

    @classmethod
    def restore(cls, state: State, settings: Settings) -> Self:
        options = JvwlOptions(**state["options"])
        return cls(
            options,
            {int(floor): loaded(encoder(options.width), saved) for floor, saved in state["encoders"].items()},
            Places(**state["places"]),
            state["place"],
            state["vectors"],
            state["areas"] and Areas.restore(state["areas"]),
        )


@torch.inference_mode()
def describe(network: nn.Module, pixels: Pixels, options: JvwlOptions) -> Floats:
    """Equation 16: the encoder's output, pooled to a grid, as one vector of unit length."""
    code = nn.functional.adaptive_avg_pool2d(network(network_input(pixels, options.size)), options.grid)
    return nn.functional.normalize(code.flatten(), dim=0).cpu().numpy()


def _scaled(photo: Photo, options: JvwlOptions) -> Pixels:
    side = round(options.size * MARGIN)
    return square(picture(photo, side), side)


def _train(albums: Albums, options: JvwlOptions) -> dict[int, Domain]:
    """Train all floors together; or the base floors first, and then the new floor from them."""

    def recipe(steps: int | None, taught: Albums) -> Recipe:
        if steps is None:
            steps = EPOCHS_PER_FLOOR * len(taught) * max(map(len, taught.values()))
        return Recipe(steps=steps, **options.model_dump(include=set(Recipe._fields) - {"steps"}))

    new = options.new_floor
    base = {floor: album for floor, album in albums.items() if floor != new}
    if new is not None and (new not in albums or not base):
        raise FloorfixError(f"new_floor={new}: the survey needs photos on that floor, and on another")
    domains = pretrain(base, recipe(options.steps, base))
    if new is None:
        return domains
    return fine_tune(domains, new, albums, recipe(options.tuning_steps, {new: albums[new]}))
