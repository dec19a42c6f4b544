import json

from sample_files import hall, picture, write

from floorfix import build

SPOTS = [(floor, x, 5) for floor in (0, 1) for x in range(0, 40, 4)]


def test_a_survey_and_its_site(cli, tmp_path):
    build(hall(tmp_path / "hall", SPOTS * 2), tmp_path / "hall.site")
    survey, site = (json.loads(cli("info", tmp_path / name, "--json").out) for name in ("hall", "hall.site"))
    for inventory in survey, site:
        assert [inventory[key] for key in ("name", "captures", "spots", "remarks")] == ["hall", 40, 20, []]
        assert [floor["scans"] for floor in inventory["floors"]] == [20, 20]
    assert "method         default" in cli("info", tmp_path / "hall.site").out


def test_import_points_out_likely_mistakes(cli, tmp_path):
    hall(write(tmp_path, {"plan.png": picture(kind="PNG")}) / "s", [*SPOTS, (1, 1500, 5)])
    run = cli("import", tmp_path / "plan.png", "-o", tmp_path / "s", "--set", "width=30", "--set", "floor=0")
    assert "capture c20 is 1,480 m from" in run.out
    assert "2 of floor 0's captures are off its plan, such as c8" in run.out


def test_a_survey_with_only_a_plan(cli, tmp_path):
    write(tmp_path, {"plan.png": picture(kind="PNG")})
    run = cli("import", tmp_path / "plan.png", "-o", tmp_path / "s", "--set", "width=30")
    assert "30.0 by 20.0 m" in run.out and "no photos and no WiFi scans yet" in run.out


def test_a_bad_survey(cli, tmp_path):
    run = cli("info", write(tmp_path, {"captures.csv": "id,floor,x,y\na,0,1,?\n"}))
    assert (run.code, run.out) == (1, "") and "captures.csv, row 2: y '?' is not a number" in run.err
