"""The `floorfix` command. Each subcommand is a module whose `run` parses, calls the library and prints."""

import io
import logging
import sys
from importlib import import_module
from typing import Annotated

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


def _print_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(f"floorfix {version('floorfix')}")
        raise typer.Exit


def _root(
    _: Annotated[bool, typer.Option("--version", callback=_print_version, help="Print the version.")] = False,
) -> None:
    """Indoor positioning from photos and WiFi: survey, build, locate."""


def main(arguments: list[str] | None = None) -> None:
    arguments = sys.argv[1:] if arguments is None else arguments
    app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)
    app.callback()(_root)
    # Only the command that was asked for is imported, which keeps start-up short.
    for name in [name for name in arguments[:1] if name in COMMANDS] or COMMANDS:
        app.command(name)(import_module(f"floorfix.cli.{COMMANDS[name]}").run)
    if isinstance(sys.stdout, io.TextIOWrapper):  # a label may not fit the console's code page
        sys.stdout.reconfigure(errors="backslashreplace")
    log.handlers = [logging.StreamHandler()]
    log.setLevel(logging.INFO)
    try:
        app(arguments, prog_name="floorfix")
    except FloorfixError as error:
        sys.exit(f"floorfix: {error}")
    except OSError as error:
        sys.exit(f"floorfix: {error.filename}: {error.strerror}" if error.filename else f"floorfix: {error}")
