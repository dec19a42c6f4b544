"""A robot in a world of line segments, whose true poses are known, and its drives as logs and bags."""

import io
from dataclasses import dataclass, field
from itertools import pairwise

import numpy as np
from PIL import Image
from rosbags import rosbag1, rosbag2
from rosbags.typesys import Stores, get_types_from_msg, get_typestore
from scipy.spatial.transform import Rotation

from floorfix.formats.lidar import LidarLog, Sweep

EPOCH = 1_700_000_000.0
BEAMS = np.radians(np.arange(-180, 180, 1.5))
LASER, CAMERA = (0.2, 0.05, 0.3, 180), (0.3, -0.2, 1.1, 40)  # x, y, z and degrees of yaw
OPTICAL = Rotation.from_matrix([[0, 0, 1], [-1, 0, 0], [0, -1, 0]])
POINTS = {"aa:00:00:00:00:01": 0j, "aa:00:00:00:00:02": 12 + 8j, "aa:00:00:00:00:03": 12 + 0j}
ROUND = [1.5 + 1.5j, 10.5 + 1.5j, 10.5 + 6.5j, 1.5 + 6.5j, 1.5 + 1.5j, 4 + 1.5j]
SCAN_TYPES = {
    "test_msgs/msg/Point": "string bssid\nstring ssid\nint16 rssi",
    "test_msgs/msg/Scan": "std_msgs/Header header\ntest_msgs/Point[] points",
}


def polygon(*corners):
    return list(pairwise([*corners, corners[0]]))


def box(corner, width, height):
    return polygon(corner, corner + width, corner + complex(width, height), corner + 1j * height)


SHELL = polygon(0, 12, 12 + 8j, 5 + 8j, 5 + 9.5j, 9.5j) + box(3 + 3j, 5, 2)
OFFICE = SHELL + box(6 + 0.2j, 1, 0.4) + box(11.3 + 4j, 0.5, 1.2) + box(0.2 + 4j, 0.4, 0.7)
UPSTAIRS = SHELL + box(2 + 0.3j, 2.5, 0.4) + box(8 + 7.2j, 2, 0.5) + box(8.6 + 3j, 0.6, 2)


def ranges(walls, origin, angles):
    """Exact metres along each beam to the nearest segment; infinite if there is none."""
    start, end = np.transpose(walls)
    beams, along, offset = np.exp(1j * angles)[:, None], end - start, start - np.reshape(origin, (-1, 1))
    with np.errstate(all="ignore"):
        crossing = (beams.conj() * along).imag
        distance, share = (offset.conj() * along).imag / crossing, (offset.conj() * beams).imag / crossing
    return np.where((distance > 0) & (share >= 0) & (share <= 1), distance, np.inf).min(1)


@dataclass
class Run:
    """It drives at 1 m/s from corner to corner, and turns on the spot. Times count from its start."""

    walls: list = field(default_factory=lambda: OFFICE)
    corners: list = field(default_factory=lambda: ROUND)
    frame: tuple = (0, 1)  # the shift and the complex turn from the world to the odometry's frame
    epoch: float = EPOCH
    reach: float = 15.0
    pull: float = 0.01  # radians a metre by which the wheels err

    def __post_init__(self):
        knots = [(0, self.corners[0], np.angle(self.corners[1] - self.corners[0]))]
        for here, there in pairwise(self.corners):
            time, _, heading = knots[-1]
            turn = np.angle((there - here) * np.exp(-1j * heading))
            knots.append((time := time + abs(turn) + 0.2, here, heading + turn))
            knots.append((time + abs(there - here), there, heading + turn))
        self._knots = [np.array(column) for column in zip(*knots)]
        self.times = np.arange(0, self._knots[0][-1], 0.2)
        self.random = np.random.default_rng(0)

    def truth(self, times, mount=(0, 0, 0, 0)):
        """The complex positions and the headings of the base, or of what is mounted on it."""
        place, heading = (np.interp(times, self._knots[0], column) for column in self._knots[1:])
        return place + complex(*mount[:2]) * np.exp(1j * heading), heading + np.radians(mount[3])

    def odometry(self, times):
        fine = np.arange(0, self.times[-1] + 0.3, 0.05)
        place, heading = self.truth(fine)
        error = self.pull * np.r_[0, abs(np.diff(place)).cumsum()]
        place = np.r_[place[0], 1.02 * np.diff(place) * np.exp(1j * error[1:])].cumsum()
        place, heading = place * self.frame[1] + self.frame[0], heading + error + np.angle(self.frame[1])
        return np.transpose([np.interp(times, fine, each) for each in (place.real, place.imag, heading)])

    def sweep(self, time, delay=0.0):
        place, heading = self.truth(time + delay * np.arange(len(BEAMS)), LASER)
        metres = ranges(self.walls, place, BEAMS + heading) + self.random.normal(0, 0.01, len(BEAMS))
        return np.where(metres < self.reach, metres, np.inf).astype(np.float32)

    def log(self, times=None, delay=0.0):
        times, mount = self.times if times is None else times, np.diag([-1.0, -1, 1, 1])
        mount[:3, 3] = LASER[:3]
        sweeps = [Sweep(self.sweep(time, delay), BEAMS[0], BEAMS[1] - BEAMS[0], abs(delay)) for time in times]
        return LidarLog("test", sweeps, times + self.epoch, self.odometry(times), times * np.nan, mount)

    def error(self, poses, times=None):
        """Metres from (n, 3) poses to the truth."""
        return abs(poses[:, 0] + 1j * poses[:, 1] - self.truth(self.times if times is None else times)[0])

    def topics(self, loss=0):
        """{topic: (type, frame, [(time, fields)])}. `loss` is the dB that a floor takes from the WiFi."""
        ticks = np.arange(0, self.times[-1] + 0.1, 0.1)
        fan = {"angle_min": BEAMS[0], "angle_increment": BEAMS[1] - BEAMS[0], "range_max": 30}
        wheels = [
            {"child_frame_id": "base_link", "pose": {"pose": pose(*each)}} for each in self.odometry(ticks)
        ]
        mounts = [
            link("base_link", "laser", LASER[:3], yaw(LASER[3])),
            link("base_link", "mast", CAMERA[:3], yaw(CAMERA[3])),
            link("mast", "camera_optical", (0, 0, 0), OPTICAL),
        ]
        lens = {"width": 64, "height": 48, "k": [50, 0, 31, 0, 51, 23, 0, 0, 1], "d": [0.1, -0.2, 0, 0, 0]}
        photos = [(time, jpeg(picture(time))) for time in self.times[:-1] + 0.07]
        scans = [(time, {"points": self.heard(time, loss)}) for time in self.times[:-1:8] + 0.13]
        return {
            "/tf_static": ("tf2_msgs/msg/TFMessage", "", [(0, {"transforms": mounts})]),
            "/scan": (
                "LaserScan",
                "laser",
                [(time, fan | {"ranges": self.sweep(time)}) for time in self.times],
            ),
            "/odom": ("nav_msgs/msg/Odometry", "odom", list(zip(ticks, wheels))),
            "/camera/camera_info": ("CameraInfo", "camera_optical", [(0, lens)]),
            "/camera/image_raw/compressed": ("CompressedImage", "camera_optical", photos),
            "/wifi": ("test_msgs/msg/Scan", "base_link", scans),
        }

    def heard(self, time, loss):
        place = self.truth(time)[0]
        return [
            {"bssid": name, "rssi": round(-35 - loss - 3 * abs(place - at))} for name, at in POINTS.items()
        ]

    def write(self, path, topics=None, **options):
        return write_bag(path, topics or self.topics(), self.epoch, **options)


