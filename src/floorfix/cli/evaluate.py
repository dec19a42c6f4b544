import json
from pathlib import Path
from typing import Annotated, Literal

import typer

from floorfix.cli import options
from floorfix.core.errors import FloorfixError
from floorfix.core.progress import log
from floorfix.core.survey import Survey


def run(
    source: Annotated[
        Path, typer.Argument(metavar="SITE|SURVEY", help="A site, or a survey to build one from.")
    ],
    queries: Annotated[
        Path | None,
        typer.Argument(help="Queries with positions. Without them, part of the survey is held out."),
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print the figures as JSON.")] = False,
    report: Annotated[Path | None, typer.Option(metavar="FILE.html", help="Also write a report.")] = None,
    survey: Annotated[Path | None, typer.Option(help="The site's survey, for the report's photos.")] = None,
    track: Annotated[
        Literal["live", "smooth"] | None, typer.Option(help="Follow the queries' walks.")
    ] = None,
    method: options.MethodName = "default",
    set_: options.MethodOptions = None,
    encoder: options.Encoder = None,
) -> None:
    """Measure how well a site places queries whose positions are known."""
    from floorfix import Settings, Site, build, read_queries, read_survey
    from floorfix.evaluation.evaluate import evaluate, hold_out
    from floorfix.evaluation.text import figures

    if report and (report.suffix.lower() not in (".html", ".htm") or report.is_dir()):
        raise FloorfixError(f"--report {report}: name a file that ends in .html")
    settings = Settings(encoder, options=options.named_values(set_))
    whole: Survey | None
    if source.is_dir():
        whole = taught = read_survey(source)
        if queries:
            asked = read_queries(
                queries, with_positions=True, floors=whole.floors, georeference=whole.georeference
            )
        else:
            taught, asked = hold_out(whole)
            log.info(
                "Holding out %d of %d captures; a site built from all will do better",
                len(asked),
                len(whole.captures),
            )
        result = evaluate(build(taught, method=method, settings=settings), asked, track=track)
    else:
        site = Site.open(source, settings)
        if not queries:
            raise FloorfixError(
                f"give queries to try {source} on, or give its survey to hold part of that out"
            )
        if set_ or method not in ("default", site.method_name):
            raise FloorfixError(f"--method and --set are for a survey; {source} is built already")
        layout, whole = site.layout, read_survey(survey, check_photos=False) if survey else None
        asked = read_queries(
            queries, with_positions=True, floors=layout.floors, georeference=layout.georeference
        )
        result = evaluate(site, asked, track=track)

    lines = "\n".join(f"{name:22}{value}" for name, value in figures(result.score))
    print(json.dumps(result.score.to_dict()) if as_json else lines)
    if report:
        from floorfix.evaluation.report import write_report

        write_report(report, result, whole)
        log.info("Wrote %s", report)
