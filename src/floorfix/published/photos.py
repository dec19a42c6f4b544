"""A photo as the published methods read it."""

from PIL import Image

from floorfix.core.capture import Photo
from floorfix.vision.decode import decode


def picture(photo: Photo, side: int) -> Image.Image:
    """Decode enough of a photo to fill a square of this side, even at an aspect of 4 to 1."""
    return Image.fromarray(decode(photo, 4 * side**2).rgb)
