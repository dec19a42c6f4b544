"""A picture of a map with a path on it."""

from pathlib import Path

from PIL import Image, ImageDraw

from floorfix.core.arrays import Floats
from floorfix.core.files import replacing
from floorfix.core.floor import Raster
from floorfix.formats.picture import pixels

LEAST_SIZE = 1000  # pixels: a smaller map is enlarged
PATH, POINT, START = "#1f6fd6", "#e8590c", "#0c9f4b"


def draw_path(file: Path, occupancy: Raster, path: Floats, points: Floats | None = None) -> None:
    """Draw a path (n, 2) with its start in green, and dots at the points (m, 2); all in metres."""
    zoom = -(-LEAST_SIZE // max(occupancy.width, occupancy.height))
    picture = Image.fromarray(pixels(occupancy).repeat(zoom, 0).repeat(zoom, 1)).convert("RGB")
    pen = ImageDraw.Draw(picture)
    line = occupancy.to_pixels(path) * zoom
    pen.line(line.ravel().tolist(), PATH, 2)
    for point in [] if points is None else occupancy.to_pixels(points) * zoom:
        pen.circle(point.tolist(), 3, POINT)
    pen.circle(line[0].tolist(), 6, START)
    with replacing(file) as scratch:
        picture.save(scratch, "PNG")
