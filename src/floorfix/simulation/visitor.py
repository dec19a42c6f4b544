"""Somebody who asks the way, with a phone that the survey never saw."""

from typing import NamedTuple

import numpy as np

from floorfix.core.arrays import Floats
from floorfix.core.capture import Capture
from floorfix.simulation.camera import Photographer, lens, lighting
from floorfix.simulation.storey import Storey
from floorfix.simulation.wifi import Network

PHONES = {  # the lens, and the dB by which the WiFi reads high
    "phone-a": (lens(320, 240, 24), -5.0),
    "phone-b": (lens(320, 240, 26), 0.0),
    "phone-c": (lens(320, 240, 28), 4.0),
    "phone-d": (lens(240, 320, 24), -2.0),
}
HAND_HEIGHT = (1.25, 1.65)  # metres


class Visitor(NamedTuple):
    phone: str
    network: Network
    photos: int = 1  # in each capture, clockwise at even turns

    def capture(
        self, name: str, storey: Storey, xy: Floats, heading: float, random: np.random.Generator
    ) -> Capture:
        (camera, offset), (x, y) = PHONES[self.phone], xy
        eye, light = np.array([x, y, random.uniform(*HAND_HEIGHT)]), lighting(storey.layout, random)
        scan = self.network.scan(storey.number, xy, random, offset)
        hand = Photographer(camera, tilt=4, shake=3, noise=5, crowd=0.25)
        turns = heading - np.linspace(0, 360, self.photos, endpoint=False)
        views = tuple(hand.shoot(storey, eye, turn, light, random) for turn in turns)
        return Capture(name, storey.number, x, y, storey.height(x), heading, views, scan, device=self.phone)
