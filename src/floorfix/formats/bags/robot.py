"""The robot in a bag: its laser, wheels and IMU, on one clock and in the frame of its base."""

from collections.abc import Mapping
from math import isfinite
from typing import Any

import numpy as np

from floorfix.core.arrays import Floats
from floorfix.core.errors import FloorfixError
from floorfix.core.progress import log, progress
from floorfix.formats.bags import imu
from floorfix.formats.bags.bag import NONE, Bag
from floorfix.formats.bags.clock import Clock, Series
from floorfix.formats.bags.frames import Frames, xyz, xyzw
from floorfix.formats.bags.options import MOUNT, parse_mount
from floorfix.formats.lidar import LidarLog, Sweep

# For each sensor: its message types, and the topics that are its usual ones in ROS, the best first.
SENSORS = {
    "laser": (("LaserScan", "MultiEchoLaserScan"), ("scan", "base_scan")),
    "odometry": (("Odometry",), ("odom", "odometry/filtered")),
    "imu": (("Imu",), ("imu/data", "imu")),
}
BASES = ("base_footprint", "base_link")  # the first is on the ground
STEEPEST_LASER = 0.8  # the cosine of its tilt
LONGEST_SWEEP = 0.5  # seconds


class Robot:
    """`times` are those of the sweeps on `clock`, which is what `odometry` and `tilt` are asked in."""

    def __init__(self, bag: Bag, options: Mapping[str, str]) -> None:
        self.bag, self.frames, self._options = bag, Frames(bag), options
        topics = {sensor: self._topic(sensor) for sensor in SENSORS}
        if not topics["laser"]:
            found = ", ".join(f"{topic} ({kind.rpartition('/')[2]})" for topic, kind in bag.topics.items())
            raise FloorfixError(
                f"{bag.name} has no laser (a LaserScan topic); it has {found or 'no messages'}"
            )
        log.info("%s: %s", bag.name, ", ".join(f"{name} {topic}" for name, topic in topics.items() if topic))
        laser_frame = bag.first(topics["laser"]).frame
        self.base = self._base(topics["odometry"], laser_frame)
        rows, sweeps = self._read(topics)
        recorded, stamps = rows["laser"].T
        self.clock = Clock(recorded, stamps)
        self.times = self.clock(recorded, stamps)
        self.odometry = self._odometry(rows["odometry"])
        gyro, self.tilt = self._inertial(rows["imu"], topics["imu"])
        measured = self.odometry(self.times), gyro(self.times)[:, 0]
        self.lidar = LidarLog(bag.name, sweeps, stamps, *measured, self._laser_mount(laser_frame))

    def _topic(self, sensor: str) -> str:
        (kinds, usual), given = SENSORS[sensor], self._options.get(sensor)
        offered = self.bag.having(*kinds)
        if given:
            return "" if given == NONE and sensor != "laser" else self.bag.named(sensor, given, offered)
        if len(offered) < 2:
            return "".join(offered)
        for name in usual:
            if len(found := [topic for topic in offered if f"/{topic}".endswith(f"/{name}")]) == 1:
                others = ", ".join(topic for topic in offered if topic != found[0])
                log.info("%s also has %s; --set %s=TOPIC chooses", self.bag.name, others, sensor)
                return found[0]
        raise FloorfixError(
            f"{self.bag.name} has several {sensor} topics: {', '.join(offered)}; "
            f"choose with --set {sensor}=TOPIC"
        )

    def _base(self, odometry: str, laser_frame: str) -> str:
        """The frame whose motion the wheels measure."""
        if odometry and (child := self.bag.first(odometry).body.child_frame_id.lstrip("/")):
            return child
        links = self.frames.links(True)
        known = sorted({*links, *(link.parent for link in links.values())})
        return next((frame for base in BASES for frame in known if frame.endswith(base)), laser_frame)

    def _read(self, topics: Mapping[str, str]) -> tuple[dict[str, Floats], list[Sweep]]:
        """Each sensor's rows, which start with when they were recorded and stamped, and the sweeps."""
        rows: dict[str, list[tuple[float, ...]]] = {sensor: [] for sensor in topics}
        sweeps, total = [], sum(map(self.bag.count, topics.values()))
        for message in progress(self.bag.messages(*topics.values()), "Reading", total):
            if message.topic == topics["laser"]:
                sweeps.append(_sweep(message.body))
                rows["laser"].append((message.recorded, message.stamp))
            elif message.topic == topics["imu"]:
                rows["imu"].append(imu.sample(message))
            else:
                pose = message.body.pose.pose
                rows["odometry"].append(
                    (message.recorded, message.stamp, *xyz(pose.position), *xyzw(pose.orientation))
                )
        return {sensor: np.array(each) for sensor, each in rows.items()}, sweeps

    def _odometry(self, rows: Floats) -> Series:
        if not len(rows) and self._options.get("odometry") != NONE:  # tf has it too
            links = self.frames.links(True).items()
            for frame, link in links:
                if "odom" in link.parent and frame.endswith(BASES):
                    rows, self.base = np.c_[link.recorded, link.stamps, link.poses], frame
        recorded, stamps, x, y, _, i, j, k, w = rows.reshape(-1, 9).T
        heading = np.arctan2(2 * (w * k + i * j), w * w + i * i - j * j - k * k)
        return Series(self.clock(recorded, stamps), np.c_[x, y, heading], angle=2)

    def _inertial(self, rows: Floats, topic: str) -> tuple[Series, Series]:
        rows = rows.reshape(-1, 12)
        rows = rows[np.isfinite(rows).all(1)]
        times, order = np.unique(self.clock(*rows.T[:2]), return_index=True)
        heading, tilt = np.full(len(times), np.nan), np.full((len(times), 2), np.nan)
        if len(times) > 1:
            mount = self.frames.mount(self.bag.first(topic).frame, self.base)
            heading[:], tilt[:] = imu.heading_and_tilt(times, rows[order, 2:], mount)
        return Series(times, heading[:, None]), Series(times, tilt)

    def _laser_mount(self, frame: str) -> Floats:
        given = self._options.get("laser-mount")
        mount = parse_mount("laser-mount", given) if given else self.frames.mount(frame, self.base)
        if mount is None:
            log.warning(
                "%s: tf does not say where the laser (%s) is on the robot (%s), so it is taken to be at the "
                "centre, facing forward; otherwise --set laser-mount=%s",
                *(self.bag.name, frame, self.base, MOUNT),
            )
            return np.eye(4)
        if abs(mount[2, 2]) < STEEPEST_LASER:
            raise FloorfixError(
                f"{self.bag.name}: the laser ({frame}) is not level, so it cannot map the floor"
            )
        return mount


def _sweep(scan: Any) -> Sweep:
    ranges = scan.ranges
    if isinstance(ranges, list):  # several echoes a beam
        ranges = [beam.echoes[0] if len(beam.echoes) else np.nan for beam in ranges]
    ranges = np.array(ranges, np.float32)
    # Some drivers give a miss as the limit itself, and some state no limit.
    usable = (ranges > 0) & (ranges >= scan.range_min) & (ranges < (scan.range_max or np.inf))
    ranges[~(usable & isfinite(scan.angle_min + scan.angle_increment))] = np.nan
    delay = scan.time_increment if abs(scan.time_increment) * len(ranges) < LONGEST_SWEEP else 0
    return Sweep(ranges, float(scan.angle_min), float(scan.angle_increment), float(delay))
