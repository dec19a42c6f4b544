"""What the survey page draws."""

from math import isnan

from pydantic import BaseModel, Field

from floorfix.core.survey import Survey
from floorfix.server.description import FloorView, describe_floor


class Spot(BaseModel):
    id: str
    floor: int
    x: float
    y: float
    heading: float | None
    label: str
    photos: int
    wifi: bool


class Connection(BaseModel):
    start: str
    end: str
    kind: str


class Overview(BaseModel):
    name: str
    floors: list[FloorView]
    spots: list[Spot]
    links: list[Connection] = Field(description="The stairs, lifts and ramps.")
    scanner: bool = Field(description="Whether the server's computer has a WiFi scanner.")


def overview(survey: Survey, scanner: bool) -> Overview:
    spots = [
        Spot(
            id=capture.id,
            floor=capture.floor,
            x=capture.x,
            y=capture.y,
            heading=None if isnan(capture.heading) else capture.heading,
            label=capture.label,
            photos=len(capture.photos),
            wifi=bool(capture.scan),
        )
        for capture in survey.captures
    ]
    return Overview(
        name=survey.name,
        floors=[describe_floor(floor) for floor in survey.floors.values()],
        spots=spots,
        links=[Connection(**link._asdict()) for link in survey.links if link.kind != "walk"],
        scanner=scanner,
    )
