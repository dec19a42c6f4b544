import struct
import zlib

import numpy as np
import pytest
from PIL import Image
from sample_files import picture

from floorfix import FloorfixError
from floorfix.formats.picture import check_picture, open_picture, pixels, read_plan


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "WEBP"])
def test_a_photo_cut_short_is_found(tmp_path, kind):
    content, path = picture(kind=kind), tmp_path / "photo"
    for whole in content, content + b"a phone's trailer":
        path.write_bytes(whole)
        check_picture(path, "photo")
    for length in 0, 10, len(content) // 2, len(content) - 30:
        path.write_bytes(content[:length])
        with pytest.raises(FloorfixError, match=r"^photo "):
            check_picture(path, "photo")


def test_a_real_heic(data, tmp_path):
    path = data / "formats/photos/iphone_13_pro_max.HEIC"
    check_picture(path, "photo")
    (tmp_path / "cut.heic").write_bytes(path.read_bytes()[:1_000_000])
    with pytest.raises(FloorfixError, match=r"^photo "):
        check_picture(tmp_path / "cut.heic", "photo")


@pytest.mark.filterwarnings("ignore::PIL.Image.DecompressionBombWarning")
@pytest.mark.parametrize("side", [12_000, 60_000])
def test_a_bomb_is_refused_by_its_header(side):
    content = picture(kind="PNG")
    header = b"IHDR" + struct.pack(">II", side, side) + content[24:29]
    with pytest.raises(FloorfixError, match="over the limit of 120 megapixels"):
        open_picture(content[:12] + header + struct.pack(">I", zlib.crc32(header)) + content[33:])


def test_a_photographed_plan_is_turned_upright():
    exif = Image.Exif()
    exif[0x0112] = 6  # the camera was turned a quarter clockwise
    upright = pixels(read_plan(picture(kind="PNG", exif=exif)))
    np.testing.assert_array_equal(upright, np.rot90(pixels(read_plan(picture(kind="PNG"))), -1))
