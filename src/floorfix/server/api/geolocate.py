"""The Geolocation API of Google and Ichnaea."""

from typing import Annotated, Any

from fastapi import APIRouter, Request
from fastapi.responses import JSONResponse
from pydantic import BaseModel, Field
from pydantic_core import from_json
from starlette.exceptions import HTTPException

from floorfix.core.capture import Capture
from floorfix.core.errors import FloorfixError
from floorfix.formats.scans import from_geolocation
from floorfix.server.limits import MAX_READINGS
from floorfix.server.service import Served

router = APIRouter(tags=["locate"])

PATHS = ("/v1/geolocate", "/geolocation/v1/geolocate")
_REASONS = {  # our status: the protocol's status, domain and reason
    401: (400, "usageLimits", "keyInvalid"),
    404: (404, "geolocation", "notFound"),
    422: (400, "global", "parseError"),
    429: (429, "usageLimits", "userRateLimitExceeded"),
}
_READING = {"macAddress": {"type": "string"}, "signalStrength": {"type": "number"}, "age": {"type": "number"}}
_READINGS = {"type": "array", "items": {"type": "object", "properties": _READING}}
_SCHEMA = {"type": "object", "properties": {"wifiAccessPoints": _READINGS}}
_BODY = {"requestBody": {"content": {"application/json": {"schema": _SCHEMA}}}}


class Location(BaseModel):
    lat: float
    lng: float


class Geolocation(BaseModel):
    location: Location
    accuracy: Annotated[float, Field(description="The fix's radius, in metres.")]
    floor: int


class Refusal(BaseModel):
    error: dict[str, Any]


@router.post(PATHS[0], openapi_extra=_BODY, responses={"4XX": {"model": Refusal}})
@router.post(PATHS[1], openapi_extra=_BODY, responses={"4XX": {"model": Refusal}})
async def geolocate(request: Request, service: Served) -> Geolocation:
    """Give the latitude, longitude and floor of a scan, in a site that has a georeference."""
    try:
        body = from_json(await request.body() or "{}")
    except ValueError as error:
        raise FloorfixError(f"not JSON: {error}") from None
    if not isinstance(body, dict):
        raise FloorfixError("not a JSON object")
    if not service.live.current().site.layout.georeference:
        raise HTTPException(404, "the site has no georeference; give its survey one in site.toml")
    points = body.get("wifiAccessPoints") or []
    if not isinstance(points, list) or len(points) > MAX_READINGS:
        raise FloorfixError(f"wifiAccessPoints must be a list of at most {MAX_READINGS}")
    if not any(not isinstance(point, dict) or "signalStrength" in point for point in points):
        raise HTTPException(404, "Not found")  # the protocol allows this, but there is nothing to go by
    fix = await service.locate(Capture(scan=from_geolocation(body)))
    if fix.status != "ok":
        raise HTTPException(404, "Not found")
    answer = {"location": {"lat": fix.lat, "lng": fix.lon}, "accuracy": fix.radius, "floor": fix.floor}
    return Geolocation.model_validate(answer)


def refusal(error: HTTPException) -> JSONResponse:
    """Spell an error as the protocol does."""
    code, domain, reason = _REASONS.get(error.status_code, (error.status_code, "global", "error"))
    errors = [{"domain": domain, "reason": reason, "message": error.detail}]
    return JSONResponse(
        {"error": {"errors": errors, "code": code, "message": error.detail}}, code, error.headers
    )
