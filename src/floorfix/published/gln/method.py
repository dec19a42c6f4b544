"""The five methods of the GLN paper. They differ in their graph layer, and in what stands for a place."""

from dataclasses import dataclass
from typing import ClassVar, Self

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import normalize

from floorfix.core.belief import Belief, Trial
from floorfix.core.capture import Capture, positions
from floorfix.core.errors import FloorfixError, Problems
from floorfix.core.holdout import spots
from floorfix.core.method import Settings, State
from floorfix.core.progress import progress
from floorfix.core.survey import Survey
from floorfix.published.gln.backbone import Backbone
from floorfix.published.gln.map2vec import coordinates, map2vec
from floorfix.published.gln.network import GraphLocationNetwork, train, turned
from floorfix.published.options import GlnOptions
from floorfix.published.places import Places, plan_edges
from floorfix.published.tensors import DEVICE, loaded, weights
from floorfix.published.trials import with_trials


@dataclass(frozen=True, eq=False)
class Gln:
    """Classifies a ring of views as one of the places that were seen."""

    attention: ClassVar[bool] = False

    backbone: Backbone
    network: GraphLocationNetwork
    places: Places
    embeddings: Tensor | None  # (places, outputs) of unit length, in the zero-shot methods
    rotations: bool  # whether a ring may begin at any view

    @staticmethod
    def embed(survey: Survey, options: GlnOptions) -> tuple[Places, Tensor] | None:
        """Return every place, seen or not, and a vector for each; or None, to classify the seen ones."""
        return None

    @classmethod
    def fit(cls, survey: Survey, settings: Settings) -> tuple["Gln", list[Trial]]:
        options = GlnOptions.parse(settings.options)
        seen = _rings(survey.captures)
        backbone = Backbone.load(options.backbone)
        torch.manual_seed(options.seed)
        plan = cls.embed(survey, options)
        described = {
            capture: [backbone.variations(photo, options.augmentations) for photo in capture.photos]
            for capture in progress(seen, "Describing the views")
        }

        def learn(captures: list[Capture]) -> "Gln":
            captures = _rings(captures)
            torch.manual_seed(options.seed)
            places, vectors = plan or (Places.of(captures, spots(captures)), None)
            embeddings = None if vectors is None else normalize(vectors)
            known, labels = np.unique(places.nearest(*positions(captures))[:, 0], return_inverse=True)
            features = torch.tensor(np.array([described[capture] for capture in captures]), device=DEVICE)
            outputs = len(places) if embeddings is None else embeddings.shape[1]
            network = GraphLocationNetwork(features.shape[3], features.shape[1], outputs, cls.attention)
            train(
                network.to(DEVICE),
                features,
                torch.tensor(labels, device=DEVICE),
                None if embeddings is None else embeddings[known],
                epochs=options.epochs,
                rotations=options.rotations,
            )
            return cls(backbone, network, places, embeddings, options.rotations)

        return with_trials(learn, seen)

    @torch.inference_mode()
    def believe(self, query: Capture) -> Belief:
        views = self.network.shape["views"]
        if len(query.photos) != views:
            raise FloorfixError(
                f"GLN needs as many photos as each capture of its survey, {views}, not {len(query.photos)}"
            )
        features = torch.tensor(self.backbone.describe(query.photos), device=DEVICE)
        starts = torch.arange(views if self.rotations else 1)
        scores = self.network(features[turned(views, starts)], self.embeddings).mean(0)
        return self.places.belief(scores.cpu().numpy(), "photos")  # equation 6

    def state(self) -> State:
        return {
            "backbone": self.backbone.state(),
            "shape": self.network.shape,
            "weights": weights(self.network),
            "places": vars(self.places),
            "embeddings": None if self.embeddings is None else self.embeddings.cpu().numpy(),
            "rotations": self.rotations,
        }

    @classmethod
    def restore(cls, state: State, settings: Settings) -> Self:
        return cls(
            Backbone.restore(state["backbone"]),
            loaded(GraphLocationNetwork(**state["shape"]), state["weights"]),
            Places(**state["places"]),
            None if state["embeddings"] is None else torch.tensor(state["embeddings"], device=DEVICE),
            state["rotations"],
        )


class AttentiveGln(Gln):
    attention = True


class ZeroShotGln(Gln):
    """Scores a ring of views against the Map2Vec embedding of every place, seen or not."""

    @staticmethod
    def embed(survey: Survey, options: GlnOptions) -> tuple[Places, Tensor]:
        place = spots(survey.captures)
        places = Places.of(survey.captures, place)
        return places, map2vec(places, plan_edges(survey, places, place), options.plan_steps)


class AttentiveZeroShotGln(ZeroShotGln):
    attention = True


class CoordinateGln(Gln):
    """The paper's Baseline-coord: a place's coordinates stand in for its embedding."""

    @staticmethod
    def embed(survey: Survey, options: GlnOptions) -> tuple[Places, Tensor]:
        places = Places.of(survey.captures, spots(survey.captures))
        return places, coordinates(places)


def _rings(captures: list[Capture]) -> list[Capture]:
    """Return the captures with photos, which must all have the same number of them."""
    seen = [capture for capture in captures if capture.photos]
    if not seen:
        raise FloorfixError("GLN needs photos, and this survey has none")
    if spots(seen).max() == 0:
        raise FloorfixError("GLN needs photos at two places or more")
    views = np.bincount([len(capture.photos) for capture in seen]).argmax()
    if odd := [capture for capture in seen if len(capture.photos) != views]:
        cause = f"GLN needs the same number of photos in every capture, and most have {views}"
        raise Problems([f"capture {capture.id} has {len(capture.photos)}: {cause}" for capture in odd])
    return seen
