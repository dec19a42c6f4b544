"""The site's floors, plans and routes, and the sample photos."""

from fastapi import APIRouter, HTTPException, Response
from pydantic import BaseModel, Field

from floorfix.server.api.bodies import Body, FloorNumber, Position, Text
from floorfix.server.description import PICTURE, SiteView, plan_picture
from floorfix.server.service import Served
from floorfix.site.routing.directions import Route
from floorfix.site.routing.router import Place

router = APIRouter(prefix="/v1", tags=["site"])


class LabelOnFloor(Body):
    floor: FloorNumber
    label: Text


class Journey(Body):
    start: Text | Position | LabelOnFloor
    to: Text | Position | LabelOnFloor = Field(description="Of several places with a label, the nearest.")
    step_free: bool = False


class Sample(BaseModel):
    photos: list[str] = Field(description="Paths below /v1.")
    wifi: dict[str, float] | None


@router.get("/site")
async def site(service: Served) -> SiteView:
    """List the floors, their plans and the labelled places."""
    return service.live.current().description


@router.get("/floors/{floor}/plan", **PICTURE)
async def plan(floor: int, service: Served) -> Response:
    return plan_picture(service.live.current().site.layout.floors, floor)


@router.post("/route")
async def route(journey: Journey, service: Served) -> Route:
    """Find the way between two places. Each is a position, a label, or a label on one floor."""
    site, start, to = service.live.current().site, _place(journey.start), _place(journey.to)
    return await service.chores.run(lambda: site.route(start, to, step_free=journey.step_free))


def _place(given: str | Position | LabelOnFloor) -> Place:
    if isinstance(given, Position):
        return given.floor, given.x, given.y
    return given if isinstance(given, str) else (given.floor, given.label)


@router.get("/samples")
async def samples(service: Served) -> list[Sample]:
    """List the photos to try, if the server was started with any."""
    return [
        Sample(
            photos=[f"samples/{number}/{view}" for view in range(len(sample.photos))],
            wifi=sample.scan.to_dict() if sample.scan else None,
        )
        for number, sample in enumerate(service.samples)
    ]


@router.get("/samples/{number}/{view}", **PICTURE)
async def sample_photo(number: int, view: int, service: Served) -> Response:
    if not (0 <= number < len(service.samples) and 0 <= view < len(service.samples[number].photos)):
        raise HTTPException(404, "no such sample")
    return Response(service.samples[number].photos[view], media_type="image/jpeg")
