import json
from pathlib import Path
from typing import Annotated, Literal

import typer

from floorfix.cli import options
from floorfix.core.errors import FloorfixError
from floorfix.core.files import refuse_to_replace
from floorfix.core.fix import Fix
from floorfix.core.progress import log


def run(
    site: Annotated[Path, typer.Argument(help="The site file.")],
    photos: Annotated[list[Path] | None, typer.Argument(help="Up to eight photos from one spot.")] = None,
    wifi: Annotated[
        Path | None, typer.Option(help="A WiFi scan: JSON, a table, or a scanner's output.")
    ] = None,
    scan: Annotated[bool, typer.Option("--scan", help="Scan WiFi with this computer.")] = False,
    as_json: Annotated[bool, typer.Option("--json", help="Print the fix as JSON.")] = False,
    batch: Annotated[Path | None, typer.Option(help="A folder of queries to locate instead.")] = None,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", help="The CSV or GeoJSON file for the fixes.")
    ] = None,
    best_guess: Annotated[bool, typer.Option("--best-guess", help="Give a place even when unknown.")] = False,
    track: Annotated[
        Literal["live", "smooth"] | None,
        typer.Option(help="Follow a batch's walks: past only, or all of it."),
    ] = None,
    encoder: options.Encoder = None,
    ray: options.Ray = None,
) -> None:
    """Say where photos, a WiFi scan or both were taken."""
    from floorfix import Settings, Site
    from floorfix.formats.fixes import write_fixes
    from floorfix.formats.scans import read_scan

    if bool(batch) == bool(photos or wifi or scan):
        raise FloorfixError("give either one query (photos, --wifi FILE or --scan) or --batch QUERIES")
    if wifi and scan:
        raise FloorfixError("give either --wifi FILE or --scan")
    if not batch and (track or ray):
        raise FloorfixError("--track and --ray need --batch QUERIES")
    if batch and not (output or as_json):
        raise FloorfixError("--batch needs -o FIXES.csv, or --json")
    if output:
        from floorfix.survey.folder import refuse_survey_file

        refuse_survey_file(output)
        refuse_to_replace(output, filter(None, [site, wifi, *(photos or ())]))
    opened = Site.open(site, Settings(encoder, ray))

    if batch:
        from floorfix import read_queries

        queries = read_queries(batch)
        ids = [query.id for query in queries]
        fixes = list(opened.locate_all(queries, best_guess=best_guess, track=track))
        log.info("Placed %d of %d queries", sum(fix.status == "ok" for fix in fixes), len(fixes))
        if as_json:
            print(json.dumps([{"id": name, **fix.to_dict()} for name, fix in zip(ids, fixes)]))
    else:
        if scan:
            from floorfix.formats.scanner import system_scan
        heard = system_scan() if scan else read_scan(wifi) if wifi else None
        ids, fixes = ["query"], [opened.locate(photos or (), heard, best_guess=best_guess)]
        print(json.dumps(fixes[0].to_dict()) if as_json else _describe(fixes[0]))
    if output:
        write_fixes(output, ids, fixes)


def _describe(fix: Fix) -> str:
    lines = [f"unknown: {fix.reason}"] if fix.status == "unknown" else []
    if fix.x is not None:
        lines.append(
            f"floor {fix.floor} ({fix.floor_probability:.0%}), "
            f"x {fix.x:.2f}, y {fix.y:.2f}, within {fix.radius:.2f} m"
            + (f", heading {fix.heading:.0f}°" if fix.heading is not None else "")
            + (f", near {fix.label}" if fix.label else "")
            + (f", at {fix.lat:.6f} {fix.lon:.6f}" if fix.lat is not None else "")
        )
    lines += [
        f"or floor {place.floor}, x {place.x:.2f}, y {place.y:.2f} ({place.probability:.0%})"
        for place in fix.alternatives
    ]
    return "\n".join(lines)
