"""The papers' studies. Each turns a survey and its queries into the cases on which methods are compared."""

from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass, field, replace
from itertools import compress
from pathlib import Path

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components, dijkstra
from sklearn.cluster import KMeans

from floorfix.core.arrays import Floats, Ints
from floorfix.core.capture import Capture, positions
from floorfix.core.errors import FloorfixError
from floorfix.core.holdout import spots
from floorfix.core.survey import Survey
from floorfix.evaluation.evaluate import hold_out
from floorfix.published.places import Places, plan_edges
from floorfix.survey.read import read_queries, read_survey

GRID_SIZES = (1, 1.5, 2)  # metres
FEW_SHOTS = (10, 20)  # percent
SWEEP = (5, 10, 20, 30, 40, 50)  # percent


@dataclass(frozen=True)
class Case:
    name: str
    survey: Survey
    queries: list[Capture]
    options: Mapping[str, str] = field(default_factory=dict)  # for every method that has them


def read_cases(study: str, survey_folder: Path, queries_folder: Path | None, seed: int = 0) -> list[Case]:
    """Without queries, a part of the survey is held out."""
    survey = read_survey(survey_folder)
    if not any(capture.photos or capture.scan for capture in survey.captures):
        raise FloorfixError(f"{survey_folder} has neither photos nor WiFi scans")
    if queries_folder is not None:
        queries = read_queries(
            queries_folder, with_positions=True, floors=survey.floors, georeference=survey.georeference
        )
    elif study == "unseen":
        queries = []
    else:
        survey, queries = hold_out(survey)
    cases = list(STUDIES[study](survey, queries, seed))
    for case in cases:
        if not any(query.placed for query in case.queries):
            raise FloorfixError(f"{case.name}: there is no query with a position to try the methods on")
    return cases


def compare(survey: Survey, queries: list[Capture], seed: int) -> Iterator[Case]:
    yield Case("whole survey", survey, queries)


def unseen(survey: Survey, queries: list[Capture], seed: int) -> Iterator[Case]:
    """Every other place loses its signals, and the test is at those places alone (GLN, section 3.3)."""
    place = spots(survey.captures)
    places = Places.of(survey.captures, place)
    odd = alternate(len(places), plan_edges(survey, places, place))
    hidden = {capture for capture, at in zip(survey.captures, place) if odd[at]}
    captures = [replace(c, photos=(), scan=None) if c in hidden else c for c in survey.captures]
    tests = [query for query in queries or survey.captures if query.placed and (query.photos or query.scan)]
    at_unseen = odd[places.nearest(*positions(tests))[:, 0]]
    yield Case("half unseen", replace(survey, captures=captures), list(compress(tests, at_unseen)))


def grid(survey: Survey, queries: list[Capture], seed: int) -> Iterator[Case]:
    """Only one surveyed spot is kept in each cell of a grid (JVWL, section 5.3)."""
    sensed = [capture for capture in survey.captures if capture.photos or capture.scan]
    place = spots(sensed)
    places = Places.of(sensed, place)
    for size in GRID_SIZES:
        chosen = np.isin(place, one_per_cell(places, size))
        ids = {capture.id for capture, keep in zip(sensed, chosen) if keep}
        links = [link for link in survey.links if link.start in ids and link.end in ids]
        kept = [capture for capture in sensed if capture.id in ids]
        yield Case(f"{size} m grid", replace(survey, captures=kept, links=links), queries)


def few_shot(survey: Survey, queries: list[Capture], seed: int) -> Iterator[Case]:
    """The top floor is new: it has photos at a few spots, and all the queries (JVWL, section 5.4)."""
    for choose in uniform, random:
        for percent in FEW_SHOTS:
            yield _new_floor(survey, queries, choose, percent, seed)


def sweep(survey: Survey, queries: list[Capture], seed: int) -> Iterator[Case]:
    for percent in SWEEP:
        yield _new_floor(survey, queries, uniform, percent, seed)


STUDIES = {"compare": compare, "unseen": unseen, "grid": grid, "few-shot": few_shot, "sweep": sweep}


def alternate(count: int, edges: Ints) -> Ints:
    """Return 0 or 1 for each node of a graph: whether it is an odd number of steps from its part's first."""
    graph = coo_array((np.ones(len(edges)), tuple(edges.T.astype(np.int32))), (count, count)).tocsr()
    firsts = np.unique(connected_components(graph)[1], return_index=True)[1]
    return dijkstra(graph, indices=firsts, unweighted=True, min_only=True).astype(int) % 2


def one_per_cell(places: Places, size: float) -> Ints:
    """Return the place nearest to each grid point that has any near it."""
    steps = (places.xy - places.xy.min(axis=0)) / size
    corner = np.floor(steps + 0.5)
    order = np.linalg.norm(steps - corner, axis=1).argsort(kind="stable")
    return order[np.unique(np.c_[places.floor, corner][order], axis=0, return_index=True)[1]]


def uniform(xy: Floats, count: int, seed: int) -> Ints:
    """Choose spots that cover the floor evenly: the most central of each of `count` clusters."""
    clusters = KMeans(count, random_state=seed).fit(xy)
    order = np.linalg.norm(xy - clusters.cluster_centers_[clusters.labels_], axis=1).argsort()
    return order[np.unique(clusters.labels_[order], return_index=True)[1]]


def random(xy: Floats, count: int, seed: int) -> Ints:
    return np.random.default_rng(seed).choice(len(xy), count, replace=False)


def _new_floor(
    survey: Survey, queries: list[Capture], choose: Callable[..., Collection[int]], percent: int, seed: int
) -> Case:
    floors = {capture.floor for capture in survey.captures if capture.photos}
    if not floors:
        raise FloorfixError("a few-shot study needs photos, and the survey has none")
    new = max(floors)
    shots = [capture for capture in survey.captures if capture.photos and capture.floor == new]
    place = spots(shots)
    xy = Places.of(shots, place).xy
    chosen = set(choose(xy, max(1, round(len(xy) * percent / 100)), seed))
    dropped = {capture for capture, at in zip(shots, place) if at not in chosen}
    captures = [replace(capture, photos=()) if capture in dropped else capture for capture in survey.captures]
    return Case(
        f"{choose.__name__} {percent}%",
        replace(survey, captures=captures),
        [query for query in queries if query.floor == new],
        {"new_floor": str(new)} if len(floors) > 1 else {},
    )
