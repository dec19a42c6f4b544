"""The image database: the survey's photos, sorted into places."""

from collections.abc import Sequence

import numpy as np

from floorfix.core.arrays import Ints
from floorfix.core.capture import Capture, Photo
from floorfix.core.errors import FloorfixError
from floorfix.core.holdout import spots
from floorfix.published.places import Places


def catalogue(captures: Sequence[Capture]) -> tuple[Places, list[Photo], Ints]:
    """Return the places that have photos, all of those photos, and the place of each."""
    seen = [capture for capture in captures if capture.photos]
    if not seen:
        raise FloorfixError("this method needs photos, and the survey has none")
    place = spots(seen)
    photos = [photo for capture in seen for photo in capture.photos]
    return Places.of(seen, place), photos, np.repeat(place, [len(capture.photos) for capture in seen])


def photos_of(query: Capture) -> Sequence[Photo]:
    if not query.photos:
        raise FloorfixError("this method needs a photo")
    return query.photos
