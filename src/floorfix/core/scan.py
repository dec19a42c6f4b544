"""A WiFi scan, and the spellings of an access point's address."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache
from typing import Self

import numpy as np

from floorfix.core.arrays import Floats, Ints
from floorfix.core.errors import FloorfixError

WEAKEST_DBM = -130
STRONGEST_DBM = 0

_OCTETS = re.compile(r"[0-9a-f]{1,2}([:\- .][0-9a-f]{1,2}){5}")
_DIGITS = re.compile(r"[0-9a-f]{4}([.\-]?[0-9a-f]{4}){2}")


@lru_cache(maxsize=1 << 16)
def parse_address(text: str) -> int:
    """Return the 48-bit number of an address, whatever its case, separator or dropped zeros."""
    spelled = str(text).strip().lower()
    if _OCTETS.fullmatch(spelled):
        return int("".join(octet.zfill(2) for octet in re.split(r"[:\- .]", spelled)), 16)
    if _DIGITS.fullmatch(spelled):
        return int(re.sub(r"[.\-]", "", spelled), 16)
    raise FloorfixError(f"{text!r} is not an access point's address, such as 06:74:9c:2b:1a:27")


def format_address(address: int) -> str:
    return int(address).to_bytes(6).hex(":")


@dataclass(frozen=True, slots=True, eq=False)
class Scan:
    """One row a reading. An address may repeat, from several scans or a stale cache."""

    address: Ints  # (readings,) int64
    rssi: Floats  # (readings,) dBm
    age: Floats | None = None  # (readings,) seconds, NaN where unknown
    frequency: Floats | None = None  # (readings,) MHz, NaN where unknown

    @classmethod
    def of(cls, readings: Mapping[str, float]) -> Self:
        """Check and convert a mapping of address to dBm."""
        for address, rssi in readings.items():
            if not isinstance(rssi, int | float | np.number) or not WEAKEST_DBM <= rssi <= STRONGEST_DBM:
                raise FloorfixError(
                    f"the strength of {address} is {rssi!r}, "
                    f"not a number of dBm from {WEAKEST_DBM} to {STRONGEST_DBM}"
                )
        addresses = np.fromiter(map(parse_address, readings), np.int64, len(readings))
        return cls(addresses, np.fromiter(readings.values(), np.float32, len(readings)))

    def to_dict(self) -> dict[str, float]:
        return dict(zip(map(format_address, self.address), self.rssi.tolist()))

    def __len__(self) -> int:
        return len(self.address)
