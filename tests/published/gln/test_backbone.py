"""These use ResNet-50, in place of the paper's ResNet-152."""

import io

import numpy as np
import pytest
import torch
from PIL import Image
from transformers import ResNetModel

from floorfix.published.gln.backbone import Backbone, augmented

NAME = "microsoft/resnet-50"


@pytest.fixture(scope="module")
def backbone():
    return Backbone.load(NAME)


def test_features_agree_with_the_plain_model_in_full_precision(backbone, survey):
    photo = survey.captures[0].photos[0]
    image = (
        Image.open(io.BytesIO(photo)).resize((256, 256), Image.Resampling.BILINEAR).crop((16, 16, 240, 240))
    )
    pixels = (np.asarray(image) / 255 - (0.485, 0.456, 0.406)) / (0.229, 0.224, 0.225)
    with torch.no_grad():
        output = ResNetModel.from_pretrained(NAME)(torch.tensor(pixels).float().permute(2, 0, 1)[None])
    expected, [found] = output.pooler_output.flatten().numpy(), backbone.describe([photo])
    assert found.shape == (2048,)
    assert np.linalg.norm(found - expected) < 0.1 * np.linalg.norm(expected)


def test_variations_differ_from_each_other_and_repeat_in_a_new_cache(backbone, survey, tmp_path, monkeypatch):
    photo = survey.captures[0].photos[0]
    first = backbone.variations(photo, 2)
    monkeypatch.setenv("FLOORFIX_CACHE", str(tmp_path))
    assert len(np.unique(first, axis=0)) == 3
    assert np.array_equal(first, backbone.variations(photo, 2))


def test_augmentation_flips_half_and_tilts_by_up_to_ten_degrees():
    pixels = np.zeros((256, 256, 3), np.uint8)
    pixels[:, :128] = 255  # the left half is white
    random = np.random.default_rng(0)
    crops = torch.stack([augmented(Image.fromarray(pixels), random)[0].cpu() for _ in range(60)])
    assert crops.shape[1:] == (224, 224)
    assert 20 <= (crops[:, 112, 60] < 0.5).sum() <= 40
    white = crops[:, :, 60:164].sum(2)
    tilt = torch.rad2deg(torch.atan((white[:, 172] - white[:, 52]).abs() / 120))
    assert 8 < tilt.max() < 10.6
