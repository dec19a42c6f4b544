"""Training the ComboGAN on random pairs of floors, with checkpoints (sections 4.2 and 5.1)."""

import time
from collections.abc import Mapping
from copy import deepcopy
from hashlib import sha256
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from safetensors.torch import load, save_file
from torch import Tensor, nn

from floorfix.core.arrays import Pixels
from floorfix.core.files import cache_folder, replacing
from floorfix.core.progress import log, progress
from floorfix.published.jvwl.combogan import Domain, losses
from floorfix.published.tensors import DEVICE, crop

GENERATOR_RATE, DISCRIMINATOR_RATE = 2e-4, 1e-4  # from section 5.1
MOMENTA = (0.5, 0.999)  # not in the paper: ComboGAN's
CHECKPOINT_SECONDS = 60

Albums = Mapping[int, list[Pixels]]  # each floor's photos, as squares somewhat larger than the crop


class Recipe(NamedTuple):
    size: int
    width: int
    steps: int
    cycle_weight: float
    feature_weight: float
    seed: int


def network_input(pixels: Pixels, size: int, random: np.random.Generator | None = None) -> Tensor:
    return crop(pixels, size, random)[None] * 2 - 1


def rate(step: int, steps: int) -> float:
    """The share of the learning rates in force: all for the first half, then falling to nothing."""
    return min(1, 2 * (1 - step / steps))


def draw_pair(floors: list[int], new: int | None, random: np.random.Generator) -> tuple[int, int]:
    """Two floors, one of them the new one if there is one. A lone floor is paired with itself."""
    first = int(random.choice(floors)) if new is None else new
    return first, int(random.choice([floor for floor in floors if floor != first] or floors))


def pretrain(albums: Albums, recipe: Recipe) -> dict[int, Domain]:
    torch.manual_seed(recipe.seed)
    domains = {floor: Domain(recipe.width) for floor in albums}
    Trainer(domains, albums, recipe).run()
    return domains


def fine_tune(base: dict[int, Domain], new: int, albums: Albums, recipe: Recipe) -> dict[int, Domain]:
    """Start a new floor from the nearest base floor's networks. The base floors stay as they are."""
    domains = base | {new: deepcopy(base[min(base, key=lambda floor: abs(floor - new))])}
    for floor, domain in domains.items():
        domain.requires_grad_(floor == new)
    Trainer(domains, albums, recipe, new).run()
    return domains


class Trainer:
    def __init__(self, domains: dict[int, Domain], albums: Albums, recipe: Recipe, new: int | None = None):
        self.domains, self.albums, self.recipe, self.new = domains, albums, recipe, new
        self.networks = nn.ModuleList(domains.values()).to(DEVICE)
        named = list(self.networks.named_parameters())
        generators = [value for name, value in named if "discriminator" not in name]
        discriminators = [value for name, value in named if "discriminator" in name]
        groups: list[dict[str, object]] = [
            {"params": generators},
            {"params": discriminators, "maximize": True},
        ]
        # Adam passes over the floors outside a step's pair, since they have no gradient.
        self.optimiser = torch.optim.Adam(groups, betas=MOMENTA, fused=True)

    def run(self) -> None:
        path, saved = self._checkpoint(), time.monotonic()
        done = self._resume(path) if path.exists() else 0
        for step in progress(range(done, self.recipe.steps), "Training the ComboGAN"):
            self.step(step)
            if step + 1 == self.recipe.steps or time.monotonic() - saved >= CHECKPOINT_SECONDS:
                self._save(path, step + 1)
                saved = time.monotonic()

    def step(self, step: int) -> None:
        recipe, random = self.recipe, np.random.default_rng([self.recipe.seed, step])
        pair = draw_pair(list(self.domains), self.new, random)
        a, b = (self.domains[floor] for floor in pair)
        photos = (self.albums[floor][random.integers(len(self.albums[floor]))] for floor in pair)
        from_a, from_b = (network_input(photo, recipe.size, random) for photo in photos)
        for group, full in zip(self.optimiser.param_groups, (GENERATOR_RATE, DISCRIMINATOR_RATE)):
            group["lr"] = full * rate(step, recipe.steps)
        self.optimiser.zero_grad()
        for terms in losses(a, b, from_a, from_b), losses(b, a, from_b, from_a):
            terms.total(recipe.cycle_weight, recipe.feature_weight).backward()
        self.optimiser.step()

    def _checkpoint(self) -> Path:
        """Named by all that decides the training, so that only the same training resumes it."""
        sizes = {floor: len(album) for floor, album in self.albums.items()}
        digest = sha256(repr((self.recipe, self.new, sizes)).encode())
        for value in self.networks.state_dict().values():
            digest.update(value.cpu().numpy().tobytes())
        for album in self.albums.values():
            for pixels in album:
                digest.update(pixels.tobytes())
        return cache_folder() / "jvwl" / f"{digest.hexdigest()[:16]}.safetensors"

    def _save(self, path: Path, done: int) -> None:
        state = self.optimiser.state_dict()["state"]
        moments = {f"{index}/{name}": value for index in state for name, value in state[index].items()}
        with replacing(path) as scratch:
            save_file(self.networks.state_dict() | moments | {"done": torch.tensor(done)}, scratch)

    def _resume(self, path: Path) -> int:
        saved = load(path.read_bytes())
        done = int(saved.pop("done"))
        self.networks.load_state_dict({name: saved.pop(name) for name in self.networks.state_dict()})
        optimiser = self.optimiser.state_dict()
        for key, value in saved.items():
            index, name = key.split("/")
            optimiser["state"].setdefault(int(index), {})[name] = value
        self.optimiser.load_state_dict(optimiser)
        log.info("Resuming after step %d of %d, from %s", done, self.recipe.steps, path)
        return done
