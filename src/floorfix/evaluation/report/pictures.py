"""Photos and plans, shrunk and written into the page. Encoding them again drops their GPS tags."""

import io
from base64 import b64encode

from PIL import Image

from floorfix.core.capture import Photo
from floorfix.core.errors import FloorfixError
from floorfix.core.floor import Raster
from floorfix.formats.picture import pixels
from floorfix.vision.decode import decode

THUMBNAIL_PIXELS = 60_000
PLAN_SIDE = 2000  # pixels


def thumbnail(photo: Photo) -> str | None:
    try:
        return _data_url(Image.fromarray(decode(photo, THUMBNAIL_PIXELS).rgb), 70)
    except FloorfixError:  # the query's reason says what is wrong with it
        return None


def backdrop(raster: Raster) -> str:
    image = Image.fromarray(pixels(raster))
    image.thumbnail((PLAN_SIDE, PLAN_SIDE))
    return _data_url(image, 85)


def _data_url(image: Image.Image, quality: int) -> str:
    image.save(file := io.BytesIO(), "WEBP", quality=quality, method=2)
    return f"data:image/webp;base64,{b64encode(file.getvalue()).decode()}"
