"""A table in any file that a spreadsheet saves: delimited text, or a workbook."""

import csv
import io
from collections.abc import Iterator
from pathlib import Path
from zipfile import ZipFile

from floorfix.core.errors import FloorfixError
from floorfix.formats.text import MEGABYTE, check_packing, check_size, read_blocks, unpacking

TEXT_SUFFIXES = (".csv", ".tsv", ".txt", ".csv.gz", ".tsv.gz")
WORKBOOK_SUFFIXES = (".xlsx", ".ods")
MAX_WORKBOOK_BYTES = 512 * MEGABYTE  # unpacked


def is_table(path: Path) -> bool:
    return path.is_file() and path.name.lower().endswith(TEXT_SUFFIXES + WORKBOOK_SUFFIXES)


def sheets(path: Path) -> dict[str, Iterator[str]]:
    """Return the text of each of a file's tables, in blocks, by a name to use in messages."""
    if path.suffix.lower() not in WORKBOOK_SUFFIXES:
        return {str(path): read_blocks(path)}
    from python_calamine import CalamineError, CalamineWorkbook

    with unpacking(str(path)), ZipFile(path) as archive:
        size = sum(member.file_size for member in archive.infolist())
    check_size(str(path), size, MAX_WORKBOOK_BYTES)
    check_packing(str(path), size, path.stat().st_size)
    try:
        with CalamineWorkbook.from_path(path) as book:
            cells = {
                name: book.get_sheet_by_name(name, load_merged_cells=False).to_python(skip_empty_area=False)
                for name in book.sheet_names
            }
    except CalamineError as error:
        raise FloorfixError(f"{path} is not a workbook that can be read: {error}") from error
    return {
        f"{path}, sheet {name}" if len(cells) > 1 else str(path): _text(rows) for name, rows in cells.items()
    }


def _text(rows: list[list]) -> Iterator[str]:
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(map(_spelled, row) for row in rows)
    yield text.getvalue()


def _spelled(cell: object) -> str:
    return str(cell).removesuffix(".0") if isinstance(cell, float) else str(cell)
