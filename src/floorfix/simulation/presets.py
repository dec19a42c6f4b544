"""What can be chosen about a simulated building, and the named choices."""

from dataclasses import dataclass

from floorfix.core.errors import FloorfixError

LIMITS = {
    "floors": (1, 100),
    "width": (22.5, 300),
    "depth": (16.5, 300),
    "access_points": (1, 10_000),
    "spacing": (0.5, 10),
    "queries": (1, 100_000),
    "query_photos": (1, 8),
}


@dataclass(frozen=True, slots=True)
class Design:
    floors: int = 3
    width: float = 25.5  # metres along x
    depth: float = 18.0  # metres along y
    variety: float = 0.6  # the share of the wall bays that each floor fits out in its own way
    access_points: int = 18
    turnover: float = 0.1  # the share of the access points that are moved or replaced after the survey
    spacing: float = 1.5  # metres between survey spots
    queries: int = 200
    query_photos: int = 1

    def __post_init__(self) -> None:
        for name, (least, most) in LIMITS.items():
            if not least <= (value := getattr(self, name)) <= most:
                raise FloorfixError(f"{name.replace('_', ' ')} is {value}, not from {least} to {most}")


PRESETS = {
    "small": Design(width=22.5, depth=16.5, access_points=12, queries=60),
    "office": Design(floors=4, width=45.0, depth=21.0, access_points=40, queries=400),
    "hard": Design(floors=6, variety=0.2, access_points=5, turnover=0.0, queries=300),
}
