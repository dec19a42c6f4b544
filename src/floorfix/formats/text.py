"""A user's file, read under a size limit."""

import gzip
import io
import json
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from zipfile import BadZipFile, ZipFile

from floorfix.core.errors import FloorfixError

MEGABYTE = 1 << 20
MAX_TABLE_BYTES = 2048 * MEGABYTE  # unpacked; about 50 million WiFi readings
MAX_SETTINGS_BYTES = MEGABYTE  # a TOML, YAML or JSON file that describes something
MAX_LINE = MEGABYTE  # characters; a row with 20,000 access points is a third of this
MAX_PACKING = 200  # real tables unpack to at most about 50 times their size, and bombs to 1,000
BLOCK = 16 * MEGABYTE  # characters of a table that are in memory at once


def read_bytes(path: Path, limit: int) -> bytes:
    """Return a file's content, unpacked if its name ends in `.gz`."""
    chunks, size = [], 0
    with _opened(path, limit) as (file, _):
        while chunk := file.read(MEGABYTE):
            chunks.append(chunk)
            check_size(str(path), size := size + len(chunk), limit)
    return b"".join(chunks)


def read_text(path: Path, limit: int = MAX_SETTINGS_BYTES) -> str:
    return "".join(read_blocks(path, limit))


def read_blocks(path: Path, limit: int = MAX_TABLE_BYTES) -> Iterator[str]:
    """Yield a file's text, unpacked if its name ends in `.gz`, in blocks of whole lines."""
    size = 0
    with _opened(path, limit) as (file, packed):
        for block in _decoded(file, str(path), limit):
            check_packing(str(path), size := size + len(block), packed.tell())
            yield block


def member_blocks(archive: ZipFile, member: str) -> Iterator[str]:
    """Yield the text of a file in a zip archive. It cannot unpack to more than its stated size."""
    name, stated = f"{archive.filename}/{member}", archive.getinfo(member)
    check_size(name, stated.file_size, MAX_TABLE_BYTES)
    check_packing(name, stated.file_size, stated.compress_size)
    try:
        file = archive.open(member)
    except RuntimeError as error:  # a password, or a rare way of packing
        raise FloorfixError(f"{name} cannot be unpacked ({error}); unpack it first") from error
    with file:
        yield from _decoded(file, name, MAX_TABLE_BYTES)


def _decoded(file: Any, name: str, limit: int) -> Iterator[str]:
    """Decode a buffered stream of Unicode, with or without a byte-order mark. Lines end in a line feed."""
    size = lines = 0
    try:
        text = io.TextIOWrapper(file, json.detect_encoding(file.peek(4)[:4]), "surrogateescape")
        while block := text.read(min(BLOCK, limit + 1)):
            check_size(name, size + len(block), limit)
            block += text.readline(MAX_LINE)
            if "\n" not in block[-MAX_LINE:] and len(block) >= MAX_LINE:
                raise FloorfixError(f"{name} has a line over the limit of {MAX_LINE:,} characters")
            size += len(block if block.isascii() else block.encode())
            yield block
            lines += block.count("\n")
    except UnicodeError as error:
        if isinstance(error, UnicodeEncodeError):  # a byte that was not UTF-8 cannot be written as it
            name += f", line {lines + error.object.count(chr(10), 0, error.start) + 1}"
        raise FloorfixError(
            f'{name}: this is not UTF-8 text; a spreadsheet saves that as "CSV UTF-8"'
        ) from error


def check_size(name: str, size: int, limit: int) -> None:
    if size > limit:
        raise FloorfixError(f"{name} holds more than the limit of {limit // MEGABYTE} MB")


def check_packing(name: str, size: int, packed_size: int) -> None:
    if size > max(BLOCK, MAX_PACKING * packed_size):
        raise FloorfixError(f"{name} unpacks to over the limit of {MAX_PACKING} times its size")


@contextmanager
def unpacking(name: str) -> Iterator[None]:
    """Turn whatever a bad gzip or zip file raises into a message."""
    try:
        yield
    except (EOFError, zlib.error, gzip.BadGzipFile, BadZipFile) as error:
        raise FloorfixError(f"{name} is damaged or cut short: {error}") from error


@contextmanager
def _opened(path: Path, limit: int) -> Iterator[tuple[io.BufferedIOBase, io.BufferedIOBase]]:
    """Yield the content, and the file itself."""
    check_size(str(path), path.stat().st_size, limit)
    with unpacking(str(path)), path.open("rb") as file:
        yield gzip.GzipFile(fileobj=file) if path.suffix.lower() == ".gz" else file, file
