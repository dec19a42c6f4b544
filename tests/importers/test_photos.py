import shutil

import pytest
from openpyxl import Workbook
from sample_files import picture, write

from floorfix import FloorfixError, read_survey
from floorfix.importers.convert import import_sources

PHOTOS = {"DCIM/IMG_1.JPG": picture(1), "DCIM/upstairs/IMG_2.jpg": picture(2), "DCIM/._IMG_1.JPG": b"junk"}


def imported(folder, *sources, **options):
    import_sources([folder / source for source in sources], folder / "survey", options)
    captures = read_survey(folder / "survey").captures
    return [(c.floor, c.x, c.y, [photo.read_bytes() for photo in c.photos]) for c in captures]


@pytest.mark.parametrize(
    "table",
    [
        "photo,floor,x,y\nIMG_1.JPG,0,1.5,2\nupstairs/IMG_2.jpg,1,3,4\n",
        "Shop\n\nFile name;Level;X (m);Y (m)\nimg_1;0;1,5;2\n;;;\n img_2 ;1;3;4\n",
        "Bild\tfloor\tx\ty\nC:\\Users\\me\\DCIM\\IMG_1.JPG\t0\t1.5\t2\nC:\\Users\\me\\IMG_2.jpg\t1\t3\t4\n",
    ],
)
@pytest.mark.parametrize("sources", [("DCIM", "DCIM/t.csv"), ("DCIM",)])
def test_a_folder_and_a_table(tmp_path, table, sources):
    write(tmp_path, PHOTOS | {"DCIM/t.csv": table})
    assert imported(tmp_path, *sources) == [(0, 1.5, 2, [picture(1)]), (1, 3, 4, [picture(2)])]


@pytest.mark.parametrize(
    "table",
    ['photos,x,y\n"IMG_2.jpg, IMG_1.jpg",1,2\n,5,6\n', "x,y,Photo 1,Photo 2\n1,2,IMG_2.jpg,IMG_1\n5,6,,\n"],
)
def test_several_views_and_a_bare_place(tmp_path, table):
    write(tmp_path, PHOTOS | {"t.csv": table})
    assert imported(tmp_path, "t.csv", floor="2") == [(2, 1, 2, [picture(2), picture(1)]), (2, 5, 6, [])]


def test_a_workbook_with_pixels_of_a_plan(tmp_path):
    book = Workbook()
    book.active.append(["Notes come first"])
    sheet = book.create_sheet("Positions")
    for row in ["Photo", "x (px)", "y (px)"], ["IMG_1.JPG", 10, 30]:
        sheet.append(row)
    book.save(write(tmp_path, PHOTOS | {"plan.png": picture(size=(200, 100), kind="PNG")}) / "t.xlsx")
    with pytest.raises(FloorfixError, match="sheet Positions, row 2: its position is in pixels"):
        imported(tmp_path, "DCIM", "t.xlsx")
    assert imported(tmp_path, "DCIM", "t.xlsx", "plan.png", width="20") == [(0, 1, 7, [picture(1)])]


def test_every_bad_row_is_named_and_nothing_is_written(tmp_path):
    table = "photo,x,y\ngone.jpg,1,2\ncut.jpg,1,2\nIMG_1.JPG,a,2\nIMG_2.jpg,1,2\n"
    table += "../secret.jpg,1,2\nlink.jpg,1,2\n"
    more = {
        "DCIM/cut.jpg": picture()[:700],
        "DCIM/IMG_2.jpg": picture(),
        "secret.jpg": picture(),
        "t.csv": table,
    }
    (write(tmp_path, PHOTOS | more) / "DCIM/link.jpg").symlink_to(tmp_path / "secret.jpg")
    with pytest.raises(FloorfixError) as caught:
        imported(tmp_path, "DCIM", "t.csv")
    causes = ["is not in", "cut short", "not a number", "give more of its path", "is not in", "is not in"]
    for row, (problem, cause) in enumerate(zip(caught.value.problems, causes, strict=True), 2):
        assert f"t.csv, row {row}: " in problem and cause in problem
    assert not (tmp_path / "survey").exists()


def test_real_phone_photos(data, tmp_path):
    shutil.copytree(data / "formats/photos", tmp_path / "phone")
    write(tmp_path, {"t.csv": "photo,x,y\niphone_13_pro_max.heic,0,0\nPortrait_6.jpg,5,0\n"})
    heic, jpeg = imported(tmp_path, "phone", "t.csv")
    assert heic[3] == [(tmp_path / "phone/iphone_13_pro_max.HEIC").read_bytes()]
    assert jpeg[3] == [(tmp_path / "phone/Portrait_6.jpg").read_bytes()]
