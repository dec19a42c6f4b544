import csv
import gzip
from collections import defaultdict
from zipfile import ZIP_DEFLATED, ZipFile

import pytest
from sample_files import A, B, readings, write

from floorfix import FloorfixError, read_survey
from floorfix.importers.convert import import_sources


def imported(folder, text, **options):
    import_sources([write(folder, {"t.csv": text}) / "t.csv"], folder / "survey", options)
    return read_survey(folder / "survey")


@pytest.mark.parametrize("silence", ["100", "-100", "-110", "", "0", "-200", "NaN", "-100.0"])
def test_ways_to_say_not_heard(tmp_path, silence):
    header = f"x,y,floor,{A},Guest ({B.upper().replace(':', '-')})"
    text = f"{header}\n-40,-30,0,-50,?\n-45,-30,1,?,-99\n-50,-30,1,?,?\n"
    captures = imported(tmp_path, text.replace("?", silence)).captures
    assert [(c.floor, c.x, readings(c.scan)) for c in captures] == [
        (0, -40, {A: -50}),
        (1, -45, {B: -99}),
        (1, -50, {}),
    ]


def test_minus_100_is_a_reading_among_others_like_it(tmp_path):
    (capture,) = imported(tmp_path, "AP1,AP2,AP3,AP4,x,y\n-100,-101,-98,100,1,2\n").captures
    assert list(readings(capture.scan).values()) == [-100, -101, -98]


def test_a_name_gives_the_same_address_in_every_table(tmp_path):
    first = imported(tmp_path / "a", "x,y,WAP002,lobby,speed,cafe_nomap\n1,2,-50,-60,1.2,-70\n").captures[0]
    second = imported(tmp_path / "b", "Lobby;wap2;X;Y\n-60;-50;1;2\n").captures[0]
    assert readings(first.scan) == readings(second.scan)
    assert len(first.scan) == 2


def test_degrees_become_metres(tmp_path):
    survey = imported(tmp_path, "AP1,Latitude,Longitude\n-50,60,10\n-60,60.001,10.001\n")
    # At 60° north, a degree is 55.800 km across and 111.412 km up.
    assert (survey.captures[1].x, survey.captures[1].y) == pytest.approx((55.800, 111.412), abs=0.005)
    assert (survey.georeference.lat, survey.georeference.lon) == (60, 10)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("AP1,x,y\n70,1,2\n", "row 2: ap1 70 is not in dBm"),
        ("AP1,x,y\n-50,10,60\n-50,10.0001,60\n", "look like degrees"),
        ("AP1,lat,lon\n-50,10,60\n-50,30,20\n", "if they are metres"),
        ("AP1,lat,lon\n-50,120,30\n-50,120.001,30\n", "swapped"),
        (
            "AP1,lat,lon\n" + "".join(f"-50,60.000{n},10\n" for n in range(5)) + "-50,0,0\n",
            "row 7: lat and lon",
        ),
        ("AP1,east,north\n-50,1,2\n", "needs the columns x and y"),
        ("x,y,note\n1,2,hello\n", "no column of photos, and none of an access point"),
    ],
)
def test_messages(tmp_path, text, message):
    with pytest.raises(FloorfixError, match=message):
        imported(tmp_path, text)
    assert not (tmp_path / "survey").exists()


def test_a_folder_keeps_its_test_table_apart(tmp_path):
    write(tmp_path / "set", {"latest.csv": "AP1,x,y\n-50,1,2\n", "myTestData.csv": "AP1,x,y\n-50,3,4\n"})
    for part, x in ("train", 1), ("test", 3):
        import_sources([tmp_path / "set"], tmp_path / part, {"part": part})
        assert [capture.x for capture in read_survey(tmp_path / part).captures] == [x]


def test_a_zip_bomb(tmp_path):
    with ZipFile(tmp_path / "a.zip", "w", ZIP_DEFLATED) as archive:
        archive.writestr("train.csv", b"\n" * 20_000_000)
    with pytest.raises(FloorfixError, match="200 times its size"):
        import_sources([tmp_path / "a.zip"], tmp_path / "survey")


@pytest.mark.parametrize(("part", "folder"), [("train", "survey"), ("test", "queries")])
def test_the_uji_archive_agrees_with_another_conversion(data, tmp_path, part, folder):
    import_sources([data / "formats/uji/UJIndoorLoc.zip"], tmp_path, {"part": part})
    heard = defaultdict(dict)
    with gzip.open(data / "uji" / folder / "wifi.csv.gz", "rt") as file:
        for name, address, rssi in list(csv.reader(file))[1:]:
            if float(rssi) < 0:  # 0 dBm is a phone's fault, not a reading
                heard[name][address] = float(rssi)
    rows = csv.DictReader((data / "uji" / folder / "captures.csv").read_text().splitlines())
    for capture, row in zip(read_survey(tmp_path).captures, rows, strict=True):
        assert (capture.floor, capture.time, readings(capture.scan)) == (
            int(row["floor"]),
            int(row["time"]),
            heard[row["id"]],
        )
        assert abs(complex(capture.x - float(row["x"]), capture.y - float(row["y"]))) < 1e-3
