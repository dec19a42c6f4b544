"""WiFi fingerprints as data sets publish them: a row for each scan, and a column for each access point."""

import re
from collections.abc import Iterator, Mapping
from pathlib import Path, PurePosixPath
from zipfile import ZipFile

import numpy as np

from floorfix.core.arrays import Floats
from floorfix.core.errors import FloorfixError
from floorfix.core.progress import log
from floorfix.core.scan import STRONGEST_DBM, WEAKEST_DBM, Scan
from floorfix.core.survey import Survey
from floorfix.formats.cells import MISSING, Numbers
from floorfix.formats.readings import address_for, opted_out
from floorfix.formats.sheets import is_table, sheet_blocks
from floorfix.formats.table import Table
from floorfix.formats.text import MAX_TABLE_BYTES, check_packing, check_size, text_blocks, unpacking
from floorfix.importers.options import FLOOR_OPTION, Target
from floorfix.importers.positions import ALIASES, note_unused, open_table, read_placed
from floorfix.survey.captures import to_captures
from floorfix.survey.setting import flag_repeats
from floorfix.survey.write import append

OPTIONS = FLOOR_OPTION | {"part": "of an archive: train (the default) for a survey, or test for its queries"}

# Besides an empty cell, 0 and 100, these mean "not heard". They can also be feeble readings, as they are
# in UJIIndoorLoc, but are then rarer than the values around them.
FILLERS = (-100, -105, -110, -120)
TEST_PART = re.compile(r"valid|test|tst", re.IGNORECASE)
ACCESS_POINT = re.compile(r"(w?ap|mac|rssi?|bssid)_?[0-9]+")
ADDRESS = re.compile(r"([0-9a-f]{1,2}[:_]){5}[0-9a-f]{1,2}(?![0-9a-f]|[:_][0-9a-f]{2}\b)|^[0-9a-f]{12}$")
USUAL_DBM = -10  # a column with any other name is an access point's if all its readings are below this


def recognises(path: Path) -> bool:
    return is_table(path) or (path.is_file() and path.suffix.lower() == ".zip")


def convert(sources: list[Path], output: Path, options: Mapping[str, str]) -> None:
    if (part := options.get("part", "train")) not in ("train", "test"):
        raise FloorfixError(f"--set part={part}: choose train or test")
    target, captures, georeference = Target.of(output), [], None
    for table in (table for source in sources for table in _tables(source, part)):
        fields, new = read_placed(table, target, options)
        stem = PurePosixPath(table.name.replace("\\", "/")).name.partition(".")[0]
        ids = table.texts("id", required=True) if "id" in table else [f"{stem}-{row}" for row in table.rows]
        flag_repeats(table, "id", ids)
        fields |= {"id": ids, "scan": _scans(table)}
        table.check()
        captures += to_captures(fields)
        if new:
            georeference, target = new, target._replace(georeference=new)
    append(output, Survey(captures, georeference=georeference))


def _tables(source: Path, part: str) -> Iterator[Table]:
    if source.suffix.lower() != ".zip":
        yield open_table(sheet_blocks(source), str(source))
        return
    with unpacking(str(source)), ZipFile(source) as archive:
        names = [name for name in archive.namelist() if re.search(r"(^|/)[^./][^/]*\.[ct]sv$", name.lower())]
        tests = [name for name in names if TEST_PART.search(PurePosixPath(name).name)]
        if not (chosen := tests if part == "test" else [name for name in names if name not in tests]):
            raise FloorfixError(f"{source} holds no CSV table for part={part}")
        for member in map(archive.getinfo, chosen):
            name = f"{source}/{member.filename}"
            check_size(name, member.file_size, MAX_TABLE_BYTES)
            check_packing(name, member.file_size, member.compress_size)
            try:
                file = archive.open(member)
            except (RuntimeError, NotImplementedError) as error:  # a password, or a rare way of packing
                raise FloorfixError(f"{name} cannot be unpacked ({error}); unpack it first") from error
            yield open_table(text_blocks(file, name), name)
    if tests and part == "train":
        log.info("%s holds queries: import them into another folder with --set part=test", tests[0])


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
