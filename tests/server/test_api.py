import io
import json
import tempfile
from dataclasses import asdict, replace

import googlemaps
import pytest
from PIL import Image
from prometheus_client.parser import text_string_to_metric_families
from server.harness import TOKEN, parts, readings, thread

from floorfix import Tracker, build
from floorfix.server.options import Options

STRANGERS = {"02:11:22:33:44:55": -50, "02:11:22:33:44:56": -60}


def as_json(answer):
    return json.loads(json.dumps(asdict(answer)))


def test_a_scan_gets_the_librarys_fix_in_every_form(radio_client, radio):
    scan = readings(radio.queries[0])
    expected, table = as_json(radio.site.locate(wifi=scan)), "".join(f"{a},{r!r}\n" for a, r in scan.items())
    assert expected["status"] == "ok"
    for request in (
        {"json": {"wifi": scan}},
        {"json": {"wifi": f"bssid,rssi\n{table}"}},
        {"files": {"wifi": (None, json.dumps(scan))}},
        {"files": {"wifi": ("scan.txt", f"bssid,rssi\n{table}".encode("utf-16"))}},
    ):
        assert radio_client.post("/v1/locate", **request).json() == expected


def test_photos_and_a_scan_get_the_librarys_fix(office_client, office):
    query = office.queries[0]
    answer = office_client.post(
        "/v1/locate", files=parts(query.photos), data={"wifi": json.dumps(readings(query))}
    )
    assert answer.json() == as_json(office.site.locate(query.photos, readings(query)))


def test_a_large_query_touches_no_file(office_client, office, tmp_path, monkeypatch):
    monkeypatch.setenv("FLOORFIX_CACHE", str(tmp_path))
    monkeypatch.setattr(tempfile, "TemporaryFile", lambda *_, **__: pytest.fail("spooled to disk"))
    padded = office.queries[1].photos[0] + bytes(3_000_000)
    assert office_client.post("/v1/locate", files=parts([padded])).status_code == 200
    assert not any(tmp_path.iterdir())


def test_a_walk_may_hop_between_replicas(radio_client, radio):
    tracker, state = Tracker(radio.site), None
    with thread(Options(radio.path)) as other:
        for step, spot in enumerate(radio.survey.captures[:4]):
            fields = {"wifi": readings(spot), "time": 2.0 * step, "state": state}
            if step % 2:
                form = {
                    name: (None, value if name == "state" else json.dumps(value))
                    for name, value in fields.items()
                }
                answer = other.post("/v1/track", files=form).json()
            else:
                answer = radio_client.post("/v1/track", json=fields).json()
            state = answer["state"]
            assert answer["fix"] == as_json(tracker.update(wifi=readings(spot), time=2.0 * step))
            tracker = Tracker(radio.site, tracker.state())
    assert answer["fix"] != as_json(radio.site.locate(wifi=readings(spot)))


@pytest.mark.parametrize(
    ("path", "body", "cause"),
    [
        ("locate", {}, "give photos, wifi or both"),
        ("locate", {"wifi": {"lobby": -50}}, "not an access point's address"),
        ("locate", {"wifi": {"02:11:22:33:44:55": 70}}, "dBm"),
        ("locate", {"wifi": "hello"}, "no WiFi scan"),
        ("locate", {"wfi": STRANGERS}, "wfi"),
        ("locate", {"wifi": {f"{n:012x}": -50 for n in range(2001)}}, "2000"),
        ("track", {"wifi": STRANGERS, "state": "made up"}, "state"),
        ("route", {"start": {"floor": 7, "x": 0, "y": 0}, "to": "Lift"}, "floor 7"),
        ("route", {"start": {"floor": 0, "label": "Lift"}, "to": "Lunge"}, "did you mean 'Lounge'"),
    ],
)
def test_bad_input_names_its_cause(radio_client, path, body, cause):
    answer = radio_client.post(f"/v1/{path}", json=body)
    assert answer.status_code == 422 and cause in answer.json()["detail"]


