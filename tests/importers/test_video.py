import struct

import cv2
import numpy as np
import pytest
from PIL import Image
from sample_files import write

from floorfix import FloorfixError, read_survey
from floorfix.importers.convert import import_sources

RATE, SECONDS = 10, 8


@pytest.fixture(scope="module")
def video(tmp_path_factory):
    """The left half's grey level tells the frame's number. The right is sharp in every fourth frame."""
    path = tmp_path_factory.mktemp("video") / "walk.mp4"
    writer = cv2.VideoWriter(str(path), cv2.VideoWriter.fourcc(*"mp4v"), RATE, (128, 64))
    board = (np.indices((64, 64)) // 8).sum(0) % 2 * 255.0
    for number in range(RATE * SECONDS):
        right = cv2.GaussianBlur(board, (0, 0), 3) if number % 4 else board
        writer.write(np.dstack([np.c_[np.full((64, 64), 8 + 3 * number), right]] * 3).astype(np.uint8))
    writer.release()
    return path


def imported(video, folder, table, **options):
    import_sources([video, write(folder, {"t.csv": table}) / "t.csv"], folder / "survey", options)
    return read_survey(folder / "survey").captures


def test_frames_land_where_the_camera_was(video, tmp_path):
    table = "time,floor,x,y,heading\n0:00,0,0,0,350\n0:04,0,4,0,10\n0:06,1,4,0,90\n0:08,1,4,2,90\n"
    captures = imported(video, tmp_path, table, spacing="0.4")
    assert [capture.floor for capture in captures] == [0] * 10 + [1] * 5
    for capture in captures:
        frame = np.asarray(Image.open(capture.photos[0]).convert("L"))
        time = (frame[:, :48].mean() - 8) / 3 / RATE
        expected = (time, 0, 350 + 5 * time) if capture.floor == 0 else (4, time - 6, 90)
        assert (capture.x, capture.y, capture.heading / 5) == pytest.approx(
            (*expected[:2], expected[2] / 5), abs=0.1
        )
        assert frame[:, 72:].std() > 110, "a blurred frame was chosen"


def test_a_video_taken_in_portrait(video, tmp_path):
    content = video.read_bytes()
    matrix = content.index(b"tkhd") + 44
    turned = struct.pack(">5i", 0, 1 << 16, 0, -1 << 16, 0)
    write(tmp_path, {"walk.mov": content[:matrix] + turned + content[matrix + 20 :]})
    capture = imported(tmp_path / "walk.mov", tmp_path, "time,x,y\n0,0,0\n1,1,0\n")[0]
    frame = np.asarray(Image.open(capture.photos[0]).convert("L"))
    assert frame.shape == (128, 64) and frame[:48].std() < 5  # a quarter turn clockwise


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ("time,x,y\n0,0,0\n00:12:00,5,0\n", "row 3: time is 720 seconds, but the video lasts 8.0"),
        ("time,x,y\n3,0,0\n2,5,0\n", "row 3: time is not later"),
        ("time,x,y\n,0,0\n2,5,0\n", "row 2: time is empty"),
        ("x,y\n0,0\n5,0\n", "a column time"),
        ("time,floor,x,y\n0,0,0,0\n2,1,5,0\n", "no frame between two waypoints on one floor"),
    ],
)
def test_messages(video, tmp_path, table, message):
    with pytest.raises(FloorfixError, match=message):
        imported(video, tmp_path, table)


def test_a_video_cut_short(video, tmp_path):
    write(tmp_path, {"cut.mp4": video.read_bytes()[:5000]})
    with pytest.raises(FloorfixError, match="not a video that can be read"):
        imported(tmp_path / "cut.mp4", tmp_path, "time,x,y\n0,0,0\n1,1,0\n")
