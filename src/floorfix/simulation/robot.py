"""A robot's drive around one floor: where it really was, and what its sensors said."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy.spatial.transform import Rotation

from floorfix.core.arrays import Floats
from floorfix.core.scan import Scan
from floorfix.simulation.building import ELBOW_ROOM, ROBOT, SURVEY_VIEWS, SURVEYOR, Building
from floorfix.simulation.camera import lighting
from floorfix.simulation.storey import LIDAR_HEIGHT
from floorfix.slam.plan import Route, plan_route

FIRST_DRIVE = 1_700_000_000.0  # seconds since 1970; each floor is driven a day after the one below
SPEED, TURN_RATE, PAUSE = 0.75, np.pi / 2, 0.4  # metres and radians a second; seconds at rest for a photo
MOTION_RATE, LIDAR_RATE, WIFI_RATE = 10, 5, 0.5  # Hz
LIDAR_MOUNT = (0.15, 0.0, LIDAR_HEIGHT)  # metres forward, left and up from the base
CAMERA_MOUNT = (0.1, 0.0, SURVEYOR.camera.mount_height)
BEAMS = np.radians(np.arange(-180, 180))
LIDAR_REACH, LIDAR_NOISE, LIDAR_MISSES = 12.0, 0.015, 0.01  # metres, metres, and the share of beams
WHEEL_BIAS, WHEEL_NOISE = 0.02, 0.05  # relative errors of distance and turn: for a drive, and for a step
WHEEL_PULL = 0.01  # radians per metre that unequal wheels add
GYRO_BIAS, GYRO_NOISE = 0.002, 0.005  # radians a second
TILT_NOISE, ACCELERATION_NOISE, GRAVITY = 0.003, 0.05, 9.81  # radians, and metres per second squared


class Inertial(NamedTuple):
    attitude: Floats  # (samples, 4) quaternions x, y, z, w; their yaw drifts
    turn_rate: Floats  # (samples, 3) radians a second
    acceleration: Floats  # (samples, 3) metres per second squared, with gravity


class Drive:
    """Poses are x, y and heading in radians. Times are seconds since 1970."""

    def __init__(self, building: Building, floor: int) -> None:
        self.building, self.storey = building, building.storey(floor)
        start = self.storey.places["Lift"]
        route = plan_route(self.storey.occupancy(), building.design.spacing, ELBOW_ROOM, start)
        times, self._poses, photo_times = _follow(route, self._random(0))
        self._times, self.photo_times = (each + FIRST_DRIVE + 86400 * floor for each in (times, photo_times))

    def ticks(self, rate: float) -> Floats:
        return self._times[0] + np.arange(0, self._times[-1] - self._times[0], 1 / rate)

    def poses(self, times: Floats) -> Floats:
        """Return the base's true poses (times, 3)."""
        return np.stack([np.interp(times, self._times, axis) for axis in self._poses.T], axis=1)

    def positions(self, times: Floats, mount: tuple[float, float, float] = (0, 0, 0)) -> Floats:
        """Return where a part of the robot truly was (times, 3): x, y, and metres above the floor."""
        return self.poses(times) * (1, 1, 0) + self._attitude(times).apply(mount)

    def odometry(self, times: Floats) -> Floats:
        """Return the poses by the wheels. They start at the true pose on the ground floor, elsewhere at 0."""
        random, truth = self._random(1), self.poses(times)
        steps = np.c_[np.linalg.norm(np.diff(truth[:, :2], axis=0), axis=1), np.diff(truth[:, 2])]
        distance, turn = (steps * random.normal(random.normal(1, WHEEL_BIAS, 2), WHEEL_NOISE, steps.shape)).T
        x, y, heading = truth[0] * (self.storey.number == 0)
        headings = np.r_[heading, turn + distance * random.normal(0, WHEEL_PULL)].cumsum()
        path = np.r_[x + 1j * y, distance * np.exp(1j * headings[1:])].cumsum()
        return np.c_[path.real, path.imag, headings]

    def inertial(self, times: Floats) -> Inertial:
        """Return the IMU's readings. The robot changes speed at once, and the jolt is left out."""
        random, attitude, shape = self._random(2), self._attitude(times), (len(times), 3)
        turned = self._attitude(times - 0.5 / MOTION_RATE).inv() * self._attitude(times + 0.5 / MOTION_RATE)
        error = random.normal(random.normal(0, GYRO_BIAS, 3), GYRO_NOISE, shape)
        drift = np.c_[random.normal(0, TILT_NOISE, (len(times), 2)), error[:, 2].cumsum() / MOTION_RATE]
        return Inertial(
            (Rotation.from_euler("xyz", drift) * attitude).as_quat(),
            turned.as_rotvec() * MOTION_RATE + error,
            random.normal(attitude.inv().apply((0, 0, GRAVITY)), ACCELERATION_NOISE),
        )

    def sweeps(self, times: Floats) -> Iterator[Floats]:
        """Yield the lidar's metres along BEAMS, infinite without an echo. The beams stay level on ramps."""
        random = self._random(3)
        for position, pose in zip(self.positions(times, LIDAR_MOUNT), self.poses(times)):
            ranges = self.storey.ranges(position[:2], np.degrees(BEAMS + pose[2]))
            ranges += random.normal(0, LIDAR_NOISE, len(BEAMS))
            yield np.where(
                (ranges > LIDAR_REACH) | (random.random(len(BEAMS)) < LIDAR_MISSES), np.inf, ranges
            )

    def photos(self) -> Iterator[bytes]:
        """Yield a JPEG for each of `photo_times`."""
        random, times = self._random(4), self.photo_times
        light, angles = lighting(self.storey.layout, random), self._attitude(times).as_euler("ZYX", True)
        for eye, (heading, dip, roll) in zip(self.positions(times, CAMERA_MOUNT), angles):
            yield SURVEYOR.shoot(self.storey, eye, heading, light, random, (-dip, roll))

    def scans(self, times: Floats) -> Iterator[Scan]:
        random = self._random(5)
        return (
            self.building.network.scan(self.storey.number, pose[:2], random) for pose in self.poses(times)
        )

    def _attitude(self, times: Floats) -> Rotation:
        """On a ramp, the robot tips about the y axis."""
        x, _, heading = self.poses(times).T
        rise, wheelbase = self.storey.layout.rise, 0.4
        slope = (rise(x + wheelbase / 2) - rise(x - wheelbase / 2)) / wheelbase
        return Rotation.from_euler("zy", np.c_[heading, -np.arctan(slope)])

    def _random(self, sensor: int) -> np.random.Generator:
        return self.building.random(ROBOT, self.storey.number, sensor)