def test_the_site_its_plans_and_routes(radio_client, radio):
    site = radio_client.get("/v1/site").json()
    assert (site["photos"], site["wifi"], [floor["floor"] for floor in site["floors"]]) == (
        False,
        True,
        [0, 1],
    )
    assert {(each["label"], each["floor"]) for each in site["places"]} == {
        (capture.label, capture.floor) for capture in radio.survey.captures if capture.label
    }
    plan = radio_client.get("/v1/floors/1/plan")
    assert plan.headers["content-type"] == "image/png" and plan.content == radio.survey.floors[1].plan.image
    assert Image.open(io.BytesIO(plan.content)).width == site["floors"][1]["plan"]["width"]
    assert radio_client.get("/v1/floors/2/plan").status_code == 404
    journey = {
        "start": {"floor": 0, "x": 8, "y": 5},
        "to": {"floor": 1, "label": "lounge"},
        "step_free": True,
    }
    expected = radio.site.route((0, 8, 5), (1, "Lounge"), step_free=True)
    assert radio_client.post("/v1/route", json=journey).json() == as_json(expected)


def test_metrics_show_the_share_of_unknown(radio):
    with thread(Options(radio.path)) as client:
        for scan in (readings(radio.queries[0]),) * 3 + (STRANGERS,):
            client.post("/v1/locate", json={"wifi": scan})
        families = text_string_to_metric_families(client.get("/metrics").text)
    values = {(s.name, *s.labels.values()): s.value for family in families for s in family.samples}
    assert values["floorfix_unknown_share",] == 0.25
    assert values["floorfix_fixes_total", "wifi", "ok"] == 3
    assert values["floorfix_site_timestamp_seconds",] == pytest.approx(radio.path.stat().st_mtime, abs=0.01)


def test_googles_client_gets_a_location_or_the_protocols_errors(radio, monkeypatch):
    def geolocate(key, scan):
        points = [{"macAddress": address, "signalStrength": rssi} for address, rssi in scan.items()]
        client = googlemaps.Client(key=f"AIza{key}")
        client.session.trust_env = False
        return client.geolocate(consider_ip=False, wifi_access_points=points)

    scan = readings(radio.queries[1])
    fix = radio.site.locate(wifi=scan)
    with thread(Options(radio.path, token=TOKEN)) as client:
        monkeypatch.setattr(googlemaps.geolocation, "_GEOLOCATION_BASE_URL", str(client.base_url))
        answer = geolocate(TOKEN, scan)
        assert (answer["floor"], answer["accuracy"]) == (fix.floor, fix.radius)
        # +y points east, so +x points south. A degree here is 111,258 m north and 69,441 m east.
        assert answer["location"] == pytest.approx(
            {"lat": 51.5 - fix.x / 111_258, "lng": fix.y / 69_441 - 0.12}, abs=1e-7
        )
        cause = {"domain": "geolocation", "reason": "notFound", "message": "Not found"}
        for nothing in (STRANGERS, {}):
            assert geolocate(TOKEN, nothing) == {
                "error": {"errors": [cause], "code": 404, "message": "Not found"}
            }
        with pytest.raises(googlemaps.exceptions.ApiError, match=r"400.*keyInvalid"):
            geolocate("wrong", scan)
        broken = client.post("/v1/geolocate", content="{")
        assert (broken.status_code, broken.json()["error"]["errors"][0]["reason"]) == (400, "parseError")
        weightless = {"wifiAccessPoints": [{"macAddress": address} for address in scan]}
        assert client.post("/v1/geolocate", json=weightless).status_code == 404


def test_geolocate_says_when_the_site_has_no_georeference(radio, tmp_path):
    build(replace(radio.survey, georeference=None), tmp_path / "local.site")
    with thread(Options(tmp_path / "local.site")) as client:
        answer = client.post("/v1/geolocate", json={})
    assert answer.status_code == 404 and "georeference" in answer.json()["error"]["message"]
