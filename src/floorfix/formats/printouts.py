"""What the WiFi scanners of Linux, Windows and macOS print."""

import re
from collections.abc import Iterator
from math import nan
from typing import NamedTuple

_ADDRESS = r"(?:[0-9a-fA-F]{1,2}[:-]){5}[0-9a-fA-F]{1,2}"
_NUMBER = r"(-?\d+(?:\.\d+)?)"
_BARE = re.compile(r"[0-9]{1,3}")
_CHANNELS = {*range(1, 15), *range(36, 65, 4)}


class Heard(NamedTuple):
    """One access point. What the scanner did not print is empty or NaN."""

    address: str
    rssi: float  # dBm
    network: str = ""
    age: float = nan  # seconds
    frequency: float = nan  # MHz


def percent_to_dbm(percent: float, full: float = -50) -> float:
    """Quality is linear from -100 dBm up to `full`: -50 on Windows, -40 in NetworkManager."""
    return -100 + (full + 100) * percent / 100


def parse_printout(text: str) -> list[Heard]:
    """Return the access points in whichever scanner's output this is; none if it is no scanner's."""
    for parse in (_iw, _iwlist, _netsh, _airport, _nmcli):
        if heard := list(parse(text)):
            return heard
    return []


def _find(pattern: str, text: str) -> str:
    return match[1] if (match := re.search(pattern, text, re.MULTILINE)) else ""


def _number(pattern: str, text: str) -> float:
    return float(_find(pattern, text) or nan)


def _blocks(start: str, text: str) -> Iterator[tuple[str, str]]:
    """Yield the group that each match of `start` captures, and the text from there to the next match."""
    parts = re.split(start, text, flags=re.MULTILINE)
    return zip(parts[1::2], parts[2::2])


def _level(label: str, block: str) -> float:
    """Some Linux drivers print a share, such as 60/100, in place of dBm."""
    if share := re.search(rf"{label} ?{_NUMBER}/([1-9]\d*)", block):
        return percent_to_dbm(100 * float(share[1]) / float(share[2]))
    return _number(rf"{label} ?{_NUMBER} ?dBm", block)


def _iw(text: str) -> Iterator[Heard]:
    for address, block in _blocks(rf"^[ \t]*BSS ({_ADDRESS})", text):
        network, age = _find(r"^[ \t]+SSID: (.*)", block), _number(r"last seen: (\d+) ms ago", block) / 1000
        yield Heard(address, _level("signal:", block), network, age, _number(rf"freq: {_NUMBER}", block))


def _iwlist(text: str) -> Iterator[Heard]:
    for address, block in _blocks(rf"Cell \d+ - Address: ({_ADDRESS})", text):
        network, age = _find(r'ESSID:"(.*)"', block), _number(r"Last beacon: (\d+)ms ago", block) / 1000
        frequency = 1000 * _number(rf"Frequency[:=]{_NUMBER} GHz", block)
        yield Heard(address, _level("Signal level[=:]", block), network, age, frequency)


def _netsh(text: str) -> Iterator[Heard]:
    """Only `SSID`, `BSSID` and the percent sign are the same in every language."""
    for network, points in _blocks(r"^[ \t]*SSID \d+\W?[:：](.*)", text):
        blocks = list(_blocks(rf"BSSID \d+[^\w:\n]*[:：] *({_ADDRESS})", points))
        for address, block in blocks or [("", points)]:
            percent = _find(r"[:：]\s*(\d+\W?%|%\d+)", block)  # Turkish puts the sign first
            yield Heard(address, percent_to_dbm(_number(r"(\d+)", percent)), network)


def _airport(text: str) -> Iterator[Heard]:
    if re.search(r"SSID +BSSID +RSSI +CHANNEL", text):
        for line in text.splitlines():
            if row := re.search(rf"(?:^| )(?:({_ADDRESS}) +)?(-\d+) +\d[\d,+-]* +[YN] ", line):
                yield Heard(row[1] or "", float(row[2]), line[: row.start()])


def _nmcli(text: str) -> Iterator[Heard]:
    records = [fields for fields in _nmcli_records(text) if any(map(_BARE.fullmatch, fields))]
    numbers = [[int(field) for field in reversed(fields) if _BARE.fullmatch(field)] for fields in records]
    # Users choose the fields and their order, and terse output has no header. Of the columns of numbers,
    # the signal is one that is not all channels, then one that nmcli sorted by, then the last.
    columns = [column for column in zip(*numbers) if max(column) <= 100]
    signals = max(columns, key=lambda c: (not set(c) <= _CHANNELS, list(c) == sorted(c)[::-1]), default=())
    for fields, signal in zip(records, signals):
        address = next((field for field in reversed(fields) if re.fullmatch(_ADDRESS, field)), "")
        network = next((field for field in fields if field.lower().endswith("_nomap")), "")
        frequency = _number(r"\b(\d{4}) MHz", " ".join(fields))
        yield Heard(address, percent_to_dbm(signal, -40), network, nan, frequency)


def _nmcli_records(text: str) -> Iterator[list[str]]:
    """Yield each access point's fields, from the terse, the multiline or the tabular form."""
    if "\\:" in text:
        for line in text.splitlines():
            yield [re.sub(r"\\(.)", r"\1", field) for field in re.findall(r"(?:\\.|[^:\\])+", line)]
    elif re.search(r"^B?SSID: ", text, re.MULTILINE):
        pairs = re.findall(r"^([A-Z-]+): *(.*?) *$", text, re.MULTILINE)
        size = len(dict(pairs))
        yield from ([value for _, value in pairs[at : at + size]] for at in range(0, len(pairs), size))
    elif header := re.search(r"^(?=.*\bB?SSID\b).*\b(SIGNAL|SEÑAL|SINAL|SEGNALE)\b.*", text, re.MULTILINE):
        yield from (re.split(r" {2,}", line.strip()) for line in text[header.end() :].splitlines())
