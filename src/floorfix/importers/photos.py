"""A folder of photos, with a table that says where each was taken."""

import os
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from itertools import chain
from pathlib import Path, PurePosixPath

from floorfix.core.errors import FloorfixError
from floorfix.core.progress import log
from floorfix.formats.confined import folded
from floorfix.formats.sheets import is_table, sheets
from floorfix.formats.table import Table
from floorfix.importers.options import FLOOR_OPTION
from floorfix.importers.positions import import_rows, note_unused, open_table, row_ids
from floorfix.survey.captures import Fields
from floorfix.survey.read import flag_damaged_photos

OPTIONS = FLOOR_OPTION

PHOTO = re.compile(r"\.(jpe?g|png|webp|hei[cf])\b", re.IGNORECASE)
PHOTO_COLUMN = re.compile(r"(photo|image|picture|img|file)s?_?(name|file|path)?_?[0-9]*")


def recognises(path: Path) -> bool:
    if is_table(path):
        return any(PHOTO.search(next(blocks, "")) for blocks in sheets(path).values())
    return path.is_dir() and any(_photos_in(path))


def convert(sources: list[Path], output: Path, options: Mapping[str, str]) -> None:
    folders, paths = [path for path in sources if path.is_dir()], list(filter(is_table, sources))
    paths = paths or [_table_in(folder) for folder in folders]
    album = Album(folders or [path.parent for path in paths])

    def read_signals(table: Table) -> Fields:
        photos = _read_photos(table, album)
        flag_damaged_photos(table, photos)
        # A row is named after its first photo. One with no photo is a place, such as a destination.
        names = [f"{row[0].parent.name}/{row[0].stem}" if row and "id" not in table else "" for row in photos]
        return {"id": [name or other for name, other in zip(names, row_ids(table))], "photos": photos}

    captures = import_rows((open_table(sheets(path)) for path in paths), output, options, read_signals)
    if folders and (left := album.paths.difference(*(capture.photos for capture in captures))):
        log.warning("Left out %d photos that no row names, such as %s", len(left), min(left).name)


class Album:
    """Finds a photo by the end of its path, in any letter case, with or without its suffix."""

    def __init__(self, folders: list[Path]) -> None:
        self.where = ", ".join(map(str, dict.fromkeys(folders)))
        self.paths = {path for folder in folders for path in _photos_in(folder.resolve())}
        self.by_name = defaultdict(list)
        for path in sorted(self.paths):
            self.by_name[folded(path.name)].append(path)
            self.by_name[folded(path.stem)].append(path)

    def __call__(self, cell: str) -> tuple[Path, ...]:
        # Commas and semicolons divide only after a suffix, since they may be part of a name.
        names = re.sub(rf"({PHOTO.pattern})\s*[,;]", r"\1|", cell, flags=re.IGNORECASE).split("|")
        return tuple(self._find(name.strip()) for name in names if name.strip())

    def _find(self, name: str) -> Path:
        *folders, last = PurePosixPath(folded(name).replace("\\", "/")).parts or [""]
        if not (found := self.by_name.get(last)):
            raise FloorfixError(f"{name} is not in {self.where}")
        for depth, folder in enumerate(reversed(folders), 2):
            fitting = [path for path in found if folded("".join(path.parts[-depth:][:1])) == folder]
            if not fitting:
                break
            found = fitting
        if len(found) > 1:
            raise FloorfixError(f"{name} may be {found[0]} or {found[1]}; give more of its path")
        return found[0]


def _read_photos(table: Table, album: Album) -> list[tuple[Path, ...]]:
    def names_photos(name: str) -> bool:
        cells = [cell for cell in table.column(name).cells if cell]
        return 2 * sum(bool(PHOTO.search(cell)) or folded(cell) in album.by_name for cell in cells) > len(
            cells
        )

    named = [name for name in table.names if PHOTO_COLUMN.fullmatch(name)]
    others = (name for name in table.names if name not in ("", "floor", "x", "y") and names_photos(name))
    if not (columns := named or list(others)[:1]):
        raise FloorfixError(f"{table.name} has no column that names photos in {album.where}; call it photo")
    note_unused(table, columns)
    return [tuple(chain(*row)) for row in zip(*(table.parse(name, album, ()) for name in columns))]


def _photos_in(folder: Path) -> Iterator[Path]:
    """Hidden files, such as the `._` copies that macOS makes, and links that lead outside are left out."""
    for parent, folders, names in os.walk(folder):
        folders[:] = [name for name in folders if not name.startswith(".")]
        for path in (Path(parent, name) for name in names if not name.startswith(".")):
            if PHOTO.fullmatch(path.suffix) and (
                not path.is_symlink() or path.resolve().is_relative_to(folder.resolve())
            ):
                yield path


def _table_in(folder: Path) -> Path:
    tables = [path for path in sorted(folder.glob("[!.~]*")) if is_table(path) and path.suffix != ".txt"]
    if len(tables) != 1:
        raise FloorfixError(
            f"{folder} has photos, but {'several tables' if tables else 'no table of their positions'}: "
            "name one beside the folder, with the columns photo, x, y and, if need be, floor"
        )
    return tables[0]
