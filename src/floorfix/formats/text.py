"""A user's file, read under a size limit and from where it is allowed to be."""

import gzip
import json
import zlib
from pathlib import Path
from typing import IO

from floorfix.core.errors import FloorfixError

MEGABYTE = 1 << 20
MAX_TABLE_BYTES = 1024 * MEGABYTE  # unpacked; about 25 million WiFi readings
MAX_SETTINGS_BYTES = MEGABYTE  # a TOML, YAML or JSON file that describes something


def inside(folder: Path, relative: str) -> Path:
    """Return the file that a table or map names, which neither `..` nor a link may lead out of `folder`."""
    try:
        path = (folder / relative.replace("\\", "/")).resolve()
        confined, found = path.is_relative_to(folder.resolve()), path.is_file()
    except (OSError, ValueError, RuntimeError) as error:
        raise FloorfixError(f"{relative!r} is not a usable path") from error
    if not confined:
        raise FloorfixError(f"{relative} leads outside {folder}; copy the file into that folder")
    if not found:
        raise FloorfixError(f"{relative} does not exist")
    return path


def read_bytes(path: Path, limit: int) -> bytes:
    """Return a file's content, unpacked if its name ends in `.gz`."""
    if path.stat().st_size > limit:
        raise _too_large(str(path), limit)
    with (gzip.open if path.suffix.lower() == ".gz" else open)(path, "rb") as file:
        return read_stream(file, str(path), limit)


def read_stream(file: IO[bytes] | gzip.GzipFile, name: str, limit: int) -> bytes:
    chunks, size = [], 0
    try:
        while chunk := file.read(MEGABYTE):
            chunks.append(chunk)
            if (size := size + len(chunk)) > limit:
                raise _too_large(name, limit)
    except (EOFError, zlib.error, gzip.BadGzipFile) as error:
        raise FloorfixError(f"{name} is damaged or cut short: {error}") from error
    return b"".join(chunks)


def decode(content: bytes, name: str, errors: str = "strict") -> str:
    """Return Unicode text, with or without a byte-order mark."""
    try:
        return content.decode(json.detect_encoding(content), errors)
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        raise FloorfixError(
            f'{name}, line {line}: this is not UTF-8 text; a spreadsheet saves that as "CSV UTF-8"'
        ) from error


def read_text(path: Path, limit: int = MAX_SETTINGS_BYTES) -> str:
    return decode(read_bytes(path, limit), str(path))


def _too_large(name: str, limit: int) -> FloorfixError:
    return FloorfixError(f"{name} holds more than the limit of {limit // MEGABYTE} MB")
