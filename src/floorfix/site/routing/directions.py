"""A route, and how to say it."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import pairwise
from math import atan2, degrees, dist

from floorfix.core.floor import Floor

STRAIGHT_ON, BEAR = 25, 60  # degrees: a smaller bend is not mentioned; up to here it is no full turn
SHORTEST_STRETCH = 1.5  # metres: a shorter jog is not worth a sentence


@dataclass(frozen=True, slots=True)
class Leg:
    """A stretch on one floor."""

    floor: int
    points: tuple[tuple[float, float], ...]  # metres
    then: str | None  # what leads to the next leg: stairs, lift, ramp or unmarked

    def length(self) -> float:
        return sum(dist(*line) for line in pairwise(self.points))


@dataclass(frozen=True, slots=True)
class Route:
    legs: tuple[Leg, ...]
    length: float  # metres walked on the level
    directions: tuple[str, ...]


def describe(legs: list[Leg], destination: str, floors: Mapping[int, Floor]) -> Route:
    directions: list[str] = []
    for leg, following in pairwise(legs):
        directions += [*_walk(leg), _change(leg, following, floors)]
    directions += [*_walk(legs[-1]), f"Arrive at {destination}"]
    return Route(tuple(legs), round(sum(leg.length() for leg in legs), 1), tuple(directions))


def floor_name(floors: Mapping[int, Floor], number: int) -> str:
    return floors[number].name or f"floor {number}"


def _walk(leg: Leg) -> Iterator[str]:
    opening, metres, facing = "Walk", 0.0, None
    for (x0, y0), (x1, y1) in pairwise(leg.points):
        length, heading = dist((x0, y0), (x1, y1)), degrees(atan2(y1 - y0, x1 - x0))
        if length >= SHORTEST_STRETCH:
            turn = 0 if facing is None else (heading - facing + 180) % 360 - 180
            if abs(turn) > STRAIGHT_ON:
                yield f"{opening} {metres:.0f} m"
                verb, side = "Turn" if abs(turn) > BEAR else "Bear", "left" if turn > 0 else "right"
                opening, metres = f"{verb} {side} and walk", 0.0
            facing = heading
        metres += length
    if metres >= 1:
        yield f"{opening} {metres:.0f} m"


def _change(leg: Leg, following: Leg, floors: Mapping[int, Floor]) -> str:
    means = "Go" if leg.then == "unmarked" else f"Take the {leg.then}"
    if following.floor == leg.floor:
        return means
    way = "up" if following.floor > leg.floor else "down"
    return f"{means} {way} to {floor_name(floors, following.floor)}"
