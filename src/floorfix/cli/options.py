"""Options that several commands share."""

from pathlib import Path
from typing import Annotated

import typer

from floorfix.core.errors import FloorfixError

Encoder = Annotated[
    Path | None,
    typer.Option(
        envvar="FLOORFIX_ENCODER", help="A folder with the image encoder's files, in place of the download."
    ),
]
Ray = Annotated[str | None, typer.Option(metavar="ADDRESS", help="Spread the photo work over a Ray cluster.")]
MethodName = Annotated[str, typer.Option(metavar="NAME", help="`default`, or a published method.")]
MethodOptions = Annotated[
    list[str] | None, typer.Option("--set", metavar="NAME=VALUE", help="An option of the method.")
]


def named_values(pairs: list[str] | None) -> dict[str, str]:
    for pair in pairs or []:
        if "=" not in pair:
            raise FloorfixError(f"--set takes NAME=VALUE, not {pair!r}")
    return dict(pair.split("=", 1) for pair in pairs or [])
