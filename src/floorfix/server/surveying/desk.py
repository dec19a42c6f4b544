"""A survey folder that several people edit at once. An edit is on disk when its method returns."""

import secrets
import time
from collections.abc import Callable, Collection, Sequence
from dataclasses import replace
from math import dist, nan, remainder
from pathlib import Path
from typing import NamedTuple

from floorfix.core.capture import Capture
from floorfix.core.errors import FloorfixError
from floorfix.core.floor import Floor, Raster
from floorfix.core.survey import Link, Survey
from floorfix.server.clean import clean_photo
from floorfix.survey.read import read_survey
from floorfix.survey.write import append, remove

Point = tuple[float, float]

DIGITS = 1  # a tap is good to a decimetre, and a survey whose spots differ by less reads as degrees
EVEN_ENOUGH = 5  # degrees
NEAREST_MARKS = 10  # pixels: two marks nearer than this cannot give a scale
RESOLUTIONS = (1e-4, 10)  # metres per pixel that a real plan can have


class Change(NamedTuple):
    ids: list[str]  # of the captures that were added or removed
    undo: str


class Desk:
    """Call from one thread at a time."""

    def __init__(self, folder: Path, trash: Path) -> None:
        self.folder, self._trash = folder, trash
        self._undos: dict[str, Callable[[], None]] = {}
        self._read: tuple[float, Survey] | None = None

    def survey(self) -> Survey:
        changed = last_change(self.folder)
        if self._read is None or self._read[0] != changed:
            self._read = changed, read_survey(self.folder, check_photos=False)
        return self._read[1]

    def set_floor(self, floor: Floor) -> None:
        self._append(Survey(floors={floor.number: floor}))

    def add(self, capture: Capture, headings: Sequence[float] = ()) -> Change:
        """A capture's photos go clockwise at even turns, so any others become a capture each."""
        if headings and len(headings) != len(capture.photos):
            raise FloorfixError(f"there are {len(headings)} headings for {len(capture.photos)} photos")
        photos, first = tuple(map(clean_photo, capture.photos)), headings[0] if headings else nan
        capture = replace(capture, photos=photos, heading=first, time=round(time.time()))
        offsets = [first - view * 360 / len(photos) - heading for view, heading in enumerate(headings)]
        if all(abs(remainder(offset, 360)) <= EVEN_ENOUGH for offset in offsets):
            return self._add([capture])
        bare = replace(capture, scan=None, label="")
        views = zip([capture] + [bare] * len(photos), photos, headings)
        return self._add([replace(view, photos=(photo,), heading=heading) for view, photo, heading in views])

    def connect(self, start: Capture, end: Capture, kind: str) -> Change:
        """Mark the two ends of stairs, a lift or a ramp."""
        if start.floor == end.floor and kind == "lift":
            raise FloorfixError("a lift's two doors must be on different floors")
        return self._add([replace(mark, label=kind.capitalize()) for mark in (start, end)], kind)

    def delete(self, ids: Collection[str]) -> Change:
        """Remove these captures. Another surveyor may have removed some already."""
        survey, wanted = self.survey(), set(ids)
        captures = [capture for capture in survey.captures if capture.id in wanted]
        gone = [capture.id for capture in captures]
        links = [link for link in survey.links if {link.start, link.end} & wanted]
        kept = self._trash / secrets.token_hex(8)
        append(kept, Survey(captures))
        self._remove(gone)
        return self._change(gone, lambda: self._restore(read_survey(kept).captures, links))

    def undo(self, name: str) -> None:
        if name not in self._undos:
            raise FloorfixError("this can no longer be undone")
        self._undos[name]()
        del self._undos[name]

    def _add(self, captures: Sequence[Capture], kind: str = "") -> Change:
        ids = [f"tap-{secrets.token_hex(5)}" for _ in captures]
        named = [
            replace(c, id=name, x=round(c.x, DIGITS), y=round(c.y, DIGITS)) for c, name in zip(captures, ids)
        ]
        self._append(Survey(named, links=[Link(ids[0], ids[1], kind)] if kind else []))
        return self._change(ids, lambda: self._remove(self._present() & set(ids)))

    def _restore(self, captures: list[Capture], links: list[Link]) -> None:
        present = self._present() | {capture.id for capture in captures}
        self._append(Survey(captures, links=[link for link in links if {link.start, link.end} <= present]))

    def _present(self) -> set[str]:
        return {capture.id for capture in self.survey().captures}

    def _append(self, addition: Survey) -> None:
        self._read = None
        append(self.folder, addition)

    def _remove(self, ids: Collection[str]) -> None:
        self._read = None
        remove(self.folder, ids)

    def _change(self, ids: list[str], undo: Callable[[], None]) -> Change:
        self._undos[name := secrets.token_hex(8)] = undo
        return Change(ids, name)


def open_survey(folder: Path) -> None:
    """Begin a survey in a new or empty folder, or check the one that is there."""
    if not any(folder.glob("[!.]*")):
        append(folder, Survey())
    read_survey(folder, check_photos=False)


def last_change(folder: Path) -> float:
    """Return when a survey's tables were last written, in Unix seconds."""
    tables = (path for pattern in ("[!.]*.csv*", "[!.]*.toml") for path in folder.glob(pattern))
    return max((path.stat().st_mtime_ns / 1e9 for path in tables), default=0.0)


def scaled(plan: Raster, marks: tuple[Point, Point], metres: float, anchor: Point) -> Raster:
    """Lay a plan so that two (column, row) marks are `metres` apart, with the first at `anchor`."""
    if dist(*marks) < NEAREST_MARKS:
        raise FloorfixError("the two points are too close together to give a scale")
    resolution, (column, row) = metres / dist(*marks), marks[0]
    if not RESOLUTIONS[0] <= resolution <= RESOLUTIONS[1]:
        raise FloorfixError(f"the plan would be {plan.width * resolution:g} m wide; check the distance")
    origin_x, origin_y = anchor[0] - column * resolution, anchor[1] - (plan.height - row) * resolution
    return replace(plan, resolution=resolution, origin_x=origin_x, origin_y=origin_y)
