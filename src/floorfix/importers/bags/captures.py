"""A drive's photos and WiFi scans as captures, each where its sensor was."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from math import degrees, nan, radians
from pathlib import Path

import numpy as np

from floorfix.core.arrays import Floats, Pixels
from floorfix.core.capture import Capture
from floorfix.core.errors import FloorfixError
from floorfix.core.progress import log, progress
from floorfix.core.survey import Camera
from floorfix.formats.bags.bag import Message
from floorfix.formats.bags.cameras import BagCamera
from floorfix.formats.bags.images import decode
from floorfix.formats.bags.robot import Robot
from floorfix.formats.bags.wifi import Heard
from floorfix.importers.bags.blur import least_sharpness, sharpness
from floorfix.importers.bags.timeline import Timeline
from floorfix.importers.options import number
from floorfix.slam.poses import between, compose, position

PHOTO_DISTANCE, PHOTO_TURN = 0.5, 20.0  # metres and degrees: neighbouring photos still share most of a view
SAMPLES = 24  # photos from which a camera's usual sharpness is judged


def photo_spacing(options: Mapping[str, str]) -> tuple[float, float]:
    """Metres and radians."""
    turn = number(options, "photo-turn", PHOTO_TURN)
    return number(options, "photo-distance", PHOTO_DISTANCE), radians(turn)


def scan_captures(robot: Robot, timeline: Timeline, heard: Sequence[Heard]) -> Iterator[Capture]:
    times = robot.clock(*np.array([each[:2] for each in heard]).reshape(-1, 2).T)
    poses = timeline.pose(times)
    if unplaced := np.isnan(poses[:, 0]).sum():
        log.warning(
            "%s: left out %d WiFi scans from when the robot's place is unknown", robot.bag.name, unplaced
        )
    for each, time, pose, z in zip(heard, times.tolist(), poses, timeline.height(times).tolist()):
        if not np.isnan(pose[0]):
            mount = robot.frames.mount(each.frame, robot.base, each.recorded) if each.frame else None
            x, y, _ = (
                pose if mount is None else compose(pose, np.r_[timeline.offset(mount, time), 0])
            ).tolist()
            yield Capture(x=x, y=y, z=z, scan=each.scan, time=time)


def photo_captures(
    robot: Robot, timeline: Timeline, camera: BagCamera, spacing: tuple[float, float], folder: Path
) -> tuple[list[Capture], Camera | None]:
    """Keep the first sharp photo after each move or turn of `spacing`. The files go in `folder`."""
    bag, dropped = robot.bag, Counter[str]()
    recorded, stamps, least = _preview(robot, camera)
    times = robot.clock(recorded, stamps)
    captures: list[Capture] = []
    calibration, last = None, None
    photos = progress(bag.messages(camera.topic), "Choosing photos", len(times))
    for message, time, pose, z in zip(
        photos, times.tolist(), timeline.pose(times), timeline.height(times).tolist()
    ):
        if np.isnan(pose[0]):
            dropped["from when the robot's place is unknown"] += 1
            continue
        mount = camera.mount(message.recorded)
        eye = pose if mount is None else compose(pose, np.r_[timeline.offset(mount, time), _facing(mount)])
        if (
            last is not None
            and abs(position(eye - last)) < spacing[0]
            and abs(between(last, eye)[2]) < spacing[1]
        ):
            continue
        if (pixels := _pixels(message)) is None or sharpness(pixels) < least:
            dropped["damaged" if pixels is None else "blurred"] += 1
            continue
        file, last = folder / f"{len(captures)}.jpg", eye
        content, calibration = camera.develop(message, pixels)
        file.write_bytes(content)
        x, y, heading = eye.tolist()
        heading = nan if mount is None else degrees(heading) % 360
        captures.append(Capture(x=x, y=y, z=z, heading=heading, photos=(file,), time=time))
    left_out = "".join(f"; {count} {why}" for why, count in dropped.items())
    log.info(
        "%s: kept %d of the %d photos on %s%s", bag.name, len(captures), len(times), camera.topic, left_out
    )
    return captures, calibration


def _preview(robot: Robot, camera: BagCamera) -> tuple[Floats, Floats, float]:
    """When each photo was recorded and stamped, and the sharpness below which one is blurred."""
    every, times, samples = robot.bag.count(camera.topic) // SAMPLES + 1, [], []
    for index, message in enumerate(robot.bag.messages(camera.topic)):
        times.append((message.recorded, message.stamp))
        if index % every == 0 and (pixels := _pixels(message)) is not None:
            samples.append(sharpness(pixels))
    if not samples:  # not a damaged frame or two, so say why
        decode(robot.bag.first(camera.topic).body, f"{robot.bag.name}: the first photo on {camera.topic}")
    recorded, stamps = np.transpose(times)
    return recorded, stamps, least_sharpness(samples)


def _pixels(message: Message) -> Pixels | None:
    try:
        return decode(message.body, message.topic)
    except FloorfixError:
        return None


def _facing(mount: Floats) -> float:
    """A camera that looks straight up or down faces the way of its pictures' lower or upper edge."""
    forward = mount[:2, 2] + mount[2, 2] * mount[:2, 1] * (abs(mount[2, 2]) > 0.99)
    return float(np.arctan2(forward[1], forward[0]))
