"""The site being served, kept up with its file."""

import io
import threading

from fastapi import HTTPException
from PIL import Image

from floorfix.core.errors import FloorfixError
from floorfix.core.progress import log
from floorfix.server.description import describe
from floorfix.server.snapshots import Snapshots
from floorfix.site.site import Site

POLL_SECONDS = 0.5


class Edition:
    """One build of the site. A request keeps the edition that it began with."""

    def __init__(self, site: Site, version: str) -> None:
        self.site, self.version = site, version
        self.written = int(version.split("-")[0]) / 1e9  # when the site file was, in Unix seconds
        self.description = describe(site.layout)
        if self.description.photos:
            _warm_up(site)


class LiveSite:
    def __init__(self, snapshots: Snapshots) -> None:
        self._snapshots, self._lock = snapshots, threading.Lock()
        self.edition = Edition(*found) if (found := snapshots.last_good()) else None
        self.problem = ""  # why the file on disk is not the one being served
        self._tried = self.edition.version if self.edition else ""

    def current(self) -> Edition:
        if self.edition is None:
            raise HTTPException(409, "the site has not been built yet")
        return self.edition

    def watch(self, stop: threading.Event) -> None:
        """Take up each new file once it has stopped changing."""
        before = None
        while not stop.wait(POLL_SECONDS):
            if (version := self._snapshots.version()) == before:
                self.refresh()
            before = version

    def refresh(self) -> None:
        """Take up a changed file, or keep the present edition and say why."""
        with self._lock:
            if (version := self._snapshots.version()) == self._tried:
                return
            self._tried = version
            try:
                self.edition, self.problem = Edition(self._snapshots.open(version), version), ""
                log.warning("Loaded %s", self._snapshots.source)
            except Exception as error:  # whatever is wrong with the file, serving goes on
                self.problem = str(error) or repr(error)
                log.warning("Not loaded: %s", self.problem)


def _warm_up(site: Site) -> None:
    """Load the image encoder now, so that no visitor waits for it."""
    Image.effect_noise((320, 240), 64).save(noise := io.BytesIO(), "JPEG")
    try:
        site.locate([noise.getvalue()])
    except FloorfixError as error:
        log.warning("Photos cannot be located: %s", error)
