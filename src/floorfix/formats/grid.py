"""Delimited text split into a header and columns, before anything is known of what they mean."""

import csv
import io
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, count, islice, zip_longest
from typing import NamedTuple

import numpy as np

from floorfix.core.arrays import Ints
from floorfix.core.errors import FloorfixError

SEPARATORS = ",;\t|"
TITLE_ROWS = 50  # how far down the header may be
HEAD_CHARACTERS = 1 << 20
MAX_ROWS = 50_000_000
MAX_CELLS = 500_000_000
BULK_CHARACTERS = 4_000_000  # from here on, polars saves more time than importing it costs
CHUNK_ROWS = 512  # small enough to stay in the processor's cache

_UNIT = re.compile(r"[(\[](m|metres|meters|dbm|deg|degrees|°|s|seconds|mhz)[)\]]$")
_PIXELS = re.compile(r"^([xy]) ?[(\[](px|pixels)[)\]]$")  # must not pass for metres


class Column(NamedTuple):
    """Each distinct cell is held once, so that it is parsed once."""

    cells: list[str]
    codes: Ints  # (rows,) indices into `cells`


Batch = list[tuple[list[str], Ints | slice]]  # some rows, by column: cells, and which of them each row has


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
    bare = _UNIT.sub("", label.strip().lower())
    return re.sub(r"[\s\-]+", "_", _PIXELS.sub(r"\1 px", bare).removesuffix("(px)").strip())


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


def split(blocks: Iterable[str], header: Header, name: str) -> list[Column]:
    """Return the header's columns, and one more that holds what overflows them. Empty rows are kept."""
    width = len(header.labels) + 1
    codes = [defaultdict[str, int](count().__next__) for _ in range(width)]
    parts = [[np.empty(0, np.uint8)] for _ in range(width)]
    for batch in _batches(_counted(blocks, width, name), header, name):
        for (cells, local), code, part in zip(batch, codes, parts):
            known = np.fromiter(map(code.__getitem__, cells), np.uint32, len(cells))
            part.append(known.astype(np.min_scalar_type(len(code)))[local])
    return [Column(list(code), np.concatenate(parts.pop(0))) for code in codes]


def _counted(blocks: Iterable[str], width: int, name: str) -> Iterator[str]:
    rows = 0
    for block in blocks:
        if (rows := rows + block.count("\n")) > MAX_ROWS or rows * width > MAX_CELLS:
            raise FloorfixError(f"{name} is over the limit of {MAX_ROWS:,} rows or {MAX_CELLS:,} cells")
        yield block


def _batches(blocks: Iterator[str], header: Header, name: str) -> Iterator[Batch]:
    """Large blocks go to polars, until one has a quote: a quoted cell may run on into the next block."""
    width, row = len(header.labels) + 1, len(header.title) + 1
    for block in blocks:
        if len(block) < BULK_CHARACTERS or '"' in block:
            for chunk in _chunks(chain([block], blocks), header.separator, name, row):
                columns = islice(zip_longest([""] * width, *chunk, fillvalue=""), width)
                yield [(cells, slice(None)) for _, *cells in columns]
            return
        yield _split_bulk(block, header.separator, width)
        row += block.count("\n")


def _chunks(blocks: Iterable[str], separator: str, name: str, above: int) -> Iterator[list[list[str]]]:
    # A last row of its own is swallowed only by a quote that never closes.
    lines = chain(chain.from_iterable(map(io.StringIO, blocks)), ["\0"])
    reader, row = csv.reader(lines, delimiter=separator, skipinitialspace=True), above
    try:
        chunk = list(islice(reader, CHUNK_ROWS))
        while following := list(islice(reader, CHUNK_ROWS)):
            yield chunk
            chunk, row = following, row + len(chunk)
    except csv.Error as error:
        line = above + reader.line_num
        raise FloorfixError(f"{name}, line {line}: {error}; is a quote left open above it?") from error
    if chunk[-1] != ["\0"]:
        raise FloorfixError(f"{name}, row {row + len(chunk)}: a quote is opened and never closed")
    yield chunk[:-1]


def _split_bulk(block: str, separator: str, width: int) -> Batch:
    import polars as pl

    frame = pl.read_csv(
        (separator * (width - 1) + "\n" + block).encode(),  # polars would skip empty rows at the start
        has_header=False,
        separator=separator,
        schema={str(index): pl.Categorical(pl.Categories.random()) for index in range(width)},
        truncate_ragged_lines=True,
        missing_columns="insert",
        extra_columns="ignore",
    )
    columns: Batch = []
    for series in frame:
        filled = series[1:].fill_null("")
        distinct = filled.unique(maintain_order=True)
        code = np.zeros(distinct.to_physical().to_numpy().max() + 1, np.uint32)
        code[distinct.to_physical().to_numpy()] = np.arange(len(distinct))
        columns.append((distinct.to_list(), code[filled.to_physical().to_numpy()]))
    return columns
