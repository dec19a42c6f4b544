"""What stands on a floor. Most of it is the same on every floor; a share of the wall bays is not."""

from typing import NamedTuple

import numpy as np

from floorfix.simulation import paint
from floorfix.simulation.layout import CEILING, CELL, OUTSIDE, Bay, Layout, room_number
from floorfix.simulation.paint import Paint
from floorfix.simulation.shapes import WHITE, Frame, Surface

STEP_RISE, STEP_GOING = 0.17, 0.3
FURNITURE_DEPTH = 0.3  # leaves a robot room to reach the middle of the cell


class Interior(NamedTuple):
    surfaces: list[Surface]  # as if the floor were level, at height 0
    places: dict[str, tuple[float, float]]  # where to stand for each door, the lift and the stairs


def fit_out(layout: Layout, floor: int, variety: float, seed: int) -> Interior:
    shared, own = np.random.default_rng([seed, 0]), np.random.default_rng([seed, 0, floor + 1])
    bays = layout.bays()
    varied = shared.permutation(len(bays)) < variety * len(bays)
    surfaces = [*_shell(layout, shared), *_stairs(layout.stairs)]
    places = {"Stairs": _before(layout.stairs), "Lift": _before(layout.lift), "Lounge": layout.lounge}
    rooms: set[int] = set()
    for index, generator in zip(shared.permutation(len(bays)), shared.spawn(len(bays))):
        bay, random = bays[index], own if varied[index] else generator
        frame = Frame(*bay[:3])
        surfaces.append(frame.panel(0, 0, CELL, CEILING, Paint(paint.wall), out=0))
        if bay[:3] == layout.lift[:3]:
            surfaces += _door(frame, Paint(paint.lift), str(floor))
        elif _before(bay)[1] > layout.stairs.y:
            continue
        elif bay.behind == OUTSIDE:
            surfaces.append(frame.panel(0.1, 0.95, 1.3, 1.4, Paint(paint.window, _subject(generator))))
        elif bay.behind not in rooms and _before(bay) not in places.values():
            rooms.add(bay.behind)
            number = room_number(floor, bay.behind)
            surfaces += _door(frame, Paint(paint.door, _subject(random)), number)
            places[f"Room {number}"] = _before(bay)
        else:
            surfaces += _furnishing(frame, random)
    return Interior(surfaces, places)


def passer_by(frame: Frame, random: np.random.Generator) -> list[Surface]:
    trousers, coat = paint.colour(random, 0.4), paint.colour(random)
    return [
        *frame.box(-0.19, 0, (0.16, 0.85, 0.2), trousers),
        *frame.box(0.03, 0, (0.16, 0.85, 0.2), trousers),
        *frame.box(-0.26, 0.85, (0.52, 0.62, 0.24), coat, out=-0.02),
        *frame.box(-0.09, 1.47, (0.18, 0.25, 0.2), (190, 145, 115)),
    ]


def _subject(random: np.random.Generator) -> str:
    return str(random.integers(1 << 30))


def _before(bay: Bay) -> tuple[float, float]:
    x, y, _ = Frame(*bay[:3]).point(CELL / 2, CELL / 2)
    return round(x, 2), round(y, 2)


def _shell(layout: Layout, random: np.random.Generator) -> list[Surface]:
    """Carpet and ceiling."""
    surfaces = []
    for x, y in layout.open_cells():
        frame = Frame(x - CELL / 2, y + CELL / 2, 0)
        lamp = "lamp" if x // CELL % 2 == y // CELL % 2 == 0 else ""
        carpet = Paint(paint.carpet, str(random.integers(12)))
        above = [(0, CELL, CEILING), (CELL, CELL, CEILING), (0, 0, CEILING)]
        surfaces.append(frame.surface([(0, 0, 0), (CELL, 0, 0), (0, CELL, 0)], carpet, WHITE))
        surfaces.append(frame.surface(above, Paint(paint.ceiling, lamp), WHITE))
    return surfaces


def _stairs(foot: Bay) -> list[Surface]:
    frame, surfaces = Frame(*foot[:3]), []
    for step in range(round(2 * CELL / STEP_GOING)):
        size = (2 * CELL, STEP_RISE, STEP_GOING)
        riser, *others = frame.box(0, step * STEP_RISE, size, (175, 170, 160), out=-(step + 1) * STEP_GOING)
        surfaces += [riser._replace(paint=Paint(paint.riser)), *others]
    return surfaces


def _door(frame: Frame, leaf: Paint, number: str) -> list[Surface]:
    return [
        frame.panel(0.15, 0, 1.0, 2.15, leaf),
        frame.panel(1.2, 1.55, 0.2, 0.1, Paint(paint.sign, number)),
    ]


def _furnishing(frame: Frame, random: np.random.Generator) -> list[Surface]:
    """Shelves, or something on the wall with perhaps a cabinet under it."""
    kind, subject, (width, height) = random.random(), _subject(random), random.uniform(0.7, 1.2, 2)
    left = random.uniform(0.1, CELL - 0.1 - width)

    def furniture(tall: float, front: Paint) -> list[Surface]:
        body = frame.box(left, 0, (width, tall, FURNITURE_DEPTH), (190, 160, 120))
        return [body[0]._replace(paint=front, tint=WHITE), *body[1:]]

    if kind < 0.15:
        return furniture(height + 0.8, Paint(paint.shelves, subject))
    picture = frame.panel(
        left, 1.05, width, height, Paint(paint.notices if kind < 0.35 else paint.poster, subject)
    )
    return [picture, *(furniture(0.75, Paint(paint.drawers, subject)) if kind > 0.75 else [])]
