"""Access points, and what a receiver hears of them."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from floorfix.core.arrays import Floats, Ints
from floorfix.core.scan import Scan
from floorfix.simulation.layout import CEILING, STOREY, Layout

AT_ONE_METRE = -32.0  # dBm
LOSS_PER_DECADE = 22.0  # dB for ten times the distance
WALL_LOSS = 3.0  # dB
FIRST_SLAB_LOSS, NEXT_SLAB_LOSS = 8.0, 4.0  # dB; later floors cost less, as the signal leaks round them
SHADOWING, SHADOW_SIZE = 4.0, 4.0  # standard deviation in dB, and the metres over which it changes
FADING = 4.0  # standard deviation in dB, from one reading to the next
SENSITIVITY = -92.0  # dBm
MISSED = 0.05  # the share of audible access points that a scan skips
WAVES = 32  # plane waves that add up to the shadowing
PATH_SAMPLES = 64  # points along a path at which walls are counted
LOCAL_ADDRESS = 0x02 << 40  # the bit that no maker's address has


@dataclass(frozen=True, slots=True, eq=False)
class Network:
    layout: Layout
    address: Ints  # (access points,)
    floor: Ints  # (access points,)
    xy: Floats  # (access points, 2) metres
    waves: Floats  # (access points, WAVES, 4): radians per metre along x and y, per floor, and the phase

    @classmethod
    def install(cls, layout: Layout, floors: int, count: int, random: np.random.Generator) -> Self:
        """Spread access points evenly over the floors, anywhere on each."""
        waves = random.normal(0, (1 / SHADOW_SIZE, 1 / SHADOW_SIZE, 1, 100), (count, WAVES, 4))
        floor = ((np.arange(count) + 0.5) * floors / count).astype(int)
        address = LOCAL_ADDRESS + random.choice(1 << 40, count, replace=False)
        return cls(layout, address, floor, random.uniform(0, layout.size, (count, 2)), waves)

    def moved(self, which: Ints, random: np.random.Generator) -> Self:
        """Carry some access points to the far side of the building, on the floor of any other."""
        floor, xy = self.floor.copy(), self.xy.copy()
        floor[which] = random.choice(self.floor, len(which))
        xy[which] = (xy[which] + self.layout.size / 2) % self.layout.size
        return replace(self, floor=floor, xy=xy)

    def aged(self, share: float, random: np.random.Generator) -> Self:
        """Change a share of the access points: half get a new address, and half are moved."""
        changed = random.choice(len(self.address), round(share * len(self.address)), replace=False)
        address = self.address.copy()
        address[changed[::2]] = LOCAL_ADDRESS + random.integers(1 << 40, size=len(changed[::2]))
        return replace(self, address=address).moved(changed[1::2], random)

    def strengths(self, floor: int, xy: Floats) -> Floats:
        """Return each access point's mean dBm at one position."""
        slabs = abs(self.floor - floor)
        drop = (self.floor - floor) * STOREY + CEILING / 2
        distance = np.hypot(np.linalg.norm(self.xy - xy, axis=1), drop)
        zones = self.layout.zone(np.linspace(self.xy, xy, PATH_SAMPLES))
        walls = (zones[1:] != zones[:-1]).sum(axis=0)
        slab_loss = np.where(slabs, FIRST_SLAB_LOSS + NEXT_SLAB_LOSS * (slabs - 1), 0)
        shadow = SHADOWING * np.sqrt(2 / WAVES) * np.cos(self.waves @ (*xy, floor, 1)).sum(axis=1)
        return AT_ONE_METRE - LOSS_PER_DECADE * np.log10(distance) - WALL_LOSS * walls - slab_loss + shadow

    def scan(
        self, floor: int, xy: Floats, random: np.random.Generator, offset: float = 0.0, sweeps: int = 1
    ) -> Scan:
        """Listen `sweeps` times, with a receiver that reads `offset` dB high."""
        rssi = random.normal(self.strengths(floor, xy) + offset, FADING, (sweeps, len(self.address)))
        heard = (rssi > SENSITIVITY) & (random.random(rssi.shape) > MISSED)
        return Scan(np.broadcast_to(self.address, rssi.shape)[heard], rssi[heard].round().astype(np.float32))
