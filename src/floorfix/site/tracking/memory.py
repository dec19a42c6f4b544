"""All that a tracker remembers, and its form as a short text that a client can carry."""

import base64
from math import nan
from typing import NamedTuple, Self

import numpy as np

from floorfix.core.errors import FloorfixError

MOST_PLACES = 32
FARTHEST = 1e13  # no number in a real state comes near this, and its square is still finite

# Positions and rates are complex numbers. A step moves a place by its rate times the step's drive: the rate
# is a velocity when the drive is the time taken, and the turn between two frames when the drive is odometry.
PLACE = np.dtype(
    [
        ("floor", "<i4"),
        ("weight", "<f8"),
        ("position", "<c16"),
        ("rate", "<c16"),
        ("variance", "<f8"),  # of the position, along each axis
        ("rate_variance", "<f8"),
        ("covariance", "<c16"),  # of the position and the rate
    ]
)


class Walk(NamedTuple):
    """The last capture of a walk, and the walk's habits. What is not known is NaN."""

    time: float = nan
    odometry: complex = complex(nan)
    seen: complex = complex(nan)  # where the last capture alone pointed
    pace: float = nan  # metres a second, or metres a capture when there are no times
    driven: bool = False  # whether the places' rates belong to odometry

    def anew(self) -> "Walk":
        return Walk(pace=self.pace)


_WALK = np.dtype(list(zip(Walk._fields, ["<f8", "<c16", "<c16", "<f8", "?"])))


class Memory(NamedTuple):
    walk: Walk = Walk()
    places: np.ndarray = np.empty(0, PLACE)

    def text(self) -> str:
        return base64.urlsafe_b64encode(
            np.array(tuple(self.walk), _WALK).tobytes() + self.places.tobytes()
        ).decode()

    @classmethod
    def parse(cls, text: str) -> Self:
        """Read what `text` wrote. It may have been through anybody's hands."""
        try:
            content = base64.b64decode(text, b"-_", validate=True)
            walk = Walk(*np.frombuffer(content, _WALK, 1)[0].tolist())
            places = np.frombuffer(content, PLACE, offset=_WALK.itemsize)
            if len(places) > MOST_PLACES or not _sound(walk, places):
                raise ValueError
        except (ValueError, TypeError):
            raise FloorfixError(
                "the tracking state is not one that floorfix gave; leave it out to begin anew"
            ) from None
        return cls(walk, places)


def _sound(walk: Walk, places: np.ndarray) -> bool:
    with np.errstate(all="ignore"):
        return bool(
            not (np.abs(np.array(walk)) > FARTHEST).any()
            and not walk.pace < 1e-3
            and all((abs(places[name]) <= FARTHEST).all() for name in PLACE.names or ())
            and all((places[name] > 1 / FARTHEST).all() for name in ("weight", "variance", "rate_variance"))
            and (abs(places["covariance"]) ** 2 <= 1.001 * places["variance"] * places["rate_variance"]).all()
        )
