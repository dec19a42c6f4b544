"""A WiFi scan by this machine, through whichever scanner its system has."""

import shutil
import subprocess
from pathlib import Path

from floorfix.core.errors import FloorfixError
from floorfix.core.scan import Scan
from floorfix.formats.scans import parse_scan

SCANNERS = (
    "termux-wifi-scaninfo",
    "nmcli --terse --fields BSSID,SSID,FREQ,SIGNAL device wifi list --rescan yes",
    "netsh wlan show networks mode=bssid",
    "iw dev {interface} scan",  # last, because it needs root
)
PATIENCE = 30  # seconds; a scan of every channel takes up to ten
INTERFACES = Path("/sys/class/net")


def scanners() -> list[list[str]]:
    """Return the commands that this machine can scan with, best first."""
    wireless = sorted(path.parent.name for path in INTERFACES.glob("*/phy80211"))
    return [
        [program, *(word.format(interface=interface) for word in arguments)]
        for name, *arguments in map(str.split, SCANNERS)
        if (program := shutil.which(name))
        for interface in (wireless if "{interface}" in arguments else [""])
    ]


def system_scan() -> Scan:
    problems = []
    for command in scanners():
        try:
            return _scan_with(command)
        except FloorfixError as error:
            problems.append(str(error))
    raise FloorfixError(
        f"the WiFi scan failed: {'; '.join(problems)}"
        if problems
        else "this machine has no WiFi scanner: floorfix can use nmcli or iw on Linux, "
        "netsh on Windows, or termux-wifi-scaninfo on Android"
    )


def _scan_with(command: list[str]) -> Scan:
    name = Path(command[0]).stem
    try:
        done = subprocess.run(
            command, stdin=subprocess.DEVNULL, capture_output=True, errors="replace", timeout=PATIENCE
        )
    except subprocess.TimeoutExpired:
        raise FloorfixError(f"{name} did not answer in {PATIENCE} seconds") from None
    if done.returncode:
        raise FloorfixError(f"{name}: {(done.stderr or done.stdout).strip()}")
    if not done.stdout.strip() or not len(scan := parse_scan(done.stdout, name)):
        raise FloorfixError(f"{name} heard no access points; is the WiFi switched on?")
    return scan
