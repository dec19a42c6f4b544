"""`captures.csv` and `wifi.csv`, turned into captures. Faults are noted in the tables."""

from collections.abc import Mapping
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np

from floorfix.core.arrays import Ints
from floorfix.core.capture import Capture, Odometry
from floorfix.core.errors import FloorfixError
from floorfix.core.floor import Floor
from floorfix.core.scan import Scan
from floorfix.formats.readings import read_readings, take
from floorfix.formats.table import Table
from floorfix.survey.folder import Folder
from floorfix.survey.setting import flag_repeats, floor_number

Fields = dict[str, list[Any]]  # for some of Capture's fields, each row's value


def to_captures(fields: Fields) -> list[Capture]:
    return [Capture(**dict(zip(fields, row))) for row in zip(*fields.values())]


def read_sensed(table: Table, folder: Folder) -> Fields:
    """Read what a query has too."""
    ids = table.texts("id", required=True)
    flag_repeats(table, "id", ids)
    if ids and ids[-1].lower() in ("total", "sum"):
        table.flag(np.arange(len(ids)) == len(ids) - 1, "this is a row of totals, not a capture; delete it")
    odometry = np.array([table.numbers(f"odom_{axis}") for axis in Odometry._fields]).T
    known = ~np.isnan(odometry)
    table.flag(known.any(1) & ~known.all(1), "odom_x, odom_y and odom_heading must be given together")
    return {
        "id": ids,
        "photos": table.parse("photos", lambda cell: photo_paths(folder, cell), ()).tolist(),
        "time": table.times("time").tolist(),
        "walk": table.texts("walk"),
        "device": table.texts("device"),
        "odometry": [
            Odometry(*pose) if whole else None for pose, whole in zip(odometry.tolist(), known.all(1))
        ],
    }


def photo_paths(folder: Folder, cell: str) -> tuple[Path, ...]:
    paths, causes = [], []
    for name in filter(None, map(str.strip, cell.split("|"))):
        try:
            paths.append(folder.file(name))
        except FloorfixError as error:
            causes.append(str(error))
    if causes:
        raise FloorfixError("; ".join(causes))
    return tuple(paths)


def read_positions(table: Table, floors: Mapping[int, Floor], *, required: bool = True) -> Fields:
    """Read where each capture was taken."""
    x, y = (table.numbers(axis, required=required) for axis in "xy")
    if not required:
        table.flag(np.isnan(x) != np.isnan(y), "x and y must be given together")
        table.flag(~np.isnan(x) & ~table.parse("floor", bool, False, dtype=bool), "floor is empty")
    floor = table.parse("floor", lambda cell: floor_number(cell, floors), 0, required=required)
    return {
        "floor": floor.tolist(),
        "x": x.tolist(),
        "y": y.tolist(),
        "z": table.numbers("z").tolist(),
        "heading": table.numbers("heading").tolist(),
        "label": table.texts("label"),
    }


def read_scans(wifi: Table, ids: list[str]) -> tuple[list[Scan | None], Ints]:
    """Return each capture's scan, and each reading's capture, which is -1 if its id does not exist."""
    row_of = {name: row for row, name in reversed(list(enumerate(ids)))}

    def owner(cell: str) -> int:
        if cell not in row_of:
            raise FloorfixError(f"{cell!r} is not in captures.csv")
        return row_of[cell]

    owners = wifi.parse("id", owner, -1, required=True, dtype=np.int32)
    readings, usable = read_readings(wifi)
    grouped = owners
    if not usable.all() or (owners[1:] < owners[:-1]).any():  # most tables are in order, and need no copy
        order = np.flatnonzero(usable)
        order = order[np.argsort(owners[order], kind="stable")]
        readings, grouped = take(readings, order), owners[order]
    edges = grouped.searchsorted(np.arange(len(ids) + 1, dtype=np.int32)).tolist()
    scans = [take(readings, slice(start, end)) if end > start else None for start, end in pairwise(edges)]
    return scans, owners
