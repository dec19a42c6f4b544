"""A robot's ROS bags, one for each drive: lidar SLAM gives every photo and WiFi scan its place."""

from collections.abc import Mapping
from pathlib import Path

from floorfix.formats.bags import is_bag
from floorfix.formats.bags.options import MOTION_OPTIONS, SIGNAL_OPTIONS

OPTIONS = {
    "floor": "each bag's floor, joined by commas",
    "elevation": "metres above the site's zero at which each bag starts, joined by commas",
    "start": "X,Y,DEGREES of the robot's start in the site's frame, or auto; one for each bag, joined by /",
    "photo-distance": "metres from one photo to the next (0.5)",
    "photo-turn": "or degrees (20)",
    "device": "the robot's name in the survey (robot)",
    **MOTION_OPTIONS,
    **SIGNAL_OPTIONS,
}

recognises = is_bag


def convert(sources: list[Path], output: Path, options: Mapping[str, str]) -> None:
    """Add all of the bags to the survey, or none of them."""
    from floorfix.importers.bags.drives import import_drives  # SLAM is slow to load

    import_drives(sources, output, options)
