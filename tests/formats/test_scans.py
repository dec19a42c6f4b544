import json
import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st
from sample_files import A, B, C, readings

from floorfix import FloorfixError
from floorfix.formats.scans import parse_scan, read_scan

TERSE_A, TERSE_B, TERSE_C = (address.upper().replace(":", "\\:") for address in (A, B, C))

# Each hears A at -55 dBm and B at -70, and a network that has opted out.
PRINTOUTS = {
    "object": json.dumps({A.upper(): -55, B.replace(":", "-"): -70}),
    "table": f"Scan\nSSID;BSSID;RSSI (dBm)\nx;{A};-55,0\n\ny;{B.replace(':', '')};-70\nz_nomap;{C};-60",
    "geolocation": json.dumps(
        {
            "wifiAccessPoints": [
                {"macAddress": A, "signalStrength": -55, "age": 0},
                {"macAddress": B, "signalStrength": -70},
                {"macAddress": C},
            ]
        }
    ),
    "termux": json.dumps(
        [{"bssid": A, "rssi": -55}, {"bssid": B, "rssi": -70}, {"bssid": C, "rssi": -60, "ssid": "z_nomap"}]
    ),
    "iw": f"BSS {A}(on wlan0)\n\tsignal: -55.00 dBm\n\tBSS Load:\nBSS {B}(on wlan0) -- associated\n"
    f"\tsignal: -70.00 dBm\nBSS {C}(on wlan0)\n\tsignal: -60.00 dBm\n\tSSID: z_nomap\n",
    "iwlist": f"  Cell 01 - Address: {A}\n    Quality=55/70  Signal level=-55 dBm\n  Cell 02 - Address: {B}\n"
    f'    Signal level=60/100\n  Cell 03 - Address: {C}\n    Signal level=-60 dBm\n    ESSID:"z_nomap"\n',
    "airport": f"   SSID BSSID             RSSI CHANNEL HT CC\n  a -20 {A} -55  6   Y  --\n"
    f"      b 6:74:9c:2b:1a:28 -70  36,+1 Y  US\nz_nomap {C} -60  1   N  --\n",
    "nmcli terse": f"12:{TERSE_A}:6:75\nz_nomap:{TERSE_C}:1:60\n:{TERSE_B}:149:50\n",
    "nmcli, channel last": f"{TERSE_A}:75:11\n{TERSE_B}:50:6\n",
    "nmcli table": "IN-USE  BSSID              SSID     MODE   CHAN  RATE        SIGNAL  BARS  SECURITY\n"
    f"*       {A}  my net   Infra  6     130 Mbit/s  75      ▂▄▆_  WPA2\n"
    f"        {C}  z_nomap  Infra  6     130 Mbit/s  60      ▂▄▆_  WPA2\n"
    f"        {B}  --       Infra  100   540 Mbit/s  50      ▂▄__  --\n",
    "nmcli multiline": f"SSID:   a\nBSSID:  {A}\nSIGNAL: 75\nSSID:   b\nBSSID:  {B}\nSIGNAL: 50\n",
    **{
        f"netsh {language}": f"SSID 1 : a\r\n    BSSID 1   : {A}\r\n      {line.format(90)}\r\n"
        f"      Load : 45 (17 %)\r\n    BSSID 2   : {B}\r\n      {line.format(60)}\r\n"
        f"SSID 2 : z_nomap\r\n    BSSID 1   : {C}\r\n      {line.format(80)}\r\n"
        for language, line in {
            "English": "Signal : {}%",
            "French": "Signal\u00a0: {}\u00a0%",
            "Turkish": "Sinyal : %{}",
            "Chinese": "信号 ： {}%",
        }.items()
    },
}


@pytest.mark.parametrize("name", PRINTOUTS)
def test_every_form_gives_the_same_scan(name):
    assert readings(parse_scan(PRINTOUTS[name])) == {A: -55, B: -70}


@pytest.mark.parametrize("encoding", ["utf-16", "utf-8-sig", "cp850"])
def test_what_a_windows_console_saves(tmp_path, encoding):
    (tmp_path / "scan").write_bytes(PRINTOUTS["netsh English"].replace(": a", ": café").encode(encoding))
    assert readings(read_scan(tmp_path / "scan")) == {A: -55, B: -70}


@pytest.mark.parametrize(
    ("name", "count", "address", "rssi"),
    [
        ("airport.txt", 14, "42:37:86:15:fd:b3", -62),
        ("iw.txt", 26, "ac:22:05:e6:ff:24", -30),
        ("netsh-dutch.txt", 37, "00:25:45:35:06:cd", -68.5),
        ("nmcli-terse.txt", 14, "31:23:03:1a:9f:1d", -55),
        ("termux.json", 2, "c8:52:61:a6:5e:63", -44),
    ],
)
def test_real_scans(data, name, count, address, rssi):
    scan = read_scan(data / "formats/scans" / name)
    assert (len(scan), readings(scan)[address]) == (count, rssi)


@pytest.mark.parametrize("name", ["airport-no-bssid.txt", "iwlist.txt"])
def test_real_scans_without_addresses(data, name):
    with pytest.raises(FloorfixError, match="hidden"):
        read_scan(data / "formats/scans" / name)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("SSID 1 : a\n    Network type : Infrastructure\n", "hidden"),
        ("SSID  MODE   SIGNAL\nhome  Infra  70\n", "hidden"),
        (json.dumps([{"bssid": "02:00:00:00:00:00", "rssi": -50}] * 2), "hidden"),
        ('{"API_ERROR": "Location needs to be enabled"}', "Location needs"),
        (json.dumps({A: 70}), "is 70, not a number of dBm"),
        (json.dumps({A: 1e300}), "not a usable number"),
        ('{"kitchen": -50}', "'kitchen' is not an access point's address"),
        ("{oops", "not valid JSON"),
        ("[" * 100_000, "not valid JSON"),
        ("", "holds no WiFi scan"),
    ],
    ids=lambda value: value[:20],
)
def test_messages(text, message):
    with pytest.raises(FloorfixError, match=message):
        parse_scan(text)


JSON = st.recursive(
    st.none() | st.floats() | st.integers() | st.sampled_from([A, "", "x"]),
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.dictionaries(st.sampled_from([A, "bssid", "rssi", "age", "wifiAccessPoints"]), inner)
    ),
    max_leaves=6,
)


@given(st.sampled_from(sorted(PRINTOUTS.values())), st.integers(0, 300), st.integers(0, 30), st.text(), JSON)
def test_a_mangled_scan_gives_dbm_or_a_message(text, at, lost, added, value):
    for mangled in text[:at] + added + text[at + lost :], json.dumps(value):
        try:
            assert all(-130 <= rssi <= 0 for rssi in parse_scan(mangled, "here").rssi)
        except FloorfixError as error:
            assert "here" in str(error)


def test_reading_a_scan_imports_nothing_heavy(tmp_path):
    (tmp_path / "scan.json").write_text(PRINTOUTS["object"])
    code = (
        "import sys, pathlib, floorfix.formats.fixes, floorfix.formats.scans as scans;"
        "scans.read_scan(pathlib.Path(sys.argv[1])); print(*sys.modules)"
    )
    loaded = subprocess.check_output([sys.executable, "-c", code, tmp_path / "scan.json"], text=True).split()
    assert not {"polars", "scipy", "PIL", "yaml", "cv2", "numba", "sklearn"}.intersection(loaded)
