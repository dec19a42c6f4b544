"""A folder of bags. It is tried last, so that a stray bag does not hide a folder's photos or tables."""

import re
from collections.abc import Mapping
from pathlib import Path

from floorfix.formats.bags import is_bag
from floorfix.importers import bags

OPTIONS = bags.OPTIONS


def recognises(path: Path) -> bool:
    return bool(_bags_in(path))


def convert(sources: list[Path], output: Path, options: Mapping[str, str]) -> None:
    bags.convert([bag for source in sources for bag in _bags_in(source)], output, options)


def _bags_in(folder: Path) -> list[Path]:
    """In order of name, with `run-2` before `run-10`."""
    found = filter(is_bag, folder.glob("[!.]*"))
    return sorted(found, key=lambda bag: re.sub(r"\d+", lambda digits: digits[0].zfill(20), bag.name))
