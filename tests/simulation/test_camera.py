import io

import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import ExifTags, Image

from floorfix.simulation.building import SURVEYOR
from floorfix.simulation.camera import lighting, orientation
from floorfix.simulation.paint import Paint, plain
from floorfix.simulation.shapes import Frame

CAMERA = SURVEYOR.camera
LENS = np.array([[CAMERA.fx, 0, CAMERA.cx], [0, CAMERA.fy, CAMERA.cy], [0, 0, 1]])


def test_a_level_camera_looks_along_its_heading_with_the_floor_below():
    right, down, forward = orientation(90).T
    assert np.allclose([right, down, forward], [[1, 0, 0], [0, 0, -1], [0, 1, 0]])
    assert orientation(0, pitch=30)[2, 2] == pytest.approx(0.5)


@settings(max_examples=15)
@given(heading=st.floats(-20, 20), pitch=st.floats(-15, 15), roll=st.floats(-30, 30))
def test_a_marker_appears_where_opencv_projects_it(storey, heading, pitch, roll):
    eye, rotation = np.array([*storey.places["Lift"], 1.4]), orientation(heading, pitch, roll)
    marker = Frame(eye[0] + 2, eye[1], -90).panel(-0.05, 1.25, 0.1, 0.1, Paint(plain), out=0)
    even = np.ones_like(lighting(storey.layout, np.random.default_rng(0)))
    view = storey.view(CAMERA, eye, rotation, even, [marker._replace(tint=(10**6, 0, 0))])
    redness = view[..., 0] * (view[..., 0] > 1000)
    seen = np.average(np.indices(redness.shape).reshape(2, -1), axis=1, weights=redness.ravel())[::-1]
    turn = cv2.Rodrigues(rotation.T)[0]
    expected = cv2.projectPoints(np.array([[2, 0, -0.1]]), turn, np.zeros(3), LENS, None)[0].ravel()
    assert seen == pytest.approx(expected, abs=0.35)


def test_photos_in_other_light_match_and_give_the_true_motion(storey):
    random, start, step = np.random.default_rng(0), np.array([*storey.layout.lounge, 1.4]), (0.6, 0.6, 0)
    steady, sift = SURVEYOR._replace(tilt=0, crowd=0), cv2.SIFT.create(contrastThreshold=0.02)
    photos = [
        Image.open(io.BytesIO(steady.shoot(storey, eye, 120, lighting(storey.layout, random), random)))
        for eye in (start, start + step)
    ]
    (a, a_looks), (b, b_looks) = (sift.detectAndCompute(np.array(p.convert("L")), None) for p in photos)
    pairs = [m for m, n in cv2.BFMatcher().knnMatch(a_looks, b_looks, 2) if m.distance < 0.7 * n.distance]
    rays = [
        np.array([(*point.pt, 1) for point in points]) @ np.linalg.inv(LENS).T @ orientation(120).T
        for points in ([a[m.queryIdx] for m in pairs], [b[m.trainIdx] for m in pairs])
    ]
    normals = np.cross(rays[0], step)
    off_plane = abs((normals * rays[1]).sum(1)) / np.linalg.norm(normals, axis=1) * CAMERA.fx
    assert (off_plane < 1).sum() > max(20, 0.7 * len(pairs))
    assert abs(np.mean(photos[0], axis=(0, 1)) - np.mean(photos[1], axis=(0, 1))).max() > 3
    assert photos[0].getexif().get_ifd(ExifTags.IFD.Exif)[ExifTags.Base.FocalLengthIn35mmFilm] == 20


def test_floors_look_alike_but_not_the_same(building):
    eye, even = np.array([*building.layout.lounge, 1.4]), np.ones((99, 99, 3))
    lower, upper = (building.storey(floor).view(CAMERA, eye, orientation(90), even) for floor in (0, 1))
    assert 0.01 < (abs(lower - upper).max(axis=2) > 10).mean() < 0.3
