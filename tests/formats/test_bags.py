import sqlite3
from contextlib import closing
from types import SimpleNamespace

import numpy as np
import pytest
from robots import EPOCH, OPTICAL, SCAN_TYPES, Run, axes, jpeg, link, picture, write_bag, yaw
from scipy.spatial.transform import Rotation

from floorfix.core.errors import FloorfixError
from floorfix.formats.bags.bag import Bag
from floorfix.formats.bags.cameras import find_cameras
from floorfix.formats.bags.clock import Clock
from floorfix.formats.bags.images import decode
from floorfix.formats.bags.robot import Robot
from floorfix.formats.bags.wifi import read_wifi
from floorfix.formats.picture import open_picture
from floorfix.slam.logs import read_log

RUN = Run(corners=[1.5 + 1.5j, 3 + 1.5j, 3 + 2.5j])
TOPICS = RUN.topics()
TF = "tf2_msgs/msg/TFMessage"


def without(*names):
    return {topic: stream for topic, stream in TOPICS.items() if topic not in names}


@pytest.mark.parametrize(("name", "storage"), [("a.bag", "MCAP"), ("a", "MCAP"), ("a", "SQLITE3")])
def test_each_kind_of_bag_gives_the_sweeps_wheels_and_mount(tmp_path, name, storage):
    log = read_log(RUN.write(tmp_path / name, TOPICS, storage=storage))
    assert log.times == pytest.approx(RUN.times + EPOCH, abs=1e-5)
    assert log.odometry == pytest.approx(RUN.odometry(RUN.times), abs=1e-4)
    assert log.mount == pytest.approx(RUN.log().mount)
    assert log.sweeps[3].ranges == pytest.approx(TOPICS["/scan"][2][3][1]["ranges"])


def test_a_folder_that_lost_its_metadata_still_reads(tmp_path):
    (RUN.write(tmp_path / "a", TOPICS) / "metadata.yaml").unlink()
    assert (
        len(read_log(tmp_path / "a").sweeps) == len(read_log(tmp_path / "a/a.mcap").sweeps) == len(RUN.times)
    )


@pytest.mark.parametrize(("name", "storage"), [("a.bag", "MCAP"), ("a", "MCAP"), ("a", "SQLITE3")])
@pytest.mark.parametrize("share", [0, 0.3, 0.9])
def test_a_truncated_bag_is_named(tmp_path, name, storage, share):
    bag = RUN.write(tmp_path / name, TOPICS, storage=storage)
    file = bag if bag.is_file() else next(bag.glob("a.*"))
    file.write_bytes(file.read_bytes()[: int(share * file.stat().st_size)])
    with pytest.raises(FloorfixError, match=f"{name} cannot be read: it is cut short"):
        read_log(bag)


def test_real_bags_that_cannot_be_mapped_say_why(data):
    with pytest.raises(FloorfixError, match=r"cannot be read.*rosbag reindex"):
        read_log(data / "formats/bags/ros1-unreadable.bag")
    with pytest.raises(FloorfixError, match=r"no laser.*/wifi \(WifiList\)"):
        read_log(data / "formats/bags/mcap-wifi")


def test_two_lasers_are_named_and_one_can_be_chosen(tmp_path):
    kind, frame, scans = TOPICS["/scan"]
    bag = RUN.write(
        tmp_path / "a", without("/scan") | {"/front": (kind, frame, scans), "/rear": (kind, frame, scans[:4])}
    )
    with pytest.raises(FloorfixError, match=r"/front, /rear; choose with --set laser="):
        read_log(bag)
    with pytest.raises(FloorfixError, match="choose from /front, /rear"):
        read_log(bag, options={"laser": "top"})
    log = read_log(bag, options={"laser": "rear", "laser-mount": "1,2,3,90", "odometry": "none"})
    assert (len(log.sweeps), log.laser, log.mount[1, 0]) == (4, 1 + 2j, pytest.approx(1))
    assert np.isnan(log.odometry).all()


def test_odometry_comes_from_tf_when_it_has_no_topic(tmp_path):
    moves = [
        (time, {"transforms": [link("odom", "base_link", (x, y, 0), yaw(np.degrees(heading)))]})
        for time, (x, y, heading) in zip(RUN.times - 0.01, RUN.odometry(RUN.times))
    ]
    log = read_log(RUN.write(tmp_path / "a", without("/odom") | {"/tf": (TF, "", moves)}))
    assert log.odometry == pytest.approx(RUN.odometry(RUN.times), abs=1e-4)


