"""Where photos become features: on this machine or on a cluster, and through a cache for survey photos."""

import hashlib
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from floorfix.core.capture import Photo
from floorfix.core.files import cache_folder, replacing
from floorfix.core.method import Settings
from floorfix.core.parallel import in_threads
from floorfix.formats.picture import name_of, picture_bytes
from floorfix.vision.encoding.encoder import Encoder
from floorfix.vision.encoding.features import FEATURES, extract
from floorfix.vision.encoding.model import prepare

if TYPE_CHECKING:
    from floorfix.vision.encoding.cluster import Cluster


class Extractor:
    """The encoder loads when it is first needed. A cluster is joined at once, so a bad one fails early."""

    def __init__(self, settings: Settings = Settings(), name: str = "") -> None:
        self._source = settings.encoder
        self.name = name or prepare(self._source).name
        self._cluster: Cluster | None = None
        if settings.ray:
            from floorfix.vision.encoding import cluster

            self._cluster = cluster.Cluster(settings.ray, prepare(self._source, self.name))

    @cached_property
    def encoder(self) -> Encoder:
        return Encoder(prepare(self._source, self.name))

    def extract(self, photo: Photo, content: bytes | None = None, *, hurry: bool = False) -> np.ndarray:
        content, name = content or picture_bytes(photo), name_of(photo)
        if self._cluster:
            return self._cluster.extract(content, name)
        return extract(self.encoder, content, name, hurry=hurry)

    def store(self, photos: Sequence[Photo]) -> Iterator[Path]:
        """Yield the cache file of each survey photo's features, encoding those that have none yet."""
        return in_threads(self._store, photos, remote=bool(self._cluster))

    def _store(self, photo: Photo) -> Path:
        content = picture_bytes(photo)
        digest = hashlib.sha256(content).hexdigest()
        path = cache_folder() / "features" / self.name / digest[:2] / digest[2:32]
        with suppress(FileNotFoundError):
            if path.stat().st_size == FEATURES.itemsize:
                return path
        with replacing(path, durable=False) as scratch:
            scratch.write_bytes(self.extract(photo, content).tobytes())
        return path


def load_features(path: Path) -> np.ndarray:
    return np.frombuffer(path.read_bytes(), FEATURES).reshape(())
