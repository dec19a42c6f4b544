import numpy as np
import pytest
from PIL import Image

from floorfix import FloorfixError
from floorfix.core.floor import FREE, UNEXPLORED, WALL
from floorfix.formats.picture import pixels
from floorfix.formats.ros_map import read_map, write_map


def saved(folder, more="", image="map.pgm"):
    Image.fromarray(np.array([[0, 205, 254], [254, 254, 128]], np.uint8)).save(folder / "map.pgm")
    (folder / "map.yaml").write_text(
        f"image: {image}\nresolution: 0.5\norigin: [10, 20, {np.pi / 2}]\n{more}"
    )
    return folder / "map.yaml"


def test_a_rotated_origin(tmp_path):
    raster = read_map(saved(tmp_path))
    # A quarter turn points the picture's right edge along +y, and its top along -x.
    corners = raster.to_metres(np.array([[0, 2], [3, 2], [0, 0]]))
    np.testing.assert_allclose(corners, [[10, 20], [10, 21.5], [9, 20]])


@pytest.mark.parametrize(
    ("more", "top_row"),
    [
        ("", [WALL, UNEXPLORED, FREE]),
        ("free_thresh: 0.25", [WALL, UNEXPLORED, FREE]),
        ("negate: 1", [FREE, WALL, WALL]),
        ("mode: raw", [FREE, UNEXPLORED, UNEXPLORED]),
    ],
)
def test_levels(tmp_path, more, top_row):
    assert pixels(read_map(saved(tmp_path, more)))[0].tolist() == top_row


def test_a_map_that_was_moved_from_the_robot(tmp_path):
    assert read_map(saved(tmp_path, image="/home/robot/map.pgm")).width == 3


def test_the_picture_must_be_beside_the_map(tmp_path):
    saved(tmp_path), (tmp_path / "inner").mkdir()
    with pytest.raises(FloorfixError, match="leads outside"):
        read_map(saved(tmp_path / "inner", image="../map.pgm"))


@pytest.mark.parametrize("text", ["", "- 1", "a: [", "image: m\nresolution: 0\norigin: [0, 0, 0]"])
def test_what_is_no_map(tmp_path, text):
    (tmp_path / "map.yaml").write_text(text)
    with pytest.raises(FloorfixError, match="is not a ROS map"):
        read_map(tmp_path / "map.yaml")


@pytest.mark.parametrize(("name", "rotation"), [("mit_basement", 179.909), ("olin_mac", 0), ("willow", 0)])
def test_real_maps_read_back(data, tmp_path, name, rotation):
    raster = read_map(next((data / "formats/maps" / name).glob("*.yaml")))
    assert raster.rotation == pytest.approx(rotation, abs=1e-3)
    assert np.unique(pixels(raster)).tolist() == [WALL, UNEXPLORED, FREE]
    write_map(tmp_path / "map.yaml", raster)
    assert read_map(tmp_path / "map.yaml") == raster
