"""Change one table of a survey, and keep the user's title, header, separator and other columns."""

import csv
import gzip
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from contextlib import ExitStack
from itertools import chain, compress, repeat
from typing import Any

import numpy as np

from floorfix.core.files import replacing
from floorfix.formats.cells import Numbers, spell, unspell
from floorfix.formats.table import Table
from floorfix.survey.folder import Folder

Columns = Mapping[str, Sequence[Any] | np.ndarray]


class Edit:
    def __init__(self, folder: Folder, name: str, required: Sequence[str]) -> None:
        self.path = folder.find(name) or folder.path / name
        self.table = folder.table(name, required)
        self.table.check()
        self.kept = np.ones(len(self.table), bool)
        self.added: dict[str, Iterable[str]] = {}

    def drop(self, column: str, values: Collection[str]) -> None:
        self.kept &= ~self.table.parse(column, values.__contains__, False, dtype=bool)

    def add(self, columns: Columns) -> None:
        """Give the new rows, by column. A column with nothing in it is not created."""
        spelled = {name: self._spell(name, values) for name, values in columns.items()}
        self.added = {name: cells for name, cells in spelled.items() if any(cells)}

    def update(self, key: str, read: Callable[[str], Any], changes: Mapping[Any, Mapping[str, Any]]) -> None:
        """Set some cells of the rows whose `key` column reads as these values, adding rows that are new."""
        keys = self.table.parse(key, read, "")
        old = {
            value: dict(zip(self.table.names, map(unspell, row)))
            for value, row in zip(keys, self.table.records())
        }
        self.kept &= np.array([value not in changes for value in keys], bool)
        rows = [{**old.get(value, {}), key: value, **change} for value, change in changes.items()]
        self.add({name: [row.get(name) for row in rows] for row in rows for name in row})

    def _spell(self, name: str, values: Sequence[Any] | np.ndarray) -> list[str]:
        if isinstance(values, np.ndarray):  # readings are many, and repeat
            distinct, codes = np.unique(values, return_inverse=True)
            return np.array(self._spell(name, [float(str(value)) for value in distinct]), object)[
                codes
            ].tolist()
        mark = _decimal_mark(self.table, name)
        return [
            spell(value).removesuffix(".0").replace(".", mark) if isinstance(value, float) else spell(value)
            for value in values
        ]

    def stage(self, stack: ExitStack) -> None:
        """Write the new table beside the old one, which it replaces when the stack closes."""
        if self.kept.all() and not self.added and (self.path.exists() or self.path.name != "captures.csv"):
            return
        header, new = self.table.header, [name for name in self.added if name not in self.table]
        old = (row + ("",) * len(new) for row in compress(self.table.records(), self.kept))
        added = (
            zip(*(self.added.get(name, repeat("")) for name in self.table.names + new)) if self.added else ()
        )
        scratch = stack.enter_context(replacing(self.path))
        with (gzip.open if self.path.suffix.lower() == ".gz" else open)(
            scratch, "wt", encoding="utf-8", newline=""
        ) as file:
            rows = chain(header.title, [header.labels + new], old, added)
            csv.writer(file, delimiter=header.separator).writerows(rows)


def _decimal_mark(table: Table, name: str) -> str:
    separator = table.header.separator
    return Numbers(table.column(name).cells, separator).mark or ("," if separator == ";" else ".")
