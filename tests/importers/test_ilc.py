import pytest
from sample_files import A, B, picture, readings, write

from floorfix import FloorfixError, read_survey
from floorfix.importers.convert import import_sources

WALK = f"""#\tstartTime:1000
#\tSiteID:s\tSiteName:Mall\tFloorName:B1
1000\tTYPE_WIFI\tearly\t{A}\t-40\t2412\t900
2000\tTYPE_WAYPOINT\t10.0\t20.0
2500\tTYPE_ACCELEROMETER\t0.1\t0.2\t9.8\t2
3000\tTYPE_WIFI\t\t{A}\t-50\t2412\t500
3000\tTYPE_WIFI\thome_nomap\t{B}\t-60\t5805\t2900
6000\tTYPE_WAYPOINT\t14.0\t28.0
"""


def test_a_site(tmp_path):
    files = {
        "site/B1/path_data_files/a.txt": WALK,
        "site/B1/floor_image.png": picture(size=(80, 40), kind="PNG"),
        "site/B1/floor_info.json": '{"map_info": {"height": 20, "width": 40}}',
        "site/F2/path_data_files/b.txt": WALK.replace("B1", "F2").replace("\n", " \r\n"),
    }
    import_sources([write(tmp_path, files) / "site"], tmp_path / "survey")
    survey = read_survey(tmp_path / "survey")
    assert [(c.floor, c.x, c.y, c.walk, readings(c.scan), c.scan.age[0]) for c in survey.captures] == [
        (-1, 11, 22, "a", {A: -50}, 2.5),
        (1, 11, 22, "b", {A: -50}, 2.5),
    ]
    assert (survey.name, survey.floors[-1].name, survey.floors[-1].plan.resolution) == ("Mall", "B1", 0.5)


@pytest.mark.parametrize(
    ("walk", "message"),
    [
        (WALK[:-6], "row 8: this is not a whole waypoint"),
        (WALK.replace("B1", "LG"), "the floor is called 'LG'"),
        (WALK.replace("SiteID:s", "SiteID:t"), "another building"),
    ],
    ids=["cut short", "floor", "building"],
)
def test_messages(tmp_path, walk, message):
    with pytest.raises(FloorfixError, match=message):
        import_sources([write(tmp_path / "walks", {"a.txt": WALK, "b.txt": walk})], tmp_path / "survey")


def test_real_walks_agree_with_another_conversion(data, tmp_path):
    import_sources([data / "formats/ilc"], tmp_path)
    survey = read_survey(tmp_path)
    first = survey.captures[0]
    assert (first.x, first.y, len(first.scan)) == pytest.approx((106.275, 108.29, 179), abs=1e-3)
    assert (len(survey.captures), survey.floors[0].plan.resolution) == pytest.approx((11, 0.29977), abs=1e-5)
