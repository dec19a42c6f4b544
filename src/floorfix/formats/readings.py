"""A table of WiFi readings, one a row: `bssid, rssi, [age, frequency, ssid]`."""

import hashlib
import re

import numpy as np

from floorfix.core.arrays import Ints, Mask
from floorfix.core.errors import FloorfixError
from floorfix.core.scan import STRONGEST_DBM, WEAKEST_DBM, Scan, parse_address
from floorfix.formats.table import Table

OPT_OUT = "_nomap"  # an owner ends a network's name with this to keep it out of positioning
NUMBERED, NAMED = 0x02 << 40, 0x06 << 40  # made-up addresses, in ranges that no maker is given


def read_readings(table: Table) -> tuple[Scan, Mask]:
    """Return every row as one scan, and which of the rows may be used."""
    address = table.parse("bssid", parse_address, 0, required=True, dtype=np.int64)
    rssi = table.numbers("rssi", WEAKEST_DBM, STRONGEST_DBM, required=True, dtype=np.float32)
    age, frequency = (
        table.numbers(name, dtype=np.float32) if name in table else None for name in ("age", "frequency")
    )
    return Scan(address, rssi, age, frequency), ~table.parse("ssid", opted_out, False, dtype=bool)


def address_for(name: str) -> int:
    """Return an address, or a made-up one that is always the same for a name such as WAP007 or a hash."""
    try:
        return parse_address(name)
    except FloorfixError:
        if numbered := re.fullmatch(r"w?ap_?([0-9]{1,6})", name.lower()):
            return NUMBERED | (int(numbered[1]) - 1) % (1 << 24)
        return NAMED | int.from_bytes(hashlib.sha256(name.lower().encode()).digest()[:5])


def opted_out(network: str) -> bool:
    return network.strip().lower().endswith(OPT_OUT)


def take(scan: Scan, rows: Ints | Mask | slice) -> Scan:
    age, frequency = (None if values is None else values[rows] for values in (scan.age, scan.frequency))
    return Scan(scan.address[rows], scan.rssi[rows], age, frequency)
