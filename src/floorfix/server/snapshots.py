"""Private copies of the site file.

A mapped file that is overwritten or truncated kills the process that reads it. So the workers map a snapshot
instead: whichever worker first sees a new file copies it, and all of them share that copy's memory.
"""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory, gettempdir

from filelock import FileLock

from floorfix.core.errors import FloorfixError
from floorfix.core.files import replacing
from floorfix.core.method import Settings
from floorfix.site.site import Site

_PREFIX, _OWNER = "floorfix-server-", "owner"


@contextmanager
def scratch_folder() -> Iterator[Path]:
    """Yield a private folder for one server, and clear away those that killed servers left."""
    for snapshot in Path(gettempdir()).glob(f"{_PREFIX}*/*.site"):
        with suppress(OSError), FileLock(snapshot.with_name(_OWNER), timeout=0):
            shutil.rmtree(snapshot.parent)
    with TemporaryDirectory(prefix=_PREFIX, ignore_cleanup_errors=True) as folder:  # noqa: SIM117
        with FileLock(Path(folder, _OWNER)):
            yield Path(folder)


class Snapshots:
    def __init__(self, source: Path, folder: Path, settings: Settings) -> None:
        self.source, self._folder, self._settings = source, folder, settings
        self._lock = FileLock(folder / "copying")

    def version(self) -> str:
        """Changes whenever the file does. It starts with the time of writing, in nanoseconds."""
        try:
            stat = self.source.stat()
        except OSError:
            return ""
        return f"{stat.st_mtime_ns}-{stat.st_ctime_ns}-{stat.st_size}"

    def open(self, version: str) -> Site:
        """Open the snapshot of this version, taking it first if no other worker has."""
        snapshot = self._folder / f"{version}.site"
        with self._lock:
            if not snapshot.exists():
                self._copy(version, snapshot)
            for old in set(self._folder.glob("*.site")) - {snapshot}:
                with suppress(OSError):  # Windows keeps a mapped file; it goes next time
                    old.unlink()
            return Site.open(snapshot, self._settings)

    def last_good(self) -> tuple[Site, str] | None:
        """Open the newest snapshot, whatever has happened to the file since, and give its version."""
        with self._lock:
            version = max((path.stem for path in self._folder.glob("[0-9]*.site")), default="")
            return (self.open(version), version) if version else None

    def _copy(self, version: str, snapshot: Path) -> None:
        if not self.source.is_file():
            raise FloorfixError(f"{self.source}: no such site file; `floorfix build` makes one")
        with replacing(snapshot, durable=False) as scratch:
            shutil.copyfile(self.source, scratch)
            if self.version() != version:
                raise FloorfixError(f"{self.source}: the file is still being written")
            try:
                Site.open(scratch, self._settings)
            except FloorfixError as error:
                raise FloorfixError(str(error).replace(str(scratch), str(self.source))) from None
