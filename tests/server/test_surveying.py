import io
import json
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from itertools import count

import httpx
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import ExifTags, Image
from server.harness import SURVEY_TOKEN, command, connect, parts, tagged_photo, tags_of, thread, until

from floorfix import read_survey
from floorfix.server.options import Options

SCAN = {"02:11:22:33:44:55": -50}


@pytest.fixture
def folder(tmp_path):
    return tmp_path / "survey"


@pytest.fixture
def client(folder):
    with thread(Options(folder.with_name("new.site"), folder, survey_token=SURVEY_TOKEN)) as client:
        yield client


def capture(client, photos=(), **fields):
    fields = {"floor": 0, "x": 1, "y": 2} | fields
    form = [
        (name, (None, value if isinstance(value, str) else json.dumps(value)))
        for name, value in fields.items()
    ]
    return client.post("/v1/survey/captures", files=form + parts(photos))


def test_photos_lose_their_tags_and_are_not_served(client, folder):
    capture(client, [tagged_photo(orientation=6)], label="=SUM(A1)").raise_for_status()
    (kept,) = read_survey(folder).captures
    content = kept.photos[0].read_bytes()
    assert tags_of(content) == {ExifTags.Base.FocalLengthIn35mmFilm: 26} and b"Telltale" not in content
    assert Image.open(io.BytesIO(content)).size == (48, 64)
    assert kept.label == "=SUM(A1)" and ",=SUM" not in (folder / "captures.csv").read_text()
    for prefix in ("", "/v1", "/v1/survey", "/survey"):
        assert client.get(f"{prefix}/photos/{kept.photos[0].name}").status_code == 404


def test_a_photographed_plan_is_upright_scaled_and_without_tags(client, folder):
    def put(**fields):
        return client.put(
            "/v1/survey/floors/-1", data=fields, files=parts([tagged_photo((400, 300), 6)], "plan")
        )

    assert "two marks" in put(name="B1").json()["detail"]
    assert "too close" in put(marks="[[5, 5], [6, 5]]", metres="10").json()["detail"]
    put(name="B1", marks="[[100, 300], [130, 260]]", metres="10", anchor="[7, 8]").raise_for_status()
    floor = read_survey(folder).floors[-1]
    assert (floor.name, floor.plan.width, tags_of(floor.plan.image)) == ("B1", 300, {})
    assert floor.plan.to_metres(np.array([[100, 300], [130, 260]])) == pytest.approx(
        np.array([[7, 8], [13, 16]])
    )


def test_photos_that_do_not_go_evenly_round_keep_their_own_headings(client, folder):
    capture(client, [tagged_photo()] * 4, headings=[90, 0, 270, 180])
    capture(client, [tagged_photo()] * 2, headings=[90, 0], wifi=SCAN)
    kept = [(len(each.photos), each.heading, bool(each.scan)) for each in read_survey(folder).captures]
    assert kept == [(4, 90, False), (1, 90, True), (1, 0, False)]


def test_any_accepted_label_reads_back_even_from_spots_a_hair_apart(client, folder):
    @settings(max_examples=25)
    @given(st.text(max_size=12) | st.text("=+-@'\",;|\\ 1é\u2028\x85", max_size=6), st.floats(5, 5.03))
    def check(label, x):
        answer = client.post("/v1/survey/captures", json={"floor": 0, "x": x, "y": 5, "label": label})
        assert answer.status_code == 201 or not (label.strip() and label.isprintable())
        if answer.status_code == 201:
            assert read_survey(folder).captures[-1].label == label.strip()

    check()


def test_a_bad_capture_adds_nothing(client, folder):
    for answer in (
        capture(client),
        capture(client, [tagged_photo(), b"text"]),
        capture(client, label="a", x="NaN"),
    ):
        assert answer.status_code == 422
    assert not read_survey(folder).captures and not list(folder.glob("photos/*"))


def test_undo_brings_back_photos_scans_and_links_and_spares_the_work_of_others(client, folder):
    def contents():
        survey = read_survey(folder)
        rows = {
            c.id: (c.x, c.label, bool(c.scan), [p.read_bytes() for p in c.photos]) for c in survey.captures
        }
        return rows, survey.links

    mine = capture(client, [tagged_photo()], wifi=SCAN, label="Mine").json()
    ends = {"start": {"floor": 0, "x": 0, "y": 0}, "end": {"floor": 1, "x": 0, "y": 0}}
    lift = client.post("/v1/survey/links", json=ends | {"kind": "lift"}).json()
    before = contents()
    deleted = client.post("/v1/survey/delete", json={"ids": [*mine["ids"], lift["ids"][0], "gone"]}).json()
    assert contents() == ({lift["ids"][1]: (0, "Lift", False, [])}, []) and not list(folder.glob("photos/*"))
    client.post(f"/v1/survey/undo/{deleted['undo']}").raise_for_status()
    assert contents() == before

    capture(client, [tagged_photo()], label="Theirs")
    client.post(f"/v1/survey/undo/{mine['undo']}").raise_for_status()
    assert sorted(row[1] for row in contents()[0].values()) == ["Lift", "Lift", "Theirs"]
    assert client.post(f"/v1/survey/undo/{mine['undo']}").status_code == 422


def test_two_surveyors_and_a_kill_lose_no_acknowledged_capture(folder, tmp_path):
    acknowledged = {}

    def work(floor):
        with connect(server.url, SURVEY_TOKEN) as client, suppress(httpx.TransportError):
            for step in count(1):
                photo = tagged_photo((16 + step, 16 + floor))
                (name,) = capture(client, [photo], floor=floor, x=step, wifi=SCAN).json()["ids"]
                acknowledged[name] = floor, step, 1, 1

    arguments = tmp_path / "new.site", "--survey", folder, "--survey-token", SURVEY_TOKEN
    with command(*arguments, TMPDIR=tmp_path) as server, ThreadPoolExecutor() as pool:
        surveyors = pool.map(work, (0, 1))
        try:
            until(
                lambda: len(acknowledged) >= 12 and len({row[0] for row in acknowledged.copy().values()}) == 2
            )
        finally:
            server.process.kill()
        list(surveyors)
    kept = {
        each.id: (each.floor, each.x, len(each.photos), len(each.scan or ()))
        for each in read_survey(folder).captures
    }
    assert acknowledged.items() <= kept.items()


def test_a_failed_build_says_why(client):
    assert client.post("/v1/locate", json={"wifi": SCAN}).status_code == 409
    capture(client, label="Only a name")
    assert client.post("/v1/survey/build").json()["running"]
    build = until(lambda: not (state := client.get("/v1/survey/build").json())["running"] and state)
    assert "neither photos nor WiFi" in build["problem"] and build["stale"] and not build["built"]
