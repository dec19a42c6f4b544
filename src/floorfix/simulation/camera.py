"""Photos as cameras really take them: in changing light, tilted, blurred, noisy, with people in the way."""

import io
from math import hypot
from typing import NamedTuple

import cv2
import numpy as np
from PIL import Image
from scipy.spatial.transform import Rotation

from floorfix.core.arrays import Floats
from floorfix.core.survey import Camera
from floorfix.simulation.interior import passer_by
from floorfix.simulation.layout import Layout
from floorfix.simulation.shapes import Frame, Surface
from floorfix.simulation.storey import Storey
from floorfix.vision.decode import FILM_DIAGONAL, focal_tags

LEVEL = np.array([[0, 0, 1], [-1, 0, 0], [0, -1, 0]])  # a camera's right, down and forward, facing +x
WARM, COLD = np.array([1.08, 0.98, 0.8]), np.array([0.88, 0.98, 1.1])  # lamplight and daylight
EXPOSURE = (100, 150)  # the mean grey levels that cameras aim for
JPEG_QUALITY = 85


def lens(width: int, height: int, film_focal: int, mount_height: float = np.nan) -> Camera:
    focal = film_focal * hypot(width, height) / FILM_DIAGONAL
    return Camera(width, height, focal, focal, (width - 1) / 2, (height - 1) / 2, mount_height=mount_height)


def orientation(heading: float, pitch: float = 0.0, roll: float = 0.0) -> Floats:
    """Return the matrix that turns a camera's axes into the building's. Degrees; pitch is upwards."""
    return Rotation.from_euler("ZYX", [heading, -pitch, roll], degrees=True).as_matrix() @ LEVEL


def lighting(layout: Layout, random: np.random.Generator) -> Floats:
    """Return the light at some hour, as RGB at each corner of each cell: uneven lamps, and daylight."""
    columns, rows = np.add(layout.zones.shape, 1)
    lamps = cv2.GaussianBlur(random.normal(random.uniform(0.65, 1), 0.3, (columns, rows)), (0, 0), 0.9)
    window = np.minimum(np.arange(rows), np.arange(rows)[::-1])  # cells to the nearest
    daylight = random.uniform(0, 0.4) * np.exp(-window / 3)
    return lamps[..., None] * (WARM + random.random() * (COLD - WARM)) + daylight[:, None] * COLD


class Photographer(NamedTuple):
    """A camera, and how well it is held."""

    camera: Camera
    tilt: float  # the standard deviation of pitch and roll, in degrees
    shake: float  # the longest smear, in pixels
    noise: float  # the most sensor noise, in grey levels
    crowd: float  # the share of photos with somebody standing in view

    def shoot(
        self,
        storey: Storey,
        eye: Floats,
        heading: float,
        light: Floats,
        random: np.random.Generator,
        slope: tuple[float, float] = (0.0, 0.0),
    ) -> bytes:
        """Return a JPEG. `eye` is x, y and metres above the floor; `slope` is the mean pitch and roll."""
        rotation = orientation(heading, *random.normal(slope, self.tilt))
        view = storey.view(self.camera, eye, rotation, light, self._people(storey, eye, heading, random))
        cv2.filter2D(view, -1, _smear(random.uniform(0, self.shake), random.uniform(0, np.pi)), dst=view)
        view *= (random.uniform(*EXPOSURE) / view.mean()) ** 0.6  # the camera makes up for most of the light
        view += random.standard_normal((*view.shape[:2], 1), np.float32) * random.uniform(1, self.noise)
        exif = focal_tags(self.camera.fx / hypot(self.camera.width, self.camera.height))
        file = io.BytesIO()
        Image.fromarray(view.clip(0, 255).astype(np.uint8)).save(
            file, "JPEG", quality=JPEG_QUALITY, exif=exif
        )
        return file.getvalue()

    def _people(
        self, storey: Storey, eye: Floats, heading: float, random: np.random.Generator
    ) -> list[Surface]:
        if random.random() >= self.crowd:
            return []
        bearing, distance = np.radians(heading + random.uniform(-30, 30, 8)), random.uniform(1.2, 5, 8)
        spots = eye[:2] + np.c_[np.cos(bearing), np.sin(bearing)] * distance[:, None]
        free = spots[storey.clearance(spots) > 0.35]
        return passer_by(Frame(free[0, 0], free[0, 1], random.uniform(0, 360)), random) if len(free) else []


def _smear(length: float, direction: float) -> Floats:
    """Return a 7×7 kernel: the lens's softness, drawn out along the direction of a shake."""
    y, x = np.mgrid[-3:4, -3:4]
    turned = (x + 1j * y) * np.exp(-1j * direction)
    kernel = np.exp(-(turned.real**2 / (0.15 + length**2 / 12) + turned.imag**2 / 0.15) / 2)
    return kernel / kernel.sum()
