"""Where floorfix keeps its cache, and how it replaces a file."""

import os
import secrets
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from floorfix.core.errors import FloorfixError


def cache_folder() -> Path:
    home = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    return Path(os.environ.get("FLOORFIX_CACHE") or home / "floorfix")


def refuse_to_replace(output: Path, inputs: Iterable[Path]) -> None:
    """Raise if a command would write over a file that it reads, under whatever name."""
    if output.exists() and any(map(output.samefile, filter(Path.exists, inputs))):
        raise FloorfixError(f"{output}: this is one of the inputs, and would be lost; choose another name")


@contextmanager
def replacing(path: Path, *, durable: bool = True) -> Iterator[Path]:
    """Yield a scratch path to write. It becomes `path` in one step, or not at all."""
    path.parent.mkdir(parents=True, exist_ok=True)
    scratch = path.with_name(f".{secrets.token_hex(4)}.{path.name}")
    try:
        yield scratch
        if durable:
            with scratch.open("rb+") as file:
                os.fsync(file.fileno())
        scratch.replace(path)
    finally:
        scratch.unlink(missing_ok=True)
