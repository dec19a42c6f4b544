"""A photo's features: what the encoder sees in it, before anything is known about the site."""

import hashlib
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path

import numpy as np
from PIL import Image

from floorfix.core.capture import Photo
from floorfix.core.files import cache_folder, replacing
from floorfix.core.parallel import in_threads
from floorfix.formats.picture import MAX_PICTURE_BYTES
from floorfix.formats.text import read_bytes
from floorfix.vision.decode import decode
from floorfix.vision.encoding.corners import BITS, CORNERS, find_corners
from floorfix.vision.encoding.encoder import PATCH, PATCHES, WIDTH, Encoder
from floorfix.vision.encoding.model import prepare

BLANK = 3.0  # grey levels: a picture that varies less than this is a covered lens or a bare wall
THUMBNAIL = 32, 32  # rows and columns of a photo's colours, whatever its shape
DECODED_PIXELS = 2 * PATCHES * PATCH**2

# The shape of a photo and of its grid of patches. `focal` is in diagonals of the picture, NaN if unknown.
FRAME = np.dtype(
    [("rows", "i2"), ("columns", "i2"), ("corners", "i2"), ("blank", "i2"), ("aspect", "f4"), ("focal", "f4")]
)
# Only a feature's direction matters, so each is scaled to fill a byte. Rows past the grid are zero.
FEATURES = np.dtype(
    [
        ("frame", FRAME),
        ("patches", "i1", (PATCHES, WIDTH)),
        ("points", "c8", CORNERS),
        ("bits", "u1", (CORNERS, BITS // 8)),
        ("colours", "u1", (*THUMBNAIL, 3)),
    ]
)


class Extractor:
    """Turns photos into FEATURES records. The encoder loads when it is first needed."""

    def __init__(self, source: Path | None = None, name: str = "") -> None:
        self.source = source
        self.name = name or prepare(source).name

    @cached_property
    def encoder(self) -> Encoder:
        return Encoder(prepare(self.source, self.name))

    def extract(self, content: bytes, name: str = "the photo") -> np.ndarray:
        picture = decode(content, DECODED_PIXELS, name)
        height, width = picture.rgb.shape[:2]
        grid = self.encoder.encode(picture.rgb)
        patches = grid.reshape(-1, WIDTH)
        features = np.zeros((), FEATURES)
        blank = picture.rgb[::4, ::4].std((0, 1)).max() < BLANK
        points, bits = find_corners(picture.rgb)
        features["frame"] = *grid.shape[:2], len(points), blank, width / height, picture.focal
        features["points"][: len(points)], features["bits"][: len(points)] = points, bits
        features["colours"] = Image.fromarray(picture.rgb).resize(THUMBNAIL[::-1], Image.Resampling.BOX)
        features["patches"][: len(patches)] = np.rint(patches * (127 / abs(patches).max(1, keepdims=True)))
        return features

    def store(self, photos: Sequence[Photo]) -> Iterator[Path]:
        """Yield the cache file of each survey photo's features, encoding those that have none yet."""
        return in_threads(self._store, photos)

    def _store(self, photo: Photo) -> Path:
        content, name = read_photo(photo)
        digest = hashlib.sha256(content).hexdigest()
        path = cache_folder() / "features" / self.name / digest[:2] / digest[2:32]
        with suppress(FileNotFoundError):
            if path.stat().st_size == FEATURES.itemsize:
                return path
        with replacing(path, durable=False) as scratch:
            scratch.write_bytes(self.extract(content, name).tobytes())
        return path


def read_photo(photo: Photo) -> tuple[bytes, str]:
    """Return a photo's content, and what to call it in a message."""
    return (
        (photo, "the photo")
        if isinstance(photo, bytes)
        else (read_bytes(photo, MAX_PICTURE_BYTES), str(photo))
    )


def load_features(path: Path) -> np.ndarray:
    return np.frombuffer(path.read_bytes(), FEATURES).reshape(())
