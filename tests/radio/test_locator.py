from dataclasses import replace

import numpy as np
import pytest

from floorfix import build
from floorfix.core.capture import Capture
from floorfix.core.scan import Scan, format_address
from floorfix.core.survey import Survey
from floorfix.evaluation.evaluate import evaluate
from floorfix.radio.kriging import krige


def mean_error(radio, change=lambda scan: scan):
    queries = [replace(query, scan=change(query.scan)) for query in radio.queries]
    return evaluate(radio.site, queries).score.error_3d.mean


def test_it_beats_the_nearest_scan(radio):
    def nearest(query):
        heard = dict(zip(query.scan.address, query.scan.rssi))
        gaps = [
            np.mean([abs(heard.get(a, -100) - r) for a, r in zip(c.scan.address, c.scan.rssi)])
            for c in scanned
        ]
        best = scanned[np.argmin(gaps)]
        return np.linalg.norm([best.x - query.x, best.y - query.y, best.z - query.z])

    scanned = [capture for capture in radio.survey.captures if capture.scan]
    assert mean_error(radio) < np.mean([nearest(query) for query in radio.queries])


@pytest.mark.parametrize("offset", [-10, 10])
def test_another_phones_offset_costs_little(radio, offset):
    assert mean_error(radio, lambda scan: replace(scan, rssi=scan.rssi + offset)) < 1.3 * mean_error(radio)


def test_new_access_points_and_stale_readings_change_nothing(radio):
    scan, elsewhere = radio.queries[0].scan, radio.queries[-1].scan
    fresh = Scan(scan.address, scan.rssi, np.zeros(len(scan)))
    cluttered = Scan(
        np.r_[scan.address, elsewhere.address, 1, 2],
        np.r_[scan.rssi, elsewhere.rssi, -40, -50],
        np.r_[fresh.age, np.full(len(elsewhere), 120), 0, 0],
    )
    assert radio.site.locate(wifi=cluttered) == radio.site.locate(wifi=fresh)


def test_a_scan_from_another_building_is_unknown_even_with_one_travelling_hotspot(radio):
    strange = {format_address(address): -60 for address in range(1, 20)}
    assert radio.site.locate(wifi=strange).reason == "no access point in the scan is known to this site"
    fix = radio.site.locate(wifi=strange | {format_address(radio.queries[0].scan.address[0]): -50})
    assert (fix.status, fix.x, fix.reason) == (
        "unknown",
        None,
        "this site knows only 1 of the 20 access points in the scan",
    )


@pytest.mark.parametrize("floors", [(3,), (-1, 4), (0, 1, 7)])
def test_each_floor_is_known_by_its_own_access_point(floors):
    def scan(floor):
        return Scan(np.arange(len(floors)) + 1, np.where(np.equal(floors, floor), -45.0, -80))

    site = build(
        Survey([Capture(f"{floor}-{x}", floor, x, 0, scan=scan(floor)) for floor in floors for x in range(4)])
    )
    assert tuple(site.locate(wifi=scan(floor)).floor for floor in floors) == floors


def test_kriging_follows_a_smooth_field_between_its_readings():
    random = np.random.default_rng(0)
    xy, wanted = random.uniform(0, 30, (200, 2)), random.uniform(3, 27, (50, 2))
    level = krige(
        np.zeros(200, int), xy, 40 - np.hypot(*xy.T) + random.normal(0, 3, 200), np.zeros(50, int), wanted
    )
    assert abs(level - (40 - np.hypot(*wanted.T))).mean() < 1.6  # one reading alone is off by 2.4


def test_a_scan_of_a_few_channels_is_not_drawn_to_where_few_access_points_are():
    """Three access points along a corridor are on the scanned channel. The others crowd one end."""
    random, sources = np.random.default_rng(0), np.r_[0, 20, 40, np.linspace(0, 12, 40), 30:70:6]

    def scan(x, count):
        rssi = random.normal(-30 - 35 * np.log10(abs(sources - x) + 3), 2)[:count]
        return Scan(np.flatnonzero(rssi > -85) + 1, rssi[rssi > -85])

    site = build(Survey([Capture(str(x), 0, x, 0, scan=scan(x, None)) for x in np.arange(0, 60, 0.25)]))
    errors = [abs(site.locate(wifi=scan(x, 3)).x - x) for x in np.arange(2, 18, 0.5)]
    assert np.mean(errors) < 3  # taken for whole scans, they are 13 m off
