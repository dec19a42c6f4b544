"""What is known of the camera behind a photo: a calibration, its EXIF, or nothing."""

from math import hypot, isclose, isnan
from typing import NamedTuple, Self

import numpy as np

from floorfix.core.survey import Camera

USUAL_FOCAL = 0.62  # diagonals: a phone's main camera, 27 mm on film
UNDISTORT_STEPS = 5


class Lens(NamedTuple):
    """Lengths are in diagonals of the picture."""

    focal: float = USUAL_FOCAL
    doubt: float = 0.3  # the standard deviation of the focal length's logarithm
    centre_x: float = 0.0
    centre_y: float = 0.0
    distortion: tuple[float, ...] = ()

    @classmethod
    def of(cls, frame: np.ndarray, camera: Camera | None) -> Self:
        if camera and isclose(camera.width / camera.height, frame["aspect"], rel_tol=0.02):
            diagonal = hypot(camera.width, camera.height)
            x, y = camera.cx - (camera.width - 1) / 2, camera.cy - (camera.height - 1) / 2
            return cls(
                (camera.fx + camera.fy) / 2 / diagonal, 0.01, x / diagonal, y / diagonal, camera.distortion
            )
        return cls() if isnan(frame["focal"]) else cls(float(frame["focal"]), 0.03)

    def straighten(self, points: np.ndarray) -> np.ndarray:
        """Return where an ideal pinhole camera would show these points. The model is OpenCV's."""
        centred = points - complex(self.centre_x, self.centre_y)
        if not any(self.distortion):
            return centred
        k1, k2, p1, p2, k3, k4, k5, k6 = (*self.distortion, *[0.0] * 8)[:8]
        ideal = seen = centred / self.focal
        for _ in range(UNDISTORT_STEPS):
            square = abs(ideal) ** 2
            radial = np.polyval([k3, k2, k1, 1], square) / np.polyval([k6, k5, k4, 1], square)
            ideal = (seen - complex(p2, p1) * 2 * square - complex(p2, -p1) * ideal**2) / radial.clip(0.2)
        return (ideal * self.focal).astype(np.complex64)
