"""The site file: safetensors, with the tree of everything that is not an array as JSON metadata."""

import json
import mmap
from pathlib import Path
from typing import Any

import numpy as np
from numpy.lib.format import descr_to_dtype, dtype_to_descr
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save_file

from floorfix.core.errors import FloorfixError
from floorfix.core.files import replacing
from floorfix.core.method import State

FORMAT = 1
_KEY = "floorfix"


def write_state(path: Path, state: State) -> None:
    tensors: dict[str, np.ndarray] = {}

    def set_aside(value: Any) -> Any:
        if isinstance(value, np.generic):
            return value.item()
        array = np.frombuffer(value, np.uint8) if isinstance(value, bytes) else value
        name = str(len(tensors))
        whole = np.ascontiguousarray(array)
        tensors[name] = whole.view(np.uint8) if array.dtype.names else whole  # safetensors has no records
        kind = dtype_to_descr(array.dtype)
        return {"$tensor": name, "dtype": kind, "shape": array.shape, "bytes": array is not value}

    tree = json.dumps(state, default=set_aside)
    with replacing(path) as scratch:
        scratch.touch()
        mode = scratch.stat().st_mode  # safetensors would make the file private, whatever the umask
        try:
            save_file(tensors, scratch, {_KEY: f"{FORMAT}\n{tree}"})
        except SafetensorError as error:
            raise FloorfixError(f"{path}: could not be written: {error}") from error
        scratch.chmod(mode)


def read_state(path: Path) -> State:
    """Arrays are read-only views of the mapped file, so opening is quick and processes share the memory."""
    tree = _checked_tree(path)
    with path.open("rb") as file:
        content = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
    start = 8 + int.from_bytes(content[:8], "little")
    header = json.loads(content[8:start])

    def put_back(node: dict[str, Any]) -> Any:
        if "$tensor" not in node:
            return node
        begin, end = header[node["$tensor"]]["data_offsets"]
        raw = memoryview(content)[start + begin : start + end]
        return (
            bytes(raw)
            if node["bytes"]
            else np.frombuffer(raw, descr_to_dtype(node["dtype"])).reshape(node["shape"])
        )

    state: State = json.loads(tree, object_hook=put_back)
    return state


def check_replaceable(path: Path) -> None:
    """Refuse, before any slow work, to put a site in the place of something else."""
    if path.is_dir():
        raise FloorfixError(f"{path}: this is a folder; name the site's file, such as {path / 'my.site'}")
    if path.exists() and path.suffix != ".site" and path.stat().st_size and not _starts_as_site(path):
        raise FloorfixError(f"{path}: this file is not a site, and would be lost; choose another name")


def _starts_as_site(path: Path) -> bool:
    with path.open("rb") as file:
        return f'"__metadata__":{{"{_KEY}"'.encode() in file.read(64)


def _checked_tree(path: Path) -> str:
    if path.is_dir():
        raise FloorfixError(f"{path}: this is a folder, not a site; `floorfix build` makes a survey's site")
    if not path.exists():
        raise FloorfixError(f"{path}: no such site file")
    try:
        with safe_open(path, "numpy") as file:
            version, _, tree = (file.metadata() or {}).get(_KEY, "").partition("\n")
    except SafetensorError as error:
        damaged = "the site file is truncated or damaged; build or copy it again"
        raise FloorfixError(f"{path}: {damaged if _starts_as_site(path) else 'not a site file'}") from error
    if not version.isdigit():
        raise FloorfixError(f"{path}: not a site file")
    if int(version) > FORMAT:
        raise FloorfixError(
            f"{path}: a newer floorfix wrote this site (format {version}; this one reads {FORMAT}); "
            "upgrade floorfix, or build the site again"
        )
    return str(tree)
