"""Request bodies that come as JSON, or as a form when they carry files."""

from json import detect_encoding
from typing import Annotated, Any, TypeVar

from fastapi import HTTPException, Request
from pydantic import BaseModel, ConfigDict, Discriminator, Field, StringConstraints, Tag
from pydantic_core import from_json
from starlette.datastructures import UploadFile
from starlette.formparsers import MultiPartParser

from floorfix.core.capture import MAX_PHOTOS
from floorfix.core.errors import FloorfixError
from floorfix.core.scan import Scan
from floorfix.formats.scans import parse_scan
from floorfix.server.limits import MAX_FORM, MAX_JSON, MAX_READINGS, is_form

MultiPartParser.spool_max_size = MAX_FORM  # or a large photo would be written to a temporary file

MAX_PARTS = 64
TEXT_FIELDS = ("wifi", "label", "name", "state")  # a form's other fields are JSON

Metres = Annotated[float, Field(ge=-1e8, le=1e8)]
Degrees = Annotated[float, Field(ge=-1e6, le=1e6)]
FloorNumber = Annotated[int, Field(ge=-1000, le=1000)]
Text = Annotated[str, StringConstraints(strip_whitespace=True, max_length=200, pattern=r"^[^\x00-\x1f]*$")]
Wifi = Annotated[
    Annotated[
        Annotated[dict[str, float], Field(max_length=MAX_READINGS), Tag("readings")]
        | Annotated[str, Tag("text")],
        Discriminator(lambda given: "text" if isinstance(given, str) else "readings"),
    ]
    | None,
    Field(
        description="Addresses with their dBm, or a scanner's output as text.",
        examples=[{"06:74:9c:2b:1a:27": -49, "06:74:9c:2e:b3:01": -71}],
    ),
]


class Body(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)


class Position(Body):
    floor: FloorNumber
    x: Metres
    y: Metres


class Problem(BaseModel):
    detail: str


Model = TypeVar("Model", bound=Body)


async def read(
    request: Request, model: type[Model], files: str = "photos", most: int = MAX_PHOTOS
) -> tuple[Model, tuple[bytes, ...]]:
    """Return the fields, and the content of each part that is named `files`."""
    if not is_form(request):
        return model.model_validate_json(await request.body()), ()
    fields: dict[str, Any] = {}
    contents = []
    async with request.form(max_files=MAX_PARTS, max_fields=MAX_PARTS) as form:
        for name, part in form.multi_items():
            content = await part.read() if isinstance(part, UploadFile) else part.encode(errors="replace")
            if name == files:
                if content or (isinstance(part, UploadFile) and part.filename):  # not an unused file input
                    contents.append(content)
            elif len(content) > MAX_JSON:
                raise HTTPException(413, f"{name} is over the limit of {MAX_JSON // 10**6} MB")
            elif content and name in TEXT_FIELDS:
                fields[name] = content.decode(detect_encoding(content), "replace")
            elif content:
                fields[name] = _json(name, content)
    if len(contents) > most:
        raise FloorfixError(f"{files}: {len(contents)} files are over the limit of {most}")
    return model.model_validate(fields), tuple(contents)


def _json(name: str, content: bytes) -> Any:
    try:
        return from_json(content)
    except ValueError as error:
        raise FloorfixError(f"{name}: not a field that takes text or a file, and not JSON: {error}") from None


def documented(model: type[Body], files: str = "photos", most: int = MAX_PHOTOS) -> dict[str, Any]:
    """Return the OpenAPI description of what `read` accepts."""
    schema = model.model_json_schema()
    parts = {"type": "array", "items": {"type": "string", "format": "binary"}, "maxItems": most}
    form = schema | {"properties": {files: parts, **schema["properties"]}}
    content = {"application/json": {"schema": schema}, "multipart/form-data": {"schema": form}}
    return {"requestBody": {"required": True, "content": content}}


def to_scan(wifi: dict[str, float] | str | None) -> Scan | None:
    if wifi is None:
        return None
    scan = parse_scan(wifi, "wifi") if isinstance(wifi, str) else Scan.of(wifi)
    if len(scan) > MAX_READINGS:
        raise FloorfixError(f"{len(scan)} readings are over the limit of {MAX_READINGS}")
    return scan
