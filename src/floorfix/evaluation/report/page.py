"""What the report shows. `page.html` says how."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from jinja2 import Environment, PackageLoader, StrictUndefined

from floorfix.core.capture import Capture, positions
from floorfix.core.files import replacing
from floorfix.core.floor import Floor
from floorfix.core.survey import Survey
from floorfix.evaluation.coverage import sensed
from floorfix.evaluation.evaluate import Evaluation
from floorfix.evaluation.report.charts import Curve, View, round_length, ticks
from floorfix.evaluation.report.pictures import backdrop, thumbnail
from floorfix.evaluation.text import figures
from floorfix.evaluation.weak import Gap, WeakArea, unsurveyed, weak_areas
from floorfix.site.layout import Layout

WORST_SHOWN = 8
MATCHES_SHOWN = 3
MOST_DOTS = 3000  # on one floor; more would only hide each other
MOST_LINES = 25  # from the truth to the fix


def write_report(path: Path | str, evaluation: Evaluation, survey: Survey | None = None) -> None:
    """Write the page. The survey supplies the matched photos, and shows what is surveyed by now."""
    layout, error = evaluation.site.layout, evaluation.errors
    surveyed = Layout.of(survey) if survey else layout
    areas = weak_areas(evaluation, surveyed)
    gaps = unsurveyed(evaluation, surveyed, areas)
    axis = ticks(max(evaluation.score.error_3d.p95, float(np.percentile(error.horizontal, 97))))
    usual = round_length(max(1.5 * evaluation.score.error_2d.median, 0.1))
    bands = [usual, round_length(2.5 * usual), round_length(5 * usual)]
    numbers = sorted({*layout.floors, *(query.floor for query in evaluation.queries)})
    floors = {number: layout.floors.get(number, Floor(number)) for number in numbers}
    guessed = [fix.floor if fix.status == "ok" else None for fix in evaluation.fixes]
    environment = Environment(
        loader=PackageLoader(__package__, "."),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    page = environment.get_template("page.html").render(
        site=evaluation.site,
        score=evaluation.score,
        figures=figures(evaluation.score),
        held_out=bool(survey)
        and len(surveyed.ids) > len(layout.ids)
        and _among(evaluation.queries, surveyed),
        has_survey=bool(survey),
        names={number: floor.name or str(number) for number, floor in floors.items()},
        axis=axis,
        curves=[Curve.of(errors, axis[-1]) for errors in (error.horizontal, error.spatial)],
        bands=bands,
        areas=areas,
        weak_share=sum(area.mean_error * area.queries for area in areas) / (error.horizontal.sum() or 1),
        gaps=gaps,
        label_at=lambda floor, spot: floor in surveyed.floors and surveyed.label_at(floor, *spot),
        maps=[
            drawn
            for floor in floors.values()
            if (drawn := _map(evaluation, surveyed, floor, bands, [*areas, *gaps]))
        ],
        confusion=Counter(zip((query.floor for query in evaluation.queries), guessed)),
        asked=Counter(query.floor for query in evaluation.queries),
        quarters=list(_quarters(evaluation)),
        worst=list(_worst(evaluation, survey)),
    )
    with replacing(Path(path)) as scratch:
        scratch.write_text(page, "utf-8")


def _among(queries: list[Capture], survey: Layout) -> bool:
    return {query.id for query in queries} <= set(survey.ids)


def _map(
    evaluation: Evaluation, survey: Layout, floor: Floor, bands: list[float], pins: list[WeakArea | Gap]
) -> dict[str, Any] | None:
    error, (floors, xy) = evaluation.errors, positions(evaluation.queries)
    rows = np.flatnonzero(floors == floor.number)
    captured = survey.xy[(survey.floor == floor.number) & sensed(survey)]
    if not len(shown := np.r_[xy[rows], survey.xy[survey.floor == floor.number]]):
        return None
    shown = np.array([*shown, *(place.spot for place in pins if place.floor == floor.number)])
    view = View.around(shown, picture := floor.picture)
    kinds = np.array(["good", "fair", "poor", "bad"])[np.searchsorted(bands, error.horizontal)]
    kinds = np.select([~error.answered, ~error.right_floor], ["unknown", "astray"], kinds)
    drawn = rows[:: len(rows) // MOST_DOTS + 1]
    drawn = drawn[error.horizontal[drawn].argsort(kind="stable")]  # the worst on top
    missed = [row for row in drawn if kinds[row] in ("poor", "bad")][-MOST_LINES:]
    dots = np.unique(np.round(np.reshape(view(captured), (-1, 2)) / 2) * 2, axis=0).astype(int)
    return {
        "floor": floor.number,
        "view": view,
        "plan": picture and {"raster": picture, "url": backdrop(picture)},
        "count": len(rows),
        "median": np.median(error.horizontal[rows]) if len(rows) else None,
        "captures": dots.tolist(),
        "queries": [(view(xy[r]), kinds[r], evaluation.queries[r].id, error.horizontal[r]) for r in drawn],
        "lines": [view(np.array([xy[r], (evaluation.fixes[r].x, evaluation.fixes[r].y)])) for r in missed],
    }


def _quarters(evaluation: Evaluation) -> Iterator[dict[str, Any]]:
    """Yield the answers by quarter of radius, to show whether a small radius marks a good answer."""
    error = evaluation.errors
    radius, missed = error.radius[error.answered], error.horizontal[error.answered]
    for rows in np.array_split(radius.argsort(kind="stable"), 4) if len(radius) >= 8 else []:
        low, high, inside = radius[rows].min(), radius[rows].max(), np.mean(missed[rows] <= radius[rows])
        yield {"low": low, "high": high, "error": missed[rows].mean(), "inside": inside}


def _worst(evaluation: Evaluation, survey: Survey | None) -> Iterator[dict[str, Any]]:
    layout, error = evaluation.site.layout, evaluation.errors
    photos = {capture.id: capture.photos for capture in survey.captures} if survey else {}
    row_of = {name: row for row, name in enumerate(layout.ids)}
    for row in np.argsort(-error.spatial, kind="stable")[:WORST_SHOWN]:
        query, fix = evaluation.queries[row], evaluation.fixes[row]
        shown = _thumbnails(query.photos)
        matches = [
            {
                "id": name,
                "floor": int(layout.floor[row_of[name]]),
                "distance": np.hypot(*(layout.xy[row_of[name]] - (query.x, query.y))),
                "photos": _thumbnails(photos.get(name, ())) if shown else [],
            }
            for name in fix.matches[: MATCHES_SHOWN if len(query.photos) < 2 else 1]
        ]
        yield {
            "query": query,
            "fix": fix,
            "error": error.horizontal[row],
            "photos": shown,
            "matches": matches,
        }


def _thumbnails(photos: tuple) -> list[str]:
    return list(filter(None, map(thumbnail, photos)))