@pytest.mark.parametrize("fields", [("orientation",), ("angular_velocity", "linear_acceleration")])
def test_an_imu_on_its_side_gives_heading_and_pitch(tmp_path, fields):
    mount, times = Rotation.from_euler("xz", [90, 30], degrees=True), np.arange(0, 5, 0.05)
    messages = []
    for time in times:
        attitude = Rotation.from_euler("ZY", [0.4 * time, -0.1]) * mount
        readings = {"orientation": attitude, "angular_velocity": attitude.inv().apply([0, 0, 0.4])}
        readings["linear_acceleration"] = attitude.inv().apply([0, 0, 9.8])
        messages.append((time, {name: axes(readings[name]) for name in fields}))
    static = {"transforms": [link("base_link", "imu", (0, 0, 0), mount)]}
    topics = TOPICS | {"/imu": ("Imu", "imu", messages), "/other/tf_static": (TF, "", [(0, static)])}
    with Bag([RUN.write(tmp_path / "a", topics)]) as bag:
        robot = Robot(bag, {})
    assert robot.lidar.gyro == pytest.approx(0.4 * RUN.times, abs=0.01)
    assert robot.tilt(robot.times) - (0.1, 0) == pytest.approx(0, abs=1e-3)


def test_the_clock_survives_being_set_back_and_a_sensor_with_its_own():
    recorded = 100 + np.arange(10.0)
    clock = Clock(recorded, recorded - 0.1 - 50 * (recorded > 104))
    assert clock(np.array([102.5, 107.5, 107.5]), np.array([102.3, 57.3, 3.0])) == pytest.approx(
        [102.3, 107.3, 107.4]
    )


A, B = "aa:00:00:00:00:01", "AA-00-00-00-00-02"


def wifi(tmp_path, definition, messages, point="string bssid\nint8 rssi", **options):
    types = {"test_msgs/msg/Point": point, "test_msgs/msg/Scan": definition}
    topics = {"/wifi": ("test_msgs/msg/Scan", "", [(0.1 * at, each) for at, each in enumerate(messages)])}
    with Bag([write_bag(tmp_path / "a", topics, types=types)]) as bag:
        heard = read_wifi(bag, {name.replace("_", "-"): value for name, value in options.items()})
    return [dict(zip(each.scan.address % 256, each.scan.rssi)) for each in heard]


@pytest.mark.parametrize(
    ("definition", "messages", "options"),
    [
        ("string[] macs\nfloat32[] signal_levels", [{"macs": [A, B], "signal_levels": [-50, -80]}], {}),
        ("string[] bssid\nuint8[] quality", [{"bssid": [A, B], "quality": [100, 40]}], {}),
        (
            "string mac_address\nint8 rss",
            [{"mac_address": A, "rss": -50}, {"mac_address": B, "rss": -80}],
            {},
        ),
        (
            "uint64[] bssid\nuint8[] quality\nint8[] rssi",
            [{"bssid": [1, 2], "quality": [9, 9], "rssi": [-50, -80]}],
            {},
        ),
        ("string[] bssid\nint8[] rssi", [{"bssid": [A, B], "rssi": [50, 80]}], {"wifi_unit": "dBm"}),
        ("string data", [{"data": f'{{"{A}": -50, "{B}": -80}}'}], {}),
        (
            "string[] who\nint8[] loud",
            [{"who": [A, B, ""], "loud": [-50, -80, 0]}],
            {"wifi_address": "who", "wifi_strength": "loud"},
        ),
        (
            "string[] bssid\nint8[] rssi\nstring[] ssid",
            [{"bssid": [A, B, "aa0000000003"], "rssi": [-50, -80, -60], "ssid": ["a", "b", "home_nomap"]}],
            {},
        ),
        (
            "Point[] found",
            [
                {
                    "found": [
                        {"mac": [0, 0, 0, 0, 0, 1], "level": -50},
                        {"mac": [0, 0, 0, 0, 0, 2], "level": -80},
                    ]
                }
            ],
            {"point": "uint8[6] mac\nint8 level"},
        ),
    ],
)
def test_any_message_with_addresses_and_strengths_is_a_scan(tmp_path, definition, messages, options):
    assert wifi(tmp_path, definition, messages, **options) == [{1: -50, 2: -80}]


def test_a_cached_scan_counts_once(tmp_path):
    scan = {"bssid": list(range(1, 7)), "rssi": [-60] * 6}
    assert len(wifi(tmp_path, "uint64[] bssid\nint8[] rssi", [scan, scan, scan | {"rssi": [-61] * 6}])) == 2


def test_unknown_fields_are_listed(tmp_path):
    with pytest.raises(FloorfixError, match=r"\(who, loud\) with --set wifi-address"):
        wifi(tmp_path, "string who\nint8 loud", [{"who": A, "loud": -50}], wifi="wifi")


