import gzip
from math import isnan

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sample_files import A, B, picture, readings, write

from floorfix import FloorfixError, read_queries, read_survey
from floorfix.core.floor import Georeference
from floorfix.core.survey import camera_of
from floorfix.survey.degrees import to_metres

CLEAN = {
    "captures.csv": "id,floor,x,y,photos,label\n007,-1,1.5,-2.25,photos/é.jpg|photos/b.jpg,Café\n7,0,3,4,,\n",
    "wifi.csv": f"id,bssid,rssi\n007,{A},-49.5\n007,{B},-60\n7,{A},-80\n",
    "floors.csv": "floor,name,plan,resolution\n-1,B1,plan.png,0.05\n",
    "cameras.csv": "device,width,height,fx,fy,cx,cy,distortion\nc,640,480,500,500,320,240,0.1|-0.2\n",
    "paths.csv": "from,to,kind\n007,7,stairs\n",
    "site.toml": 'name = "Shop"\n[georeference]\nlat = 52.5\nlon = 13.4\n',
    "photos/é.jpg": picture(1),
    "photos/b.jpg": picture(2),
    "plan.png": picture(3, kind="PNG"),
}
MESSY = {name: content for name, content in CLEAN.items() if name not in ("captures.csv", "wifi.csv")} | {
    "Captures.CSV": "\ufeffMy survey;;\r\n\r\n Y (m) ; X (m);ID;Floor;Photos;Notes;Label\r\n"
    "-2,25; 1,5 ;007;b1;Photos\\E\u0301.JPG | photos\\b.jpg;wet;Café\r\n;;;;;;\r\n4;3;7;0\r\n",
    "wifi.csv.gz": gzip.compress(
        f"ID\tBSSID\tRSSI\tSSID\n007\t{A.upper()}\t−49,5\n7\t6-74-9c-2b-1a-27\t-80\n"
        f"7\t{B}\t-50\thome_nomap\n007\t{B.replace(':', '')}\t-60".encode("utf-16")
    ),
}


@pytest.mark.parametrize("files", [CLEAN, MESSY], ids=["clean", "as a spreadsheet saves it"])
def test_a_survey(tmp_path, files):
    survey = read_survey(write(tmp_path, files))
    assert [(c.id, c.floor, c.x, c.y, c.label, readings(c.scan)) for c in survey.captures] == [
        ("007", -1, 1.5, -2.25, "Café", {A: -49.5, B: -60}),
        ("7", 0, 3, 4, "", {A: -80}),
    ]
    assert [photo.read_bytes() for photo in survey.captures[0].photos] == [picture(1), picture(2)]
    assert (list(survey.floors), survey.floors[-1].plan.resolution) == ([-1, 0], 0.05)
    assert (survey.cameras["c"].distortion, survey.links) == ((0.1, -0.2), [("007", "7", "stairs")])
    assert (survey.name, survey.georeference) == ("Shop", Georeference(52.5, 13.4))


def test_every_problem_is_reported_at_once(tmp_path):
    broken = {
        "captures.csv": "id,floor,x,y,photos\na,0,1,2,gone.jpg\nb,0,one,2,cut.jpg\n"
        "a,Roof,3,4,\nTotal,0,4,8,\n",
        "wifi.csv": f"id,bssid,rssi\nz,{A},-50\na,router,-50\nb,{A},70\n",
        "floors.csv": "floor,plan\n0,plan.png\n",
        "paths.csv": "from,to,kind\na,q,slide\n",
        "site.toml": "[georeference]\nlat = 100\n",
        "cut.jpg": picture()[:700],
    }
    with pytest.raises(FloorfixError) as caught:
        read_survey(write(tmp_path, CLEAN | broken))
    expected = [
        "captures.csv, row 2: photos gone.jpg does not exist",
        "captures.csv, row 3: x 'one' is not a number",
        "captures.csv, row 3: photo cut.jpg cannot be read: it is damaged or cut short",
        "captures.csv, row 4: id 'a' is also in row 2",
        "captures.csv, row 4: floor 'Roof' is neither",
        "captures.csv, row 5: this is a row of totals",
        "wifi.csv, row 2: id 'z' is not in captures.csv",
        "wifi.csv, row 3: bssid 'router' is not an access point's address",
        "wifi.csv, row 4: rssi 70 is not from -130 to 0",
        "floors.csv, row 2: a plan needs its resolution",
        "paths.csv, row 2: to 'q' is not an id",
        "paths.csv, row 2: kind 'slide' is not one of",
        "site.toml: [georeference] needs lat",
    ]
    assert [problem for problem in expected if problem not in str(caught.value)] == []
    assert len(caught.value.problems) == len(expected)


