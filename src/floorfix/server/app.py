"""The ASGI application: the guard and the limits, then the endpoints, the docs and the page."""

import mimetypes
import threading
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from importlib.metadata import version
from pathlib import Path

from fastapi import FastAPI
from fastapi.openapi.docs import get_swagger_ui_html
from fastapi.responses import HTMLResponse
from fastapi.staticfiles import StaticFiles

from floorfix.server import gate
from floorfix.server.api import geolocate, locate, site, status, survey
from floorfix.server.api.bodies import Problem
from floorfix.server.options import Options
from floorfix.server.service import Service
from floorfix.server.surveying.mode import SurveyMode

PAGE = Path(__file__).with_name("page")


def create_app(options: Options, scratch: Path) -> FastAPI:
    """`scratch` is a private folder, the same for all the workers of one server."""
    service = Service(options, scratch)
    app = FastAPI(
        title="floorfix",
        summary="Indoor positioning from photos and WiFi",
        version=version("floorfix"),
        servers=[{"url": options.public_url}] if options.public_url else None,
        responses={"4XX": {"model": Problem}},
        exception_handlers=dict.fromkeys(gate.EXPECTED, gate.on_error),
        lifespan=_lifespan,
        docs_url=None,
        redoc_url=None,
        telemetry={"tracing": False, "metrics": False, "logs": False, "auto_configure": False},
    )
    app.state.service = service
    app.add_middleware(gate.Gate, service=service)
    for api in (locate, geolocate, status, site):
        app.include_router(api.router)
    if options.survey:
        app.state.survey_mode = SurveyMode(options.survey, service, scratch)
        app.include_router(survey.router)
    if options.token or options.survey:
        _document_token(app)

    mimetypes.add_type("text/javascript", ".js")  # the Windows registry often says text/plain
    app.add_api_route("/docs", _docs, include_in_schema=False)
    app.mount("/docs", StaticFiles(packages=[("fastapi_offline", "static")]))
    app.mount("/", StaticFiles(directory=PAGE, html=True))
    return app


@asynccontextmanager
async def _lifespan(app: FastAPI) -> AsyncIterator[None]:
    service, stop = app.state.service, threading.Event()
    watcher = threading.Thread(target=service.live.watch, args=[stop], daemon=True)
    watcher.start()
    yield
    stop.set()
    if service.options.survey:
        app.state.survey_mode.rebuild.stop()
    watcher.join()


async def _docs() -> HTMLResponse:
    """Swagger UI from this server, not a CDN. Relative addresses work below a proxy's prefix too."""
    return get_swagger_ui_html(
        title="floorfix API",
        openapi_url="openapi.json",
        swagger_js_url="docs/swagger-ui-bundle.js",
        swagger_css_url="docs/swagger-ui.css",
        swagger_favicon_url="icon.svg",
        swagger_ui_parameters={"validatorUrl": None},
    )


def _document_token(app: FastAPI) -> None:
    schema = app.openapi()
    schema["components"]["securitySchemes"] = {"token": {"type": "http", "scheme": "bearer"}}
    schema["security"] = [{"token": []}, {}]
    app.openapi = lambda: schema  # type: ignore[method-assign]
