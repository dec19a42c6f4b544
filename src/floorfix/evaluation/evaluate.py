"""Try a site on queries whose positions are known."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from math import nan
from time import perf_counter
from typing import Literal

from floorfix.core.capture import Capture
from floorfix.core.errors import FloorfixError
from floorfix.core.fix import Fix
from floorfix.core.holdout import splits
from floorfix.core.progress import log
from floorfix.core.survey import Survey
from floorfix.evaluation.metrics import Errors, Score, errors, score
from floorfix.site.site import Site


@dataclass(frozen=True, eq=False)
class Evaluation:
    site: Site
    queries: list[Capture]
    fixes: list[Fix]  # with best guesses where the status is `unknown`
    errors: Errors
    score: Score


def evaluate(
    site: Site, queries: Sequence[Capture], *, track: Literal["live", "smooth"] | None = None
) -> Evaluation:
    """Locate the queries with their positions hidden, and score those that have one."""
    if problems := [query.problem for query in queries if query.problem]:
        log.warning("%d queries cannot be read, such as %s", len(problems), problems[0])
    placed = [row for row, query in enumerate(queries) if query.placed]
    if not placed:
        raise FloorfixError("no query has a position to compare its fix with")
    if len(placed) < len(queries):
        log.warning("%d queries have no position, and are not scored", len(queries) - len(placed))
    blind = [replace(query, floor=0, x=nan, y=nan, z=nan, heading=nan, label="") for query in queries]
    with suppress(FloorfixError):  # loading a model is not part of a query's time
        site.believe(max(blind, key=lambda query: bool(query.photos)))
    start = perf_counter()
    answers = list(site.locate_all(blind, best_guess=True, track=track))
    seconds = (perf_counter() - start) * len(placed) / len(queries)
    truths, fixes = [queries[row] for row in placed], [answers[row] for row in placed]
    layout = site.layout
    return Evaluation(
        site, truths, fixes, errors(truths, fixes, layout), score(truths, fixes, layout, seconds)
    )


def hold_out(survey: Survey) -> tuple[Survey, list[Capture]]:
    """Split a survey into a smaller one, and queries at spots that the smaller one has not sensed."""
    sensed = [capture for capture in survey.captures if capture.photos or capture.scan]
    if not (parts := splits(sensed) if sensed else []):
        raise FloorfixError("the survey needs photos or WiFi scans at two spots or more to hold some out")
    held = [sensed[row] for row in parts[0].held]
    gone = {capture.id for capture in sensed} - {sensed[row].id for row in parts[0].kept}
    captures = [capture for capture in survey.captures if capture.id not in gone]
    links = [link for link in survey.links if gone.isdisjoint(link[:2])]
    return replace(survey, captures=captures, links=links), held
