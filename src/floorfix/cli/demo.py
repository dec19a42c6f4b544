import shlex
from pathlib import Path
from typing import Annotated

import typer

from floorfix.cli import options

NEXT = """
The report is {folder}/report.html. Try next:
  floorfix locate {folder}/office.site {folder}/photo-1.jpg --wifi {folder}/scan.json
  floorfix route {folder}/office.site --from 0,Lounge --to "Room 205"
  floorfix evaluate {folder}/office.site {folder}/walk --track smooth
  floorfix info {folder}/survey
  floorfix demo -o {folder} --serve"""


def run(
    output: Annotated[Path, typer.Option("--output", "-o", help="The folder for its files.")] = Path("demo"),
    serve: Annotated[bool, typer.Option("--serve", help="Then serve the page, with photos to try.")] = False,
    port: Annotated[int, typer.Option(min=0, max=65535, help="For --serve; 0 picks a free one.")] = 8000,
    encoder: options.Encoder = None,
) -> None:
    """Survey a simulated building by robot, build its site, and locate visitors in it."""
    from floorfix.core.method import Settings
    from floorfix.simulation.compare import table
    from floorfix.simulation.demo import SITE, demo

    results = demo(output, Settings(encoder))
    print(
        f"\n{results['both'].score.queries} visitors in a simulated office, with one photo and one scan each:"
    )
    print(table({name: result.errors for name, result in results.items()}))
    print(NEXT.format(folder=shlex.quote(output.as_posix())), flush=True)
    if serve:
        from floorfix.server import serve as server
        from floorfix.server.options import Options

        server.serve(
            Options(output / SITE, output / "survey", output / "queries", port=port, encoder=encoder)
        )
