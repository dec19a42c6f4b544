"""WiFi fingerprints as data sets publish them: a row for each scan, and a column for each access point."""

import re
from collections.abc import Iterator, Mapping
from pathlib import Path, PurePath
from zipfile import ZipFile

import numpy as np

from floorfix.core.arrays import Floats
from floorfix.core.errors import FloorfixError
from floorfix.core.progress import log
from floorfix.core.scan import STRONGEST_DBM, WEAKEST_DBM, Scan
from floorfix.formats.cells import MISSING, Numbers
from floorfix.formats.readings import address_for, opted_out
from floorfix.formats.sheets import is_table, sheets
from floorfix.formats.table import Table
from floorfix.formats.text import member_blocks, unpacking
from floorfix.importers.options import FLOOR_OPTION
from floorfix.importers.positions import ALIASES, import_rows, note_unused, open_table, row_ids

OPTIONS = FLOOR_OPTION | {
    "part": "of an archive or folder: train (the default) for a survey, or test for its queries"
}

# Besides an empty cell, 0 and 100, these mean "not heard". They can also be feeble readings, as they are
# in UJIIndoorLoc, but are then rarer than the values around them.
FILLERS = (-100, -105, -110, -120)
TEST_PART = re.compile(r"(?<![a-z])(?i:valid|test|tst)|Valid|Test")
ACCESS_POINT = re.compile(r"(w?ap|mac|rssi?|bssid)_?[0-9]+")
ADDRESS = re.compile(r"([0-9a-f]{1,2}[:_]){5}[0-9a-f]{1,2}(?![0-9a-f]|[:_][0-9a-f]{2}\b)|^[0-9a-f]{12}$")
USUAL_DBM = -10  # a column with any other name is an access point's if all its readings are below this


def recognises(path: Path) -> bool:
    if path.is_dir():
        return any(map(_is_data, path.iterdir()))
    return is_table(path) or path.suffix.lower() == ".zip"


def convert(sources: list[Path], output: Path, options: Mapping[str, str]) -> None:
    if (part := options.get("part", "train")) not in ("train", "test"):
        raise FloorfixError(f"--set part={part}: choose train or test")
    tables = (table for source in sources for table in _tables(source, part))
    import_rows(tables, output, options, lambda table: {"id": row_ids(table), "scan": _scans(table)})


def _tables(source: Path, part: str) -> Iterator[Table]:
    if source.is_dir():
        names = _choose(source, sorted(path.name for path in source.iterdir()), part)
        yield from (open_table(sheets(source / name)) for name in names)
    elif is_table(source):
        yield open_table(sheets(source))
    else:
        with unpacking(str(source)), ZipFile(source) as archive:
            for name in _choose(source, archive.namelist(), part):
                yield open_table({f"{source}/{name}": member_blocks(archive, name)})


def _choose(source: Path, names: list[str], part: str) -> list[str]:
    """Keep a data set's test tables out of its survey, and the other way round."""
    names = [name for name in names if _is_data(PurePath(name))]
    tests = [name for name in names if TEST_PART.search(PurePath(name).name)]
    if not (chosen := tests if part == "test" else [name for name in names if name not in tests]):
        raise FloorfixError(f"{source} holds no CSV table for part={part}")
    if tests and part == "train":
        log.info("%s holds queries: import them into another folder with --set part=test", tests[0])
    return chosen


def _is_data(path: PurePath) -> bool:
    return path.suffix.lower() in (".csv", ".tsv") and not path.name.startswith(".")


def _scans(table: Table) -> list[Scan | None]:
    if not (names := [name for name in table.names if name not in ALIASES and _is_access_point(table, name)]):
        raise FloorfixError(
            f"{table.name} has no column of photos, and none of an access point's strengths in dBm; "
            "give it together with its folder of photos or its video"
        )
    note_unused(table, set(names))
    names = [name for name in names if not opted_out(name)]
    addresses = np.array([address_for(_bare(name)) for name in names], np.int64)
    rssi = np.array([_strengths(table, name) for name in names], np.float32).reshape(-1, len(table)).T
    heard = (rssi >= WEAKEST_DBM) & (rssi < STRONGEST_DBM)
    readings = rssi[heard]
    for filler in FILLERS:
        if np.sum(readings == filler) > np.sum((abs(readings - filler) < 5) & (readings != filler)):
            heard &= rssi != filler
    return [Scan(addresses[row], values[row]) if row.any() else None for values, row in zip(rssi, heard)]


def _is_access_point(table: Table, name: str) -> bool:
    if ACCESS_POINT.fullmatch(name) or ADDRESS.search(name):
        return True
    cells = [cell for cell in table.column(name).cells if cell.lower() not in MISSING] if name else []
    try:
        values = set(map(Numbers(cells, table.header.separator), cells))
    except FloorfixError:
        return False
    return min(values, default=0) <= USUAL_DBM and all(
        value <= USUAL_DBM or value in (0, 100) for value in values
    )


def _bare(name: str) -> str:
    """Return the address in a name such as `office_(06_74_9c_2b_1a_27)`, or else the name."""
    return found[0].replace("_", ":") if (found := ADDRESS.search(name)) else name


def _strengths(table: Table, name: str) -> Floats:
    values = table.numbers(name, dtype=np.float32)
    table.flag(
        (values > STRONGEST_DBM) & (values != 100),
        lambda row: f"{name} {values[row]:g} is not in dBm, which are negative (100 means not heard)",
    )
    return values
