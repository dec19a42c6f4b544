"""A photo's file to small, upright pixels."""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from math import hypot, nan, sqrt
from typing import NamedTuple

import numpy as np
from PIL import ExifTags, Image, ImageOps, UnidentifiedImageError

from floorfix.core.arrays import Pixels
from floorfix.core.capture import Photo
from floorfix.core.errors import FloorfixError

MAX_PIXELS = 120_000_000
FORMATS = ("JPEG", "PNG", "WEBP", "HEIF")
FILM_DIAGONAL = hypot(36, 24)  # millimetres: EXIF gives the focal length as if on 35 mm film


class Picture(NamedTuple):
    rgb: Pixels  # (height, width, 3)
    focal: float  # in these pixels, from EXIF; NaN when it gives none


def decode(photo: Photo, pixels: int) -> Picture:
    """Decode to at most about this many pixels. A large JPEG is never decoded at full size."""
    with open_photo(photo) as image, _explained(photo):
        film_focal = image.getexif().get_ifd(ExifTags.IFD.Exif).get(ExifTags.Base.FocalLengthIn35mmFilm)
        scale = min(1.0, sqrt(pixels / (image.width * image.height)))
        size = max(1, round(image.width * scale)), max(1, round(image.height * scale))
        image.draft("RGB", size)
        eight_bit = image.point(lambda level: level / 256) if image.mode == "I;16" else image
        small = eight_bit.convert("RGB").resize(size, Image.Resampling.BICUBIC, reducing_gap=2)
        small.info["exif"] = image.getexif().tobytes()
        ImageOps.exif_transpose(small, in_place=True)
    known = isinstance(film_focal, int) and film_focal > 0
    return Picture(np.asarray(small), film_focal / FILM_DIAGONAL * hypot(*size) if known else nan)


def open_photo(photo: Photo) -> Image.Image:
    """Read only the header, and refuse what is not a photo or is too large."""
    from pi_heif import register_heif_opener

    register_heif_opener()
    with _explained(photo):
        image = Image.open(io.BytesIO(photo) if isinstance(photo, bytes) else photo, formats=FORMATS)
        if image.width * image.height > MAX_PIXELS:
            image.close()
            raise Image.DecompressionBombError
    return image


@contextmanager
def _explained(photo: Photo) -> Iterator[None]:
    name = "the photo" if isinstance(photo, bytes) else photo
    try:
        yield
    except UnidentifiedImageError as error:
        raise FloorfixError(f"{name}: not a JPEG, PNG, WebP or HEIC photo") from error
    except Image.DecompressionBombError as error:
        raise FloorfixError(f"{name}: over the limit of {MAX_PIXELS // 10**6} megapixels") from error
    except (OSError, ValueError, SyntaxError, EOFError, RuntimeError) as error:
        cause = getattr(error, "strerror", None) or f"the file is damaged ({error})"
        raise FloorfixError(f"{name}: {cause}") from error
