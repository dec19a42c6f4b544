"""Tables as people and spreadsheets save them: read by column, with every problem noted beside its row."""

import csv
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from itertools import chain
from math import inf, nan
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import DTypeLike, NDArray

from floorfix.core.arrays import Floats, Ints, Mask
from floorfix.core.errors import FloorfixError, Problems
from floorfix.core.files import replacing
from floorfix.formats.cells import MISSING, Numbers, Times, spell, unspell
from floorfix.formats.grid import Column, find_header, split
from floorfix.formats.text import read_blocks

LARGEST = 1e9  # no length in metres or pixels comes near this
SERIAL_DAYS = (36526, 73051)  # the years 2000 to 2099, as a spreadsheet counts days
QUICKEST = 0.01  # seconds between captures; as days it is a quarter of an hour
ROWS_LISTED = 25  # of those that fail one check
ALIKE_LISTED = 5  # more rows than this with the very same fault are described once

Aliases = Mapping[str, Sequence[str]]  # for a column's name, the others that it may go by, best first


class Table:
    """A cell that cannot be read gives the default and a fault; `check` raises all the faults at once."""

    def __init__(
        self,
        text: str | Iterator[str],
        name: str,
        required: Sequence[str] = (),
        aliases: Aliases | None = None,
    ) -> None:
        """`text` may come in blocks. The header is the row with the most `required` or aliased names."""
        blocks = iter([text]) if isinstance(text, str) else text
        first, aliases = next(blocks, ""), aliases or {}
        wanted = {*required, *aliases}
        self.name = name
        self.header = find_header(first, lambda names: len(wanted.intersection(_renamed(names, aliases))))
        self.names = _renamed(self.header.names, aliases)
        if missing := [column for column in required if column not in self.names]:
            found = ", ".join(self.header.labels)[:200] or "nothing"
            raise FloorfixError(f"{name} has no column {', '.join(missing)}; its header reads: {found}")
        columns = [
            Column([unspell(cell) for cell in cells], codes)
            for cells, codes in split(chain([first[self.header.end :]], blocks), self.header, name)
        ]
        used = np.zeros(len(columns[0].codes), bool)
        for column in columns:
            used |= _filled(column)
        *self.columns, overflow = columns if used.all() else [Column(c.cells, c.codes[used]) for c in columns]
        self._used, self._length = used, int(used.sum())
        self.faults: list[tuple[Ints, Callable[[int], str]]] = []
        self.flag(_filled(overflow), "it has more cells than the header; is a comma not in quotes?")

    @classmethod
    def read(cls, path: Path, required: Sequence[str] = ()) -> Self:
        return cls(read_blocks(path), str(path), required)

    @cached_property
    def rows(self) -> Ints:
        """Each row's number, as a spreadsheet shows it."""
        return np.flatnonzero(self._used) + len(self.header.title) + 2

    def __len__(self) -> int:
        return self._length

    def __contains__(self, name: str) -> bool:
        return name in self.names

    def column(self, name: str) -> Column:
        if self.names.count(name) > 1:
            raise FloorfixError(f"{self.name} has more than one column named {name}")
        return (
            self.columns[self.names.index(name)]
            if name in self
            else Column([""], np.zeros(len(self), np.int8))
        )

    def parse(
        self,
        name: str,
        read: Callable[[str], Any],
        default: Any = None,
        *,
        required: bool = False,
        dtype: DTypeLike = object,
    ) -> NDArray[Any]:
        """Return `read` of each cell of a column, (rows,). It raises FloorfixError for a bad cell."""
        cells, codes = self.column(name)
        values, causes = np.empty(len(cells), dtype), {}
        for code, cell in enumerate(cells):
            try:
                if required and not cell:
                    raise FloorfixError("is empty")
                values[code] = read(cell) if cell else default
            except FloorfixError as error:
                values[code], causes[code] = default, f"{name} {error}"
        if causes:
            self.flag(np.isin(codes, list(causes)), lambda row: causes[codes[row]])
        return values[codes]

    def texts(self, name: str, *, required: bool = False) -> list[str]:
        return self.parse(name, str, "", required=required).tolist()

    def numbers(
        self,
        name: str,
        low: float = -LARGEST,
        high: float = LARGEST,
        *,
        required: bool = False,
        dtype: DTypeLike = float,
    ) -> Floats:
        """Return a column as numbers, NaN where it is empty."""
        return self._floats(name, Numbers, low, high, required, dtype)

    def times(self, name: str, *, required: bool = False) -> Floats:
        """Return a column as seconds, NaN where it is empty."""
        times = self._floats(name, Times, -inf, inf, required, float)
        distinct = np.unique(times[~np.isnan(times)])
        in_range = len(distinct) > 1 and SERIAL_DAYS[0] < distinct[0] and distinct[-1] < SERIAL_DAYS[1]
        if in_range and np.median(np.diff(distinct)) < QUICKEST:
            self.flag(
                times == distinct[0], f"{name} looks like a spreadsheet's count of days; format it as a date"
            )
        return times

    def _floats(
        self,
        name: str,
        kind: type[Numbers | Times],
        low: float,
        high: float,
        required: bool,
        dtype: DTypeLike,
    ) -> Floats:
        every_cell = (cell for column in self.columns for cell in column.cells)
        number = kind(self.column(name).cells, self.header.separator, every_cell)

        def read(cell: str) -> float:
            if not required and cell.lower() in MISSING:
                return nan
            if not low <= (value := number(cell)) <= high or abs(value) == inf:
                raise FloorfixError(f"{cell} is not from {low:g} to {high:g}")
            return value

        return self.parse(name, read, nan, required=required, dtype=dtype)

    def flag(self, rows: Mask | Sequence[bool], cause: str | Callable[[int], str]) -> None:
        """Note a fault in some rows. The cause may depend on the row's index."""
        if np.any(rows):
            self.faults.append((np.flatnonzero(rows), cause if callable(cause) else lambda _: cause))

    def describe(self, row: int, cause: Callable[[int], str]) -> str:
        return f"{self.name}, row {self.rows[row]}: {cause(row)}"

    def problems(self) -> list[str]:
        """Describe the faults in order of row. One that many rows share must not crowd out the others."""
        found = []
        for rows, cause in self.faults:
            alike = len(rows) > ALIKE_LISTED and len(set(map(cause, rows[:ROWS_LISTED]))) == 1
            listed = rows[: 1 if alike else ROWS_LISTED]
            found += [(row, self.describe(row, cause)) for row in listed]
            if more := len(rows) - len(listed):
                found[-1] = listed[-1], f"{found[-1][1]} (and {more:,} more rows like it)"
        return [text for _, text in sorted(found, key=lambda problem: problem[0])]

    def check(self) -> None:
        if self.faults:
            raise Problems(self.problems())

    def records(self) -> Iterator[tuple[str, ...]]:
        """Yield each row's cells, ready to be written again."""
        spelled = (np.array([spell(cell) for cell in cells], object)[codes] for cells, codes in self.columns)
        return zip(*spelled)


def _renamed(names: list[str], aliases: Aliases) -> list[str]:
    found = {
        next(filter(names.__contains__, (name, *others)), None): name for name, others in aliases.items()
    }
    return [found.get(name, name) for name in names]


def _filled(column: Column) -> Mask:
    return np.array([bool(cell) for cell in column.cells], bool)[column.codes]


def write_table(path: Path, rows: Iterable[Mapping[str, Any]], columns: Sequence[str] = ()) -> None:
    """Write CSV in one step. None and NaN are empty cells, and text stays text in a spreadsheet."""
    rows = list(rows)
    names = list(dict.fromkeys([*columns, *(name for row in rows for name in row)]))
    with replacing(path) as scratch, scratch.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(map(spell, names))
        writer.writerows([spell(row.get(name)) for name in names] for row in rows)
