"""The `floorfix` command. Each subcommand is a module whose `run` parses, calls the library and prints."""

import logging
import sys
from importlib import import_module

import typer

from floorfix.core.errors import FloorfixError
from floorfix.core.progress import log

COMMANDS = {
    "demo": "demo",
    "import": "import_",
    "info": "info",
    "build": "build",
    "locate": "locate",
    "evaluate": "evaluate",
    "route": "route",
    "serve": "serve",
    "slam": "slam",
    "plan": "plan",
    "simulate": "simulate",
    "study": "study",
}


def main(arguments: list[str] | None = None) -> None:
    arguments = sys.argv[1:] if arguments is None else arguments
    app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)
    app.callback(help="Indoor positioning from photos and WiFi: survey, build, locate.")(lambda: None)
    # Only the command that was asked for is imported, which keeps start-up short.
    for name in [name for name in arguments[:1] if name in COMMANDS] or COMMANDS:
        app.command(name)(import_module(f"floorfix.cli.{COMMANDS[name]}").run)
    log.handlers = [logging.StreamHandler()]
    log.setLevel(logging.INFO)
    try:
        app(arguments, prog_name="floorfix")
    except FloorfixError as error:
        sys.exit(f"floorfix: {error}")
    except OSError as error:
        sys.exit(f"floorfix: {error.filename}: {error.strerror}" if error.filename else f"floorfix: {error}")
