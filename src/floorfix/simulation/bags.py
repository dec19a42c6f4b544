"""A drive as a ROS 2 bag in MCAP, with the topics and frames that a real robot records."""

import heapq
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
from rosbags.interfaces import Nodetype
from rosbags.rosbag2 import StoragePlugin, Writer
from rosbags.typesys import Stores, get_types_from_msg, get_typestore
from scipy.spatial.transform import Rotation

from floorfix.core.arrays import Floats
from floorfix.core.scan import format_address
from floorfix.simulation import robot
from floorfix.simulation.building import SURVEYOR
from floorfix.simulation.camera import LEVEL
from floorfix.simulation.robot import Drive

Fields: TypeAlias = dict[str, Any]  # of a message; those left out are zero
Stream: TypeAlias = Iterable[tuple[float, Fields]]

# ROS has no standard message for a WiFi scan.
TYPES = get_typestore(Stores.ROS2_JAZZY)
TYPES.register(get_types_from_msg("string bssid\nint16 rssi", "wifi_msgs/msg/AccessPoint"))
TYPES.register(
    get_types_from_msg("std_msgs/Header header\nAccessPoint[] access_points", "wifi_msgs/msg/Scan")
)


def write_bag(folder: Path, drive: Drive) -> None:
    topics = {
        "/tf_static": ("tf2_msgs/msg/TFMessage", "", _mounts(drive)),
        "/odom": ("nav_msgs/msg/Odometry", "odom", _odometry(drive)),
        "/imu": ("sensor_msgs/msg/Imu", "base_link", _inertial(drive)),
        "/scan": ("sensor_msgs/msg/LaserScan", "laser", _sweeps(drive)),
        "/camera/camera_info": ("sensor_msgs/msg/CameraInfo", "camera_optical", _calibration(drive)),
        "/camera/image/compressed": ("sensor_msgs/msg/CompressedImage", "camera_optical", _photos(drive)),
        "/wifi": ("wifi_msgs/msg/Scan", "base_link", _scans(drive)),
    }
    with Writer(folder, version=9, storage_plugin=StoragePlugin.MCAP) as bag:

        def records(topic: str, kind: str, frame: str, stream: Stream) -> Iterator[tuple[Any, int, Any]]:
            connection = bag.add_connection(topic, kind, typestore=TYPES)
            for time, fields in stream:
                message = _message(kind, {"header": _header(time, frame), **fields})
                yield connection, round(time * 1e6) * 1000, TYPES.serialize_cdr(message, kind)

        streams = [records(topic, *source) for topic, source in topics.items()]
        for record in heapq.merge(*streams, key=lambda record: record[1]):
            bag.write(*record)


def _mounts(drive: Drive) -> Stream:
    time = drive.ticks(1)[0]
    mounts = {"laser": (robot.LIDAR_MOUNT, np.eye(3)), "camera_optical": (robot.CAMERA_MOUNT, LEVEL)}
    transforms = [
        {
            "header": _header(time, "base_link"),
            "child_frame_id": frame,
            "transform": {"translation": _xyz(shift), "rotation": _xyz(Rotation.from_matrix(turn).as_quat())},
        }
        for frame, (shift, turn) in mounts.items()
    ]
    yield time, {"transforms": transforms}


def _odometry(drive: Drive) -> Stream:
    times = drive.ticks(robot.MOTION_RATE)
    for time, (x, y, heading) in zip(times, drive.odometry(times)):
        pose = {"position": _xyz((x, y)), "orientation": {"z": np.sin(heading / 2), "w": np.cos(heading / 2)}}
        yield time, {"child_frame_id": "base_link", "pose": {"pose": pose}}


def _inertial(drive: Drive) -> Stream:
    times = drive.ticks(robot.MOTION_RATE)
    for time, *readings in zip(times, *drive.inertial(times)):
        yield time, dict(zip(("orientation", "angular_velocity", "linear_acceleration"), map(_xyz, readings)))


def _sweeps(drive: Drive) -> Stream:
    times, beams = drive.ticks(robot.LIDAR_RATE), robot.BEAMS
    fan = {"angle_min": beams[0], "angle_max": beams[-1], "angle_increment": beams[1] - beams[0]}
    limits = {"scan_time": 1 / robot.LIDAR_RATE, "range_min": 0.05, "range_max": robot.LIDAR_REACH}
    return ((time, fan | limits | {"ranges": ranges}) for time, ranges in zip(times, drive.sweeps(times)))


def _calibration(drive: Drive) -> Stream:
    camera = SURVEYOR.camera
    lens = np.array([[camera.fx, 0, camera.cx], [0, camera.fy, camera.cy], [0, 0, 1]])
    size = {"width": camera.width, "height": camera.height, "distortion_model": "plumb_bob", "d": np.zeros(5)}
    matrices = {"k": lens.ravel(), "r": np.eye(3).ravel(), "p": (lens @ np.eye(3, 4)).ravel()}
    return ((time, size | matrices) for time in drive.photo_times)


def _photos(drive: Drive) -> Stream:
    for time, photo in zip(drive.photo_times, drive.photos()):
        yield time, {"format": "jpeg", "data": np.frombuffer(photo, np.uint8)}


def _scans(drive: Drive) -> Stream:
    times = drive.ticks(robot.WIFI_RATE)
    for time, scan in zip(times, drive.scans(times)):
        heard = zip(map(format_address, scan.address), map(int, scan.rssi))
        yield time, {"access_points": [{"bssid": bssid, "rssi": rssi} for bssid, rssi in heard]}


def _header(time: float, frame: str) -> Fields:
    seconds, microseconds = divmod(round(time * 1e6), 10**6)
    return {"stamp": {"sec": seconds, "nanosec": 1000 * microseconds}, "frame_id": frame}


def _xyz(values: Floats | tuple[float, ...]) -> Fields:
    return dict(zip("xyzw", values))


def _message(kind: str, fields: Fields) -> Any:
    definition = TYPES.fielddefs[kind][1]
    return TYPES.types[kind](*(_field(field, fields.get(name)) for name, field in definition))


def _field(definition: Any, value: Any) -> Any:
    node, detail = definition
    if node == Nodetype.NAME:
        return _message(detail, value or {})
    if node == Nodetype.BASE:
        return value or 0
    item, length = detail
    if item[0] == Nodetype.NAME:
        return [_field(item, each) for each in value]
    return np.zeros(length, item[1][0]) if value is None else np.asarray(value, item[1][0])
