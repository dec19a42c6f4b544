"""Where each row of a user's table was, whatever its columns are called: in metres, degrees or pixels."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from pathlib import Path, PurePath
from typing import NamedTuple

import numpy as np

from floorfix.core.arrays import Floats
from floorfix.core.capture import Capture
from floorfix.core.errors import FloorfixError
from floorfix.core.floor import Georeference
from floorfix.core.progress import log
from floorfix.core.survey import Survey
from floorfix.formats.table import Table
from floorfix.importers.options import Target
from floorfix.survey.captures import Fields, to_captures
from floorfix.survey.degrees import could_be_degrees, far_from_the_rest, refuse_degrees, to_metres
from floorfix.survey.setting import flag_repeats, floor_number
from floorfix.survey.write import append

ALIASES = {
    "id": (),
    "floor": ("level", "storey", "story", "floor_id", "floorid"),
    "x": ("pos_x", "x_m", "easting", "ecoord"),
    "y": ("pos_y", "y_m", "northing", "ncoord"),
    "x_px": ("pixel_x",),
    "y_px": ("pixel_y",),
    "lat": ("latitude",),
    "lon": ("longitude", "lng", "long"),
    "z": ("pos_z", "z_m"),
    "heading": (),
    "time": ("timestamp", "datetime", "seconds"),
    "walk": (),
    "device": ("phone", "phone_id", "phoneid"),
    "label": ("room", "place"),
}
MILLISECONDS = 1e11  # a time beyond this counts milliseconds since 1970; as seconds it would be the year 5138


class Placed(NamedTuple):
    fields: Fields
    georeference: Georeference | None  # set if the table gave degrees, and the survey had none


def open_table(sheets: Mapping[str, Iterator[str]]) -> Table:
    """Return the one sheet that has positions."""
    tables = [Table(blocks, name, aliases=ALIASES) for name, blocks in sheets.items()]
    table, *others = list(filter(_axes, tables)) or [max(tables, key=len)]
    if others:
        raise FloorfixError(
            f"{table.name} and {others[0].name} both hold positions; put them in one, with a floor"
        )
    if not _axes(table):
        found = ", ".join(table.header.labels)[:200] or "nothing"
        raise FloorfixError(
            f"{table.name} needs the columns x and y (metres), x_px and y_px (pixels of the plan), "
            f"or lat and lon; its header reads: {found}"
        )
    if not len(table):
        raise FloorfixError(f"{table.name} has no rows")
    return table


def import_rows(
    tables: Iterable[Table], output: Path, options: Mapping[str, str], read_signals: Callable[[Table], Fields]
) -> list[Capture]:
    """Add a capture for each row, or raise a table's faults and add none. `read_signals` gives ids too."""
    target, captures, georeference = Target.of(output), [], None
    for table in tables:
        fields, new = read_placed(table, target, options)
        fields |= read_signals(table)
        flag_repeats(table, "id", fields["id"])
        table.check()
        captures += to_captures(fields)
        if new:
            georeference, target = new, target._replace(georeference=new)
    append(output, Survey(captures, georeference=georeference))
    return captures


def row_ids(table: Table) -> list[str]:
    """Return the table's ids. A row without one is named after the file and its number."""
    stem = PurePath(table.name).name.partition(".")[0]
    return [name or f"{stem}-{row}" for name, row in zip(table.texts("id"), table.rows)]


def read_placed(table: Table, target: Target, options: Mapping[str, str]) -> Placed:
    """Read every field but the id and the signals. Faults are noted in the table."""
    if "floor" not in table:
        floor = np.full(len(table), target.floor(options))
    else:
        default = target.floor(options) if "floor" in options else 0
        floor = table.parse(
            "floor", lambda cell: floor_number(cell, target.floors), default, required="floor" not in options
        )
    axes, georeference = _axes(table), target.georeference
    xy = np.array([table.numbers(axis, required=True) for axis in axes]).T
    if "x_px" in axes:
        xy = _from_pixels(table, xy, floor, target)
    elif "lat" in axes and could_be_degrees(xy):  # otherwise they are metres, as in UJIIndoorLoc
        table.flag(far_from_the_rest(xy), "lat and lon are kilometres from those of the other rows")
        table.flag(abs(xy[:, 1]) >= 90, "lat is not between -90 and 90; are lat and lon swapped?")
        georeference = georeference or Georeference(*np.nanmin(xy, axis=0)[::-1].tolist())
        xy = to_metres(georeference, xy[:, ::-1])
    elif "lat" in axes and not (abs(xy) > (180, 90)).any() and not table.faults:
        raise FloorfixError(
            f"{table.name}: as degrees, lat and lon spread over more than one site; "
            "if they are metres, name the columns x and y"
        )
    else:
        refuse_degrees(table.name, xy)
    time = table.times("time")
    fields = {
        "floor": floor.tolist(),
        "x": xy[:, 0].tolist(),
        "y": xy[:, 1].tolist(),
        "time": np.where(time > MILLISECONDS, time / 1000, time).tolist(),
        **{name: table.numbers(name).tolist() for name in ("z", "heading")},
        **{name: table.texts(name) for name in ("walk", "device", "label")},
    }
    return Placed(fields, None if target.georeference else georeference)


def note_unused(table: Table, used: Collection[str] = ()) -> None:
    names = zip(table.header.labels, table.names)
    if unused := [label for label, name in names if name and name not in ALIASES and name not in used]:
        log.info("%s: left out the columns %s", table.name, ", ".join(unused)[:200])


def _axes(table: Table) -> tuple[str, ...]:
    pairs = ("x", "y"), ("x_px", "y_px"), ("lon", "lat")
    return next((pair for pair in pairs if all(axis in table for axis in pair)), ())


def _from_pixels(table: Table, pixels: Floats, floor: np.ndarray, target: Target) -> Floats:
    xy = np.full_like(pixels, np.nan)
    for number in set(floor.tolist()):
        here = floor == number
        if plan := number in target.floors and target.floors[number].picture:
            xy[here] = plan.to_metres(pixels[here])
            beyond = ((pixels < 0) | (pixels > (plan.width, plan.height))).any(1)
            table.flag(here & beyond, f"it is off the plan, which is {plan.width} by {plan.height} pixels")
        else:
            table.flag(here, f"its position is in pixels, but floor {number} has no plan; import that first")
    return xy
