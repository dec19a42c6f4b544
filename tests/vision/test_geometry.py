import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from floorfix.simulation.camera import orientation
from floorfix.vision.geometry.bundle import adjust
from floorfix.vision.geometry.consensus import Opinions, agree
from floorfix.vision.geometry.depth import triangulate
from floorfix.vision.geometry.headings import rough_headings
from floorfix.vision.geometry.lenses import Lens
from floorfix.vision.geometry.pose import solve
from floorfix.vision.geometry.projection import Sightings, rotations
from floorfix.vision.geometry.rig import Rig, Ties

seeds = st.integers(0, 2**32 - 1)


def project(points, position, degrees, focal):
    """OpenCV's pinhole camera, turned as the simulator turns one."""
    turn = orientation(*degrees).T
    pixels = cv2.projectPoints(
        points, cv2.Rodrigues(turn)[0], -turn @ position, np.diag([focal, focal, 1]), None
    )
    return (pixels[0][:, 0] @ (1, 1j)).astype(np.complex64)


def ahead(random, count, position=(0, 0, 0), degrees=(0, 0, 0)):
    local = np.c_[random.uniform(-0.6, 0.6, (count, 2)), np.ones(count)] * random.uniform(3, 12, (count, 1))
    return local @ orientation(*degrees).T + position


@given(st.floats(-180, 180), st.floats(-60, 60), st.floats(-60, 60))
def test_rotations_agree_with_scipys(heading, pitch, roll):
    assert rotations(np.radians([heading, pitch, roll])) == pytest.approx(
        orientation(heading, pitch, roll), abs=1e-9
    )


@given(seeds)
def test_distortion_is_undone_as_opencv_applies_it(seed):
    random = np.random.default_rng(seed)
    distortion = random.uniform(-1, 1, 5) * (0.1, 0.02, 0.003, 0.003, 0.005)
    points = ahead(random, 20)[:, [1, 2, 0]]
    matrix = np.array([[0.6, 0, 0.02], [0, 0.6, -0.01], [0, 0, 1]])
    seen = cv2.projectPoints(points, np.zeros(3), np.zeros(3), matrix, distortion)[0][:, 0] @ (1, 1j)
    ideal = 0.6 * (points[:, 0] + 1j * points[:, 1]) / points[:, 2]
    assert Lens(0.6, 0.01, 0.02, -0.01, tuple(distortion)).straighten(seen) == pytest.approx(ideal, abs=3e-4)


@given(seeds)
def test_a_pose_is_found_though_a_quarter_of_the_matches_are_wrong(seed):
    random = np.random.default_rng(seed)
    points = ahead(random, 64)
    position = random.uniform(-1, 1, 3) * (1, 1, 0.2)
    degrees = random.uniform(-1, 1, 3) * (20, 8, 5)
    seen, distance = project(points, position, degrees, 0.6), np.linalg.norm(points, axis=1)
    seen[:16] = random.uniform(-0.4, 0.4, (16, 2)) @ (1, 1j)
    parts = points / distance[:, None], 1 / distance, 0.03 / distance
    sightings = Sightings(*(part[None].astype("f4") for part in parts), seen[None], np.ones((1, 64), "f4"))
    poses = solve(
        sightings, np.array([[0, 0, 0, 0, 0, 0, np.log(0.6)]]), np.array([2, 2, 0.5, 1, 0.3, 0.2, 0.01])
    )
    assert poses.values[0, :3] == pytest.approx(position, abs=0.08)
    assert np.degrees(poses.values[0, 3:6]) == pytest.approx(degrees, abs=0.7)


@pytest.mark.parametrize("told", ["nothing", "headings", "compass bearings", "the walking direction"])
def test_a_surveys_headings_lens_and_depths_are_recovered(told):
    random, count = np.random.default_rng(0), 30
    along = np.linspace(0, 2 * np.pi, count)
    position = np.c_[5 * np.cos(along), 5 * np.sin(along), np.zeros(count)]
    degrees = np.c_[np.degrees(along) + 70, np.zeros((count, 2))] + random.normal(0, (15, 3, 1), (count, 3))
    first, second = np.r_[: count - 1, : count - 2], np.r_[1:count, 2:count]
    points = np.array([ahead(random, 32, position[photo], degrees[photo]) for photo in first])
    here, there = (
        np.array(
            [project(shared, position[photo], degrees[photo], 0.5) for shared, photo in zip(points, photos)]
        )
        for photos in (first, second)
    )
    given = {"nothing": np.nan * along, "headings": degrees[:, 0], "compass bearings": 90 - degrees[:, 0]}
    heading = np.radians(given.get(told, degrees[:, 0] + 40))
    rig = Rig(position, heading, np.nan * along, np.zeros(count), np.zeros(count, int), [Lens()])
    ties = Ties(first, second, here, there, np.ones(here.shape, "f4"))

    cameras = adjust(rig, ties, rough_headings(rig, ties))
    assert np.median(abs((np.degrees(cameras.angles) - degrees + 180) % 360 - 180)) < 1
    assert cameras.focal == pytest.approx(0.5, rel=0.04)
    assert np.degrees(cameras.bias) == pytest.approx(-40 if told == "the walking direction" else 0, abs=3)
    nearness, trust = triangulate(rig, ties, cameras)
    distance = np.linalg.norm(points - position[first, None], axis=2)
    assert np.average(abs(nearness * distance - 1), weights=trust) < 0.15


def test_poses_that_each_know_one_direction_meet_and_a_stray_one_is_left_out():
    xy, slack = np.array([(1, 2.5), (1.5, 2), (9, 9)]), np.array([(0.01, 4), (4, 0.01), (0.01, 0.01)])
    heading, ones = np.radians([30, 30, 200]), np.ones(3)
    found = agree(
        Opinions(np.zeros(3, int), np.arange(3), xy, slack[..., None] * np.eye(2), heading, ones, ones, 0)
    )
    best = found.support.argmax()
    assert found.xy[best] == pytest.approx((1, 2), abs=0.02) and found.members[best, 2] < 0.01
    assert np.degrees(found.heading[best]) == pytest.approx(30, abs=0.1)
