"""Locating one query, and following a walk."""

from dataclasses import dataclass

from fastapi import APIRouter, Request
from pydantic import Field

from floorfix.core.capture import Capture, Odometry
from floorfix.core.errors import FloorfixError
from floorfix.core.fix import Fix
from floorfix.server.api.bodies import Body, Degrees, Metres, Wifi, documented, read, to_scan
from floorfix.server.service import Served, Service
from floorfix.site.tracking.tracker import Tracker

router = APIRouter(prefix="/v1", tags=["locate"])


class Query(Body):
    wifi: Wifi = None
    best_guess: bool = Field(False, description="Give a place even when the status is `unknown`.")


class Step(Query):
    state: str | None = Field(None, description="From the previous answer. Leave it out to begin a walk.")
    time: float | None = Field(None, ge=-1e12, le=1e12, description="Seconds on the device's clock.")
    odometry: tuple[Metres, Metres, Degrees] | None = Field(None, description="x, y and heading.")


@dataclass
class Tracked:
    fix: Fix
    state: str | None


@router.post("/locate", openapi_extra=documented(Query))
async def locate(request: Request, service: Served) -> Fix:
    """Say where photos, a WiFi scan or both were taken. Photos need a form."""
    body, photos = await read(request, Query)
    if not photos and body.wifi is None:
        raise FloorfixError("give photos, wifi or both")
    return await service.locate(await _capture(body, photos, service), body.best_guess)


@router.post("/track", openapi_extra=documented(Step))
async def track(request: Request, service: Served) -> Tracked:
    """Locate the next step of a walk. The server remembers nothing: send each answer's `state` back."""
    body, photos = await read(request, Step)
    if not (photos or body.odometry) and body.wifi is None:
        raise FloorfixError("give photos, wifi or odometry")
    query = await _capture(body, photos, service)
    odometry = Odometry(*body.odometry) if body.odometry else None
    tracker = Tracker(service.live.current().site, body.state)

    def step() -> Fix:
        return tracker.update(
            photos, query.scan, time=body.time, odometry=odometry, best_guess=body.best_guess
        )

    return Tracked(await service.answer(query, step), tracker.state())


async def _capture(body: Query, photos: tuple[bytes, ...], service: Service) -> Capture:
    slow = isinstance(body.wifi, str)
    scan = await service.chores.run(lambda: to_scan(body.wifi)) if slow else to_scan(body.wifi)
    return Capture(photos=photos, scan=scan)
