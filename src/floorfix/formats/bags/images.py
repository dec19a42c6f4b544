"""Image and CompressedImage messages as pixels."""

import re
from typing import Any

import cv2
import numpy as np

from floorfix.core.arrays import Pixels
from floorfix.core.errors import FloorfixError
from floorfix.formats.picture import decoding, open_picture

# Each encoding's channels, and the way to RGB. OpenCV names a Bayer pattern by its second row.
ENCODINGS = {
    "rgb": (3, None),
    "bgr": (3, cv2.COLOR_BGR2RGB),
    "rgba": (4, cv2.COLOR_RGBA2RGB),
    "bgra": (4, cv2.COLOR_BGRA2RGB),
    "mono": (1, cv2.COLOR_GRAY2RGB),
    "bayer_rggb": (1, cv2.COLOR_BayerBG2RGB),
    "bayer_bggr": (1, cv2.COLOR_BayerRG2RGB),
    "bayer_gbrg": (1, cv2.COLOR_BayerGR2RGB),
    "bayer_grbg": (1, cv2.COLOR_BayerGB2RGB),
    "uyvy": (2, cv2.COLOR_YUV2RGB_UYVY),
    "yuyv": (2, cv2.COLOR_YUV2RGB_YUY2),
}
ALIASES = {"8uc1": "mono8", "8uc3": "bgr8", "8uc4": "bgra8", "yuv422": "uyvy", "yuv422_yuy2": "yuyv"}


def is_depth(image: Any) -> bool:
    kind = image.format if hasattr(image, "format") else image.encoding
    return bool(re.search("depth|16[us]c1|32fc1|64fc1", kind, re.IGNORECASE))


def decode(image: Any, name: str) -> Pixels:
    """Return (rows, columns, 3) RGB."""
    if hasattr(image, "format"):
        with decoding(name):
            return np.asarray(open_picture(image.data.tobytes(), name).convert("RGB"))
    encoding = ALIASES.get(image.encoding.lower(), image.encoding.lower())
    layout = encoding.removesuffix("8").removesuffix("16")
    if layout not in ENCODINGS:
        raise FloorfixError(
            f"{name} has the encoding {image.encoding!r}, which is not RGB, mono, Bayer or YUV 4:2:2"
        )
    channels, conversion = ENCODINGS[layout]
    kind = np.dtype((">u2" if image.is_bigendian else "<u2") if encoding.endswith("16") else "u1")
    try:
        rows = image.data.reshape(image.height, -1)[:, : image.width * channels * kind.itemsize]
        values = np.ascontiguousarray(rows).view(kind).reshape(image.height, image.width, channels)
        # A 16-bit sensor often fills only 10 or 12 of them.
        pixels = (values >> max(int(values.max()).bit_length() - 8, 0)).astype(np.uint8)
        return pixels if conversion is None else cv2.cvtColor(pixels, conversion).astype(np.uint8)
    except (ValueError, cv2.error) as error:
        raise FloorfixError(f"{name} does not hold {image.width}×{image.height} pixels") from error
