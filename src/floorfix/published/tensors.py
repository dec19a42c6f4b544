"""Between torch, photos and the plain arrays of a site file."""

from collections.abc import Mapping
from typing import TypeVar

import numpy as np
import torch
from PIL import Image

from floorfix.core.arrays import Pixels

DEVICE = torch.device("cuda" if torch.cuda.is_available() else "cpu")

Network = TypeVar("Network", bound=torch.nn.Module)


def weights(network: torch.nn.Module) -> dict[str, np.ndarray]:
    return {
        name: (value.float() if value.is_floating_point() else value).cpu().contiguous().numpy()
        for name, value in network.state_dict().items()
    }


def loaded(network: Network, arrays: Mapping[str, np.ndarray]) -> Network:
    network.load_state_dict({name: torch.tensor(array) for name, array in arrays.items()})
    return network.to(DEVICE).eval()


def square(image: Image.Image, side: int) -> Pixels:
    return np.asarray(image.resize((side, side), Image.Resampling.BILINEAR))


def crop(pixels: Pixels, side: int, random: np.random.Generator | None = None) -> torch.Tensor:
    """Cut a square at random, or else from the centre. Returns (3, side, side), from 0 to 1."""
    slack = len(pixels) - side
    top, left = random.integers(slack + 1, size=2) if random else (slack // 2, slack // 2)
    return torch.tensor(pixels[top : top + side, left : left + side], device=DEVICE).permute(2, 0, 1) / 255