def _follow(route: Route, random: np.random.Generator) -> tuple[Floats, Floats, Floats]:
    """Drive from corner to corner, and look all round at each reference point.

    Return the times (n,) at which the motion changes, the poses (n, 3) then, and the times of the photos.
    """
    times, poses, photo_times = [0.0], [np.array([*route.path[0], 0.0])], []

    def move(x: float, y: float, turn: float, seconds: float) -> None:
        times.append(times[-1] + seconds)
        poses.append(poses[-1] + np.array([x, y, turn]))

    def face(heading: float) -> None:
        turn = (heading - poses[-1][2] + np.pi) % (2 * np.pi) - np.pi
        move(0, 0, turn, abs(turn) / TURN_RATE)

    for corner, (x, y) in enumerate(np.diff(route.path, axis=0, prepend=route.path[:1])):
        if x or y:
            face(np.arctan2(y, x))
            move(x, y, 0, np.hypot(x, y) / SPEED)
        if corner in route.stops:
            first = poses[-1][2] - random.uniform(0, 2 * np.pi / SURVEY_VIEWS)
            for view in range(SURVEY_VIEWS):
                face(first - view * 2 * np.pi / SURVEY_VIEWS)
                move(0, 0, 0, PAUSE)
                photo_times.append(times[-1] - PAUSE / 2)
    move(0, 0, 0, 1 / WIFI_RATE)
    return np.array(times), np.array(poses), np.array(photo_times)
