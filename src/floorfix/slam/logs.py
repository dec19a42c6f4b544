"""A robot's log in any of the formats, as a lidar log."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from floorfix.core.errors import FloorfixError, refuse_unknown
from floorfix.formats.bags import is_bag
from floorfix.formats.bags.options import MOTION_OPTIONS, parse_mount
from floorfix.formats.carmen import read_carmen
from floorfix.formats.lidar import LidarLog

CARMEN_OPTIONS = ("laser-mount",)


def read_log(*paths: Path, options: Mapping[str, str] | None = None) -> LidarLog:
    """Read a CARMEN log, a bag, or the files into which one bag was split."""
    options, bags = options or {}, all(map(is_bag, paths))
    known = {name: meaning for name, meaning in MOTION_OPTIONS.items() if bags or name in CARMEN_OPTIONS}
    refuse_unknown(options, known, str(paths[0]))
    if bags:
        from floorfix.formats.bags.bag import Bag
        from floorfix.formats.bags.robot import Robot

        with Bag(paths) as bag:
            return Robot(bag, options).lidar
    if paths[1:] or paths[0].is_dir():
        raise FloorfixError(f"{' '.join(map(str, paths))}: expected one CARMEN log, or one ROS bag")
    lidar = read_carmen(paths[0])
    mount = options.get("laser-mount")
    return replace(lidar, mount=parse_mount("laser-mount", mount)) if mount else lidar
