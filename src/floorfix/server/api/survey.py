"""Survey mode. All of it needs the survey token."""

from typing import Annotated, Literal

from fastapi import APIRouter, Request, Response
from pydantic import BaseModel, Field

from floorfix.core.capture import Capture
from floorfix.core.errors import FloorfixError
from floorfix.core.floor import Floor
from floorfix.formats.scanner import scanners, system_scan
from floorfix.server.api import bodies
from floorfix.server.api.bodies import Body, Degrees, FloorNumber, Metres, Position, Text, documented, read
from floorfix.server.clean import clean_plan
from floorfix.server.description import PICTURE, plan_picture
from floorfix.server.surveying.desk import scaled
from floorfix.server.surveying.mode import Surveying
from floorfix.server.surveying.overview import Overview, overview

router = APIRouter(prefix="/v1/survey", tags=["survey"])

Pair = tuple[Metres, Metres]


class NewFloor(Body):
    name: Text = ""
    marks: tuple[Pair, Pair] | None = Field(None, description="Two points on the plan: column and row.")
    metres: Metres | None = Field(None, description="The distance between them.")
    anchor: Pair = Field((0, 0), description="The first one's x and y, which lines the floors up.")


class NewCapture(Position):
    headings: list[Degrees] = Field([], description="Of each photo. Left out: clockwise at even turns.")
    label: Text = ""
    wifi: bodies.Wifi = None


class NewLink(Body):
    start: Position
    end: Position
    kind: Literal["stairs", "lift", "ramp"]


class Ids(Body):
    ids: Annotated[list[str], Field(min_length=1)]


class Changed(BaseModel):
    ids: list[str]
    undo: str = Field(description="Names this change to `undo`, until the server stops.")


class Build(BaseModel):
    running: bool
    built: bool = Field(description="Whether a site is being served.")
    stale: bool = Field(description="Whether the survey has changed since the site was built.")
    problem: str = Field(description="Why the last build failed, if it did.")


@router.get("")
async def survey(mode: Surveying) -> Overview:
    """List the floors, captures, stairs and lifts."""
    return await mode.edits.run(lambda: overview(mode.desk.survey(), bool(scanners())))


@router.get("/floors/{floor}/plan", **PICTURE)
async def survey_plan(floor: int, mode: Surveying) -> Response:
    return await mode.edits.run(lambda: plan_picture(mode.desk.survey().floors, floor))


@router.put("/floors/{floor}", status_code=204, openapi_extra=documented(NewFloor, "plan", 1))
async def set_floor(floor: FloorNumber, request: Request, mode: Surveying) -> None:
    """Add a floor, rename it or give it a plan."""
    body, files = await read(request, NewFloor, "plan", 1)

    def work() -> None:
        plan = None
        if files:
            if body.marks is None or body.metres is None:
                raise FloorfixError("a plan needs two marks and the metres between them")
            plan = scaled(clean_plan(files[0]), body.marks, body.metres, body.anchor)
        mode.desk.set_floor(Floor(floor, body.name if body.name or plan else f"Floor {floor}", plan=plan))

    await mode.edits.run(work)


@router.post("/captures", status_code=201, openapi_extra=documented(NewCapture))
async def add_capture(request: Request, mode: Surveying) -> Changed:
    """Add what was sensed at a spot. With only a label, it is a destination."""
    body, photos = await read(request, NewCapture)

    def work() -> Changed:
        scan = bodies.to_scan(body.wifi)
        if not (photos or scan or body.label):
            raise FloorfixError("give photos, wifi or a label")
        capture = Capture("", body.floor, body.x, body.y, photos=photos, scan=scan, label=body.label)
        return Changed(**mode.desk.add(capture, body.headings)._asdict())

    return await mode.edits.run(work)


@router.post("/links", status_code=201)
async def add_link(link: NewLink, mode: Surveying) -> Changed:
    """Mark the two ends of stairs, a lift or a ramp."""
    start, end = (Capture("", mark.floor, mark.x, mark.y) for mark in (link.start, link.end))
    return Changed(**(await mode.edits.run(lambda: mode.desk.connect(start, end, link.kind)))._asdict())


@router.post("/delete")
async def delete_captures(body: Ids, mode: Surveying) -> Changed:
    """Remove captures, with their photos, scans and links."""
    return Changed(**(await mode.edits.run(lambda: mode.desk.delete(body.ids)))._asdict())


@router.post("/undo/{change}", status_code=204)
async def undo(change: str, mode: Surveying) -> None:
    await mode.edits.run(lambda: mode.desk.undo(change))


@router.post("/scan")
async def scan(mode: Surveying) -> dict[str, float]:
    """Scan WiFi with the server's computer. The answer can be sent on as `wifi`."""
    return (await mode.radio.run(system_scan)).to_dict()


@router.post("/build", status_code=202)
async def start_build(mode: Surveying) -> Build:
    """Rebuild the site. The old one answers until the new one is ready."""
    mode.rebuild.start()
    return await build(mode)


@router.get("/build")
async def build(mode: Surveying) -> Build:
    return Build.model_validate(mode.rebuild, from_attributes=True)
