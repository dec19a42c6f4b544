"""What every request passes through, and how an error becomes an answer."""

from fastapi import Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from pydantic import ValidationError
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from floorfix.core.errors import FloorfixError, SetupError
from floorfix.server import guard
from floorfix.server.api import geolocate
from floorfix.server.limits import Intake, is_form
from floorfix.server.service import Service

QUERIES = ("/v1/locate", "/v1/track", *geolocate.PATHS)
EXPECTED = (HTTPException, FloorfixError, OSError, ValidationError, RequestValidationError, ClientDisconnect)
CAUSES_SHOWN = 5

HEADERS = [
    (b"cache-control", b"private, no-cache"),
    (b"cross-origin-resource-policy", b"same-origin"),
    (b"x-content-type-options", b"nosniff"),
    (b"x-frame-options", b"DENY"),
]


class Gate:
    def __init__(self, app: ASGIApp, service: Service) -> None:
        self._app, self._service, self._intake = app, service, Intake()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)

        async def counted(message: Message) -> None:
            if message["type"] == "http.response.start":
                message["headers"] = [*message["headers"], *HEADERS]
                self._service.metrics.responses.labels(message["status"]).inc()
            await send(message)

        request = Request(scope, receive)
        try:
            guard.check(request, self._service.options)
            if scope["path"] in QUERIES:  # under overload, refusing must cost far less than answering
                (self._service.photos if is_form(request) else self._service.scans).check()
            with self._intake.metered(request) as metered:
                return await self._app(scope, metered, counted)
        except HTTPException as error:
            response = await on_error(request, error)
            return await response(scope, receive, counted)


async def on_error(request: Request, error: Exception) -> JSONResponse:
    if isinstance(error, ValidationError | RequestValidationError):
        causes = [(".".join(map(str, each["loc"])), each["msg"]) for each in error.errors()[:CAUSES_SHOWN]]
        error = HTTPException(422, "; ".join(f"{where}: {why}" if where else why for where, why in causes))
    elif not isinstance(error, HTTPException):
        error = HTTPException(503 if isinstance(error, SetupError | OSError) else 422, str(error))
    error.detail = error.detail.encode(errors="replace").decode()  # it may quote half a surrogate pair
    if request.scope["path"] in geolocate.PATHS:
        return geolocate.refusal(error)
    return JSONResponse({"detail": error.detail}, error.status_code, error.headers)
