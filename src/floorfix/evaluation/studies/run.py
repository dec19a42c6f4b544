"""Run a study: build each method on each case, and try it on the case's queries."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter
from typing import Any, NamedTuple

import numpy as np

from floorfix.core.errors import FloorfixError
from floorfix.core.method import Settings
from floorfix.core.progress import log
from floorfix.evaluation.evaluate import evaluate
from floorfix.evaluation.metrics import Errors, Score, recall
from floorfix.evaluation.studies.cases import Case
from floorfix.published.options import options_of
from floorfix.site.build import build
from floorfix.site.methods import METHODS, load_method


class Entrant(NamedTuple):
    """A method with its options."""

    label: str  # as the user wrote it: METHOD, or METHOD:NAME=VALUE,NAME=VALUE
    method: str
    options: dict[str, str]


@dataclass(frozen=True, eq=False)
class Result:
    case: str
    method: str  # the entrant's label
    score: Score
    errors: Errors
    build_seconds: float
    site_bytes: int

    def to_dict(self) -> dict[str, Any]:
        figures = {name: value for name, value in vars(self).items() if name not in ("score", "errors")}
        return figures | self.score.to_dict()


def entrants(labels: Sequence[str], shared: Mapping[str, str]) -> list[Entrant]:
    """Check every method and option before any slow work. A shared option goes to each method that has it.

    No labels means all methods, of which those that are not installed are later left out.
    """
    found = []
    for label in dict.fromkeys(labels or METHODS):
        method, _, listed = label.partition(":")
        pairs = [pair.partition("=") for pair in listed.split(",") if pair]
        if not all(equals for _, equals, _ in pairs):
            raise FloorfixError(f"{label}: write a method as METHOD or METHOD:NAME=VALUE,NAME=VALUE")
        if labels:
            load_method(method)
        options = _taken_by(method, shared) | {name.strip(): value.strip() for name, _, value in pairs}
        options_of(method).parse(options)
        found.append(Entrant(label, method, options))
    if unused := set(shared).difference(*(entrant.options for entrant in found)):
        raise FloorfixError(f"none of these methods has the option {', '.join(sorted(unused))}")
    return found


def run_study(cases: Iterable[Case], methods: Sequence[Entrant], encoder: Path | None = None) -> list[Result]:
    """A method that the survey or the queries do not suit is left out, with a message that says why."""
    results = []
    for case in cases:
        for entrant in methods:
            log.info("%s: %s", case.name, entrant.label)
            try:
                results.append(_measure(case, entrant, encoder))
            except FloorfixError as error:
                log.warning("%s: left out %s: %s", case.name, entrant.label, error)
    if not results:
        raise FloorfixError("none of the methods could be tried on this survey and these queries")
    return results


def _measure(case: Case, entrant: Entrant, encoder: Path | None) -> Result:
    settings = Settings(encoder=encoder, options=_taken_by(entrant.method, case.options) | entrant.options)
    with TemporaryDirectory() as folder:
        path, start = Path(folder, "study.site"), perf_counter()
        site = build(case.survey, path, method=entrant.method, settings=settings)
        seconds, size = perf_counter() - start, path.stat().st_size
    tried = evaluate(site, case.queries)
    if all(fix.x is None for fix in tried.fixes):
        raise FloorfixError(f"it placed no query: {tried.fixes[0].reason}")
    # Recall asks every method for the same place: the nearest, as though all of them had been sensed.
    everywhere = replace(site.layout, has_scan=np.ones_like(site.layout.has_scan))
    score = replace(tried.score, recall=recall(tried.queries, tried.fixes, everywhere))
    return Result(case.name, entrant.label, score, tried.errors, seconds, size)


def _taken_by(method: str, options: Mapping[str, str]) -> dict[str, str]:
    return {name: value for name, value in options.items() if name in options_of(method).model_fields}
