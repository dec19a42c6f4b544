import gzip
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sample_files import A, B, picture, readings, write

from floorfix import FloorfixError, read_survey
from floorfix.core.capture import Capture, Odometry
from floorfix.core.floor import Floor, Georeference
from floorfix.core.scan import Scan
from floorfix.core.survey import Camera, Link, Survey
from floorfix.formats.picture import read_plan
from floorfix.survey.write import append, remove

TEXT = st.text("=+'\",;\n é7.<", min_size=1, max_size=6).filter(lambda text: text == text.strip())


def spot(name, x=1.5, **more):
    return Capture(name, 0, x, 2.0, scan=Scan.of({A: -50.5, B: -60}), **more)


@settings(max_examples=25)
@given(st.dictionaries(TEXT, TEXT, min_size=1, max_size=3), st.sampled_from(",;\t"))
def test_any_text_reads_back(tmp_path_factory, labels, separator):
    folder = write(tmp_path_factory.mktemp("s"), {"captures.csv": separator.join(["id", "floor", "x", "y"])})
    for name, label in labels.items():
        append(folder, Survey([spot(name, -1.234, label=label)]))
    assert [(c.id, c.label, c.x, readings(c.scan)) for c in read_survey(folder).captures] == [
        (name, label, -1.234, {A: -50.5, B: -60}) for name, label in labels.items()
    ]


def test_everything_reads_back(tmp_path):
    floor = Floor(0, "G", 1.0, plan=read_plan(picture(kind="PNG")))
    camera = Camera(640, 480, 500.0, 501.0, 320.0, 240.0, (0.1, -0.2), 1.5, -3.0)
    first = spot("a", photos=(picture(1), picture(2)), odometry=Odometry(1, 2, 3), time=1710425100.25)
    given = Survey(
        [first, spot("b", 5)], {0: floor}, {"c": camera}, [Link("a", "b")], "S", Georeference(1, 2, 3)
    )
    append(tmp_path, given)
    read = read_survey(tmp_path)
    for part in "floors", "cameras", "links", "name", "georeference":
        assert getattr(read, part) == getattr(given, part)
    assert tuple(photo.read_bytes() for photo in read.captures[0].photos) == first.photos
    assert (read.captures[0].odometry, read.captures[0].time) == (first.odometry, first.time)


def test_the_users_table_keeps_its_form(tmp_path):
    write(tmp_path, {"captures.csv": "My survey\nID;Floor;X;Y;Notes\n007;0;1,5;2;wet floor\n"})
    append(tmp_path, Survey([Capture("b", 1, 3.25, 4.0, label="Hall")]))
    assert (tmp_path / "captures.csv").read_text().splitlines() == [
        "My survey",
        "ID;Floor;X;Y;Notes;label",
        "007;0;1,5;2;wet floor;",
        "b;1;3,25;4;;Hall",
    ]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_rows_are_added_in_the_tables_encoding(tmp_path, encoding):
    text = 'id,floor,x,y,label\r\na,0, 1.50 ,2,"Café"'
    write(tmp_path, {"captures.csv": text.encode(encoding), "wifi.csv.gz": gzip.compress(b"id,bssid,rssi")})
    append(tmp_path, Survey([spot("b", label="Süd")]))
    assert (tmp_path / "captures.csv").read_bytes() == f"{text}\r\nb,0,1.5,2,Süd\r\n".encode(encoding)
    assert readings(read_survey(tmp_path).captures[1].scan) == {A: -50.5, B: -60}


def test_a_repeated_id_changes_nothing(tmp_path):
    append(tmp_path, Survey([spot("a")]))
    before = {path: path.read_bytes() for path in tmp_path.glob("*.csv")}
    with pytest.raises(FloorfixError, match="the id 'a' twice"):
        append(tmp_path, Survey([spot("b"), spot("a")]))
    assert {path: path.read_bytes() for path in tmp_path.glob("*.csv")} == before


def test_removal_spares_shared_photos_and_the_users_own(tmp_path):
    write(tmp_path, {"mine.jpg": picture(3)})
    a, b = spot("a", photos=(picture(1), picture(2), tmp_path / "mine.jpg")), spot("b", photos=(picture(1),))
    append(tmp_path, Survey([a, b], links=[Link("a", "b")]))
    remove(tmp_path, ["a"])
    survey = read_survey(tmp_path)
    assert ([capture.id for capture in survey.captures], survey.links) == (["b"], [])
    assert {path.read_bytes() for path in tmp_path.rglob("*.jpg")} == {picture(1), picture(3)}


@pytest.mark.parametrize("landed", [0, 1, 2])
@pytest.mark.parametrize("adding", [True, False])
def test_a_change_cut_off_between_tables_leaves_a_survey_that_reads(tmp_path, monkeypatch, landed, adding):
    append(tmp_path, Survey([spot("a"), spot("b")], links=[Link("a", "b")]))
    renames = iter([Path.replace] * landed)
    monkeypatch.setattr(Path, "replace", lambda *paths: next(renames, _power_cut)(*paths))
    with pytest.raises(OSError, match="power"):
        append(tmp_path, Survey([spot("c")], links=[Link("a", "c")])) if adding else remove(tmp_path, ["b"])
    assert readings(read_survey(tmp_path).captures[0].scan) == {A: -50.5, B: -60}


def _power_cut(*_):
    raise OSError("power cut")


def test_writers_at_once_lose_nothing(tmp_path):
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda n: append(tmp_path, Survey([spot(str(n), n)])), range(8)))
    assert sorted(capture.x for capture in read_survey(tmp_path).captures if capture.scan) == list(range(8))
