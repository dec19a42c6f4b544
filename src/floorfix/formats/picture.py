"""Picture files: opened under a size limit, checked for damage, and laid on a floor."""

import io
import os
import struct
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

import numpy as np
from PIL import Image, ImageOps, UnidentifiedImageError

from floorfix.core.arrays import Pixels
from floorfix.core.capture import Photo
from floorfix.core.errors import FloorfixError
from floorfix.core.floor import Raster
from floorfix.formats.text import MEGABYTE, check_size, read_bytes

MAX_PIXELS = 120_000_000  # a 108-megapixel phone photo fits
MAX_PICTURE_BYTES = 200 * MEGABYTE
SUFFIXES = {"JPEG": ".jpg", "MPO": ".jpg", "PNG": ".png", "WEBP": ".webp", "HEIF": ".heic"}
# Pillow hands some other formats to outside programs.
_FORMATS = ("JPEG", "PNG", "WEBP", "PPM", "BMP", "GIF", "TIFF")
_ORIENTATION = 0x0112
_JPEG_END = b"\xff\xd9"

warnings.simplefilter("ignore", Image.DecompressionBombWarning)  # MAX_PIXELS decides


@contextmanager
def decoding(name: str) -> Iterator[None]:
    """Turn whatever Pillow raises for a bad file into a message."""
    try:
        yield
    except UnidentifiedImageError as error:
        raise FloorfixError(f"{name} is not a JPEG, PNG, WebP or HEIC picture") from error
    except Image.DecompressionBombError as error:
        raise FloorfixError(f"{name} is over the limit of {MAX_PIXELS // 10**6} megapixels") from error
    except (OSError, ValueError, SyntaxError, EOFError, RuntimeError, struct.error) as error:
        cause = getattr(error, "strerror", None) or f"it is damaged or cut short ({error})"
        raise FloorfixError(f"{name} cannot be read: {cause}") from error


def name_of(photo: Photo) -> str:
    return "the photo" if isinstance(photo, bytes) else str(photo)


def picture_bytes(photo: Photo, name: str = "") -> bytes:
    if isinstance(photo, bytes):
        return photo
    with decoding(name or str(photo)):
        return read_bytes(Path(photo), MAX_PICTURE_BYTES)


def open_picture(photo: Photo, name: str = "") -> Image.Image:
    """Read a picture's header. Its pixels are decoded on demand, which belongs inside `decoding`."""
    with decoding(name or name_of(photo)):
        return _open(io.BytesIO(picture_bytes(photo, name)))


def _open(file: BinaryIO) -> Image.Image:
    if heif := file.read(8)[4:] == b"ftyp":
        from pi_heif import register_heif_opener

        register_heif_opener()
    image = Image.open(file, formats=("HEIF",) if heif else _FORMATS)
    if image.width * image.height > MAX_PIXELS:
        raise Image.DecompressionBombError
    return image


def check_picture(path: Path, name: str) -> None:
    """Raise unless the file is a whole picture. Of most, only the two ends are read."""
    with decoding(name), path.open("rb") as file:
        check_size(name, file.seek(0, os.SEEK_END), MAX_PICTURE_BYTES)
        file.seek(max(file.tell() - len(_JPEG_END), 0))
        ending = file.read()
        file.seek(0)
        if (image := _open(file)).format == "PNG":
            image.verify()
        elif image.format == "HEIF":
            _check_boxes(file)
        elif ending != _JPEG_END:
            image.draft("L", (1, 1))
            image.load()


def _check_boxes(file: BinaryIO) -> None:
    """A HEIF file is a series of boxes that each start with their length and kind. `mdat` has the pixels."""
    size, end, kind = file.seek(0, os.SEEK_END), 0, b""
    while kind != b"mdat":
        file.seek(end)
        length, kind = struct.unpack(">I4s", file.read(8))
        # A length of 1 means that 64 bits follow, and 0 that the box runs to the end.
        end += max(int.from_bytes(file.read(8)), 8) if length == 1 else length or size - end
        if end > size:
            raise EOFError("its pixels end early")


def suffix(content: bytes) -> str:
    image = open_picture(content)
    return SUFFIXES.get(image.format or "", f".{image.format}".lower())


def read_plan(picture: Photo, name: str = "") -> Raster:
    """Return a plan, upright and in a format that browsers show, at one metre a pixel."""
    name = name or ("the plan" if isinstance(picture, bytes) else str(picture))
    with decoding(name):
        content = picture_bytes(picture, name)
        image = open_picture(content, name)
        image.load()
        if image.format not in ("PNG", "JPEG", "WEBP") or image.getexif().get(_ORIENTATION, 1) != 1:
            return to_raster(np.asarray(ImageOps.exif_transpose(image).convert("RGBA")), 1.0)
    return Raster(content, image.width, image.height, 1.0)


def to_raster(
    picture: Pixels, resolution: float, origin_x: float = 0.0, origin_y: float = 0.0, rotation: float = 0.0
) -> Raster:
    """Lay (rows, columns) grey or (rows, columns, 3) colour pixels on a floor. Row 0 is at the top."""
    file = io.BytesIO()
    Image.fromarray(picture).save(file, "PNG")
    height, width = picture.shape[:2]
    return Raster(file.getvalue(), width, height, *map(float, (resolution, origin_x, origin_y, rotation)))


def pixels(raster: Raster) -> Pixels:
    """Return (rows, columns) of a grey picture, or (rows, columns, 3) on white of any other."""
    with decoding("the plan"):
        image = open_picture(raster.image)
        if image.mode != "L":
            white = Image.new("RGBA", image.size, "white")
            image = Image.alpha_composite(white, image.convert("RGBA")).convert("RGB")
        return np.asarray(image)
