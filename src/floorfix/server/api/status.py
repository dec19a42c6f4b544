"""Health and metrics."""

from fastapi import APIRouter
from fastapi.responses import PlainTextResponse
from pydantic import BaseModel, Field

from floorfix.server.service import Served

router = APIRouter(tags=["status"])


class Health(BaseModel):
    status: str = "ok"
    site: str | None = Field(description="Changes with each new site that is loaded. Null before the first.")


@router.get("/health")
async def health(service: Served) -> Health:
    """Needs no token, and never waits in a queue."""
    edition = service.live.edition
    return Health(site=edition.version if edition else None)


@router.get("/metrics", response_class=PlainTextResponse)
async def metrics(service: Served) -> bytes:
    """Prometheus metrics."""
    live = service.live
    service.metrics.site_refused.set(bool(live.problem))
    service.metrics.site_written.set(live.edition.written if live.edition else 0)
    return service.metrics.text()
