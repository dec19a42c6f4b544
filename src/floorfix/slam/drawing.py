"""A picture of a map with a path on it."""

from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw

from floorfix.core.arrays import Floats
from floorfix.core.files import replacing
from floorfix.core.floor import Raster
from floorfix.formats.picture import pixels

LEAST_SIZE = 1000  # pixels: a smaller map is enlarged
PATH, POINT, START = 1, 2, 3  # grey levels that no map uses, which the palette turns into colours
COLOURS = {PATH: (31, 111, 214), POINT: (232, 89, 12), START: (12, 159, 75)}


def draw_path(file: Path, occupancy: Raster, path: Floats, points: Floats | None = None) -> None:
    """Draw a path (n, 2) with its start in green, and dots at the points (m, 2); all in metres."""
    size = max(occupancy.width, occupancy.height)
    zoom, width = -(-LEAST_SIZE // size), max(size // LEAST_SIZE, 2)
    picture = Image.fromarray(np.kron(pixels(occupancy), np.ones((zoom, zoom), np.uint8)))
    picture.putpalette([part for level in range(256) for part in COLOURS.get(level, (level,) * 3)])
    pen = ImageDraw.Draw(picture)
    line = occupancy.to_pixels(path) * zoom
    pen.line(line.ravel().tolist(), PATH, width)
    for point in [] if points is None else occupancy.to_pixels(points) * zoom:
        pen.circle(point.tolist(), 1.5 * width, POINT)
    pen.circle(line[0].tolist(), 3 * width, START)
    with replacing(file) as scratch:
        picture.save(scratch, "PNG", compress_level=3)
