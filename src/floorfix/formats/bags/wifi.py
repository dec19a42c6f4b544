"""WiFi scans. ROS has no message for them, so any will do that holds addresses and strengths."""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import fields, is_dataclass
from math import nan
from numbers import Real
from typing import Any, NamedTuple

import numpy as np

from floorfix.core.arrays import Floats
from floorfix.core.errors import FloorfixError
from floorfix.core.progress import log
from floorfix.core.scan import WEAKEST_DBM, Scan, parse_address
from floorfix.formats.bags.bag import NONE, Bag, Message
from floorfix.formats.printouts import percent_to_dbm
from floorfix.formats.readings import opted_out
from floorfix.formats.scans import PLACEHOLDERS, parse_scan

# What the fields are called, the most telling name first.
ADDRESS = ("bssid", r"(^|_)mac(s|_|addr|$)", "addr", r"^(ap|access_?point)s?$")
STRENGTH = (
    r"(rss|signal|level).*dbm|^dbm",
    "rss",
    "signal(?!.*noise)",
    "strength",
    "^levels?$",
    "quality",
    "power$",
)
NETWORK, FREQUENCY = (r"^e?ssids?$",), ("freq",)
WIFI_NAME = re.compile("wi_?-?fi|wlan|wireless|rssi|access_?point", re.IGNORECASE)
OTHER_RADIO = re.compile(r"bluetooth|beacon|uwb|zigbee|(^|[/_])ble([/_]|$)", re.IGNORECASE)
UNITS = ("dbm", "percent")
BURST = 1.0  # seconds within which messages of one access point each are a single scan
FEWEST_REPEATED = 5  # readings: this many are never all the same twice, unless from the driver's cache


class Heard(NamedTuple):
    recorded: float
    stamp: float
    frame: str
    scan: Scan


def read_wifi(bag: Bag, options: Mapping[str, str]) -> list[Heard]:
    if not (topic := _topic(bag, options)):
        return []
    groups: list[tuple[Message, list[tuple[int, float, float]]]] = []
    for message in bag.messages(topic):
        readings = list(_readings(message.body, options))
        same_burst = groups and len(readings) == 1 and message.recorded - groups[-1][0].recorded < BURST
        if same_burst and all(readings[0][0] != address for address, *_ in groups[-1][1]):
            groups[-1][1].extend(readings)
        elif readings and not (len(readings) >= FEWEST_REPEATED and groups and readings == groups[-1][1]):
            groups.append((message, readings))
    if not groups:
        problem = f"{bag.name}: {topic} holds no addresses with strengths; {_fields_hint(bag, topic)}"
        if options.keys() & {"wifi", "wifi-address", "wifi-strength"}:
            raise FloorfixError(problem)
        log.warning("%s", problem)
        return []
    strengths = np.array([strength for _, readings in groups for _, strength, _ in readings])
    percent = _is_percent(strengths, options.get("wifi-unit", "").lower(), f"{bag.name}: {topic}")
    log.info("%s: wifi %s, in %s", bag.name, topic, "percent" if percent else "dBm")
    heard = [
        Heard(each.recorded, each.stamp, each.frame, _scan(readings, percent)) for each, readings in groups
    ]
    return [each for each in heard if each.scan]


def _topic(bag: Bag, options: Mapping[str, str]) -> str:
    if (given := options.get("wifi")) == NONE:
        return ""
    if given:
        offered = [bag.named("wifi", given, sorted(bag.topics))]
    else:
        topics = {topic: f"{topic} {kind}" for topic, kind in bag.topics.items()}
        custom = [t for t, name in topics.items() if WIFI_NAME.search(name) or not OTHER_RADIO.search(name)]
        offered = [topic for topic in custom if _could_hold(bag, bag.topics[topic], options)]
        offered = offered or [topic for topic, name in topics.items() if WIFI_NAME.search(name)][:1]
    if len(offered) > 1:
        raise FloorfixError(
            f"{bag.name} has several WiFi topics: {', '.join(offered)}; choose with --set wifi=TOPIC"
        )
    if offered and bag.topics[offered[0]] not in bag.types:
        raise FloorfixError(
            f"{bag.name} does not describe {bag.topics[offered[0]]}, the type of {offered[0]}; give "
            "its package's folder with --set messages=FOLDER, or do without it with --set wifi=none"
        )
    return "".join(offered)


