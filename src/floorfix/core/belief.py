"""Where a query may be: the one form in which signals, methods and the tracker answer."""

from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np

from floorfix.core.arrays import Floats, Ints, Mask
from floorfix.core.capture import Capture


@dataclass(frozen=True, slots=True, eq=False)
class Belief:
    """A weighted set of places, each a round Gaussian on one floor. A few dozen places are plenty."""

    floor: Ints  # (places,)
    xy: Floats  # (places, 2) metres
    spread: Floats  # (places,) standard deviation along each axis, in metres
    weight: Floats  # (places,) sums to 1
    heading: Floats | None = None  # (places,) degrees, NaN where unknown
    basis: str = ""  # the kind of evidence, such as "wifi"; each kind is calibrated apart
    doubt: float = 0.01  # the chance that the evidence misleads, and the query is at none of these places
    reason: str = ""  # set when the evidence does not place the query; any places are then a best guess
    matches: tuple[str, ...] = ()  # ids of the most alike survey captures, best first

    @classmethod
    def unknown(cls, reason: str) -> Self:
        return cls(np.empty(0, int), np.empty((0, 2)), np.empty(0), np.empty(0), doubt=1.0, reason=reason)

    def __len__(self) -> int:
        return len(self.weight)

    def only(self, places: Ints | Mask) -> Self:
        weight = self.weight[places]
        return replace(
            self,
            floor=self.floor[places],
            xy=self.xy[places],
            spread=self.spread[places],
            weight=weight / weight.sum(),
            heading=None if self.heading is None else self.heading[places],
        )

    def thinned(self, count: int) -> Self:
        """Keep about `count` places: the heavy ones as they are, and an even sample of the rest."""
        if len(self) <= count:
            return self
        order = np.argsort(-self.weight, kind="stable")
        heavy, light = order[: count // 2], order[count // 2 :]
        held = self.weight[light].cumsum()
        step = held[-1] / (count - len(heavy))
        weight = np.zeros(len(self))
        weight[heavy] = self.weight[heavy]
        np.add.at(weight, light[held.searchsorted((np.arange(count - len(heavy)) + 0.5) * step)], step)
        return replace(self, weight=weight).only(weight > 0)

    def density(self, floor: Ints, xy: Floats, blur: Floats | float = 0.0) -> Floats:
        """Return the probability per square metre at (n,) floors and (n, 2) positions, each `blur` wide."""
        variance = self.spread**2 + np.reshape(blur, (-1, 1)) ** 2
        squared = (xy[:, :1] - self.xy[:, 0]) ** 2 + (xy[:, 1:] - self.xy[:, 1]) ** 2
        each = np.exp(-squared / (2 * variance)) / (2 * np.pi * variance)
        return (each * (floor[:, None] == self.floor)) @ self.weight


class Trial(NamedTuple):
    """A survey capture, and what a method believed about it when it was held out."""

    truth: Capture
    belief: Belief
