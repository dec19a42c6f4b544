"""The way from one place to another."""

from collections import defaultdict
from difflib import get_close_matches
from itertools import pairwise
from math import isfinite
from typing import TypeAlias

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import dijkstra
from typing_extensions import TypeIs

from floorfix.core.arrays import Floats, Ints
from floorfix.core.capture import central
from floorfix.core.errors import FloorfixError
from floorfix.site.layout import Layout
from floorfix.site.routing.directions import Leg, Route, describe, floor_name
from floorfix.site.routing.graph import KINDS, STAIRS, UNMARKED, WALK, nearest_in_sight, path_graph
from floorfix.site.routing.lines import straighten

Position: TypeAlias = tuple[int, float, float]  # floor, x, y
Place: TypeAlias = Position | str | tuple[int, str]  # or a label, or a label on one floor

FARTHEST = 100  # metres: a position farther from every surveyed spot is a mistake
LANDING = 3.0  # metres: a shorter walk between two flights, or two rides, is part of the climb


class Router:
    """Make one for a site and keep it. Safe to call from several threads."""

    def __init__(self, layout: Layout) -> None:
        self.floors = layout.floors
        self.graph = path_graph(layout)
        self._labelled: dict[str, list[int]] = defaultdict(list)
        for label, node in zip(layout.labels, self.graph.node_of):
            if label:
                self._labelled[label].append(node)
        self._matrices = {step_free: self._cheapest_edges(step_free) for step_free in (False, True)}

    def route(self, start: Place, to: Place, *, step_free: bool = False) -> Route:
        """Find the way to a position, or to the nearest place with a label."""
        position = start if _is_position(start) else self._middle(start)
        first, origin = self._entrance(position)
        if _is_position(to):
            last, end = self._entrance(to)
            name, goals = "your destination", np.array([last])
        else:
            (name, goals), end = self._labelled_nodes(to), np.empty((0, 2))
        costs, kinds = self._matrices[step_free]
        cost, onward, _ = dijkstra(costs, indices=goals, min_only=True, return_predecessors=True)
        if not isfinite(cost[first]):
            way, links = ("step-free way", "lifts and ramps") if step_free else ("way", "stairs and lifts")
            raise FloorfixError(
                f"no {way} is known from here on {floor_name(self.floors, position[0])} to {name}; "
                f"the survey may not mark the {links}"
            )
        nodes = [first]
        while onward[nodes[-1]] >= 0:
            nodes.append(onward[nodes[-1]])
        return describe(self._legs(origin, nodes, end, kinds), name, self.floors)

    def parse(self, text: str) -> Place:
        """Read LABEL, FLOOR,LABEL or FLOOR,X,Y, where a floor is a number or a name."""
        numbers = {floor.name.casefold(): number for number, floor in self.floors.items() if floor.name}
        numbers |= {str(number): number for number in self.floors}
        floor, comma, rest = (part.strip() for part in text.partition(","))
        if not comma or self._spellings(text):
            return text
        if floor.casefold() not in numbers:
            raise FloorfixError(f"{text!r} is not a label, and the site has no floor {floor!r}")
        try:
            x, y = map(float, rest.split(","))
        except ValueError:
            return numbers[floor.casefold()], rest
        return numbers[floor.casefold()], x, y

    def _cheapest_edges(self, step_free: bool) -> tuple[csr_array, csr_array]:
        """Return the cost and the kind of the best edge between each two nodes, as symmetric matrices."""
        ends, kind, cost = self.graph.edges
        usable = np.flatnonzero(~np.isin(kind, (STAIRS, UNMARKED) if step_free else ()))
        usable = usable[np.argsort(cost[usable], kind="stable")]
        size = len(self.graph.floor)
        best = usable[np.unique(np.sort(ends[usable]) @ (size, 1), return_index=True)[1]]
        both_ways, best = tuple(np.r_[ends[best], ends[best, ::-1]].T), np.r_[best, best]
        costs, kinds = (csr_array((values[best], both_ways), (size, size)) for values in (cost, kind))
        return costs, kinds

    def _spellings(self, label: str) -> list[str]:
        return [name for name in self._labelled if name.casefold() == label.strip().casefold()]

    def _labelled_nodes(self, place: str | tuple[int, str]) -> tuple[str, Ints]:
        floor, label = (None, place) if isinstance(place, str) else place
        if not (names := self._spellings(label)):
            alike = " or ".join(map(repr, get_close_matches(label, list(self._labelled))))
            raise FloorfixError(f"no place is labelled {label!r}" + (alike and f"; did you mean {alike}?"))
        nodes = np.concatenate([self._labelled[name] for name in names])
        if floor is not None and not len(nodes := nodes[self.graph.floor[nodes] == floor]):
            raise FloorfixError(f"no place on floor {floor} is labelled {label!r}")
        return names[0], nodes

    def _middle(self, place: str | tuple[int, str]) -> Position:
        name, nodes = self._labelled_nodes(place)
        floors, xy = np.unique(self.graph.floor[nodes]).tolist(), self.graph.xy[nodes]
        if len(floors) > 1:
            raise FloorfixError(
                f"{name} is on floors {', '.join(map(str, floors))}; "
                f"say which one to start on, as in {floors[0]},{name}"
            )
        x, y = central(xy)
        return floors[0], x, y

    def _entrance(self, position: Position) -> tuple[int, Floats]:
        """Return the node that joins a position to the graph, and the (1, 2) position, out of any wall."""
        floor, xy = position[0], np.array([position[1:]], float)
        nodes, terrain = np.flatnonzero(self.graph.floor == floor), self.graph.terrain.get(floor)
        if not len(nodes):
            raise FloorfixError(f"the survey has nothing on floor {floor}")
        if not np.hypot(*(self.graph.xy[nodes] - xy).T).min() <= FARTHEST:
            raise FloorfixError(f"{position[1]:g}, {position[2]:g} is not within {FARTHEST} m of the survey")
        xy = terrain.unblock(xy) if terrain else xy
        return nodes[nearest_in_sight(xy, self.graph.xy[nodes], terrain)[0]], xy

    def _legs(self, start: Floats, nodes: list[int], end: Floats, kinds: csr_array) -> list[Leg]:
        """Cut a chain of nodes at each staircase, lift and ramp."""
        floor, xy = self.graph.floor, self.graph.xy
        legs: list[Leg] = []
        points = [*start, xy[nodes[0]]]
        for node, following in pairwise(nodes):
            if (kind := kinds[node, following]) != WALK:
                leg = self._leg(floor[node], points, KINDS[kind])
                if not (legs and legs[-1].then == leg.then and leg.length() < LANDING):
                    legs.append(leg)
                points = []
            points.append(xy[following])
        return [*legs, self._leg(floor[nodes[-1]], [*points, *end], None)]

    def _leg(self, floor: int, points: list[Floats], then: str | None) -> Leg:
        corners = straighten(np.array(points), self.graph.terrain.get(floor), floor in self.graph.open_floors)
        return Leg(int(floor), tuple((x, y) for x, y in corners.round(2).tolist()), then)


def _is_position(place: Place) -> TypeIs[Position]:
    return not isinstance(place, str) and len(place) == 3
