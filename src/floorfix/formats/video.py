"""A video's sharpest frames, upright."""

import os
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager
from math import inf
from pathlib import Path

os.environ.setdefault("OPENCV_FFMPEG_LOGLEVEL", "-8")  # FFmpeg would print its own complaints

import cv2
import numpy as np

from floorfix.core.errors import FloorfixError

LONG_SIDE = 1280  # pixels of a kept frame; more than any method reads
JUDGED_SIDE = 480  # pixels: blur from walking shows at this size, and sensor noise does not
TRIED = 4  # frames in each stretch
QUALITY = 92
SHORT = 2.0  # seconds by which a whole video's frames may end before its stated length


class Video(AbstractContextManager):
    def __init__(self, path: Path) -> None:
        self.path = path
        cv2.utils.logging.setLogLevel(cv2.utils.logging.LOG_LEVEL_SILENT)
        # An absolute path, so that FFmpeg never takes a name for one of its protocols.
        self._file = cv2.VideoCapture(str(path.resolve()), cv2.CAP_FFMPEG)
        self._file.set(cv2.CAP_PROP_ORIENTATION_AUTO, 1)
        if not self._file.isOpened():
            raise FloorfixError(f"{path} is not a video that can be read, or is cut short")
        frames, rate = self._file.get(cv2.CAP_PROP_FRAME_COUNT), self._file.get(cv2.CAP_PROP_FPS)
        self.duration = frames / rate if frames > 0 and rate > 0 else inf  # a browser's WebM does not say

    def __exit__(self, *_: object) -> None:
        self._file.release()

    def sharpest(self, stretches: Sequence[tuple[float, float]]) -> Iterator[tuple[float, bytes]]:
        """Yield the time and the JPEG of one frame from each (start, end) in seconds that has any."""
        times = self._times()
        time, reached = next(times, inf), 0.0
        for start, end in stretches:
            frames, due = [], start
            while time < end:
                if time >= due and (frame := self._file.retrieve()[1]) is not None:
                    frames.append((time, frame))
                    due = time + (end - start) / TRIED
                time, reached = next(times, inf), time
            if frames:
                taken, frame = max(frames, key=lambda timed: _sharpness(timed[1]))
                quality = [cv2.IMWRITE_JPEG_QUALITY, QUALITY]
                yield taken, cv2.imencode(".jpg", _shrunk(frame, LONG_SIDE), quality)[1].tobytes()
            elif time == inf and end > reached + SHORT:
                raise FloorfixError(f"{self.path} ends after {reached:.1f} seconds, before its waypoints do")

    def _times(self) -> Iterator[float]:
        """Step through the frames by their own times, since phones vary their frame rate."""
        while self._file.grab():
            yield self._file.get(cv2.CAP_PROP_POS_MSEC) / 1000


def _shrunk(frame: np.ndarray, side: int) -> np.ndarray:
    scale = side / max(frame.shape[:2])
    return cv2.resize(frame, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA) if scale < 1 else frame


def _sharpness(frame: np.ndarray) -> float:
    grey = _shrunk(cv2.cvtColor(frame, cv2.COLOR_BGR2GRAY), JUDGED_SIDE)
    return float(cv2.Laplacian(grey, cv2.CV_32F).var())
