"""Real servers on loopback: the command in its own process, or the application in a thread."""

import io
import os
import re
import socket
import subprocess
import sys
import threading
import time
from contextlib import contextmanager
from dataclasses import dataclass

import httpx
import uvicorn
from PIL import ExifTags, Image

from floorfix.core.method import Settings
from floorfix.core.scan import format_address
from floorfix.server.app import create_app
from floorfix.server.snapshots import Snapshots, scratch_folder
from floorfix.server.surveying.desk import open_survey

TOKEN, SURVEY_TOKEN = "visitor-0123456789", "surveyor-0123456789"


@dataclass
class Started:
    process: subprocess.Popen
    banner: str

    def link(self, who):
        return re.search(rf"{who}: (\S+)", self.banner)[1]

    @property
    def url(self):
        return self.link("API").removesuffix("/docs")

    def stop(self):
        """Return all that the server printed after its banner."""
        self.process.terminate()
        return self.process.communicate(timeout=60)[0]


@contextmanager
def command(*arguments, **environment):
    process = subprocess.Popen(
        [sys.executable, "-X", "utf8", "-m", "floorfix", "serve", "--port=0", *map(str, arguments)],
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
        env=os.environ | {name: str(value) for name, value in environment.items()},
    )
    started = Started(process, "")
    try:
        while "API: " not in started.banner:
            line = process.stdout.readline()
            assert line, started.banner
            started.banner += line
        yield started
    finally:
        if not process.stdout.closed:
            started.stop()


@contextmanager
def thread(options):
    """Yield a client that holds the strongest token."""
    with scratch_folder() as scratch, socket.create_server(("127.0.0.1", 0)) as listener:
        if options.site.exists():
            snapshots = Snapshots(options.site, scratch, Settings())
            snapshots.open(snapshots.version())
        if options.survey:
            open_survey(options.survey)
        app = create_app(options, scratch)
        server = uvicorn.Server(uvicorn.Config(app, log_level="warning", proxy_headers=False, ws="none"))
        runner = threading.Thread(target=server.run, args=[[listener]])
        runner.start()
        url = f"http://127.0.0.1:{listener.getsockname()[1]}"
        try:
            with connect(url, options.survey_token or options.token) as client:
                client.service = app.state.service
                yield client
        finally:
            server.should_exit = True
            runner.join()


def connect(url, token="", verify=False):
    return httpx.Client(
        base_url=url, headers=bearer(token) if token else {}, timeout=120, verify=verify, trust_env=False
    )


def bearer(token):
    return {"Authorization": f"Bearer {token}"}


def until(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.05)
    return result


def readings(capture):
    return dict(zip(map(format_address, capture.scan.address), capture.scan.rssi.tolist()))


def parts(photos, name="photos"):
    return [(name, ("photo.jpg", photo)) for photo in photos]


def tagged_photo(size=(64, 48), orientation=1, endian="<"):
    """A photo as a phone saves it: with the place, the maker and a 26 mm lens."""
    tags = Image.Exif()
    tags.endian = endian
    tags[ExifTags.Base.Make], tags[ExifTags.Base.Orientation] = "Telltale", orientation
    tags.get_ifd(ExifTags.IFD.GPSInfo).update({1: "N", 2: (51.0, 30.0, 0.0)})
    tags.get_ifd(ExifTags.IFD.Exif)[ExifTags.Base.FocalLengthIn35mmFilm] = 26
    Image.linear_gradient("L").resize(size).convert("RGB").save(file := io.BytesIO(), "JPEG", exif=tags)
    return file.getvalue()


def tags_of(content):
    """Return every tag's number and value, whatever its directory."""
    tags = Image.open(io.BytesIO(content)).getexif()
    found = {**tags, **tags.get_ifd(ExifTags.IFD.Exif), **tags.get_ifd(ExifTags.IFD.GPSInfo)}
    return {tag: value for tag, value in found.items() if tag != ExifTags.IFD.Exif}
