import io

import numpy as np
import pytest
from PIL import ExifTags, Image

from floorfix.core.errors import FloorfixError, SetupError
from floorfix.core.method import Settings
from floorfix.vision.decode import decode
from floorfix.vision.encoding.encoder import PATCH, Encoder, grid_shape
from floorfix.vision.encoding.extractor import Extractor
from floorfix.vision.encoding.model import MODEL, prepare


@pytest.fixture(scope="module")
def photo(office):
    return office.queries[0].photos[0]


def saved(image, kind, **options):
    image.save(file := io.BytesIO(), kind, **options)
    return file.getvalue()


@pytest.mark.parametrize("shape", [(240, 320), (320, 180)])
def test_features_agree_with_transformers(photo, shape):
    import torch
    from transformers import AutoModel

    rows, columns = grid_shape(*shape)
    rgb = np.asarray(Image.open(io.BytesIO(photo)).resize((columns * PATCH, rows * PATCH)))
    ours = Encoder(prepare()).encode(rgb).reshape(rows * columns, -1)
    normal = (rgb / 255 - (0.485, 0.456, 0.406)) / (0.229, 0.224, 0.225)
    with torch.inference_mode():
        model = AutoModel.from_pretrained(MODEL)
        theirs = model(torch.tensor(normal).float().permute(2, 0, 1)[None]).last_hidden_state[0, 1:].numpy()
    cosines = (ours * theirs).sum(1) / np.linalg.norm(ours, axis=1) / np.linalg.norm(theirs, axis=1)
    assert cosines.mean() > 0.99 and cosines.min() > 0.9


def test_more_threads_give_the_same_features(photo):
    extractor = Extractor()
    assert extractor.extract(photo, hurry=True).tobytes() == extractor.extract(photo).tobytes()


@pytest.mark.parametrize(("orientation", "turns"), [(1, 0), (3, 2), (6, 1), (8, 3)])
@pytest.mark.parametrize("kind", ["JPEG", "PNG", "WEBP"])
def test_photos_are_turned_upright(photo, kind, orientation, turns):
    upright, exif = np.asarray(Image.open(io.BytesIO(photo))), Image.Exif()
    exif[ExifTags.Base.Orientation] = orientation
    found = decode(saved(Image.fromarray(np.rot90(upright, turns)), kind, exif=exif, quality=95), 10**6).rgb
    assert found.shape == upright.shape and abs(found.astype(int) - upright).mean() < 4


def test_a_real_heic_decodes_small(data):
    picture = decode(next((data / "formats/photos").glob("*.HEIC")).read_bytes(), 100_000)
    assert picture.rgb[..., 0].size == pytest.approx(100_000, rel=0.01) and picture.rgb.std() > 10


@pytest.mark.parametrize("size", [(1, 1), (3000, 2), (2, 900), (40, 40)])
def test_any_shape_of_photo_has_features(size):
    noise = np.random.default_rng(0).integers(256, size=(*size[::-1], 3), dtype=np.uint8)
    frame = Extractor().extract(saved(Image.fromarray(noise), "PNG"))["frame"]
    assert frame["aspect"] == pytest.approx(size[0] / size[1]) and frame["rows"] * frame["columns"] <= 256


def test_survey_photos_are_cached_by_content_and_a_damaged_entry_is_made_again(photo, tmp_path):
    (tmp_path / "renamed.jpg").write_bytes(photo)
    first, second = Extractor().store([photo]), Extractor().store([tmp_path / "renamed.jpg"])
    path = next(first)
    assert path == next(second)
    content = path.read_bytes()
    path.write_bytes(content[:100])
    assert next(Extractor().store([photo])).read_bytes() == content


def test_wrong_weights_are_named(tmp_path):
    with pytest.raises(SetupError, match="this folder has no model"):
        Extractor(Settings(encoder=tmp_path))
    (tmp_path / "model.safetensors").write_text("not weights")
    with pytest.raises(FloorfixError, match="these are not the weights"):
        Extractor(Settings(encoder=tmp_path))
    with pytest.raises(SetupError, match="was built with the encoder another"):
        prepare(None, "another")
