"""Read a survey, or a folder of queries."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np

from floorfix.core.capture import Capture
from floorfix.core.errors import FloorfixError
from floorfix.core.floor import Floor, Georeference
from floorfix.core.progress import log
from floorfix.core.survey import Survey
from floorfix.formats.picture import check_picture
from floorfix.formats.table import Table
from floorfix.survey.captures import read_positions, read_scans, read_sensed, to_captures
from floorfix.survey.degrees import refuse_degrees, to_metres
from floorfix.survey.folder import Folder
from floorfix.survey.setting import read_cameras, read_floors, read_links, read_site

WIFI_COLUMNS = ("id", "bssid", "rssi")


def read_survey(path: Path | str, *, check_photos: bool = True) -> Survey:
    """Return a survey whose photos are whole, or raise everything that is wrong with it at once."""
    folder = _open(path)
    floors, cameras, links, name, georeference = {}, {}, [], "", None
    with folder.noting():
        floors = read_floors(folder)
    with folder.noting():
        cameras = read_cameras(folder)
    with folder.noting():
        name, georeference = read_site(folder)
    with folder.noting():
        table = folder.table("captures.csv", ["id", "floor", "x", "y"])
        fields = read_sensed(table, folder) | read_positions(table, floors)
        if check_photos:
            flag_damaged_photos(table, fields["photos"])
        with folder.noting():
            fields["scan"], _ = read_scans(folder.table("wifi.csv", WIFI_COLUMNS), fields["id"])
        with folder.noting():
            links = read_links(folder, set(fields["id"]))
        refuse_degrees(table.name, np.c_[fields["x"], fields["y"]])
    folder.check()
    floors = {number: floors.get(number, Floor(number)) for number in sorted({*floors, *fields["floor"]})}
    return Survey(
        to_captures(fields), floors, cameras, links, name or folder.path.resolve().name, georeference
    )


def read_queries(
    path: Path | str,
    *,
    with_positions: bool = False,
    floors: Mapping[int, Floor] | None = None,
    georeference: Georeference | None = None,
) -> list[Capture]:
    """Return every row; a bad one has its `problem` set.

    A site lends the names of its `floors`, and its `georeference`, into whose frame the positions are
    moved if the queries have another.
    """
    folder = _open(path)
    table = folder.table("captures.csv", ["id", "floor", "x", "y"] if with_positions else ["id"])
    fields = read_sensed(table, folder)
    if with_positions:
        fields |= read_positions(table, {**(floors or {}), **read_floors(folder)}, required=False)
        refuse_degrees(table.name, np.c_[fields["x"], fields["y"]])
        if georeference and (own := read_site(folder)[1]) and own != georeference:
            degrees = np.reshape(list(map(own.to_degrees, fields["x"], fields["y"])), (-1, 2))
            fields["x"], fields["y"] = to_metres(georeference, degrees).T.tolist()
            fields["heading"] = [turn + georeference.bearing - own.bearing for turn in fields["heading"]]
    wifi = folder.table("wifi.csv", WIFI_COLUMNS)
    fields["scan"], owners = read_scans(wifi, fields["id"])
    fields["problem"] = problems = [""] * len(table)
    for source, owner in ((table, np.arange(len(table))), (wifi, owners)):
        for rows, cause in source.faults:
            for query, first in zip(*np.unique(owner[rows], return_index=True)):
                if query >= 0:
                    problems[query] = problems[query] or source.describe(rows[first], cause)
    if len(strays := np.flatnonzero(owners < 0)):
        log.warning(
            f"{wifi.name}, row {wifi.rows[strays[0]]}: left out {len(strays)} readings of unknown ids"
        )
    return to_captures(fields)


def flag_damaged_photos(table: Table, photos: Sequence[Sequence[Path]]) -> None:
    def damage(path: Path) -> str:
        try:
            check_picture(path, f"photo {path.name}")
        except FloorfixError as error:
            return str(error)
        return ""

    causes = {path: damage(path) for path in {path for row in photos for path in row}}
    rows = ["; ".join(filter(None, map(causes.get, row))) for row in photos]
    table.flag([bool(row) for row in rows], rows.__getitem__)


def _open(path: Path | str) -> Folder:
    folder = Folder(path := Path(path))
    if not folder.find("captures.csv"):
        hint = (
            f"; did you mean {path / 'survey'}?"
            if (folder.path / "survey").is_dir()
            else "; `floorfix import` makes a survey of other files"
        )
        raise FloorfixError(f"{path} has no captures.csv{hint}")
    return folder
