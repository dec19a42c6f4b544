"""What a client needs to draw a site."""

from collections import defaultdict
from dataclasses import asdict
from typing import Any
from zlib import crc32

import numpy as np
from fastapi import HTTPException, Response
from PIL import Image
from pydantic import BaseModel, Field

from floorfix.core.capture import central
from floorfix.core.floor import Floor, Georeference
from floorfix.formats.picture import open_picture
from floorfix.site.layout import Layout

FOOTPRINT_CELLS = 60  # along a floor's longer side, which bounds the size of its footprint
PICTURE: dict[str, Any] = {"response_class": Response, "responses": {200: {"content": {"image/*": {}}}}}


class Plan(BaseModel):
    width: int = Field(description="Pixels.")
    height: int
    resolution: float = Field(description="Metres per pixel.")
    origin_x: float = Field(description="Where the lower left corner lies.")
    origin_y: float
    rotation: float = Field(description="Degrees counter-clockwise about that corner.")
    checksum: int = Field(description="Changes with the picture.")


class FloorView(BaseModel):
    floor: int
    name: str
    plan: Plan | None
    footprint: list[tuple[float, float]] = Field(
        default=[], description="Without a plan: some surveyed spots."
    )


class Place(BaseModel):
    label: str
    floor: int
    x: float
    y: float


class SiteView(BaseModel):
    name: str
    floors: list[FloorView]
    places: list[Place] = Field(description="Each label, once for each floor that has it.")
    photos: bool = Field(description="Whether the site can locate photos.")
    wifi: bool = Field(description="Whether it can locate scans.")
    georeference: Georeference | None


def describe(layout: Layout) -> SiteView:
    floors = [describe_floor(layout.floors[number]) for number in sorted(layout.floors)]
    for view in floors:
        if not view.plan and len(xy := layout.xy[layout.floor == view.floor]):
            cells = xy // max(0.5, np.ptp(xy, axis=0).max() / FOOTPRINT_CELLS)
            chosen = xy[np.unique(cells, axis=0, return_index=True)[1]]
            view.footprint = [(x, y) for x, y in chosen.round(1).tolist()]
    return SiteView(
        name=layout.name,
        floors=floors,
        places=_places(layout),
        photos=bool(layout.photo_count.any()),
        wifi=bool(layout.has_scan.any()),
        georeference=layout.georeference,
    )


def _places(layout: Layout) -> list[Place]:
    rows = defaultdict(list)
    for row, (label, floor) in enumerate(zip(layout.labels, layout.floor.tolist())):
        if label:
            rows[label, floor].append(row)
    places = []
    for label, floor in sorted(rows):
        x, y = central(layout.xy[rows[label, floor]]).round(2).tolist()
        places.append(Place(label=label, floor=floor, x=x, y=y))
    return places


def describe_floor(floor: Floor) -> FloorView:
    picture = floor.picture
    plan = Plan(**asdict(picture), checksum=crc32(picture.image)) if picture else None
    return FloorView(floor=floor.number, name=floor.name, plan=plan)


def plan_picture(floors: dict[int, Floor], number: int) -> Response:
    if number not in floors or (picture := floors[number].picture) is None:
        raise HTTPException(404, f"floor {number} has no plan")
    return Response(picture.image, media_type=Image.MIME.get(open_picture(picture.image).format or ""))
