"""Features from a Ray cluster. Its nodes need floorfix, but neither the photos' files nor a download."""

import logging
import socket
from concurrent.futures import Future, wait
from pathlib import Path
from threading import Thread
from typing import Any
from urllib.parse import urlsplit

import numpy as np

from floorfix.core.errors import FloorfixError, SetupError
from floorfix.core.files import cache_folder, replacing
from floorfix.vision.encoding.encoder import FILES, Encoder
from floorfix.vision.encoding.features import extract

try:
    import ray
except ModuleNotFoundError as error:
    raise SetupError('--ray needs the `ray` extra: pip install ".[ray]" in a clone of floorfix') from error

PATIENCE = 20.0  # seconds to reach the head node; Ray itself would go on trying for minutes
RETRIES = 8  # of a photo whose worker died

_encoders: dict[str, Encoder] = {}  # in a worker, by name


class Cluster:
    def __init__(self, address: str, encoder: Path) -> None:
        if not ray.is_initialized():
            _join(address)
        self._encoder = encoder.name, [ray.put((encoder / file).read_bytes()) for file in FILES]
        self._task = ray.remote(max_retries=RETRIES)(_work)

    def extract(self, content: bytes, name: str) -> np.ndarray:
        try:
            result: np.ndarray | FloorfixError = ray.get(self._task.remote(self._encoder, content, name))
        except ray.exceptions.RayError as error:
            raise SetupError(
                f"the Ray cluster failed on {name}: {str(error).strip().splitlines()[-1]}"
            ) from error
        if isinstance(result, FloorfixError):
            raise result
        return result


def _join(address: str) -> None:
    try:
        if address != "auto":
            head = urlsplit(address if "://" in address else f"//{address}")
            if not (head.hostname and head.port):
                raise ValueError("it is not HOST:PORT")
            socket.create_connection((head.hostname, head.port), PATIENCE).close()
        joined: Future[None] = Future()
        Thread(target=_connect, args=(address, joined), daemon=True).start()
        if not wait([joined], PATIENCE).done:
            raise TimeoutError("the port is open, but no head node answers on it")
        joined.result()
    except (OSError, ValueError, RuntimeError) as error:
        raise SetupError(f"the Ray cluster at {address} cannot be reached: {error}") from error


def _connect(address: str, joined: Future[None]) -> None:
    try:
        ray.init(address, logging_level=logging.ERROR, log_to_driver=False)
    except Exception as error:
        joined.set_exception(error)
    else:
        joined.set_result(None)


def _work(encoder: tuple[str, list[Any]], content: bytes, name: str) -> np.ndarray | FloorfixError:
    if (called := encoder[0]) not in _encoders:
        folder = cache_folder() / "encoders" / called
        for file, sent in zip(FILES, encoder[1]):
            if not (folder / file).exists():
                with replacing(folder / file) as scratch:
                    scratch.write_bytes(ray.get(sent))
        _encoders[called] = Encoder(folder)
    try:
        return extract(_encoders[called], content, name)
    except FloorfixError as error:  # a bad photo is an answer, not a failure of the cluster
        return error
