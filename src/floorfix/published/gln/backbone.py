"""The frozen ResNet that describes each view, and the paper's augmentation."""

from collections.abc import Sequence
from functools import cached_property
from hashlib import sha256
from typing import Self

import numpy as np
import torch
from PIL import Image, ImageOps
from transformers import AutoConfig, ResNetConfig, ResNetModel, logging

from floorfix.core.arrays import Floats
from floorfix.core.capture import Photo
from floorfix.core.errors import FloorfixError
from floorfix.core.files import cache_folder, replacing
from floorfix.core.method import State
from floorfix.formats.picture import picture_bytes
from floorfix.published.photos import picture
from floorfix.published.tensors import DEVICE, crop, loaded, square, weights

RESIZED, CROPPED, TILT = 256, 224, 10  # pixels, pixels and degrees, from section 4.1
IMAGENET_MEAN, IMAGENET_DEVIATION = torch.tensor(
    [[0.485, 0.456, 0.406], [0.229, 0.224, 0.225]], device=DEVICE
)[..., None, None]
# Several times as fast on a CPU that has the instructions, and far slower on one that does not.
HALF = DEVICE.type == "cpu" and torch.cpu.get_capabilities().get("avx512_bf16")
PRECISION = torch.bfloat16 if HALF else torch.float32


def plain(image: Image.Image) -> torch.Tensor:
    return crop(square(image, RESIZED), CROPPED)


def augmented(image: Image.Image, random: np.random.Generator) -> torch.Tensor:
    flipped = ImageOps.mirror(image) if random.random() < 0.5 else image
    return crop(square(flipped.rotate(random.uniform(-TILT, TILT)), RESIZED), CROPPED, random)


class Backbone:
    def __init__(self, resnet: torch.nn.Module, config: ResNetConfig) -> None:
        self.resnet = resnet.to(DEVICE, PRECISION).eval()
        torch.nn.utils.convert_conv2d_weight_memory_format(self.resnet, torch.channels_last)
        self.config = config

    @classmethod
    def load(cls, name: str) -> Self:
        """Load a ResNet from the Hugging Face hub, or from a folder."""
        logging.set_verbosity_error()  # it would report the unused classifier
        logging.disable_progress_bar()
        try:
            config = AutoConfig.from_pretrained(name, trust_remote_code=False)
            if not isinstance(config, ResNetConfig):
                raise ValueError(f"it is a {config.model_type}, not a ResNet")
            return cls(ResNetModel.from_pretrained(name, use_safetensors=True), config)
        except (OSError, ValueError) as error:
            raise FloorfixError(
                f"cannot load the backbone {name}: {str(error).splitlines()[0]}\n"
                "Name another ResNet, or a folder that holds one: --set backbone=microsoft/resnet-50"
            ) from None

    def describe(self, photos: Sequence[Photo]) -> Floats:
        """Return the (photos, features) of a query."""
        return self._features([plain(picture(photo, RESIZED)) for photo in photos])

    def variations(self, photo: Photo, count: int) -> Floats:
        """Return the (1 + count, features) of a survey photo: plain, then augmented. Cached by content."""
        digest = sha256(picture_bytes(photo))
        path = cache_folder() / "gln" / self._digest / f"{digest.hexdigest()}-{count}.npy"
        if not path.exists():
            image, random = picture(photo, RESIZED), np.random.default_rng(list(digest.digest()))
            features = self._features([plain(image), *(augmented(image, random) for _ in range(count))])
            with replacing(path, durable=False) as scratch:
                np.save(scratch, features.astype(np.float16))
        return np.load(path)

    @torch.inference_mode()
    def _features(self, images: list[torch.Tensor]) -> Floats:
        batch = (torch.stack(images) - IMAGENET_MEAN) / IMAGENET_DEVIATION
        batch = batch.to(PRECISION).contiguous(memory_format=torch.channels_last)
        return self.resnet(batch).pooler_output.flatten(1).float().cpu().numpy()

    @cached_property
    def _digest(self) -> str:
        return sha256(b"".join(array.tobytes() for array in weights(self.resnet).values())).hexdigest()[:16]

    def state(self) -> State:
        return {"config": self.config.to_diff_dict() | {"id2label": None}, "weights": weights(self.resnet)}

    @classmethod
    def restore(cls, state: State) -> Self:
        config = ResNetConfig.from_dict(state["config"])
        return cls(loaded(ResNetModel(config), state["weights"]), config)
