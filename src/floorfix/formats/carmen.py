"""CARMEN logs, plain or compressed: FLASER and ROBOTLASER1 lines, which each hold a scan and the odometry."""

import bz2
import gzip
import lzma
import zlib
from collections.abc import Callable, Iterator
from math import isfinite, pi
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from floorfix.core.arrays import Floats
from floorfix.core.errors import FloorfixError
from floorfix.core.progress import log
from floorfix.formats.lidar import LidarLog, Sweep

OPENERS: dict[str, Callable[..., Any]] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}
ROBOT_SIZE = 2.0  # metres: a laser further off than this was placed by SLAM, not by its mount
LEAST_REACH = 4.0  # metres: no laser's "nothing there" reading is shorter


class _Line(NamedTuple):
    sweep: Sweep
    time: float
    odometry: list[float]
    laser: complex | None = None  # where on the robot, if the line says


def read_carmen(path: Path) -> LidarLog:
    lines: dict[bytes, list[_Line]] = {kind: [] for kind in PARSERS}
    mount, damaged = np.eye(4), []
    for number, words in _words(path):
        try:
            if words[0] in PARSERS:
                line = PARSERS[words[0]](words)
                if not isfinite(line.time + sum(line.odometry)):
                    raise ValueError
                lines[words[0]].append(line)
            elif words[:2] == [b"PARAM", b"robot_frontlaser_offset"]:
                if not abs(offset := float(words[2])) < ROBOT_SIZE:
                    raise ValueError
                mount[0, 3] = offset
        except (ValueError, IndexError):
            damaged.append(number)
    scans = max(lines.values(), key=len)  # newer logs hold each scan in both forms
    if not scans:
        cause = f"line {damaged[0]} is damaged, and there" if damaged else "there"
        raise FloorfixError(f"{path}: {cause} is no laser scan in it (a CARMEN FLASER or ROBOTLASER1 line)")
    if damaged:
        log.warning("%s: skipped %d damaged line(s), the first at line %d", path, len(damaged), damaged[0])
    sweeps, times, odometry, lasers = zip(*scans)
    if lasers[0] and abs(lasers[0]) < ROBOT_SIZE:
        mount[:2, 3] = lasers[0].real, lasers[0].imag
    _drop_misses(sweeps)
    gyro = np.full(len(times), np.nan)
    return LidarLog(str(path), list(sweeps), np.array(times), np.array(odometry), gyro, mount)


def _words(path: Path) -> Iterator[tuple[int, list[bytes]]]:
    with OPENERS.get(path.suffix.lower(), open)(path, "rb") as file:
        try:
            for number, line in enumerate(file, 1):
                if words := line.removeprefix(b"\xef\xbb\xbf").split():
                    yield number, words
        except (OSError, EOFError, zlib.error, lzma.LZMAError) as error:
            raise FloorfixError(f"{path} is cut short or damaged: {error}") from error


def _front_laser(words: list[bytes]) -> _Line:
    """FLASER count ranges… x y theta odom_x odom_y odom_theta ipc_timestamp host logger_timestamp"""
    count = int(words[1])
    *_, x, y, theta, time, _host, _logged = rest = words[2 + count :]
    if len(rest) != 9 or count < 2:
        raise ValueError
    # The beams span a half turn; an even count means that the last was left out.
    sweep = Sweep(_ranges(words[2 : 2 + count]), -pi / 2, pi / (count - count % 2))
    return _Line(sweep, float(time), [float(x), float(y), float(theta)])


def _robot_laser(words: list[bytes]) -> _Line:
    """ROBOTLASER1 type start view step reach accuracy mode count ranges… count remissions… laser robot …"""
    count = int(words[8])
    poses = words[10 + count + int(words[9 + count]) :]
    if len(poses) < 13:
        raise ValueError
    ranges = _ranges(words[9 : 9 + count])
    ranges[ranges >= float(words[5])] = np.nan
    sweep = Sweep(ranges, float(words[2]), float(words[4]))
    laser_x, laser_y, _, x, y, theta = map(float, poses[:6])
    return _Line(
        sweep, float(words[-3]), [x, y, theta], complex(laser_x - x, laser_y - y) * np.exp(-1j * theta)
    )


def _ranges(words: list[bytes]) -> Floats:
    return np.fromiter(map(float, words), float, len(words)).clip(0, 1e6).astype(np.float32)


PARSERS = {b"ROBOTLASER1": _robot_laser, b"FLASER": _front_laser}


def _drop_misses(sweeps: tuple[Sweep, ...]) -> None:
    """A beam that hit nothing reads as the laser's reach, which the log need not state."""
    reach = max(sweep.ranges.max(initial=LEAST_REACH, where=sweep.ranges < 1e6) for sweep in sweeps)
    for sweep in sweeps:
        sweep.ranges[(sweep.ranges <= 0) | (sweep.ranges > 0.99 * reach)] = np.nan
