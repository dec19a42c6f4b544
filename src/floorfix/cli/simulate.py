from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any, Literal

import typer

from floorfix.core.progress import log
from floorfix.simulation.presets import PRESETS


def run(
    output: Annotated[Path, typer.Option("--output", "-o", help="A new folder to write.")],
    preset: Annotated[
        Literal["small", "office", "hard"], typer.Option(help="The building; the options below change it.")
    ] = "small",
    seed: Annotated[int, typer.Option(min=0, help="The same seed gives the same files.")] = 0,
    bags: Annotated[
        bool, typer.Option("--bags", help="Write a robot's bags in place of the survey.")
    ] = False,
    floors: Annotated[int | None, typer.Option(help="How many floors.")] = None,
    width: Annotated[float | None, typer.Option(help="Metres along x.")] = None,
    depth: Annotated[float | None, typer.Option(help="Metres along y.")] = None,
    access_points: Annotated[int | None, typer.Option(help="In the whole building.")] = None,
    spacing: Annotated[float | None, typer.Option(help="Metres between survey spots.")] = None,
    queries: Annotated[int | None, typer.Option(help="How many queries.")] = None,
    query_photos: Annotated[int | None, typer.Option(help="Photos in each query, at even turns.")] = None,
) -> None:
    """Make up an office building, and write a survey of it and queries with their true positions."""
    from floorfix.simulation.building import Building
    from floorfix.simulation.simulate import simulate

    changes: dict[str, Any] = {
        "floors": floors,
        "width": width,
        "depth": depth,
        "access_points": access_points,
        "spacing": spacing,
        "queries": queries,
        "query_photos": query_photos,
    }
    design = replace(PRESETS[preset], **{name: value for name, value in changes.items() if value is not None})
    simulate(Building(design, seed), output, bags=bags)
    log.info("Wrote %s", output)
