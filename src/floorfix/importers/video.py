"""A video of a walk, with a table that says where the camera was at some of its moments."""

from collections.abc import Mapping
from itertools import groupby, pairwise
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from floorfix.core.arrays import Floats
from floorfix.core.capture import Capture
from floorfix.core.errors import FloorfixError
from floorfix.core.progress import progress
from floorfix.core.survey import Survey
from floorfix.formats.sheets import is_table, sheets
from floorfix.formats.table import Table
from floorfix.importers.options import FLOOR_OPTION, Target, number
from floorfix.importers.positions import note_unused, open_table, read_placed
from floorfix.survey.captures import Fields
from floorfix.survey.write import append

OPTIONS = FLOOR_OPTION | {"spacing": "metres between the photos that are kept (default 0.5)"}

SUFFIXES = (".mp4", ".mov", ".m4v", ".mkv", ".avi", ".webm")
SPACING = 0.5  # metres
STANDING_SPEED = 0.5  # metres a second: standing counts as this, since the camera may be turning
LABEL_SECONDS = 1.0  # a waypoint gives its label to the photos this near it
LATE = 1.0  # seconds that the last waypoint may lie after the video's end, from rounding


def recognises(path: Path) -> bool:
    return path.is_file() and path.suffix.lower() in SUFFIXES


def convert(sources: list[Path], output: Path, options: Mapping[str, str]) -> None:
    from floorfix.formats.video import Video

    videos, tables = list(filter(recognises, sources)), list(filter(is_table, sources))
    tables = tables or list(filter(is_table, [videos[0].with_suffix(".csv")]))
    if len(videos) != 1 or len(tables) != 1:
        raise FloorfixError(
            "give one video and one table of waypoints, with the columns time (seconds into the video), "
            "x, y and, if need be, floor"
        )
    spacing = number(options, "spacing", SPACING, above=0)
    table = open_table(sheets(tables[0]))
    waypoints, georeference = read_placed(table, Target.of(output), options)
    note_unused(table)
    with Video(videos[0]) as video, TemporaryDirectory() as scratch:
        _check_times(table, times := np.array(waypoints["time"]), video.duration)
        bounds, captures = _stretches(waypoints, spacing), list[Capture]()
        for time, photo in progress(video.sharpest(bounds), "Choosing frames", len(bounds)):
            (path := Path(scratch, f"{len(captures)}.jpg")).write_bytes(photo)
            captures.append(_capture(videos[0].stem, path, time, times, waypoints))
        if not captures:
            raise FloorfixError(f"{videos[0]} has no frame between two waypoints on one floor")
        append(output, Survey(captures, georeference=georeference))


def _check_times(table: Table, times: Floats, duration: float) -> None:
    if "time" not in table or len(table) < 2:
        raise FloorfixError(f"{table.name} needs two rows or more, and a column time: seconds into the video")
    table.check()
    table.flag(~(times >= 0), "time is empty or negative")
    table.flag(np.diff(times, prepend=-np.inf) <= 0, "time is not later than in the row above")
    table.flag(
        times > duration + LATE,
        lambda row: f"time is {times[row]:g} seconds, but the video lasts {duration:.1f}",
    )
    table.check()


def _stretches(waypoints: Fields, spacing: float) -> list[tuple[float, float]]:
    """Return the start and end, in seconds, of each stretch that gives one photo. Stairs give none."""
    stretches: list[tuple[float, float]] = []
    rows = zip(*(waypoints[name] for name in ("floor", "time", "x", "y")))
    for _, run in groupby(rows, lambda row: row[0]):
        _, times, x, y = np.array(list(run)).T
        steps = np.maximum(np.hypot(np.diff(x), np.diff(y)), STANDING_SPEED * np.diff(times))
        along = np.r_[0, steps.cumsum()]
        count = min(int(np.ceil(along[-1] / spacing)), int(100 * np.ptp(times)))  # no more than frames
        edges = np.interp(np.linspace(0, along[-1], count + 1), along, times).tolist()
        stretches += pairwise(edges)
    return stretches


def _capture(walk: str, photo: Path, time: float, times: Floats, waypoints: Fields) -> Capture:
    """The camera is taken to move straight and steadily from one waypoint to the next."""
    before = min(int(times.searchsorted(time, "right")) - 1, len(times) - 2)
    share = (time - times[before]) / (times[before + 1] - times[before])

    def between(name: str) -> float:
        start, end = waypoints[name][before : before + 2]
        return float(start + share * ((end - start + 180) % 360 - 180 if name == "heading" else end - start))

    nearest = before + (share > 0.5)
    return Capture(
        f"{walk}-{time:.3f}",
        waypoints["floor"][before],
        x=between("x"),
        y=between("y"),
        z=between("z"),
        heading=between("heading"),
        photos=(photo,),
        time=time,
        walk=walk,
        device=waypoints["device"][nearest],
        label=waypoints["label"][nearest] if abs(time - times[nearest]) <= LABEL_SECONDS else "",
    )
