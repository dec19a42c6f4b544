"""The ways through a site: those that the survey lists, and those that its walks, spacing and maps imply."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.spatial import Delaunay, KDTree

from floorfix.core.arrays import Floats, Ints, Mask
from floorfix.core.survey import PATH_KINDS
from floorfix.site.layout import Layout
from floorfix.site.routing.lines import distance_to_line
from floorfix.site.routing.terrain import BLOCKED, DOUBTFUL, TIGHT, Terrain

KINDS = (*PATH_KINDS, "unmarked")  # the last: a walk changed floor here, by means unknown
WALK, STAIRS, LIFT, RAMP, UNMARKED = map(KINDS.index, ("walk", "stairs", "lift", "ramp", "unmarked"))

SPOT_SIZE = 0.25  # metres: captures this close share a node
NEAREST = 32  # of this many nodes nearest to a position, the first in plain sight joins it to the graph
WALK_GAP_SECONDS = 60  # a longer pause between two rows of a walk hides where it went
WALK_GAP_METRES = 15  # and so does a longer stride
GUESS_COST = 3  # a way that nobody walked and no map shows must be this much shorter to be taken
DOUBT_COST = 10  # and a way over unexplored ground this much
LINE_COST = 60  # metres of detour worth taking so as not to cross a line on a plan
LONGEST_GUESS = 20  # metres, or five usual hops if that is more: a wider gap may part two buildings
# Metres of level walking that take as long: once for each use, and for each floor climbed.
WAIT_COST = {STAIRS: 0, LIFT: 30, RAMP: 0, UNMARKED: 40}
CLIMB_COST = {STAIRS: 15, LIFT: 3, RAMP: 10, UNMARKED: 15}


class Edges(NamedTuple):
    ends: Ints  # (edges, 2) nodes; one can go either way
    kind: Ints  # (edges,) index into KINDS
    cost: Floats  # (edges,) metres of plain walking


@dataclass(frozen=True, eq=False)
class PathGraph:
    floor: Ints  # (nodes,)
    xy: Floats  # (nodes, 2) metres
    node_of: Ints  # (captures,) the node of each survey capture
    edges: Edges
    terrain: dict[int, Terrain]  # for the floors that have a map or a plan
    open_floors: set[int]  # where a route may cross any free ground of the map


def path_graph(layout: Layout) -> PathGraph:
    terrain = {number: found for number, floor in layout.floors.items() if (found := Terrain.of(floor))}
    floor, xy, node_of = _spots(layout, terrain)
    index = dict(zip(layout.ids, node_of.tolist()))
    links = [(index[link.start], index[link.end], KINDS.index(link.kind)) for link in layout.links]
    listed, kinds = np.hsplit(np.array(links, int).reshape(-1, 3), [2])
    kinds[(kinds[:, 0] == WALK) & (floor[listed[:, 0]] != floor[listed[:, 1]])] = UNMARKED
    parts = [_edges(floor, xy, listed, kinds[:, 0])]

    on_paths = np.isin(np.arange(len(floor)), listed[kinds[:, 0] == WALK])
    steps = listed[(kinds[:, 0] == STAIRS) & (floor[listed[:, 0]] == floor[listed[:, 1]])]
    walked = node_of[_strides(layout)]
    climbs = floor[walked[:, 0]] != floor[walked[:, 1]]
    parts.append(_edges(floor, xy, walked[climbs], np.full(climbs.sum(), UNMARKED)))

    open_floors = set()
    for number in np.unique(floor).tolist():
        nodes, ground = np.flatnonzero(floor == number), terrain.get(number)
        if on_paths[nodes].mean() > 0.5:  # the survey spells out this floor's paths, so keep to them
            loose, paths = nodes[~on_paths[nodes]], nodes[on_paths[nodes]]
            spurs = np.c_[loose, paths[nearest_in_sight(xy[loose], xy[paths], ground)]]
            parts.append(_edges(floor, xy, spurs, np.full(len(spurs), WALK)))
            continue
        spacing = _spacing(xy[nodes])
        if ground is not None:
            waypoints = ground.waypoints(xy[nodes])
            nodes = np.r_[nodes, len(floor) + np.arange(len(waypoints))]
            floor, xy = np.r_[floor, np.full(len(waypoints), number)], np.r_[xy, waypoints]
        inferred = _infer(xy, nodes, walked[(floor[walked] == number).all(axis=1)], ground, spacing)
        flights = steps[floor[steps[:, 0]] == number]
        parts.append(inferred._replace(kind=np.where(_passes(xy[inferred.ends], xy[flights]), STAIRS, WALK)))
        if ground is not None and ground.mapped and not len(flights):
            open_floors.add(number)
    return PathGraph(floor, xy, node_of, Edges(*map(np.concatenate, zip(*parts))), terrain, open_floors)


def nearest_in_sight(points: Floats, others: Floats, ground: Terrain | None) -> Ints:
    """For each of (n, 2) points, return the index of the nearest of (m, 2) others with no wall between."""
    nearest = KDTree(others).query(points, range(1, min(NEAREST, len(others)) + 1))[1]
    if ground is None:
        return nearest[:, 0]
    sight = ground.worst(points.repeat(nearest.shape[1], axis=0), others[nearest.ravel()])
    return nearest[np.arange(len(points)), np.minimum(sight, TIGHT).reshape(nearest.shape).argmax(axis=1)]


def _spots(layout: Layout, terrain: dict[int, Terrain]) -> tuple[Ints, Floats, Ints]:
    """Return the floor and position of each distinct spot, and each capture's spot."""
    xy = np.array(layout.xy, float)
    for number, ground in terrain.items():
        xy[layout.floor == number] = ground.unblock(xy[layout.floor == number])
    cells = np.c_[layout.floor, xy // SPOT_SIZE]
    _, first, node_of = np.unique(cells, axis=0, return_index=True, return_inverse=True)
    return layout.floor[first].astype(int), xy[first], node_of


def _strides(layout: Layout) -> Ints:
    """Return the (n, 2) pairs of captures that follow each other closely in a walk."""
    walks = np.array(layout.walks, str)
    order = np.argsort(walks, kind="stable")
    before, after = order[:-1], order[1:]
    follows = (walks[before] == walks[after]) & (walks[before] != "")
    paused = abs(layout.time[after] - layout.time[before]) > WALK_GAP_SECONDS
    near = np.linalg.norm(layout.xy[after] - layout.xy[before], axis=1) <= WALK_GAP_METRES
    return np.c_[before, after][follows & ~paused & near]


def _edges(floor: Ints, xy: Floats, ends: Ints, kind: Ints) -> Edges:
    cost, floors = _lengths(xy, ends), abs(floor[ends[:, 0]] - floor[ends[:, 1]])
    for each in WAIT_COST:
        cost += (kind == each) * (WAIT_COST[each] + CLIMB_COST[each] * floors)
    return Edges(ends, kind, cost)


def _infer(xy: Floats, nodes: Ints, walked: Ints, ground: Terrain | None, spacing: float) -> Edges:
    """Join one floor's nodes to their neighbours, and along its walks, except through walls."""
    ends = np.r_[walked, nodes[_neighbours(xy[nodes])]]
    cost, guess = _lengths(xy, ends), np.arange(len(ends)) >= len(walked)
    keep = np.ones(len(ends), bool)
    if ground is None or not ground.mapped:
        keep = ~guess | (cost <= max(LONGEST_GUESS, 5 * spacing))
        # A long hop costs more than its length, so that a route keeps to the surveyed spots.
        cost[guess] *= GUESS_COST * np.maximum(1, cost[guess] / spacing)
    if ground is not None:
        worst = ground.worst(xy[ends[:, 0]], xy[ends[:, 1]])
        if ground.mapped:
            cost[worst <= DOUBTFUL] *= DOUBT_COST
        else:
            cost[guess & (worst <= DOUBTFUL)] += GUESS_COST * LINE_COST
        keep &= ~guess | (worst != BLOCKED)  # a walk through a "wall" shows a door that was shut when mapped
    return Edges(ends[keep], np.full(keep.sum(), WALK), cost[keep])


def _neighbours(points: Floats) -> Ints:
    """Return the (n, 2) edges of the Delaunay triangulation. Far corners let it take points in a line."""
    centred = points - points.mean(axis=0)
    corners = 10 * (1 + abs(centred).max()) * np.array([(1, 1), (1, -1), (-1, 1), (-1, -1)])
    starts, others = Delaunay(np.r_[centred, corners], qhull_options="QJ").vertex_neighbor_vertices
    pairs = np.c_[np.repeat(np.arange(len(starts) - 1), np.diff(starts)), others]
    return pairs[(pairs[:, 0] < pairs[:, 1]) & (pairs[:, 1] < len(points))]


def _spacing(spots: Floats) -> float:
    """Return the usual distance from a spot to its second neighbour: along a line, that is the stride."""
    return float(np.median(KDTree(spots).query(spots, [min(3, len(spots))])[0])) + SPOT_SIZE


def _passes(lines: Floats, flights: Floats) -> Mask:
    """Return which of (n, 2, 2) lines run over the middle of any of (m, 2, 2) flights of steps."""
    passes = np.zeros(len(lines), bool)
    for foot, top in flights:
        passes |= distance_to_line((foot + top) / 2, lines[:, 0], lines[:, 1]) < 0.45 * np.hypot(*top - foot)
    return passes


def _lengths(xy: Floats, ends: Ints) -> Floats:
    return np.linalg.norm(xy[ends[:, 0]] - xy[ends[:, 1]], axis=1)
