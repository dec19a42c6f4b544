"""Who may ask what. This runs before any of a request's body is read."""

import socket
from functools import lru_cache
from hmac import compare_digest
from ipaddress import ip_address
from urllib.parse import urlsplit

from fastapi import HTTPException, Request

from floorfix.server.options import Options, is_loopback

SURVEYORS_ONLY = "/v1/survey"
VISITORS_ONLY = ("/v1/", "/geolocation/", "/metrics")
GOOGLE_PREFIX = "AIza"  # Google's clients refuse a key that starts otherwise, so they may put this in front


def check(request: Request, options: Options) -> None:
    """Raise an HTTPException unless the request may go on."""
    path, headers = request.scope["path"], request.headers
    if path == "/health":  # a load balancer asks under any name
        return
    host, origin = headers.get("host", ""), headers.get("origin")
    if not _is_our_name(host, options):
        raise HTTPException(403, "this server does not go by that name; start it with --public-url")
    if origin and origin not in (f"http://{host}", f"https://{host}", _origin(options.public_url)):
        raise HTTPException(403, "other web pages may not use this server")
    if not options.token and ("x-forwarded-for" in headers or "forwarded" in headers):
        raise HTTPException(403, "to serve through a proxy, name it with --public-url")

    if path.startswith(SURVEYORS_ONLY) and options.survey:
        if not _holds(request, options.survey_token):
            status = 403 if _holds(request, options.token) else 401
            raise HTTPException(status, "this needs the survey token", {"WWW-Authenticate": "Bearer"})
    elif path.startswith(VISITORS_ONLY) and options.token:  # noqa: SIM102
        if not (_holds(request, options.token) or _holds(request, options.survey_token)):
            raise HTTPException(401, "this needs a valid token", {"WWW-Authenticate": "Bearer"})


def _holds(request: Request, token: str) -> bool:
    scheme, _, bearer = request.headers.get("authorization", "").partition(" ")
    shown = bearer if scheme.lower() == "bearer" else request.query_params.get("key", "")
    return bool(token) and any(
        compare_digest(shown.encode(), (start + token).encode()) for start in ("", GOOGLE_PREFIX)
    )


@lru_cache(maxsize=64)
def _is_our_name(host: str, options: Options) -> bool:
    """A foreign name that resolves to this machine is how a web page gets round the same-origin rule."""
    try:
        name = urlsplit(f"//{host}").hostname or ""
        machine = socket.gethostname().lower()
        names = (urlsplit(options.public_url).hostname, options.host.lower(), machine, f"{machine}.local")
        return is_loopback(name) or (bool(options.token) and (name in names or bool(ip_address(name))))
    except ValueError:
        return False


def _origin(url: str) -> str:
    """Spell a URL's origin as a browser does."""
    parts = urlsplit(url.lower())
    return f"{parts.scheme}://{parts.netloc}".removesuffix(":443" if parts.scheme == "https" else ":80")
