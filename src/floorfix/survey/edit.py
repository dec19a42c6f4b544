"""Change one table of a survey, and keep the user's title, header, separator and other columns."""

import csv
import gzip
import json
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from contextlib import ExitStack
from itertools import chain, compress, repeat
from pathlib import Path
from typing import Any, TextIO

import numpy as np

from floorfix.core.files import replacing
from floorfix.formats.cells import Numbers, spell, unspell
from floorfix.formats.text import read_blocks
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
            cells = self._spell(name, [float(str(value)) for value in distinct])
            return np.array(cells, object)[codes].tolist()
        separator = self.table.header.separator
        mark = Numbers(self.table.column(name).cells, separator).mark or "."
        # Outside plain CSV a fourth decimal shows that 1.2340 is not a thousand.
        padding = "" if separator + mark == ",." else "0"

        def number(value: float) -> str:
            text = spell(value).removesuffix(".0")
            return text.replace(".", mark) + padding * (text[-4:-3] == ".")

        return [number(value) if isinstance(value, float) else spell(value) for value in values]

    def stage(self, stack: ExitStack) -> None:
        """Write the new table beside the old one, which it replaces when the stack closes."""
        if self.kept.all() and not self.added and (self.path.exists() or self.path.name != "captures.csv"):
            return
        header, new = self.table.header, [name for name in self.added if name not in self.table]
        with self._create(stack.enter_context(replacing(self.path))) as file:
            writer = csv.writer(file, delimiter=header.separator)
            if self.path.exists() and self.kept.all() and not new:  # far quicker than writing each row again
                for block in read_blocks(self.path):
                    file.write(block.removesuffix("\n").replace("\n", "\r\n") + "\r\n")
            else:
                old = (row + ("",) * len(new) for row in compress(self.table.records(), self.kept))
                writer.writerows(chain(header.title, [header.labels + new], old))
            if self.added:
                writer.writerows(zip(*(self.added.get(name, repeat("")) for name in self.table.names + new)))

    def _create(self, scratch: Path) -> TextIO:
        """A byte-order mark is kept, since Excel misreads UTF-8 without one."""
        if self.path.suffix.lower() == ".gz":
            return gzip.open(scratch, "wt", compresslevel=1, encoding="utf-8", newline="")
        start = b""
        if self.path.exists():
            with self.path.open("rb") as file:
                start = file.read(4)
        return scratch.open("w", encoding=json.detect_encoding(start), newline="")