def _field_names(bag: Bag, kind: str) -> list[str]:
    """Of a message type and of those inside it."""
    names = []
    for name, (_, detail) in bag.types[kind][1] if kind in bag.types else ():
        inner = detail[0][1] if isinstance(detail[0], tuple) else detail  # an array's items
        names += [name, *(_field_names(bag, inner) if isinstance(inner, str) and name != "header" else ())]
    return names


def _fields_hint(bag: Bag, topic: str) -> str:
    names = ", ".join(_field_names(bag, bag.topics[topic]))
    return f"name two of its fields ({names}) with --set wifi-address=FIELD --set wifi-strength=FIELD"


def _could_hold(bag: Bag, kind: str, options: Mapping[str, str]) -> bool:
    return all(_columns(_field_names(bag, kind), options)[:2])


def _columns(names: Sequence[str], options: Mapping[str, str]) -> list[str]:
    """The fields with the address, the strength, the network's name and the frequency; empty where none."""
    wanted = [
        (f"^{re.escape(options[option].rpartition('.')[2])}$",) if option in options else usual
        for option, usual in (("wifi-address", ADDRESS), ("wifi-strength", STRENGTH))
    ]
    return [
        next((name for pattern in patterns for name in names if re.search(pattern, name, re.IGNORECASE)), "")
        for patterns in (*wanted, NETWORK, FREQUENCY)
    ]


def _readings(body: Any, options: Mapping[str, str]) -> Iterator[tuple[int, float, float]]:
    """Address, strength and frequency, from records at any depth, from parallel arrays, or from text."""
    if isinstance(getattr(body, "data", None), str):
        with suppress(FloorfixError):
            scan = parse_scan(body.data)
            frequency = np.zeros(len(scan)) if scan.frequency is None else np.nan_to_num(scan.frequency)
            yield from zip(scan.address.tolist(), scan.rssi.tolist(), frequency.tolist())
        return
    values = {field.name: getattr(body, field.name) for field in fields(body) if field.name != "header"}
    for value in values.values():
        for inner in filter(is_dataclass, value if isinstance(value, list) else [value]):
            yield from _readings(inner, options)
    plain = [name for name, value in values.items() if not is_dataclass(value)]
    columns: list[Any] = [values.get(name) for name in _columns(plain, options)]
    if columns[0] is None or columns[1] is None:
        return
    count = len(columns[1]) if np.ndim(columns[1]) else None
    if count is None:
        columns, count = [[column] for column in columns], 1
    columns = [each if np.ndim(each) and len(each) == count else [None] * count for each in columns]
    for address, strength, network, frequency in zip(*columns):
        with suppress(FloorfixError, TypeError, ValueError):  # an empty slot
            if (number := _address(address)) not in PLACEHOLDERS and not opted_out(str(network)):
                yield (
                    number,
                    float(strength),
                    float(frequency) if isinstance(frequency, Real) else 0,
                )


def _address(value: Any) -> int:
    if isinstance(value, np.ndarray):
        return parse_address(value.tobytes().hex())
    return parse_address(f"{value:012x}" if isinstance(value, int | np.integer) else value)


def _is_percent(strengths: Floats, unit: str, source: str) -> bool:
    if unit and unit not in UNITS:
        raise FloorfixError(f"wifi-unit={unit}: choose from {', '.join(UNITS)}")
    if unit or np.nanmedian(strengths) <= 0:
        return unit == "percent"
    if np.nanmax(strengths) > 100:
        raise FloorfixError(
            f"{source}: strengths up to {np.nanmax(strengths):g} are neither dBm nor percent; name another "
            "field with --set wifi-strength=FIELD, or say --set wifi-unit=dbm if they only lack the minus"
        )
    return True


def _scan(readings: Sequence[tuple[int, float, float]], percent: bool) -> Scan:
    address, strength, frequency = map(np.array, zip(*readings))
    rssi = np.vectorize(percent_to_dbm)(strength.clip(0, 100)) if percent else -abs(strength)
    usable = (rssi >= WEAKEST_DBM) & (rssi < 0)
    # GHz, MHz, kHz or Hz: every WiFi band has four digits in MHz.
    megahertz = np.where(frequency > 0, frequency, nan)
    megahertz *= 1000 ** np.round(np.log10(4000 / megahertz) / 3)
    known = None if np.isnan(megahertz).all() else megahertz[usable].round().astype(np.float32)
    return Scan(address[usable], rssi[usable].astype(np.float32), None, known)
