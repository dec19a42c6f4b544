"""A photo's file to small, upright pixels."""

from math import hypot, isnan, nan, sqrt
from typing import NamedTuple

import numpy as np
from PIL import ExifTags, Image, ImageOps

from floorfix.core.arrays import Pixels
from floorfix.core.capture import Photo
from floorfix.formats.picture import decoding, name_of, open_picture

FILM_DIAGONAL = hypot(36, 24)  # millimetres: EXIF gives the focal length as if on 35 mm film


class Picture(NamedTuple):
    rgb: Pixels  # (height, width, 3)
    focal: float  # in diagonals of the picture, from EXIF; NaN when it gives none


def decode(photo: Photo, pixels: int, name: str = "") -> Picture:
    """Decode to at most about this many pixels. A large JPEG is never decoded at full size."""
    name = name or name_of(photo)
    with open_picture(photo, name) as image, decoding(name):
        exif = image.getexif()
        film_focal = exif.get_ifd(ExifTags.IFD.Exif).get(ExifTags.Base.FocalLengthIn35mmFilm)
        scale = min(1.0, sqrt(pixels / (image.width * image.height)))
        size = max(1, round(image.width * scale)), max(1, round(image.height * scale))
        image.draft("RGB", size)
        eight_bit = image.point(lambda level: level / 256) if image.mode == "I;16" else image
        small = eight_bit.convert("RGB").resize(size, Image.Resampling.BICUBIC, reducing_gap=2)
        small.info.clear()
        small.getexif()[ExifTags.Base.Orientation] = exif.get(ExifTags.Base.Orientation, 1)
        ImageOps.exif_transpose(small, in_place=True)
    focal = film_focal / FILM_DIAGONAL if isinstance(film_focal, int) and film_focal > 0 else nan
    return Picture(np.asarray(small), focal)


def focal_tags(focal: float) -> Image.Exif:
    """Return the EXIF data from which `decode` reads this focal length, in diagonals; none for NaN."""
    tags = Image.Exif()
    if not isnan(focal):
        tags.get_ifd(ExifTags.IFD.Exif)[ExifTags.Base.FocalLengthIn35mmFilm] = round(focal * FILM_DIAGONAL)
    return tags
