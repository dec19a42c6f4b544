"""The survey's photos in three dimensions, and a query's pose beside any of them."""

from dataclasses import dataclass

import numpy as np

from floorfix.core.arrays import Floats, Ints, Mask
from floorfix.vision.geometry.lenses import Lens
from floorfix.vision.geometry.projection import Sightings, rays, rotations
from floorfix.vision.retrieval.matching import CornerMatches
from floorfix.vision.retrieval.views import points_of

CORRELATED = 0.5  # neighbouring matches err together, so each counts only this much


@dataclass(frozen=True, eq=False)
class Scene:
    # One entry for each photo:
    angles: Floats  # (photos, 3)
    focal: Floats
    oriented: Mask  # whether the survey or an overlap says which way the photo faces
    points: Floats  # (photos, CORNERS, 4): x and y through an ideal lens, the nearness, and its doubt
    spacing: float  # metres from a photo to the likest one at another spot, usually
    freedom: Floats  # (2, 2) the identity; or the projection onto the line, if all positions lie on one
    usual_focal: float
    usual_aspect: float
    bias: float  # radians that the cameras' axes differ by from the survey's headings

    def sightings(self, view: np.ndarray, lens: Lens, photos: Ints, found: CornerMatches) -> Sightings:
        x, y, nearness, doubt = np.moveaxis(
            self.points[photos[:, None], found.other].astype(np.float32), 2, 0
        )
        ray = rays(x + 1j * y, self.focal[photos], rotations(self.angles[photos]))
        return Sightings(
            ray, nearness, doubt, lens.straighten(points_of(view))[found.own], found.weight * CORRELATED
        )
