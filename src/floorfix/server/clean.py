"""Pictures without their metadata, which can say where, when and by whom they were taken."""

import io

from PIL import Image, ImageOps

from floorfix.core.capture import Photo
from floorfix.core.floor import Raster
from floorfix.formats.picture import decoding, open_picture
from floorfix.vision.decode import decode, focal_tags

KEPT_PIXELS = 2_000_000  # several times what the locator looks at
QUALITY = 92


def clean_photo(photo: Photo) -> bytes:
    """Return an upright JPEG of the pixels. Of the tags, only the focal length stays: geometry needs it."""
    picture = decode(photo, KEPT_PIXELS)
    file = io.BytesIO()
    Image.fromarray(picture.rgb).save(file, "JPEG", quality=QUALITY, exif=focal_tags(picture.focal))
    return file.getvalue()


def clean_plan(content: bytes) -> Raster:
    """Return an upright plan at one metre a pixel. It is often a photo of the fire plan on the wall."""
    with decoding("the plan"):
        image = open_picture(content, "the plan")
        photographed = image.format in ("JPEG", "MPO", "HEIF")
        upright = ImageOps.exif_transpose(image).convert("RGB" if photographed else "RGBA")
    upright.info.clear()
    upright.save(file := io.BytesIO(), "JPEG" if photographed else "PNG", quality=QUALITY)
    return Raster(file.getvalue(), *upright.size, resolution=1.0)
