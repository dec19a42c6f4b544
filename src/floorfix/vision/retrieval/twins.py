"""Which of several floors that look alike a query is on.

How well a floor's photos match depends mostly on where they happened to be taken. So only the patches count
that one floor explains clearly better than the usual floor does, and colour counts most: doors, posters and
furniture are what differ.
"""

from collections.abc import Sequence

import numpy as np

from floorfix.core.arrays import Floats, Ints
from floorfix.vision.retrieval.gallery import Gallery
from floorfix.vision.retrieval.views import DIMENSIONS, HUES, length, unpack

ALIKE = 0.4  # of the best floor's likeness: a floor with less does not look the same here
MOST_FLOORS, PHOTOS = 12, 5  # that are compared, and of each for each view
SAME_WAY = 0.3  # the cosine above which two photos face the same way, and are preferred
HUE_WEIGHT = 18.0
NOISE = 0.1  # the lead in similarity that a better viewpoint gives by itself
CHANCE, TRUST = 0.4, 1.7  # a floor's odds are (its lead + CHANCE) ^ TRUST


def floor_odds(
    gallery: Gallery, views: Sequence[np.ndarray], near: Ints, facing: Floats
) -> tuple[Ints, Floats]:
    """Return the floors that look like the views, among the photos `near` a position, and their chances.

    `facing` is those photos' headings in radians.
    """
    floors, floor = np.unique(gallery.floor[near], return_inverse=True)
    likeness = np.array([gallery.likeness(view, near) for view in views])
    best = np.zeros((len(floors), len(views)))
    np.maximum.at(best, floor, likeness.T)
    order = np.argsort(-best.sum(1), kind="stable")[:MOST_FLOORS]
    twins = order[best.sum(1)[order] >= ALIKE * best.sum(1).max()]
    lead = np.zeros(len(twins))
    for view, row in zip(views, likeness) if len(twins) > 1 else ():
        ranked = np.argsort(-row - (np.cos(facing - facing[row.argmax()]) > SAME_WAY), kind="stable")
        fits = np.array(
            [_fit(view, gallery.views[near[ranked[floor[ranked] == twin][:PHOTOS]]]) for twin in twins]
        )
        usual = np.sort(fits, axis=0)[(len(twins) - 1) // 2]
        lead += ((fits - usual - NOISE).clip(0) ** 2).sum(1)
    odds = (lead + CHANCE) ** TRUST
    return floors[twins], odds / odds.sum()


def _fit(view: np.ndarray, photos: np.ndarray) -> Floats:
    """Return how well the best of the photos' patches fits each of the view's, in looks and in colour."""
    scale = length(view["patches"])
    own, others = unpack(view["patches"]) / scale, unpack(photos["patches"]).reshape(-1, DIMENSIONS) / scale
    own[:, -HUES:] *= 1 + 2 * HUE_WEIGHT  # with the next line, this subtracts the hues' squared distance
    return (own @ others.T - HUE_WEIGHT * (others[:, -HUES:] ** 2).sum(1)).max(1)
