import shutil
from dataclasses import replace

import cv2
import numpy as np
import pytest
from robots import CAMERA, EPOCH, OFFICE, UPSTAIRS, Run, axes, box, jpeg, picture, polygon
from scipy.spatial.transform import Rotation

import floorfix
from floorfix.core.capture import Capture
from floorfix.core.errors import FloorfixError
from floorfix.core.floor import FREE, WALL
from floorfix.core.survey import Camera, Survey
from floorfix.formats.picture import open_picture, pixels
from floorfix.importers.bags.blur import least_sharpness, sharpness
from floorfix.importers.bags.requests import read_requests
from floorfix.importers.convert import import_sources
from floorfix.survey.read import read_survey
from floorfix.survey.write import append

GROUND = Run()
ELSEWHERE = (20 - 7j, np.exp(2j))
BACKWARDS = [10 + 6.5j, 10 + 1.7j, 1.7 + 1.7j, 1.7 + 6.5j]
LATER = Run(OFFICE[:-4] + box(6 + 7.3j, 1, 0.5), BACKWARDS, ELSEWHERE, EPOCH + 1000)  # one cupboard has moved
FIRST = Run(UPSTAIRS, BACKWARDS, ELSEWHERE, EPOCH + 2000)
SHORT = Run(corners=[1.5 + 1.5j, 6 + 1.5j])
PHOTOS = "/camera/image_raw/compressed"


@pytest.fixture(scope="module")
def ground(tmp_path_factory):
    folder = tmp_path_factory.mktemp("ground")
    import_sources([GROUND.write(folder / "drive")], folder / "survey")
    return folder


@pytest.fixture
def survey(ground, tmp_path):
    return shutil.copytree(ground / "survey", tmp_path / "survey")


def of(run, survey):
    return [each for each in read_survey(survey).captures if 0 <= each.time - run.epoch < 500]


def assert_placed(run, survey, floor, metres=0.04):
    captures = of(run, survey)
    for chosen, mount in (
        ([c for c in captures if c.scan], (0, 0, 0, 0)),
        ([c for c in captures if c.photos], CAMERA),
    ):
        place, heading = run.truth(np.array([each.time for each in chosen]) - run.epoch, mount)
        assert abs(place - [complex(each.x, each.y) for each in chosen]).max() < metres
    assert abs(np.angle(np.exp(1j * (heading - np.radians([c.heading for c in chosen]))), deg=True)).max() < 1
    assert {each.floor for each in captures} == {floor}


def content(folder):
    return {file: file.read_bytes() for file in folder.rglob("*") if file.is_file()}


def test_photos_and_scans_land_on_their_sensors_poses(survey):
    assert_placed(GROUND, survey, 0)
    read = read_survey(survey)
    assert sum(bool(each.scan) for each in read.captures) == len(GROUND.topics()["/wifi"][2])
    assert read.cameras == {"robot": Camera(64, 48, 50, 51, 31, 23, (0.1, -0.2, 0, 0, 0), 1.1, 0)}


def test_photos_are_kept_by_distance_and_turn(survey):
    photos = np.array([(c.x, c.y, c.heading) for c in read_survey(survey).captures if c.photos])
    moved, turned = np.hypot(*np.diff(photos[:, :2].T)), abs((np.diff(photos[:, 2]) + 180) % 360 - 180)
    assert ((moved >= 0.5) | (turned >= 20)).all()
    assert moved.max() < 0.75
    assert turned.max() < 33


def test_raw_photos_in_a_ros_1_bag_work_and_blurred_ones_are_dropped(tmp_path):
    topics = SHORT.topics()
    times = [time for time, _ in topics.pop(PHOTOS)[2]]
    frames = [cv2.blur(picture(time), (15, 1)) if 1 < time < 3 else picture(time) for time in times]
    raw = [
        {"encoding": "bgr8", "width": 64, "height": 48, "data": each[..., ::-1].ravel()} for each in frames
    ]
    topics["/camera/image_raw"] = ("Image", "camera_optical", list(zip(times, raw)))
    import_sources([SHORT.write(tmp_path / "a.bag", topics)], tmp_path / "survey")
    assert_placed(SHORT, tmp_path / "survey", 0)
    photos = [each for each in of(SHORT, tmp_path / "survey") if each.photos]
    assert [round(each.time - EPOCH, 2) for each in photos] == [0.07, 0.87, 3.07, 3.67, 4.27]
    assert abs(np.asarray(open_picture(photos[0].photos[0]), float) - frames[0]).mean() < 15


