import pytest
from sample_files import hall, picture, write

from floorfix import FloorfixError, read_survey
from floorfix.formats.ros_map import read_map
from floorfix.importers.convert import import_sources

FILES = {
    "a.png": picture(1, (200, 100), "PNG"),
    "b.png": picture(2, (200, 100), "PNG"),
    "map.yaml": "image: a.png\nresolution: 0.05\norigin: [25.9, 48.5, 3.14]\n",
    "notes.docx": "",
    "plan.PDF": "",
    "stray.bag": "",
}


def test_a_rotated_map_keeps_its_place(tmp_path):
    import_sources([write(tmp_path, FILES) / "map.yaml"], tmp_path / "s", {"floor": "-1", "name": "B1"})
    floor = read_survey(tmp_path / "s").floors[-1]
    assert (floor.name, floor.occupancy) == ("B1", read_map(tmp_path / "map.yaml"))


def test_a_plan_goes_to_the_only_floor_and_replaces_none_unasked(tmp_path):
    survey = hall(write(tmp_path, FILES) / "s", [(1, 5, 5)])
    import_sources([tmp_path / "a.png"], survey, {"width": "10", "origin_x": "-2"})
    plan = read_survey(survey).floors[1].plan
    assert (plan.resolution, plan.origin_x) == (0.05, -2)
    with pytest.raises(FloorfixError, match="has a plan already"):
        import_sources([tmp_path / "b.png"], survey, {"width": "10"})


def test_surveys_merge(tmp_path):
    write(tmp_path, {"s/captures.csv": "id,floor,x,y,label\nlift,0,0,0,Lift\n"})
    import_sources([hall(tmp_path / "other", [(1, 5, 5)])], tmp_path / "s")
    assert [(c.id, bool(c.scan)) for c in read_survey(tmp_path / "s").captures] == [
        ("lift", False),
        ("c0", True),
    ]


@pytest.mark.parametrize(
    ("source", "options", "message"),
    [
        ("gone.csv", {}, "does not exist"),
        ("notes.docx", {}, "not something that floorfix imports"),
        ("plan.PDF", {}, "save a plan as a PNG"),
        ("a.png", {}, "give its scale"),
        ("a.png", {"scale": "2"}, "(?s)no option 'scale'.*width: "),
        ("a.png", {"width": "-3"}, "a number above 0"),
        ("a.png", {"width": "3", "floor": "top"}, "--set floor: 'top'"),
        ("map.yaml", {"width": "3"}, "gives its own scale"),
        (".", {}, "no table of their positions"),
    ],
)
def test_messages(tmp_path, source, options, message):
    with pytest.raises(FloorfixError, match=message):
        import_sources([write(tmp_path, FILES) / source], tmp_path / "s", options)
