"""Loop closure: each piece of the drive is searched for in the earlier ones that it may be near."""

from functools import lru_cache

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import dijkstra

from floorfix.core.arrays import Floats
from floorfix.core.progress import progress
from floorfix.slam.graph import Edge, optimise
from floorfix.slam.pieces import Piece, link
from floorfix.slam.poses import between, compose, position
from floorfix.slam.search import Searcher
from floorfix.slam.tracking import Track

DRIFT, TURN_DRIFT = 0.03, 0.0012  # the most that tracking errs for each metre driven: metres, and radians
TIED = (0.05, 0.002)  # what is left of that across a closed loop
WINDOW = (0.3, 0.05), (25.0, np.pi)  # metres and radians: the least and the most that is searched
NEAR = 6.0  # metres within which two pieces see enough of the same walls
TRIES = 2  # earlier pieces that each is searched for in
LEAST_SCORE = 0.35
BOLD = 0.7  # metres: a loop that moves the robot further waits until a second piece bears it out
PATIENCE = 6  # pieces for which it waits
LOOSE = np.full(3, 10.0)  # the inverse variances of a search's answer
SHARE = 0.1  # of a match's information that a loop gets, since a piece is not quite rigid


def close_loops(track: Track, pieces: list[Piece]) -> Floats:
    """Return the (pieces, 3) poses."""
    graph = _Graph(track.poses[track.keys[pieces[0].middle]])
    searcher = lru_cache(16)(lambda index: Searcher(pieces[index].grid()))
    for new in progress(range(1, len(pieces)), "Closing loops"):
        piece = pieces[new]
        graph.extend(link(track, pieces, new))
        tried = [new]
        while len(tried) <= TRIES and (candidate := graph.candidate(tried)):
            old, (metres, radians) = candidate
            tried.append(old)
            found = searcher(old).find(piece.walls, graph.step(old, new), metres, radians, LEAST_SCORE)
            if found and found.certain:
                match = pieces[old].submap().match(piece.outline, found.pose, LOOSE)
                graph.propose(Edge(old, new, match.pose, SHARE * match.information + np.diag(LOOSE)))
    return optimise(graph.poses, graph.edges)


class _Graph:
    """The pieces so far, and the slack of each edge: how wrong it may be, in metres and radians."""

    def __init__(self, first: Floats) -> None:
        self.poses = first[None]
        self.edges: list[Edge] = []
        self._slack: list[tuple[float, float]] = []
        self._waiting: list[Edge] = []

    def step(self, start: int, end: int) -> Floats:
        return between(self.poses[start], self.poses[end])

    def extend(self, edge: Edge) -> None:
        self.poses = np.r_[self.poses, [compose(self.poses[-1], edge.step)]]
        self.edges.append(edge)
        distance = float(abs(position(edge.step)))
        spread = np.sqrt(np.linalg.inv(edge.information).diagonal()).tolist()
        self._slack.append(
            (max(DRIFT * distance, 2 * max(spread[:2])), max(TURN_DRIFT * distance, 2 * spread[2]))
        )
        self._waiting = [loop for loop in self._waiting if loop.end > edge.end - PATIENCE]

    def candidate(self, tried: list[int]) -> tuple[int, Floats] | None:
        """The nearest piece to the newest that only a long way round ties it to, and how far to search."""
        ends, count = np.array([edge[:2] for edge in self.edges]).T, len(self.poses)
        graphs = (coo_array((slack, ends), (count, count)) for slack in zip(*self._slack))
        drift = np.transpose([dijkstra(graph, directed=False, indices=count - 1) for graph in graphs])
        apart = abs(position(self.poses - self.poses[-1]))
        worth = (apart < NEAR + drift[:, 0] / 2) & (drift[:, 0] > 3 * DRIFT * apart + WINDOW[0][0])
        worth[tried] = False
        old = int(np.where(worth, apart, np.inf).argmin())
        return (old, np.minimum(WINDOW[0] + drift[old], WINDOW[1])) if worth[old] else None

    def propose(self, loop: Edge) -> None:
        loops = [loop]
        if abs(position(between(self.step(loop.start, loop.end), loop.step))) > BOLD:
            loops += [other for other in self._waiting if self._agree(loop, other)]
            self._waiting = [] if loops[1:] else [*self._waiting, loop]
            if not loops[1:]:
                return
        # A new loop pulls in full once. From then on it is doubted, so later evidence can outvote it.
        self.poses = optimise(self.poses, self.edges + [each._replace(doubtful=False) for each in loops])
        self.edges += loops
        self._slack += [TIED] * len(loops)

    def _agree(self, loop: Edge, other: Edge) -> bool:
        """Whether two loops, from different pieces, put the newest piece in the same place."""
        onward = self.step(other.end, loop.end)
        there = compose(compose(self.poses[other.start], other.step), onward)
        error = between(compose(self.poses[loop.start], loop.step), there)
        near = abs(position(error)) < 0.5 + DRIFT * abs(position(onward)) and abs(error[2]) < 0.06
        return loop.end != other.end and bool(near)