def test_a_real_bags_quality_becomes_dbm(data):
    with Bag([data / "formats/bags/mcap-wifi"]) as bag:
        first = read_wifi(bag, {})[0].scan
    assert (len(first), first.address[0], *first.rssi[:2]) == (152, 0x6AA2F43128B0, -50, -50.5)


def test_a_bag_without_definitions_takes_them_from_a_package(tmp_path):
    bag = RUN.write(tmp_path / "a", TOPICS, storage="SQLITE3")
    with closing(sqlite3.connect(next(bag.glob("*.db3")))) as database:
        database.executescript("UPDATE schema SET schema_version = 3; DROP TABLE message_definitions")
    with Bag([bag]) as opened, pytest.raises(FloorfixError, match="--set messages=FOLDER"):
        read_wifi(opened, {})
    (tmp_path / "test_msgs/msg").mkdir(parents=True)
    for name, text in SCAN_TYPES.items():
        (tmp_path / f"{name}.msg").write_text(text)
    with Bag([bag], tmp_path / "test_msgs") as opened:
        assert len(read_wifi(opened, {})) == len(TOPICS["/wifi"][2])


ORANGE = [200, 100, 30]


@pytest.mark.parametrize(
    ("encoding", "tile", "expected"),
    [
        ("rgb8", [ORANGE], ORANGE),
        ("bgra8", [[30, 100, 200, 255]], ORANGE),
        ("mono8", [[77]], [77] * 3),
        ("mono16", [[0, 200]], [200] * 3),
        ("bayer_rggb8", [[200, 100], [100, 30]], ORANGE),
        ("bayer_grbg8", [[100, 200], [30, 100]], ORANGE),
        ("yuv422", [[81, 121, 178, 121]], ORANGE),
        ("yuv422_yuy2", [[121, 81, 121, 178]], ORANGE),
    ],
)
def test_raw_encodings_become_rgb(encoding, tile, expected):
    rows = np.tile(np.uint8(tile), (8 // len(tile), 32))  # wider than the picture, as padded rows are
    image = SimpleNamespace(encoding=encoding, width=8, height=8, is_bigendian=0, data=rows.ravel())
    assert decode(image, "photo") == pytest.approx(np.tile(expected, (8, 8, 1)), abs=4)


@pytest.mark.parametrize("roll", [0, 90, 180, -90])
def test_a_rolled_cameras_photos_are_stored_upright(tmp_path, roll):
    mount = Rotation.from_euler("ZYX", [0, -10, roll], degrees=True) * OPTICAL
    spot = np.array([0.2, -0.15, 1])  # right of and above the middle, for an upright camera
    x, y, _ = (mount.inv() * Rotation.from_euler("y", -10, degrees=True) * OPTICAL).apply(spot)
    pixels = np.zeros((48, 64, 3), np.uint8)
    pixels[round(23 + 51 * y), round(31 + 50 * x)] = 255
    topics = TOPICS | {
        "/tf_static": (
            TF,
            "",
            [(0, {"transforms": [link("base_link", "camera_optical", (0, 0, 1), mount)]})],
        ),
        "/camera/image_raw/compressed": ("CompressedImage", "camera_optical", [(0, jpeg(pixels))]),
    }
    with Bag([RUN.write(tmp_path / "a", topics)]) as bag:
        [camera] = find_cameras(Robot(bag, {}), {})
        content, lens = camera.develop(bag.first(camera.topic), pixels)
    photo = np.asarray(open_picture(content).convert("L"))
    assert (lens.height, lens.width, lens.pitch, lens.mount_height) == (*photo.shape, 10, 1)
    expected = lens.cy + lens.fy * spot[1], lens.cx + lens.fx * spot[0]
    assert np.unravel_index(photo.argmax(), photo.shape) == pytest.approx(expected, abs=1.1)


def test_each_camera_is_used_once_and_depth_never(tmp_path):
    raw = {"encoding": "rgb8", "width": 64, "height": 48, "data": picture().ravel()}
    topics = TOPICS | {
        "/camera/image_raw": ("Image", "camera_optical", [(0, raw)]),
        "/rear/image_raw": ("Image", "rear", [(0, raw)]),
        "/range/image_raw": ("Image", "range", [(0, raw | {"encoding": "16UC1"})]),
    }
    with Bag([RUN.write(tmp_path / "a", topics)]) as bag:
        cameras = find_cameras(Robot(bag, {}), {})
    assert [camera.topic for camera in cameras] == ["/camera/image_raw/compressed", "/rear/image_raw"]
