"""Delimited text split into a header and columns, before anything is known of what they mean."""

import csv
import io
import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from itertools import count, islice, zip_longest
from typing import NamedTuple

import numpy as np

from floorfix.core.arrays import Ints
from floorfix.core.errors import FloorfixError

SEPARATORS = ",;\t|"
TITLE_ROWS = 50  # how far down the header may be
HEAD_CHARACTERS = 1 << 20
MAX_ROWS = 30_000_000
MAX_CELLS = 500_000_000
BULK_CHARACTERS = 4_000_000  # from here on, polars saves more time than importing it costs
CHUNK_ROWS = 512  # small enough to stay in the processor's cache


class Column(NamedTuple):
    """Each distinct cell is held once, so that it is parsed once."""

    cells: list[str]
    codes: Ints  # (rows,) indices into `cells`


class Header(NamedTuple):
    title: list[list[str]]  # the rows above it
    labels: list[str]  # as the file spells them
    separator: str
    end: int  # where the first row of data starts in the text

    @property
    def names(self) -> list[str]:
        return [column_name(label) for label in self.labels]


def column_name(label: str) -> str:
    """Return `odom_x` for `Odom X (m)`. Only the units that floorfix uses are dropped."""
    bare = re.sub(
        r"[(\[](m|metres|meters|dbm|deg|degrees|°|s|seconds|mhz|px)[)\]]$", "", label.strip().lower()
    )
    return re.sub(r"[\s\-]+", "_", bare.strip())


def find_header(text: str, fit: Callable[[list[str]], float]) -> Header:
    """Return the first row, under any separator, whose column names fit best."""
    return max(_first_rows(text[:HEAD_CHARACTERS]), key=lambda row: (fit(row.names), -len(row.title)))


def _first_rows(head: str) -> Iterator[Header]:
    yield Header([], [], ",", 0) if not head.strip() else Header([[]] * TITLE_ROWS, [], ",", 0)
    for separator in SEPARATORS:
        file = io.StringIO(head, newline="")
        title: list[list[str]] = []
        try:
            for row in islice(csv.reader(file, delimiter=separator, skipinitialspace=True), TITLE_ROWS):
                yield Header(title, row, separator, file.tell())
                title = [*title, row]
        except csv.Error:
            continue


def split(text: str, header: Header, name: str) -> list[Column]:
    """Return the header's columns, and one more that holds what overflows them. Empty rows are kept."""
    body, width = text[header.end :], len(header.labels) + 1
    rows = max(body.count("\n"), body.count("\r"))
    if rows > MAX_ROWS or rows * width > MAX_CELLS:
        raise FloorfixError(f"{name} is over the limit of {MAX_ROWS:,} rows or {MAX_CELLS:,} cells")
    if len(body) > BULK_CHARACTERS and '"' not in body and "\n" in body:
        return _split_bulk(body, header.separator, width)
    codes = [defaultdict[str, int](count().__next__) for _ in range(width)]
    parts = [[np.empty(0, np.int32)] for _ in range(width)]
    for chunk in _chunks(body, header, name):
        columns = islice(zip_longest([""] * width, *chunk, fillvalue=""), width)
        for (_, *cells), code, part in zip(columns, codes, parts):
            part.append(np.fromiter(map(code.__getitem__, cells), np.int32, len(cells)))
    return [Column(list(code), np.concatenate(part)) for code, part in zip(codes, parts)]


def _chunks(body: str, header: Header, name: str) -> Iterator[list[list[str]]]:
    # A last row of its own is swallowed only by a quote that never closes.
    lines = io.StringIO(body.rstrip("\r\n") + "\n\0", newline="")
    reader, row = csv.reader(lines, delimiter=header.separator, skipinitialspace=True), len(header.title) + 1
    try:
        chunk = list(islice(reader, CHUNK_ROWS))
        while following := list(islice(reader, CHUNK_ROWS)):
            yield chunk
            chunk, row = following, row + len(chunk)
    except csv.Error as error:
        line = len(header.title) + 1 + reader.line_num
        raise FloorfixError(f"{name}, line {line}: {error}; is a quote left open above it?") from error
    if chunk[-1] != ["\0"]:
        raise FloorfixError(f"{name}, row {row + len(chunk)}: a quote is opened and never closed")
    yield chunk[:-1]


def _split_bulk(body: str, separator: str, width: int) -> list[Column]:
    import polars as pl

    frame = pl.read_csv(
        body.encode(),
        has_header=False,
        separator=separator,
        schema={str(index): pl.Categorical(pl.Categories.random()) for index in range(width)},
        truncate_ragged_lines=True,
        missing_columns="insert",
        extra_columns="ignore",
    )
    columns = []
    for series in frame:
        filled = series.fill_null("")
        distinct = filled.unique(maintain_order=True)
        code = np.zeros(distinct.to_physical().to_numpy().max() + 1, np.int32)
        code[distinct.to_physical().to_numpy()] = np.arange(len(distinct))
        columns.append(Column(distinct.to_list(), code[filled.to_physical().to_numpy()]))
    return columns
