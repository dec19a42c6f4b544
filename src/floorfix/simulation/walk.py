"""Queries that form one walk: to the lift, up one floor, and away from it."""

from dataclasses import replace

import numpy as np

from floorfix.core.arrays import Floats
from floorfix.core.capture import Capture, Odometry
from floorfix.simulation.building import ELBOW_ROOM, WALK, Building
from floorfix.simulation.storey import Storey
from floorfix.simulation.visitor import Visitor
from floorfix.slam.plan import plan_route

STRIDE, PACE = 2.0, 2.0  # metres and seconds between captures
STEPS = 15  # captures on each floor
RIDE = 20.0  # seconds in the lift
ROAMING = 4.5  # metres between the points that the walk passes
STRIDE_NOISE, TURN_NOISE = 0.1, 0.05  # of the step counter: relative, and radians at each capture


def walk(building: Building) -> list[Capture]:
    random, visitor = building.random(WALK), Visitor("phone-b", building.later_network)
    storeys = building.storey(0), building.storey(min(1, building.design.floors - 1))
    legs = _from_lift(storeys[0])[::-1], _from_lift(storeys[1])
    path, leg = np.concatenate(legs), np.repeat([0, 1], [len(each) for each in legs])
    headings = np.angle(np.concatenate([np.gradient(each) for each in legs]))
    times = np.arange(len(path)) * PACE + leg * RIDE
    captures = []
    for step, odometry in enumerate(_reckon(path, headings, random)):
        xy, heading = np.array([path[step].real, path[step].imag]), np.degrees(headings[step])
        capture = visitor.capture(f"w{step:02}", storeys[leg[step]], xy, heading, random)
        captures.append(replace(capture, time=times[step], walk="visit", odometry=odometry))
    return captures


def _from_lift(storey: Storey) -> np.ndarray:
    """Return positions a stride apart along a way from the lift, as complex numbers."""
    corners = plan_route(storey.occupancy(), ROAMING, ELBOW_ROOM, storey.places["Lift"]).path @ (1, 1j)
    along = np.r_[0, abs(np.diff(corners)).cumsum()]
    return np.interp(np.arange(0, along[-1], STRIDE)[:STEPS], along, corners)


def _reckon(path: np.ndarray, headings: Floats, random: np.random.Generator) -> list[Odometry]:
    """Return the poses by dead reckoning, which start at 0 and drift."""
    twist = np.r_[-headings[0], random.normal(0, TURN_NOISE, len(path) - 1)].cumsum()
    steps = np.diff(path, prepend=path[0]) * random.normal(1, STRIDE_NOISE, len(path)) * np.exp(1j * twist)
    return [
        Odometry(at.real, at.imag, turn) for at, turn in zip(steps.cumsum(), np.degrees(headings + twist))
    ]
