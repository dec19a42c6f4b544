"""Bags into a survey, step by step: read, map, place, sample, and only then write."""

import zlib
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from dataclasses import replace
from math import isnan, nan
from pathlib import Path
from tempfile import TemporaryDirectory, mkdtemp

import numpy as np
from scipy.spatial import KDTree

from floorfix.core.capture import Capture
from floorfix.core.errors import FloorfixError
from floorfix.core.floor import Floor
from floorfix.core.progress import log
from floorfix.core.survey import Camera, Survey
from floorfix.formats.bags.bag import Bag
from floorfix.formats.bags.cameras import find_cameras
from floorfix.formats.bags.robot import Robot
from floorfix.formats.bags.wifi import read_wifi
from floorfix.importers.bags.captures import photo_captures, photo_spacing, scan_captures
from floorfix.importers.bags.placing import confirm_floor, place_drive, spell
from floorfix.importers.bags.requests import Request, read_requests
from floorfix.importers.bags.timeline import Timeline
from floorfix.slam.mapping import map_log
from floorfix.survey.folder import Folder
from floorfix.survey.read import read_survey
from floorfix.survey.write import append

SAME_GROUND = 0.5  # metres within which two captures are at one height


def import_drives(sources: Sequence[Path], output: Path, options: Mapping[str, str]) -> None:
    exists = output.is_dir() and Folder(output).find("captures.csv")
    site = read_survey(output, check_photos=False) if exists else Survey()
    requests, added = read_requests(sources, options, site.floors), Survey()
    blank = not (site.captures or any(floor.picture for floor in site.floors.values()))
    if blank and all(request.floor is None for request in requests):
        requests = [request._replace(floor=number) for number, request in enumerate(requests)]
    definitions = Path(options["messages"]) if "messages" in options else None
    with ExitStack() as stack:
        # Every bag is opened first, so that a damaged one stops the import before any work is done.
        bags = [stack.enter_context(Bag(request.paths, definitions)) for request in requests]
        scratch = Path(stack.enter_context(TemporaryDirectory()))
        for request, bag in zip(requests, bags):
            new = _survey_of(Robot(bag, options), request, site, options, scratch)
            site, added = _joined(site, new), _joined(added, new)
        append(output, added)


def _survey_of(
    robot: Robot, request: Request, site: Survey, options: Mapping[str, str], scratch: Path
) -> Survey:
    name, spacing = robot.bag.name, photo_spacing(options)
    walk = f"{request.name}-{_signature(robot)}"
    if same := next((each.walk for each in site.captures if each.walk[-9:] == walk[-9:]), None):
        raise FloorfixError(f"{name} is in the survey already, as the walk {same}")
    cameras, heard = find_cameras(robot, options), read_wifi(robot.bag, options)
    placed = place_drive(name, map_log(robot.lidar), site, request.floor, request.start)
    floor, drive, occupancy, _ = placed
    timeline, device = Timeline(robot, drive), options.get("device", "robot")
    captures = [replace(capture, device=device) for capture in scan_captures(robot, timeline, heard)]
    calibrations: dict[str, Camera | None] = {}
    for camera in cameras:
        photos, calibration = photo_captures(robot, timeline, camera, spacing, Path(mkdtemp(dir=scratch)))
        named = _device(device, calibration, site, calibrations)
        calibrations[named] = calibration
        captures += [replace(capture, device=named) for capture in photos]
    captures.sort(key=lambda capture: capture.time)
    captures = [
        replace(each, id=f"{walk}-{at}", floor=floor, walk=walk) for at, each in enumerate(captures, 1)
    ]
    if request.floor is None:
        confirm_floor(name, placed, captures, site.captures)
    elevation = site.floors.get(floor, Floor(floor)).elevation
    zero = _zero(captures, site, elevation) if isnan(request.elevation) else request.elevation
    mapped = Floor(floor, elevation=request.elevation if isnan(elevation) else elevation, occupancy=occupancy)
    log.info("%s: floor %d, %d captures, start=%s", name, floor, len(captures), spell(drive.keyframes[0]))
    if not captures:
        log.warning("%s has neither photos nor WiFi scans, so it gives only a map", name)
    return Survey(
        [replace(capture, z=capture.z + zero) for capture in captures],
        {floor: mapped},
        {named: calibration for named, calibration in calibrations.items() if calibration},
    )


def _signature(robot: Robot) -> str:
    """Tells apart bags of one name, and knows the same bag again."""
    content = b"".join(
        [robot.lidar.times.tobytes(), *(sweep.ranges.tobytes() for sweep in robot.lidar.sweeps[::50])]
    )
    return f"{zlib.crc32(content):08x}"


def _device(name: str, calibration: Camera | None, site: Survey, taken: Mapping[str, Camera | None]) -> str:
    """A device has one calibration, so another camera gets another name."""
    used = {capture.device for capture in site.captures if capture.photos}
    cameras = dict.fromkeys(used) | site.cameras | dict(taken)
    names = (name if count == 1 else f"{name}-{count}" for count in range(1, len(cameras) + 2))
    return next(each for each in names if repr(cameras.get(each, calibration)) == repr(calibration))


def _zero(captures: Sequence[Capture], site: Survey, elevation: float) -> float:
    """The z of the drive's start: by earlier captures at the same spots, or else the floor's."""
    earlier = [
        each for each in site.captures if captures and each.floor == captures[0].floor and not isnan(each.z)
    ]
    if earlier:
        distance, nearest = KDTree([(c.x, c.y) for c in earlier]).query([(c.x, c.y) for c in captures])
        if gaps := [
            earlier[nearest[at]].z - captures[at].z for at in np.flatnonzero(distance < SAME_GROUND).tolist()
        ]:
            return float(np.median(gaps))
    return elevation if not isnan(elevation) else 0.0 if any(each.z for each in captures) else nan


def _joined(first: Survey, second: Survey) -> Survey:
    return Survey(
        first.captures + second.captures, first.floors | second.floors, first.cameras | second.cameras
    )
