"""A photo's features: what the encoder sees in it, before anything is known about the site."""

import numpy as np
from PIL import Image

from floorfix.vision.decode import decode
from floorfix.vision.encoding.corners import BITS, CORNERS, find_corners
from floorfix.vision.encoding.encoder import PATCH, PATCHES, WIDTH, Encoder

BLANK = 3.0  # grey levels: a picture that varies less than this is a covered lens or a bare wall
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
        ("colours", "u1", (PATCHES, 4, 3)),  # of each patch's quarters
    ]
)


def extract(encoder: Encoder, content: bytes, name: str, *, hurry: bool = False) -> np.ndarray:
    """Return a FEATURES record. In a `hurry`, this one photo gets all the cores."""
    picture, features = decode(content, DECODED_PIXELS, name), np.zeros((), FEATURES)
    grid, (points, bits) = encoder.encode(picture.rgb, hurry=hurry), find_corners(picture.rgb)
    (height, width, _), (rows, columns, _) = picture.rgb.shape, grid.shape
    blank = picture.rgb[::4, ::4].reshape(-1, 3).T.astype(np.float32, order="C").std(1).max() < BLANK
    features["frame"] = rows, columns, len(points), blank, width / height, picture.focal

    patches = grid.reshape(-1, WIDTH)
    features["patches"][: len(patches)] = np.rint(patches * (127 / abs(patches).max(1, keepdims=True)))
    features["points"][: len(points)], features["bits"][: len(points)] = points, bits
    small = np.asarray(Image.fromarray(picture.rgb).resize((2 * columns, 2 * rows), Image.Resampling.BOX))
    features["colours"][: len(patches)] = small.reshape(rows, 2, columns, 6).swapaxes(1, 2).reshape(-1, 4, 3)
    return features
