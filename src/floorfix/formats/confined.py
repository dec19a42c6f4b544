"""The files that a table or a map names, which neither `..` nor a link may lead out of their folder."""

import os
import unicodedata
from functools import cache
from pathlib import Path

from floorfix.core.errors import FloorfixError


def folded(name: str) -> str:
    """Return a file's name as Windows and macOS compare it."""
    return unicodedata.normalize("NFC", name).casefold()


class Confined:
    """Finds files by relative path, with either slash and in any letter case. Each folder is listed once."""

    def __init__(self, folder: Path) -> None:
        self.folder, self.root = folder, folder.resolve()
        self._subfolder, self._listing = cache(self._find_subfolder), cache(_list)

    def __call__(self, relative: str) -> Path:
        parent, slash, name = relative.replace("\\", "/").rpartition("/")
        try:
            folder = self._subfolder(parent + slash)
            entry = self._entry(folder, name) if folder.is_relative_to(self.root) else None
            path = folder / (entry.name if entry else name)
            if entry and entry.is_file(follow_symlinks=False):
                return path
            path = path.resolve()
        except (OSError, ValueError, RuntimeError) as error:
            raise FloorfixError(f"{relative!r} is not a usable path") from error
        if not path.is_relative_to(self.root):
            raise FloorfixError(f"{relative} leads outside {self.folder}; copy the file into that folder")
        if not (entry and entry.is_file()):
            raise FloorfixError(f"{relative} {'is not a file' if entry else 'does not exist'}")
        return path

    def _find_subfolder(self, relative: str) -> Path:
        if (folder := (self.root / relative).resolve()).is_dir() or not folder.is_relative_to(self.root):
            return folder
        found = self.root
        for name in folder.relative_to(self.root).parts:
            entry = self._entry(found, name) if found.is_relative_to(self.root) else None
            found = (found / (entry.name if entry else name)).resolve()
        return found

    def _entry(self, folder: Path, name: str) -> os.DirEntry[str] | None:
        entries = self._listing(folder)
        return entries.get(name) or entries.get(folded(name))


def _list(folder: Path) -> dict[str, os.DirEntry[str]]:
    """Return a folder's entries by name, and by folded name where only one has it."""
    entries = {entry.name: entry for entry in os.scandir(folder)} if folder.is_dir() else {}
    alike: dict[str, os.DirEntry[str] | None] = {}
    for name, entry in entries.items():
        alike[folded(name)] = None if folded(name) in alike else entry
    return {name: entry for name, entry in alike.items() if entry} | entries
