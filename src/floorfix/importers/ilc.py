"""Walks from the Indoor Location Competition 2.0, one by one or as a floor's or a site's folder."""

import json
import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path

import numpy as np

from floorfix.core.capture import Capture
from floorfix.core.errors import FloorfixError
from floorfix.core.floor import Floor, Raster
from floorfix.core.progress import log, progress
from floorfix.core.survey import Survey
from floorfix.formats.ilc_walk import Walk, is_walk, read_walk
from floorfix.formats.picture import read_plan
from floorfix.formats.text import read_text
from floorfix.importers.options import Target
from floorfix.survey.write import append

OPTIONS = {"floor": "the floor's number, if its name is not of the form B1, F1 or 1F"}

PLACES = ("*.txt", "*/*.txt", "*/path_data_files/*.txt")  # where a folder's walks may be


def recognises(path: Path) -> bool:
    return any(_walks(path))


def convert(sources: list[Path], output: Path, options: Mapping[str, str]) -> None:
    captures: list[Capture] = []
    floors: dict[int, Floor] = {}
    sites, unplaced = {}, 0
    for path in progress(sorted({path for source in sources for path in _walks(source)}), "Reading walks"):
        walk = read_walk(path)
        home = path.parent.parent if path.parent.name == "path_data_files" else path.parent
        sites[walk.about.get("SiteID")] = walk.about.get("SiteName", "")
        if len(sites.keys() - {None}) > 1:
            raise FloorfixError(
                f"{path} is from another building than the walks before it; import each alone"
            )
        name = walk.about.get("FloorName") or home.name
        number = Target({}, None).floor(options) if "floor" in options else _floor_number(name, path)
        if number not in floors:
            floors[number] = Floor(number, name, plan=_plan(home))
        elif floors[number].name != name:
            raise FloorfixError(f"{path}: {name} and {floors[number].name} would both be floor {number}")
        placed = list(_captures(walk, path.stem, number))
        captures, unplaced = captures + placed, unplaced + len(walk.scans) - len(placed)
    if not captures:
        raise FloorfixError(f"{sources[0]} has no WiFi scan between two waypoints")
    if unplaced:
        log.info("Left out %d scans from before a walk's first waypoint or after its last", unplaced)
    append(output, Survey(captures, floors, name="" if output.exists() else max(sites.values())))


def _walks(source: Path) -> Iterator[Path]:
    found = (path for pattern in PLACES for path in source.glob(pattern)) if source.is_dir() else [source]
    return (path.resolve() for path in found if is_walk(path))


def _captures(walk: Walk, name: str, floor: int) -> Iterator[Capture]:
    """The surveyor is taken to move straight and steadily from one waypoint to the next."""
    times, *axes = walk.waypoints.T
    device = " ".join(filter(None, map(walk.about.get, ("Brand", "Model"))))
    for count, (time, scan) in enumerate(walk.scans.items()):
        if len(times) and times[0] <= time <= times[-1]:
            x, y = (float(np.interp(time, times, axis)) for axis in axes)
            yield Capture(f"{name}-{count}", floor, x, y, scan=scan, time=time, walk=name, device=device)


def _floor_number(name: str, path: Path) -> int:
    """In China, where the walks are from, F1 is the ground floor."""
    if below := re.fullmatch(r"B([1-9])F?", name.upper()):
        return -int(below[1])
    if above := re.fullmatch(r"[FL]([1-9][0-9]?)|([1-9][0-9]?)F", name.upper()):
        return int(above[1] or above[2]) - 1
    raise FloorfixError(f"{path}: the floor is called {name!r}; import it alone, with --set floor=NUMBER")


def _plan(folder: Path) -> Raster | None:
    picture, description = folder / "floor_image.png", folder / "floor_info.json"
    if not (picture.is_file() and description.is_file()):
        return None
    try:
        if not 0 < (width := float(json.loads(read_text(description))["map_info"]["width"])) < 1e6:
            raise ValueError
    except (ValueError, KeyError, TypeError, RecursionError) as error:
        raise FloorfixError(f"{description} does not give the plan's width in metres, in map_info") from error
    plan = read_plan(picture)
    return replace(plan, resolution=width / plan.width)
