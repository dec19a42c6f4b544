"""The server over loopback, with its load generator on the same cores: its rates, and overload.

python -m benchmarks.http [wifi] [photos]
"""

import asyncio
import re
import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import NamedTuple

import psutil

from benchmarks.common import DATA, seconds
from benchmarks.load import flood, raw, saturate
from floorfix import Site, build, read_queries
from floorfix.core.parallel import CORES

OVERLOAD = 5
SECONDS = 4


class Server(NamedTuple):
    port: int
    process: psutil.Process

    def family(self) -> list[psutil.Process]:
        return [self.process, *self.process.children()]

    def megabytes(self) -> float:
        return sum(each.memory_info().rss for each in self.family()) / 1e6

    def cpu_seconds(self) -> float:
        return sum(sum(each.cpu_times()[:2]) for each in self.family())


@contextmanager
def serving(site: Path, workers: int) -> Iterator[Server]:
    command = [sys.executable, "-Xutf8", "-m", "floorfix", "serve", site, "--port=0", f"--workers={workers}"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, encoding="utf-8") as process:
        try:
            port = next(found[1] for line in process.stdout if (found := re.search(r":(\d+)/docs", line)))
            server = Server(int(port), psutil.Process(process.pid))
            before = 0.0
            while (used := server.cpu_seconds()) > before + 0.05:  # the workers are still starting
                before = used
                time.sleep(0.5)
            yield server
        finally:
            process.terminate()


def overload(name: str, server: Server, requests: Sequence[bytes], rate: float) -> None:
    memory, health, sent, answered = [], [], 0, 0
    for _ in range(3):
        statuses, times = asyncio.run(flood(server.port, requests, OVERLOAD * rate, SECONDS))
        assert set(statuses) <= {200, 429}, statuses
        memory.append(f"{server.megabytes():.0f}")
        health, sent, answered = health + times, sent + statuses.total(), answered + statuses[200]
    print(
        f"{name}, overloaded: {sent / (3 * SECONDS * rate):.1f}× its rate was sent (aim {OVERLOAD}×), "
        f"{answered / sent:.0%} answered and the rest refused with 429; "
        f"health {median(health) * 1000:.1f} ms, at worst {max(health) * 1000:.0f} ms (target 100); "
        f"memory after each third {', '.join(memory)} MB",
        flush=True,
    )


def wifi(site: Path) -> None:
    build(DATA / "uji" / "survey", site)
    scans = [query.scan.to_dict() for query in read_queries(DATA / "uji" / "queries") if query.scan]
    requests, opened = [raw("POST", "/v1/locate", json={"wifi": scan}) for scan in scans], Site.open(site)
    library = len(scans) / seconds(lambda: [opened.locate(wifi=scan) for scan in scans])
    for workers in sorted({1, CORES}):
        with serving(site, workers) as server:
            before, rate = server.cpu_seconds(), asyncio.run(saturate(server.port, requests, 32, SECONDS))
            each = (server.cpu_seconds() - before) / (rate * SECONDS)
            print(
                f"WiFi on uji, --workers {workers}: {rate:,.0f} fixes a second (target 1,000), "
                f"{each * 1000:.2f} ms of the server's CPU each; the library in one thread: {library:,.0f}",
                flush=True,
            )
            overload(f"WiFi, --workers {workers}", server, requests, rate)


def photos(site: Path) -> None:
    build(DATA / "museum" / "survey", site)
    queries = [
        replace(query, photos=tuple(photo.read_bytes() for photo in query.photos[:4]))
        for query in read_queries(DATA / "museum" / "queries")
    ]
    requests = [
        raw("POST", "/v1/locate", files=[("photos", each) for each in query.photos]) for query in queries
    ]
    opened, library, served = Site.open(site), [], []
    opened.locate(queries[0].photos)
    with serving(site, 1) as server:
        for start in (0, 40, 80):  # in turns, on the same queries
            batch = queries[start : start + 40]
            library.append(len(batch) / seconds(lambda batch: list(opened.locate_all(batch)), batch))
            served.append(asyncio.run(saturate(server.port, requests[start:], 2 * CORES, 40 / library[-1])))
        print(
            f"Four photos on museum: {median(served):.1f} fixes a second; the library's batch on all cores: "
            f"{median(library):.1f}; {median(served) / median(library):.0%} of it (target 80%)",
            flush=True,
        )
        overload("Photos", server, requests, median(served))


if __name__ == "__main__":
    with TemporaryDirectory() as folder:
        for part in sys.argv[1:] or ("wifi", "photos"):
            {"wifi": wifi, "photos": photos}[part](Path(folder, f"{part}.site"))
