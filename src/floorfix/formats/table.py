"""Tables as people and spreadsheets save them: read by column, with every problem noted beside its row."""

import csv
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from math import inf, nan
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import DTypeLike, NDArray

from floorfix.core.arrays import Floats, Ints, Mask
from floorfix.core.errors import FloorfixError, Problems
from floorfix.core.files import replacing
from floorfix.formats.cells import MISSING, Numbers, Times, spell, unspell
from floorfix.formats.grid import Column, Header, find_header, split
from floorfix.formats.text import MAX_TABLE_BYTES, read_text

LARGEST = 1e9  # no length in metres or pixels comes near this
ROWS_LISTED = 100  # of those that fail one check


class Table:
    """A cell that cannot be read gives the default and a fault; `check` raises all the faults at once."""

    def __init__(
        self, text: str, name: str, required: Sequence[str] = (), header: Header | None = None
    ) -> None:
        self.name = name
        self.header = header or find_header(text, lambda names: len(set(required) & set(names)))
        self.names = self.header.names
        if missing := [column for column in required if column not in self.names]:
            found = ", ".join(self.header.labels)[:200] or "nothing"
            raise FloorfixError(f"{name} has no column {', '.join(missing)}; its header reads: {found}")
        columns = [
            Column([unspell(cell) for cell in cells], codes)
            for cells, codes in split(text, self.header, name)
        ]
        used = np.zeros(len(columns[0].codes), bool)
        for column in columns:
            used |= _filled(column)
        *self.columns, overflow = columns if used.all() else [Column(c.cells, c.codes[used]) for c in columns]
        self.rows = np.flatnonzero(used) + len(self.header.title) + 2  # as a spreadsheet numbers them
        self.faults: list[tuple[Ints, Callable[[int], str]]] = []
        self.flag(_filled(overflow), "it has more cells than the header; is a comma not in quotes?")

    @classmethod
    def read(cls, path: Path, required: Sequence[str] = ()) -> Self:
        return cls(read_text(path, MAX_TABLE_BYTES), str(path), required)

    def __len__(self) -> int:
        return len(self.rows)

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
        self, name: str, low: float = -LARGEST, high: float = LARGEST, *, required: bool = False
    ) -> Floats:
        """Return a column as numbers, NaN where it is empty."""
        return self._floats(name, Numbers, low, high, required)

    def times(self, name: str, *, required: bool = False) -> Floats:
        """Return a column as seconds, NaN where it is empty."""
        return self._floats(name, Times, -inf, inf, required)

    def _floats(
        self, name: str, kind: type[Numbers | Times], low: float, high: float, required: bool
    ) -> Floats:
        number = kind(self.column(name).cells, self.header.separator)

        def read(cell: str) -> float:
            if not required and cell.lower() in MISSING:
                return nan
            if not low <= (value := number(cell)) <= high or abs(value) == inf:
                raise FloorfixError(f"{cell} is not from {low:g} to {high:g}")
            return value

        return self.parse(name, read, nan, required=required, dtype=float)

    def flag(self, rows: Mask | Sequence[bool], cause: str | Callable[[int], str]) -> None:
        """Note a fault in some rows. The cause may depend on the row's index."""
        if np.any(rows):
            self.faults.append((np.flatnonzero(rows), cause if callable(cause) else lambda _: cause))

    def describe(self, row: int, cause: Callable[[int], str]) -> str:
        return f"{self.name}, row {self.rows[row]}: {cause(row)}"

    def problems(self) -> list[str]:
        listed = [(row, cause) for rows, cause in self.faults for row in rows[:ROWS_LISTED]]
        listed.sort(key=lambda fault: fault[0])
        more = [
            f"{self.describe(rows[ROWS_LISTED], cause)}, and so on in {len(rows) - ROWS_LISTED} rows"
            for rows, cause in self.faults
            if len(rows) > ROWS_LISTED
        ]
        return [self.describe(row, cause) for row, cause in listed] + more

    def check(self) -> None:
        if self.faults:
            raise Problems(self.problems())

    def records(self) -> Iterator[tuple[str, ...]]:
        """Yield each row's cells, ready to be written again."""
        spelled = (np.array([spell(cell) for cell in cells], object)[codes] for cells, codes in self.columns)
        return zip(*spelled)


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