@pytest.mark.parametrize("name", ["supermarket", "museum", "corridors"])
def test_real_photos_pass_as_sharp_and_smeared_ones_do_not(data, name):
    files = [c.photos[0] for c in read_survey(data / name / "queries", check_photos=False).captures[:120:3]]
    photos = [np.asarray(open_picture(file).convert("RGB")) for file in files]
    least = least_sharpness([*map(sharpness, photos)])
    assert np.mean([sharpness(each) >= least for each in photos]) > 0.9
    assert np.mean([sharpness(cv2.blur(each, (max(each.shape) // 25, 1))) < least for each in photos]) > 0.9


def test_a_camera_without_a_mount_gets_no_heading_until_one_is_given(tmp_path):
    topics = SHORT.topics()
    del topics["/tf_static"]
    bag, laser = SHORT.write(tmp_path / "a", topics), {"laser-mount": "0.2,0.05,0.3,180"}
    import_sources([bag], tmp_path / "bare", laser)
    assert np.isnan([each.heading for each in of(SHORT, tmp_path / "bare")]).all()
    import_sources([bag], tmp_path / "told", laser | {"camera-mount": "0.3,-0.2,1.1,40"})
    assert_placed(SHORT, tmp_path / "told", 0)


def test_what_was_sensed_in_a_gap_is_placed_by_the_wheels_or_left_out(tmp_path):
    topics = SHORT.topics()
    topics["/scan"][2][6:17] = []
    topics[PHOTOS][2][0][1]["data"] = jpeg(picture())["data"][:200]
    bag = SHORT.write(tmp_path / "a", topics)
    import_sources([bag], tmp_path / "wheels")
    assert_placed(SHORT, tmp_path / "wheels", 0)
    import_sources([bag], tmp_path / "blind", {"odometry": "none", "start": "1.5,1.5,0"})
    assert_placed(SHORT, tmp_path / "blind", 0)
    inside = [
        sum(1.1 < c.time - EPOCH < 3.3 for c in of(SHORT, tmp_path / name)) for name in ("wheels", "blind")
    ]
    assert inside[0] > 3
    assert inside[1] == 0


def test_a_ramp_gives_height(tmp_path):
    times = np.arange(0, 5, 0.05)
    pitch = np.arctan(0.1) * (abs(SHORT.truth(times)[0].real - 4) < 1)
    imu = [(time, {"orientation": axes(Rotation.from_euler("y", -up))}) for time, up in zip(times, pitch)]
    bag = SHORT.write(tmp_path / "a", SHORT.topics() | {"/imu": ("Imu", "base_link", imu)})
    import_sources([bag], tmp_path / "survey", {"floor": "2", "elevation": "7"})
    scans = [each for each in of(SHORT, tmp_path / "survey") if each.scan]
    photos = [each for each in of(SHORT, tmp_path / "survey") if each.photos]
    upright = SHORT.truth(np.array([each.time - EPOCH for each in photos]), CAMERA)[0].real
    leaning = {round(x - each.x, 2) for x, each in zip(upright, photos) if abs(x - 4.3) < 0.6}
    assert leaning == {0.08}  # the camera is 0.8 m above the laser
    assert [c.z for c in scans] == pytest.approx(np.interp([c.x for c in scans], [3, 5], [7, 7.2]), abs=0.02)


def test_floors_share_one_frame_and_the_survey_builds(tmp_path, ground):
    import_sources(
        [ground / "drive", FIRST.write(tmp_path / "b.bag", FIRST.topics(loss=20))], tmp_path / "survey"
    )
    assert_placed(GROUND, tmp_path / "survey", 0)
    assert_placed(FIRST, tmp_path / "survey", 1)
    read = read_survey(tmp_path / "survey")
    site = floorfix.build(replace(read, captures=[each for each in read.captures if each.scan]))
    fix = site.locate(wifi={each["bssid"]: each["rssi"] for each in FIRST.heard(8, 20)}, best_guess=True)
    assert fix.floor == 1
    assert abs(complex(fix.x, fix.y) - FIRST.truth(8)[0]) < 2


def test_a_start_overrides_the_alignment(survey, tmp_path):
    import_sources([FIRST.write(tmp_path / "a")], survey, {"floor": "-1", "start": "110,6.5,-90"})
    shifted = Run(corners=[each + 100 for each in BACKWARDS], epoch=FIRST.epoch)
    assert_placed(shifted, survey, -1)


def test_a_later_drive_is_recognised_and_brings_the_map_up_to_date(survey, tmp_path):
    before = of(GROUND, survey)
    import_sources([LATER.write(tmp_path / "a")], survey)
    assert_placed(LATER, survey, 0)
    assert [(c.id, c.x, c.y) for c in of(GROUND, survey)] == [(c.id, c.x, c.y) for c in before]
    occupancy = read_survey(survey).floors[0].occupancy
    for place, level in (((0.6, 4.35), FREE), ((6.5, 7.3), WALL), ((7, 0.4), WALL)):
        column, row = occupancy.to_pixels(np.array(place)).astype(int)
        assert pixels(occupancy)[row - 1 : row + 2, column - 1 : column + 2].min() == level


def test_a_symmetric_building_is_aligned_by_the_start_or_not_at_all(tmp_path):
    hall = polygon(0, 12, 12 + 8j, 8j) + box(4 + 3j, 4, 2)
    route = [1.5 + 1.5j, 10.5 + 1.5j, 10.5 + 6.5j, 1.5 + 6.5j]
    runs = (
        Run(hall, route),
        Run(hall, route, ELSEWHERE, EPOCH + 1000),
        Run(hall, route[1:], ELSEWHERE, EPOCH + 2000),
    )
    bags = [run.write(tmp_path / f"floor-{number}") for number, run in enumerate(runs)]
    import_sources(bags[:2], tmp_path / "survey")
    assert_placed(runs[1], tmp_path / "survey", 1)
    with pytest.raises(FloorfixError, match=r"in several ways.*--set start.*10\.[45]\d,1\.[45]\d,(90|89)"):
        import_sources(bags[2:], tmp_path / "survey")


@pytest.mark.parametrize(
    ("run", "loss", "options", "message"),
    [
        (GROUND, 0, {}, "in the survey already"),
        (LATER, 20, {}, "hears other WiFi"),
        (FIRST, 0, {"wifi": "none"}, "--set floor=N"),
        (LATER, 0, {"floor": "0", "start": "4,3,45"}, "does not fit the map of floor 0"),
        (
            Run(polygon(0, 9 - 2j, 14 + 7j, 5 + 11j, -2 + 4j), BACKWARDS[2:]),
            0,
            {"floor": "1"},
            "--set start=",
        ),
        (SHORT, 0, {"floor": "top"}, "floor=top"),
        (SHORT, 0, {"start": "1,2"}, "expected X,Y,DEGREES"),
        (SHORT, 0, {"photo-turn": "much"}, "photo-turn=much"),
        (SHORT, 0, {"camera-mount": "high"}, "expected X,Y,Z"),
    ],
)
def test_a_refused_bag_leaves_the_survey_as_it_was(survey, ground, tmp_path, run, loss, options, message):
    before = content(survey)
    copy = tmp_path / "renamed"
    bag = shutil.copytree(ground / "drive", copy) if run is GROUND else run.write(copy, run.topics(loss))
    with pytest.raises(FloorfixError, match=message):
        import_sources([bag], survey, options)
    assert content(survey) == before


def test_one_bad_bag_among_several_adds_nothing(survey, tmp_path):
    before, topics = content(survey), SHORT.topics()
    del topics["/scan"]
    with pytest.raises(FloorfixError, match="floor-2 has no laser"):
        import_sources([FIRST.write(tmp_path / "floor-1"), SHORT.write(tmp_path / "floor-2", topics)], survey)
    assert content(survey) == before


def test_a_survey_without_a_map_needs_the_start(tmp_path, ground):
    append(tmp_path, Survey([Capture("a", 0, 5.0, 5.0)]))
    with pytest.raises(FloorfixError, match="--set start="):
        import_sources([ground / "drive"], tmp_path, {"floor": "0"})


def test_a_split_bag_is_one_drive(tmp_path):
    whole, parts = GROUND.topics(), []
    for number in range(2):
        topics = {
            name: (*rest, [m for m in messages if (m[0] > 15) == number])
            for name, (*rest, messages) in whole.items()
        }
        parts.append(GROUND.write(tmp_path / f"run_{number}.bag", topics))
    import_sources(parts[::-1], tmp_path / "survey")
    assert_placed(GROUND, tmp_path / "survey", 0)
    assert max(each.time for each in of(GROUND, tmp_path / "survey")) > EPOCH + 35


@pytest.mark.parametrize(
    ("name", "floor"),
    [
        ("floor-2", 2),
        ("hq_Level10_monday", 10),
        ("floor_-1", -1),
        ("2nd_floor_1", None),
        ("first_floor_2", None),
        ("floor_2024-05-01", None),
        ("floor_12-05-24", None),
        ("west_floor3", 3),
    ],
)
def test_a_bags_name_may_say_its_floor(tmp_path, name, floor):
    assert read_requests([tmp_path / name], {}, {})[0].floor == floor


def test_a_folder_of_bags_is_imported_in_order_of_their_numbers(tmp_path):
    (tmp_path / "bags").mkdir()
    FIRST.write(tmp_path / "bags/run-10.bag")
    GROUND.write(tmp_path / "bags/run-9")
    import_sources([tmp_path / "bags"], tmp_path / "survey")
    assert_placed(GROUND, tmp_path / "survey", 0)
    assert {capture.floor for capture in of(FIRST, tmp_path / "survey")} == {1}
