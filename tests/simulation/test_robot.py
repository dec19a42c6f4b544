from dataclasses import replace

import numpy as np
import pytest
from rosbags.highlevel import AnyReader
from scipy.spatial.transform import Rotation

from floorfix.simulation.bags import write_bag
from floorfix.simulation.building import Building
from floorfix.simulation.robot import Drive


@pytest.fixture(scope="module")
def drive(building):
    return Drive(Building(replace(building.design, spacing=6)), 0)


@pytest.fixture(scope="module")
def recorded(drive, tmp_path_factory):
    """Each topic's times and messages, read back with only the definitions that the bag carries."""
    folder, topics = tmp_path_factory.mktemp("bags") / "bag", {}
    write_bag(folder, drive)
    with AnyReader([folder]) as bag:
        for connection, time, raw in bag.messages():
            topics.setdefault(connection.topic, []).append(
                (time / 1e9, bag.deserialize(raw, connection.msgtype))
            )
    return {topic: (np.array([t for t, _ in rows]), [m for _, m in rows]) for topic, rows in topics.items()}


def test_the_robot_keeps_clear_of_walls_and_stands_still_for_photos(drive):
    assert drive.storey.clearance(drive.poses(drive.ticks(10))[:, :2]).min() > 0.25
    assert drive.poses(drive.photo_times - 0.1) == pytest.approx(drive.poses(drive.photo_times + 0.1))
    turns = np.diff(drive.poses(drive.photo_times)[:, 2].reshape(-1, 4))
    assert turns == pytest.approx(np.full(turns.shape, -np.pi / 2))


def test_echoes_lie_on_the_maps_walls(drive, recorded):
    mount = recorded["/tf_static"][1][0].transforms[0]
    assert mount.child_frame_id == "laser"
    times, sweeps = recorded["/scan"]
    for (x, y, heading), sweep in list(zip(drive.poses(times), sweeps))[::40]:
        hit = np.flatnonzero(np.isfinite(sweep.ranges))
        echoes = sweep.ranges[hit] * np.exp(1j * (sweep.angle_min + hit * sweep.angle_increment))
        echoes = x + 1j * y + (echoes + mount.transform.translation.x) * np.exp(1j * heading)
        assert len(hit) > 300 and drive.storey.clearance(np.c_[echoes.real, echoes.imag]).max() < 0.16


def test_odometry_starts_true_and_drifts(drive, recorded):
    times, messages = recorded["/odom"]
    xy = np.array([(m.pose.pose.position.x, m.pose.pose.position.y) for m in messages])
    error = np.linalg.norm(xy - drive.poses(times)[:, :2], axis=1)
    assert error[:20].max() < 0.1 and error.max() > 0.3


def test_the_imu_feels_gravity_the_turns_and_the_ramp(drive, recorded):
    times, messages = recorded["/imu"]
    turned = np.cumsum([m.angular_velocity.z for m in messages]) * np.diff(times).mean()
    assert abs(turned - drive.poses(times)[:, 2]).max() < 0.006 * np.ptp(times)
    assert np.mean([m.linear_acceleration.z for m in messages]) == pytest.approx(9.81, abs=0.02)
    attitude = Rotation.from_quat([[getattr(m.orientation, axis) for axis in "xyzw"] for m in messages])
    assert np.arccos(attitude.apply((0, 0, 1))[:, 2]).max() == pytest.approx(np.arctan(1 / 12), abs=0.015)


def test_the_bag_holds_photos_with_their_calibration_and_scans(drive, recorded):
    times, photos = recorded["/camera/image/compressed"]
    assert times == pytest.approx(drive.photo_times, abs=1e-3)
    assert photos[0].data[:2].tobytes() == b"\xff\xd8"
    assert recorded["/camera/camera_info"][1][0].k[0] == pytest.approx(184.9, abs=0.1)
    heard = {int(p.bssid.replace(":", ""), 16) for scan in recorded["/wifi"][1] for p in scan.access_points}
    assert heard == set(drive.building.network.address)
