"""Start the server: check what it was given, say where it is, and run its workers."""

import logging
import os
import signal
import socket
import ssl
import sys
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from urllib.parse import urlsplit

import uvicorn
from fastapi import FastAPI
from uvicorn.supervisors import Multiprocess

from floorfix.core.errors import FloorfixError
from floorfix.core.method import Settings
from floorfix.core.progress import log
from floorfix.server.app import create_app
from floorfix.server.banner import banner
from floorfix.server.metrics import SHARED_FOLDER
from floorfix.server.options import Options
from floorfix.server.samples import read_samples
from floorfix.server.snapshots import Snapshots, scratch_folder
from floorfix.server.surveying.desk import open_survey
from floorfix.server.tokens import with_tokens

FINISH_SECONDS = 10  # that requests in hand get when the server is stopped


def serve(options: Options) -> None:
    """Serve until interrupted."""
    _check(options)
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())  # so that the snapshots are cleared away
    with scratch_folder() as scratch, _listen(options) as listener:
        _prepare(options, scratch)
        options = with_tokens(replace(options, port=listener.getsockname()[1]))
        config = _configure(options, scratch)
        print(banner(options), flush=True)
        if options.workers > 1:
            os.environ[SHARED_FOLDER] = str(scratch)
            Multiprocess(config, [listener]).run()
        else:
            with suppress(KeyboardInterrupt):
                uvicorn.Server(config).run([listener])


def _check(options: Options) -> None:
    if options.survey and options.workers > 1:
        raise FloorfixError("survey mode runs with one worker")
    address = urlsplit(options.public_url)
    if options.public_url and not (address.scheme in ("http", "https") and address.hostname):
        raise FloorfixError(
            f"--public-url {options.public_url}: not an address such as https://find.example.org"
        )
    if options.private_key and not options.certificate:
        raise FloorfixError("--private-key needs --certificate")
    if options.certificate:
        try:
            ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER).load_cert_chain(options.certificate, options.private_key)
        except OSError as error:
            raise FloorfixError(
                f"{options.certificate}: not a PEM certificate with its key: {error}"
            ) from error


def _prepare(options: Options, scratch: Path) -> None:
    """Fail here, with a plain message, on whatever would stop the workers."""
    if options.site.exists() or not options.survey:
        snapshots = Snapshots(options.site, scratch, Settings(options.encoder))
        snapshots.open(snapshots.version())
    if options.samples:
        read_samples(options.samples)
    if options.survey:
        open_survey(options.survey)


def _listen(options: Options) -> socket.socket:
    family = socket.AF_INET6 if ":" in options.host else socket.AF_INET
    try:
        listener = socket.create_server((options.host, options.port), family=family, backlog=2048)
    except OSError as error:
        raise FloorfixError(
            f"cannot listen on {options.host}, port {options.port}: {error.strerror}"
        ) from error
    # Connections inherit this. Without it, an answer's body can wait 40 ms for its head to be acknowledged.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def _configure(options: Options, scratch: Path) -> uvicorn.Config:
    return uvicorn.Config(
        partial(_worker_app, options, scratch),
        factory=True,
        workers=options.workers,
        ssl_certfile=options.certificate,
        ssl_keyfile=options.private_key,
        access_log=False,  # it would record who asked, and a token given as ?key=
        log_level="warning",
        proxy_headers=False,
        server_header=False,
        ws="none",
        timeout_graceful_shutdown=FINISH_SECONDS,
        timeout_worker_healthcheck=60,
    )


def _worker_app(options: Options, scratch: Path) -> FastAPI:
    log.setLevel(logging.WARNING)  # no progress bars from requests
    return create_app(options, scratch)
