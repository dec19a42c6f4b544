"""Progress bars on standard error. The library is silent until a program asks for them."""

import logging
import sys
from collections.abc import Iterable, Sized
from typing import TypeVar

Item = TypeVar("Item")

log = logging.getLogger("floorfix")  # messages for the user; its INFO level also switches the bars on


def progress(items: Iterable[Item], label: str, total: int | None = None) -> Iterable[Item]:
    if not log.isEnabledFor(logging.INFO):
        return items
    from tqdm import tqdm

    total = len(items) if total is None and isinstance(items, Sized) else total
    return tqdm(items, label, total, mininterval=0.1 if sys.stderr.isatty() else 10)
