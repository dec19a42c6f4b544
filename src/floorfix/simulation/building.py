"""A simulated building, and the surveys and queries that people make in it."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise

import numpy as np

from floorfix.core.arrays import Floats
from floorfix.core.capture import Capture, positions
from floorfix.core.floor import Georeference
from floorfix.core.progress import progress
from floorfix.core.survey import Link, Survey
from floorfix.simulation.camera import Photographer, lens, lighting
from floorfix.simulation.drawing import draw_floor
from floorfix.simulation.interior import fit_out
from floorfix.simulation.layout import CELL, Layout
from floorfix.simulation.presets import Design
from floorfix.simulation.storey import Storey
from floorfix.simulation.visitor import PHONES, Visitor
from floorfix.simulation.wifi import Network

NAME, NOWHERE = "Simulated office", Georeference(0, 0)
SURVEYOR = Photographer(lens(320, 240, 20, mount_height=1.4), tilt=1, shake=1, noise=2, crowd=0.05)
SURVEY_VIEWS, SURVEY_SWEEPS = 4, 3
ELBOW_ROOM = 0.35  # metres that people keep from walls and furniture
SHORTEST_VIEW = 1.5  # metres: nobody asks the way with a photo of a wall at arm's length
WIFI, SURVEY, QUERIES, ROBOT, WALK, SAMPLE = range(1, 7)  # independent streams of chance


class Building:
    def __init__(self, design: Design, seed: int = 0) -> None:
        self.design, self.seed = design, seed
        self.layout = Layout(design.width, design.depth)
        random = self.random(WIFI)
        self.network = Network.install(self.layout, design.floors, design.access_points, random)
        self.later_network = self.network.aged(design.turnover, random)

    def random(self, *stream: int) -> np.random.Generator:
        return np.random.default_rng([self.seed, *stream])

    def storey(self, floor: int) -> Storey:
        return Storey(self.layout, floor, fit_out(self.layout, floor, self.design.variety, self.seed))

    def survey(self, *, photos: bool = True) -> Survey:
        """Stand at each point of a grid, scan three times and take four photos. The positions are exact."""
        captures, floors = [], {}
        for storey in map(self.storey, progress(range(self.design.floors), "Surveying floors")):
            captures += label(list(self._survey(storey, photos)), storey)
            floors[storey.number] = replace(draw_floor(storey), occupancy=storey.occupancy())
        return Survey(captures, floors, {"surveyor": SURVEYOR.camera}, links(captures), NAME, NOWHERE)

    def queries(self, *, photos: bool = True, network: Network | None = None) -> list[Capture]:
        """Visitors come later, with their own phones, stand anywhere and face any way."""
        floors = np.arange(self.design.queries) % self.design.floors
        return [
            self._query(storey, int(number), photos, network or self.later_network)
            for storey in map(self.storey, progress(np.unique(floors).tolist(), "Visiting floors"))
            for number in np.flatnonzero(floors == storey.number)
        ]

    def _survey(self, storey: Storey, photos: bool) -> Iterator[Capture]:
        random = self.random(SURVEY, storey.number)
        shots, light = random.spawn(1)[0], lighting(self.layout, random)
        for number, spot in enumerate(self._spots(storey)):
            x, y = xy = spot + random.uniform(-0.1, 0.1, 2)
            heading, eye = random.uniform(-180, 180), np.array([x, y, SURVEYOR.camera.mount_height])
            turns = heading - np.arange(SURVEY_VIEWS * photos) * 360 / SURVEY_VIEWS
            views = tuple(SURVEYOR.shoot(storey, eye, turn, light, shots) for turn in turns)
            scan = self.network.scan(storey.number, xy, random, sweeps=SURVEY_SWEEPS)
            name = f"f{storey.number}-{number:03}"
            yield Capture(
                name, storey.number, x, y, storey.height(x), heading, views, scan, device="surveyor"
            )

    def _spots(self, storey: Storey) -> Floats:
        """One free spot in each square of the grid. A coarse grid's own centres could miss every corridor."""
        step = min(self.design.spacing, CELL)
        axes = (np.arange(step / 2, side, step) for side in self.layout.size)
        grid = np.stack(np.meshgrid(*axes), axis=-1).reshape(-1, 2)
        free = grid[storey.clearance(grid) > ELBOW_ROOM]
        return free[np.sort(np.unique(free // self.design.spacing, axis=0, return_index=True)[1])]

    def _query(self, storey: Storey, number: int, photos: bool, network: Network) -> Capture:
        random = self.random(QUERIES, number)
        phone = str(random.choice(list(PHONES)))
        xy, headings = self._standpoint(storey, random), random.uniform(-180, 180, 32)
        heading = headings[np.argmax(storey.ranges(xy, headings) > SHORTEST_VIEW)]
        visitor = Visitor(phone, network, self.design.query_photos * photos)
        return visitor.capture(f"q{number:03}", storey, xy, heading, random)

    def _standpoint(self, storey: Storey, random: np.random.Generator) -> Floats:
        while storey.clearance(xy := random.uniform(0, self.layout.size)) < ELBOW_ROOM:
            pass
        return xy


def label(captures: list[Capture], storey: Storey) -> list[Capture]:
    """Name each of a floor's places at the nearest capture that has no name yet."""
    xy, names = positions(captures)[1], dict[int, str]()
    for name, place in list(storey.places.items())[: len(captures)]:
        distance = np.linalg.norm(xy - place, axis=1)
        distance[list(names)] = np.inf
        names[int(distance.argmin())] = name
    return [replace(capture, label=names.get(index, "")) for index, capture in enumerate(captures)]


def links(captures: list[Capture]) -> list[Link]:
    """Join each floor to the next, by the stairs and by the lift."""
    return [
        Link(below.id, above.id, kind)
        for kind in ("stairs", "lift")
        for below, above in pairwise(capture for capture in captures if capture.label.lower() == kind)
    ]