@pytest.mark.parametrize(
    "name", ["../secret.jpg", "..\\secret.jpg", "photos/../../secret.jpg", "link.jpg", "UP/secret.jpg", None]
)
def test_nothing_outside_the_folder_is_read(tmp_path, name):
    cell = name or tmp_path / "secret.jpg"
    write(tmp_path, {"secret.jpg": picture(), "s/captures.csv": f"id,floor,x,y,photos\na,0,1,2,{cell}\n"})
    (tmp_path / "s/link.jpg").symlink_to(tmp_path / "secret.jpg")
    (tmp_path / "s/up").symlink_to(tmp_path)
    with pytest.raises(FloorfixError, match=r"row 2: photos .* leads outside"):
        read_survey(tmp_path / "s")


def test_a_table_that_links_outside_is_refused(tmp_path):
    write(tmp_path, {"secret.csv": "password\n", "s/captures.csv": "id,floor,x,y\n"})
    (tmp_path / "s/wifi.csv").symlink_to(tmp_path / "secret.csv")
    with pytest.raises(FloorfixError, match="leads outside"):
        read_survey(tmp_path / "s")


@pytest.mark.parametrize(
    ("spots", "refused"),
    [
        ([(13.4001, 52.5), (13.4003, 52.5002)], True),
        ([(13.4 + step / 1e4, 52.5) for step in range(5)] + [(0, 0)], True),
        ([(13.4, 52.5), (13.41, 52.5)], False),
        ([(13.4, 52.5)] * 5, False),
        ([(13.4, 52.5), (13.9, 52.5), (14.4, 52.5)], False),
    ],
)
def test_degrees_are_not_taken_for_metres(tmp_path, spots, refused):
    write(
        tmp_path,
        {"captures.csv": "id,floor,x,y\n" + "".join(f"{n},0,{x},{y}\n" for n, (x, y) in enumerate(spots))},
    )
    if refused:
        with pytest.raises(FloorfixError, match="look like degrees"):
            read_survey(tmp_path)
    else:
        assert len(read_survey(tmp_path).captures) == len(spots)


@given(
    st.floats(-80, 80),
    st.floats(-180, 180),
    st.floats(-360, 360),
    st.floats(-3000, 3000),
    st.floats(-3000, 3000),
)
def test_degrees_turn_back_into_metres(lat, lon, bearing, x, y):
    origin = Georeference(lat, lon, bearing)
    np.testing.assert_allclose(to_metres(origin, np.array([origin.to_degrees(x, y)])), [[x, y]], atol=1e-3)


def test_a_bad_query_spoils_only_itself(tmp_path):
    files = {
        "captures.csv": "id,photos,x\na,gone.jpg,\nb,,\nc,,secret\n",
        "wifi.csv": f"id,bssid,rssi\nb,{A},loud\nc,{A},-50\nz,{A},-50\n",
    }
    a, b, c = read_queries(write(tmp_path, files))
    assert "row 2: photos gone.jpg does not exist" in a.problem
    assert "wifi.csv, row 2: rssi 'loud'" in b.problem
    assert (c.problem, readings(c.scan), isnan(c.x)) == ("", {A: -50}, True)


def test_queries_move_into_the_frame_of_the_site(tmp_path):
    files = {
        "captures.csv": "id,floor,x,y,heading\na,0,0,10,90\n",
        "site.toml": "[georeference]\nlat = 52.5\nlon = 13.4\nbearing = 90\n",
    }
    (query,) = read_queries(
        write(tmp_path, files), with_positions=True, georeference=Georeference(52.5, 13.4)
    )
    assert (query.x, query.y, query.heading) == pytest.approx((10, 0, 0), abs=1e-4)


def test_a_large_real_survey(data):
    survey = read_survey(data / "mall/survey")
    lines = gzip.decompress((data / "mall/survey/wifi.csv.gz").read_bytes()).splitlines()[1:]
    assert sum(len(capture.scan) for capture in survey.captures) == len(lines)
    name, address, rssi, age = lines[-1].decode().split(",")
    scan = next(capture.scan for capture in survey.captures if capture.id == name)
    assert (scan.address[-1], scan.rssi[-1], scan.age[-1]) == (
        int(address.replace(":", ""), 16),
        int(rssi),
        int(age),
    )


def test_the_letter_case_of_settings_and_devices_does_not_matter(tmp_path):
    survey = read_survey(write(tmp_path, CLEAN | {"site.toml": CLEAN["site.toml"].title()}))
    assert (survey.name, survey.georeference) == ("Shop", Georeference(52.5, 13.4))
    assert camera_of("C", survey.cameras).fx == 500 and camera_of("d", survey.cameras) is None
