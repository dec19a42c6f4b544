"""A floor plan, as an architect would hand it over."""

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from floorfix.core.arrays import Floats
from floorfix.core.floor import FREE, Floor
from floorfix.formats.picture import to_raster
from floorfix.simulation.layout import CELL, OPEN, OUTSIDE, STOREY, room_number
from floorfix.simulation.storey import MARGIN, Storey

RESOLUTION = 0.04  # metres per pixel
ROOM, HALL, RAMP, WALL, INK = (226, 231, 238), (255, 253, 247), (243, 234, 210), (70, 78, 92), (96, 106, 124)


def draw_floor(storey: Storey) -> Floor:
    layout = storey.layout
    x, y = (np.arange(RESOLUTION / 2 - MARGIN, side + MARGIN, RESOLUTION) for side in layout.size)
    zones = layout.zone(np.stack(np.meshgrid(x, y[::-1]), axis=-1))
    kind = np.select([zones == OUTSIDE, zones != OPEN, np.digitize(x, layout.ramp) == 1], [0, 1, 2], 3)
    kind[(zones != np.roll(zones, 2, axis=0)) | (zones != np.roll(zones, 2, axis=1))] = 4
    image = Image.fromarray(np.array([(FREE,) * 3, ROOM, RAMP, HALL, WALL], np.uint8)[kind])
    pen, font = ImageDraw.Draw(image), ImageFont.load_default(14)

    def pixels(xy: Floats) -> list[float]:
        return ((xy - (x[0], y[-1])) * (1, -1) / RESOLUTION).ravel().tolist()

    for segment in storey.obstacles:
        pen.line(pixels(segment), WALL)
    names = {name: np.array(xy) for name, xy in storey.places.items() if not name.startswith("Room")}
    for room in range(1, layout.zones.max() + 1):
        names[room_number(storey.number, room)] = (
            np.argwhere(layout.zones == room).mean(axis=0) + 0.5
        ) * CELL
    for name, xy in names.items():
        column, row = pixels(xy)
        pen.text((column, row), name, INK, font, "mm")
    plan = to_raster(np.asarray(image), RESOLUTION, -MARGIN, -MARGIN)
    return Floor(storey.number, elevation=storey.number * STOREY, plan=plan)
