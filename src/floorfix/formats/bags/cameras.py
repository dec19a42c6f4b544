"""The cameras in a bag: their topics, where they sit, and their photos, upright and with a calibration."""

import io
import re
from collections.abc import Mapping
from functools import cache
from math import degrees, nan
from typing import Any

import cv2
import numpy as np
from PIL import Image

from floorfix.core.arrays import Floats, Pixels
from floorfix.core.progress import log
from floorfix.core.survey import Camera
from floorfix.formats.bags.bag import NONE, Bag, Message
from floorfix.formats.bags.images import is_depth
from floorfix.formats.bags.options import MOUNT, parse_mount
from floorfix.formats.bags.robot import BASES, Robot

# From a camera's optical axes (right, down, forward) to its body's (forward, left, up).
OPTICAL = np.array([[0, 0, 1, 0], [-1, 0, 0, 0], [0, -1, 0, 0], [0, 0, 0, 1.0]])
NOT_PHOTOS = re.compile(r"depth|disparity|infra|thermal|(^|[/_])ir\d?([/_]|$)|debug|mask|map", re.IGNORECASE)
FISHEYES = ("equidistant", "fisheye")
MOST_ROLL = 3.0  # degrees that a photo may lean before it is turned upright
JPEG_QUALITY = 92


def find_cameras(robot: Robot, options: Mapping[str, str]) -> list["BagCamera"]:
    """Every camera once, though it may be there raw, rectified and compressed."""
    bag, given = robot.bag, options.get("camera")
    offered = bag.having("Image", "CompressedImage")
    if given:
        topics = [] if given == NONE else [bag.named("camera", each, offered) for each in given.split(",")]
    else:
        chosen: dict[str, str] = {}
        for topic in sorted(offered, key=lambda topic: (-bag.count(topic) // 10, len(topic))):
            if not NOT_PHOTOS.search(topic) and not is_depth((first := bag.first(topic)).body):
                chosen.setdefault(first.frame or topic.removesuffix("/compressed"), topic)
        topics = sorted(chosen.values())
    if offered and not given:
        others = ", ".join(sorted({*offered} - {*topics}))
        unused = f"; not {others}, which --set camera=TOPIC,… can choose" if others else ""
        log.info("%s: camera %s%s", bag.name, ", ".join(topics) or NONE, unused)
    return [BagCamera(robot, topic, options.get("camera-mount")) for topic in topics]


class BagCamera:
    def __init__(self, robot: Robot, topic: str, mount: str | None) -> None:
        self.topic, self._robot = topic, robot
        self._info = _camera_info(robot.bag, topic)
        self._frame = robot.bag.first(topic).frame or (self._info.frame if self._info else "")
        self._given = parse_mount("camera-mount", mount) @ OPTICAL if mount else None
        self._first = self.mount(0)
        self._roll = (
            0.0 if self._first is None else degrees(np.arctan2(-self._first[2, 0], -self._first[2, 1]))
        )
        self._lens = cache(self._make_lens)
        if self._first is None:
            log.warning(
                "%s: tf does not say where the camera (%s) is on the robot, so its photos get the robot's "
                "position and no heading; --set camera-mount=%s does better",
                *(robot.bag.name, self._frame or topic, MOUNT),
            )

    def mount(self, recorded: float) -> Floats | None:
        """The (4, 4) transform from the optical frame to the robot's base."""
        if self._given is not None:
            return self._given
        mount = self._robot.frames.mount(self._frame, self._robot.base, recorded)
        # Simulators and some drivers stamp photos with the body's frame, whose z points up.
        body = mount is not None and "optical" not in self._frame and abs(mount[2, 2]) > 0.7
        return mount @ OPTICAL if body else mount

    def develop(self, message: Message, pixels: Pixels) -> tuple[bytes, Camera | None]:
        """Return a photo's file, and its calibration if the bag has one."""
        camera, warp = self._lens(*pixels.shape[1::-1])
        if (
            warp is None
            and hasattr(message.body, "format")
            and message.body.data[:2].tobytes() == b"\xff\xd8"
        ):
            return message.body.data.tobytes(), camera
        file = io.BytesIO()
        upright = pixels if warp is None else cv2.remap(pixels, warp[0], warp[1], cv2.INTER_LINEAR)
        Image.fromarray(upright).save(file, "JPEG", quality=JPEG_QUALITY)
        return file.getvalue(), camera

    def _make_lens(self, width: int, height: int) -> tuple[Camera | None, Any]:
        """The calibration of the stored photos, and the warp that takes a roll or a fisheye out of them."""
        matrix, distortion, model = _intrinsics(self._info, self.topic, width, height)
        warp = None
        if abs(self._roll) > MOST_ROLL or model in FISHEYES:
            cos, sin = np.cos(np.radians(self._roll)), np.sin(np.radians(self._roll))
            turn, focal = np.array([[cos, -sin, 0], [sin, cos, 0], [0, 0, 1]]), matrix[0, 0]
            width, height = (width, height) if abs(cos) > abs(sin) else (height, width)
            ideal = np.array([[focal, 0, (width - 1) / 2], [0, focal, (height - 1) / 2], [0, 0, 1]])
            library: Any = cv2.fisheye if model in FISHEYES else cv2
            terms = np.pad(distortion, (0, 8))[: 4 if model in FISHEYES else 8]
            warp = library.initUndistortRectifyMap(matrix, terms, turn, ideal, (width, height), cv2.CV_32FC1)
            matrix, distortion = ideal, np.zeros(0)
        if model is None:
            return None, warp
        (fx, _, cx), (_, fy, cy), _ = matrix.tolist()
        kept = tuple(distortion.tolist()) if distortion.any() else ()
        return Camera(width, height, fx, fy, cx, cy, kept, *self._height_and_pitch()), warp

    def _height_and_pitch(self) -> tuple[float, float]:
        if self._first is None:
            return nan, nan
        ground = self._robot.frames.mount(self._robot.base, BASES[0])
        height = self._first[2, 3] + (0 if ground is None else ground[2, 3])
        return round(float(height), 4), round(degrees(np.arcsin(self._first[2, 2].clip(-1, 1))), 3)


def _camera_info(bag: Bag, topic: str) -> Message | None:
    """The calibration that is published beside the images, or else for their frame."""
    for info in sorted(
        bag.having("CameraInfo"), key=lambda info: -len({*info.split("/")} & {*topic.split("/")})
    ):
        message = bag.first(info)
        if message.frame == bag.first(topic).frame or topic.startswith(info.rpartition("/")[0] + "/image"):
            return message
    return None


def _intrinsics(
    info: Message | None, topic: str, width: int, height: int
) -> tuple[Floats, Floats, str | None]:
    """The (3, 3) matrix at this size, the distortion, and its model; without a calibration, a stand-in."""
    values = {name.lower(): value for name, value in vars(info.body).items()} if info else {}  # K in ROS 1
    if not (values and values["k"][0] > 0 and values["width"] and values["height"]):
        return (
            np.array([[width, 0, (width - 1) / 2], [0, width, (height - 1) / 2], [0, 0, 1]]),
            np.zeros(0),
            None,
        )
    matrix, distortion, model = values["k"].reshape(3, 3), values["d"], values["distortion_model"]
    if "image_rect" in topic and values["p"][0] > 0:
        matrix, distortion, model = values["p"].reshape(3, 4)[:, :3], np.zeros(0), ""
    roi = values["roi"]
    x, y = width / (roi.width or values["width"]), height / (roi.height or values["height"])
    scale = [[x, 0, (x - 1) / 2 - x * roi.x_offset], [0, y, (y - 1) / 2 - y * roi.y_offset], [0, 0, 1]]
    return scale @ matrix, distortion, model
