from pathlib import Path
from typing import Annotated

import typer

from floorfix.cli import options
from floorfix.core.progress import log


def run(
    survey: Annotated[Path, typer.Argument(help="The survey's folder.")],
    output: Annotated[Path, typer.Option("--output", "-o", help="The site file to write.")],
    method: options.MethodName = "default",
    set_: options.MethodOptions = None,
    encoder: options.Encoder = None,
    ray: options.Ray = None,
) -> None:
    """Build a site from a survey."""
    from floorfix import Settings, build

    site = build(survey, output, method=method, settings=Settings(encoder, ray, options.named_values(set_)))
    log.info("Wrote %s: %d captures, %.1f MB", output, len(site.layout.ids), output.stat().st_size / 1e6)
