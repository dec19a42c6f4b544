"""What the endpoints of one worker share."""

import time
from collections.abc import Callable
from pathlib import Path
from typing import Annotated

from fastapi import Depends, Request

from floorfix.core.capture import Capture
from floorfix.core.fix import Fix
from floorfix.core.method import Settings
from floorfix.core.parallel import CORES
from floorfix.server.limits import Lane
from floorfix.server.live_site import LiveSite
from floorfix.server.metrics import Metrics
from floorfix.server.options import Options
from floorfix.server.samples import read_samples
from floorfix.server.snapshots import Snapshots


class Service:
    def __init__(self, options: Options, scratch: Path) -> None:
        self.options = options
        self.live = LiveSite(Snapshots(options.site, scratch, Settings(options.encoder)))
        self.metrics = Metrics()
        self.samples = read_samples(options.samples) if options.samples else []
        # Each queue holds a few seconds of work at most.
        threads = max(1, CORES // options.workers)
        self.scans = Lane(capacity=128)
        self.photos = Lane(capacity=8 * threads, threads=threads)
        self.chores = Lane(capacity=32, threads=1)

    async def answer(self, query: Capture, work: Callable[[], Fix]) -> Fix:
        """Run the work that answers a query in its lane, and count the answer."""
        start = time.perf_counter()
        fix = await (self.photos if query.photos else self.scans).run(work)
        self.metrics.count(query, fix, time.perf_counter() - start)
        return fix

    async def locate(self, query: Capture, best_guess: bool = False) -> Fix:
        site = self.live.current().site
        return await self.answer(query, lambda: site.answer(site.believe(query), best_guess=best_guess))


async def _service(request: Request) -> Service:
    service: Service = request.app.state.service
    return service


Served = Annotated[Service, Depends(_service)]
