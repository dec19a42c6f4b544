"""One WiFi scan, as JSON, as a table, or as a scanner printed it."""

import json
from collections.abc import Mapping, Sequence
from math import isnan, nan
from pathlib import Path
from typing import Any

import numpy as np

from floorfix.core.errors import FloorfixError
from floorfix.core.scan import STRONGEST_DBM, WEAKEST_DBM, Scan, parse_address
from floorfix.formats.grid import find_header
from floorfix.formats.printouts import Heard, parse_printout
from floorfix.formats.readings import opted_out, read_readings, take
from floorfix.formats.table import LARGEST, Table
from floorfix.formats.text import MEGABYTE, read_bytes

MAX_SCAN_BYTES = 8 * MEGABYTE  # `iw` prints about 3 kB for each access point
PLACEHOLDERS = (0, 0x020000000000)  # what systems report in place of an address that they hide
COLUMNS = ("bssid", "rssi")


def read_scan(path: Path) -> Scan:
    # A console prints the networks' names in its own code page; all that is read from them is `_nomap`.
    content = read_bytes(path, MAX_SCAN_BYTES)
    return parse_scan(content.decode(json.detect_encoding(content), "replace"), str(path))


def parse_scan(text: str, source: str = "scan") -> Scan:
    if text.lstrip()[:1] in ("{", "["):
        try:
            body = json.loads(text)
        except (ValueError, RecursionError) as error:
            raise FloorfixError(f"{source} is not valid JSON: {error}") from error
        return _from_json(body, source)
    text = text.replace("\r\n", "\n").replace("\r", "\n")
    header = find_header(text, lambda names: len(set(COLUMNS) & set(names)))
    if set(COLUMNS) <= set(header.names):
        table = Table(text, source, COLUMNS)
        scan, usable = read_readings(table)
        table.check()
        return take(scan, usable)
    if heard := parse_printout(text.replace("\u00a0", " ")):
        return _scan(heard, source)
    raise FloorfixError(
        f"{source} holds no WiFi scan: expected a JSON object of address to dBm, a bssid,rssi table, "
        f"or what iw, iwlist, nmcli, netsh, airport or Termux prints; it starts {text.strip()[:80]!r}"
    )


def from_geolocation(body: Mapping[str, Any], source: str = "wifiAccessPoints") -> Scan:
    """Read a Geolocation API request. An access point that comes without a strength is left out."""
    return _from_json(body.get("wifiAccessPoints") or [], source)


def _from_json(body: Any, source: str) -> Scan:
    if isinstance(body, dict) and "wifiAccessPoints" in body:
        return from_geolocation(body, source)
    if isinstance(body, dict):
        if refusal := body.get("API_ERROR") or body.get("error"):  # Termux, when location is switched off
            raise FloorfixError(f"{source}: the scanner reported: {refusal}")
        body = [{"bssid": address, "rssi": rssi} for address, rssi in body.items()]
    if not isinstance(body, list) or not all(isinstance(point, dict) for point in body):
        raise FloorfixError(f"{source}: expected a list of objects, one for each access point")
    heard = [
        Heard(
            str(point.get("bssid") or point.get("macAddress") or ""),
            _number(point, source, "rssi", "signalStrength"),
            str(point.get("ssid", "")),
            _number(point, source, "age") / (1000 if "macAddress" in point else 1),
            _number(point, source, "frequency", "frequency_mhz"),
        )
        for point in body
    ]
    return _scan(heard, source)


def _number(point: dict[str, Any], source: str, *names: str) -> float:
    value = next((point[name] for name in names if point.get(name) is not None), nan)
    try:
        if not abs(number := float(str(value))) > LARGEST:
            return number
    except ValueError:
        pass
    raise FloorfixError(f"{source}: {names[0]} {str(value)[:80]!r} is not a usable number")


def _scan(heard: Sequence[Heard], source: str) -> Scan:
    try:
        addresses = np.array([parse_address(point.address or "0" * 12) for point in heard], np.int64)
    except FloorfixError as error:
        raise FloorfixError(f"{source}: {error}") from error
    if heard and np.isin(addresses, PLACEHOLDERS).all() and (len(heard) > 1 or not addresses[0]):
        raise FloorfixError(
            f"{source}: the system has hidden the access points' addresses; give the scanner permission "
            "to use your location, or ask it for BSSIDs (netsh: mode=bssid)"
        )
    for point in heard:
        if not (isnan(point.rssi) or WEAKEST_DBM <= point.rssi <= STRONGEST_DBM):
            raise FloorfixError(
                f"{source}: the strength of {point.address} is {point.rssi:g}, "
                f"not a number of dBm from {WEAKEST_DBM} to {STRONGEST_DBM}"
            )
    rssi, age, frequency = (
        np.array([(p.rssi, p.age, p.frequency) for p in heard], np.float32).reshape(-1, 3).T
    )
    if heard and np.isnan(rssi).all():
        raise FloorfixError(f"{source}: no access point comes with its strength in dBm")
    usable = (addresses != 0) & ~np.isnan(rssi) & np.array([not opted_out(p.network) for p in heard], bool)
    optional = (None if np.isnan(values).all() else values for values in (age, frequency))
    return take(Scan(addresses, rssi, *optional), usable)
