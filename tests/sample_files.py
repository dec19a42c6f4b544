"""Small files for the tests of surveys, importers and reports."""

import io

import numpy as np
from PIL import Image

A, B, C = "06:74:9c:2b:1a:27", "06:74:9c:2b:1a:28", "00:0a:0b:00:01:02"


def picture(seed=0, size=(48, 32), kind="JPEG", **options):
    noise = np.random.default_rng(seed).integers(0, 256, (*size[::-1], 3), np.uint8)
    Image.fromarray(noise).save(file := io.BytesIO(), kind, **options)
    return file.getvalue()


def write(folder, files):
    """Write text or bytes by relative path, and return the folder."""
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return folder


def readings(scan):
    if scan is None:
        return {}
    return {
        address.to_bytes(6).hex(":"): rssi for address, rssi in zip(scan.address.tolist(), scan.rssi.tolist())
    }


def hall(folder, spots, seed=0):
    """Write a survey of (floor, x, y) spots in a hall with an access point every ten metres."""
    random, captures, wifi = np.random.default_rng(seed), ["id,floor,x,y"], ["id,bssid,rssi"]
    points = [(floor, x, y) for floor in (0, 1) for x in range(0, 41, 10) for y in (0, 10, 20)]
    for row, (floor, x, y) in enumerate(spots):
        captures.append(f"c{row},{floor},{x},{y}")
        for number, (level, u, v) in enumerate(points):
            loss = 30 * np.log10(1 + np.hypot(x - u, y - v)) + 20 * (level != floor) + random.normal(0, 1)
            wifi += [f"c{row},02:00:00:00:01:{number:02x},{-35 - loss:.0f}"] * bool(loss < 45)
    return write(folder, {"captures.csv": "\n".join(captures), "wifi.csv": "\n".join(wifi)})