def picture(seed=0.0):
    """Coloured squares, which have sharp edges both ways."""
    return (
        np.random.default_rng(round(100 * seed))
        .integers(0, 255, (6, 8, 3), np.uint8)
        .repeat(8, 0)
        .repeat(8, 1)
    )


def jpeg(pixels):
    Image.fromarray(pixels).save(file := io.BytesIO(), "JPEG", quality=95)
    return {"format": "jpeg", "data": np.frombuffer(file.getvalue(), np.uint8)}


def yaw(degrees):
    return Rotation.from_euler("z", degrees, degrees=True)


def axes(values):
    return dict(zip("xyzw", values.as_quat() if isinstance(values, Rotation) else values))


def pose(x, y, heading):
    return {"position": axes((x, y)), "orientation": {"z": np.sin(heading / 2), "w": np.cos(heading / 2)}}


def link(parent, child, shift, turn):
    transform = {"translation": axes(shift), "rotation": axes(turn)}
    return {"header": {"frame_id": parent}, "child_frame_id": child, "transform": transform}


def stamp(seconds):
    return dict(zip(("sec", "nanosec"), divmod(round(seconds * 1e6) * 1000, 10**9)))


def write_bag(path, topics, epoch=EPOCH, types=SCAN_TYPES, storage="MCAP"):
    """A ROS 1 bag if the name ends in .bag. A message's `stamp` field, if any, overrides its time."""
    old = path.suffix == ".bag"
    store = get_typestore(Stores.ROS1_NOETIC if old else Stores.ROS2_HUMBLE)
    extra = {"tf2_msgs/msg/TFMessage": "geometry_msgs/TransformStamped[] transforms"} if old else {}
    for name, text in (extra | types).items():
        store.register(get_types_from_msg(text, name))

    def fill(kind, value):
        match kind[0].name, kind[1]:
            case "BASE", (name, _):
                return ("" if name == "string" else 0) if value is None else value
            case "NAME", name:
                return build(name, value or {})
            case _, (item, length) if item[0].name == "BASE" and item[1][0] != "string":
                return np.array(np.zeros(length) if value is None else value, item[1][0])
            case _, (item, _):
                return [fill(item, each) for each in value or []]

    def build(name, values):
        return store.types[name](
            *(fill(kind, values.get(key.lower())) for key, kind in store.fielddefs[name][1])
        )

    plugin = rosbag2.StoragePlugin[storage]
    with rosbag1.Writer(path) if old else rosbag2.Writer(path, version=9, storage_plugin=plugin) as writer:
        records = []
        for topic, (kind, frame, messages) in topics.items():
            kind = kind if "/" in kind else f"sensor_msgs/msg/{kind}"
            connection = writer.add_connection(topic, kind, typestore=store)
            for time, values in messages:
                header = {"frame_id": frame, "stamp": stamp(values.get("stamp", epoch + time))}
                message = build(kind, {"header": header} | values)
                content = (store.serialize_ros1 if old else store.serialize_cdr)(message, kind)
                records.append((connection, round((epoch + time + 0.01) * 1e9), content))
        for record in sorted(records, key=lambda record: record[1]):
            writer.write(*record)
    return path
