"""Where a site is weak, and which spots would help it most."""

from typing import NamedTuple

import numpy as np
from scipy.ndimage import minimum_filter
from scipy.spatial import KDTree

from floorfix.core.arrays import Floats, Ints, Mask
from floorfix.core.capture import FLOOR_GAP, positions, stacked
from floorfix.core.floor import FREE
from floorfix.evaluation.coverage import gaps
from floorfix.evaluation.evaluate import Evaluation
from floorfix.formats.picture import pixels
from floorfix.site.layout import Layout

MOST_AREAS, MOST_GAPS = 8, 5  # as many as fit on a note to take round the building
SMALLEST_REACH = 2.0  # metres
GOOD_ENOUGH = 0.5  # metres: an error below this is never a weakness
WEAK = 1.5  # times the site's mean loss
WORST_LOSS = 6  # times the median error: one wild answer must not outweigh an area that is always poor
CLEARANCE = 0.4  # metres from a wall, for a surveyor to stand
OPEN_STEP = 0.5  # metres between the spots tried on a map
CELLS = 8  # across an area's reach; queries are pooled in them, so that dense ones cost no more


class WeakArea(NamedTuple):
    """A circle in which the queries did badly, and the spot in it to survey."""

    floor: int
    x: float
    y: float
    reach: float
    queries: int
    mean_error: float
    wrong_floors: int
    unknown: int
    spot: tuple[float, float]
    gap: float  # metres from that spot to the nearest capture


class Gap(NamedTuple):
    """A place where one can stand, far from every capture."""

    floor: int
    spot: tuple[float, float]
    gap: float


def weak_areas(evaluation: Evaluation, survey: Layout) -> list[WeakArea]:
    """Return the areas that hold the most error beyond the usual, worst first."""
    error, (floor, xy) = evaluation.errors, positions(evaluation.queries)
    worst = WORST_LOSS * max(evaluation.score.error_2d.median, GOOD_ENOUGH)
    loss = np.where(error.right_floor & error.answered, error.horizontal.clip(max=worst), worst)
    usual = max(min(float(loss.mean()), worst / 2), GOOD_ENOUGH)
    gap, reach = gaps(survey, _sensed(evaluation, survey), floor, xy), _reach(evaluation)
    cell = reach / CELLS
    spots, spot = np.unique(stacked(floor, (xy / cell).round() * cell), axis=0, return_inverse=True)
    count, total = np.bincount(spot), np.bincount(spot, loss)
    near = KDTree(spots).query_ball_point(spots, reach)
    counts, totals = (np.array([values[rows].sum() for rows in near]) for values in (count, total))
    excess = np.where(totals >= WEAK * usual * counts, totals - usual * counts, 0)
    areas: list[WeakArea] = []
    while len(areas) < MOST_AREAS and excess.any():
        centre = spots[excess.argmax()]
        rows = np.flatnonzero(np.isin(spot, near[excess.argmax()]))
        best = rows[(loss[rows] * (GOOD_ENOUGH + gap[rows].clip(max=FLOOR_GAP))).argmax()]
        areas.append(
            WeakArea(
                floor=int(floor[best]),
                x=float(centre[0]),
                y=float(centre[1]),
                reach=reach,
                queries=len(rows),
                mean_error=float(error.horizontal[rows].mean()),
                wrong_floors=int(np.sum(~error.right_floor[rows] & error.answered[rows])),
                unknown=int(np.sum(~error.answered[rows])),
                spot=tuple(xy[best].tolist()),
                gap=float(gap[best]),
            )
        )
        excess[np.linalg.norm(spots - centre, axis=1) <= 2 * reach] = 0
    return areas


def unsurveyed(evaluation: Evaluation, survey: Layout, areas: list[WeakArea]) -> list[Gap]:
    """Return the places farthest from the survey and from each other, once the weak areas are surveyed."""
    known = [(survey.floor, survey.xy), positions(evaluation.queries), *_open_spots(survey)]
    floor, xy = map(np.concatenate, zip(*known))
    gap = gaps(survey, _sensed(evaluation, survey), floor, xy)
    left, found = gap.copy(), list[Gap]()

    def visit(number: int, spot: tuple[float, float]) -> None:
        np.minimum(left, np.hypot(*(xy - spot).T), out=left, where=floor == number)

    for area in areas:
        visit(area.floor, area.spot)
    while len(found) < MOST_GAPS and left[best := left.argmax()] > _reach(evaluation):
        found.append(Gap(int(floor[best]), tuple(xy[best].tolist()), float(gap[best])))
        visit(*found[-1][:2])
    return found


def _reach(evaluation: Evaluation) -> float:
    """The size of an area: the site cannot tell places apart within it, and it shows on a plan."""
    extent = float(np.ptp(evaluation.site.layout.xy, axis=0).max())
    return max(SMALLEST_REACH, min(1.5 * evaluation.score.error_2d.median, extent / 8), extent / 40)


def _sensed(evaluation: Evaluation, survey: Layout) -> Mask:
    """Choose the captures that have the signal which most queries rely on."""
    photos = np.mean([bool(query.photos) for query in evaluation.queries]) >= 0.5
    return survey.photo_count > 0 if photos and survey.photo_count.any() else survey.has_scan


def _open_spots(layout: Layout) -> list[tuple[Ints, Floats]]:
    """Return the floors (n,) and positions (n, 2) of open space on each occupancy map."""
    found = []
    for floor in layout.floors.values():
        if raster := floor.occupancy:
            clear = minimum_filter(pixels(raster) == FREE, 2 * round(CLEARANCE / raster.resolution) + 1)
            step = max(1, round(OPEN_STEP / raster.resolution))
            xy = raster.to_metres(np.argwhere(clear[::step, ::step])[:, ::-1] * step + 0.5)
            found.append((np.full(len(xy), floor.number), xy))
    return found
