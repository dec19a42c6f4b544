"""Table 1, equations 19 to 24, and the training of sections 4.2 and 5.1."""

from collections import Counter
from copy import deepcopy
from math import exp, log
from types import SimpleNamespace

import numpy as np
import pytest
import torch
from pytest import approx

from floorfix.published.jvwl import training
from floorfix.published.jvwl.combogan import Domain, losses
from floorfix.published.jvwl.training import Recipe, Trainer, draw_pair, fine_tune, pretrain, rate
from floorfix.published.options import JvwlOptions
from floorfix.published.tensors import DEVICE, weights

RECIPE = Recipe(size=32, width=2, steps=4, cycle_weight=10, feature_weight=0.1, seed=0)
ALBUMS = {
    n: list(np.random.default_rng(n).integers(256, size=(2, 36, 36, 3), dtype=np.uint8)) for n in range(3)
}


def same(a, b):
    return all(np.array_equal(value, weights(b)[name]) for name, value in weights(a).items())


@pytest.fixture(autouse=True)
def no_checkpoints_yet(tmp_path, monkeypatch):
    monkeypatch.setenv("FLOORFIX_CACHE", str(tmp_path))


def test_the_paper_preset_has_the_shapes_of_table_1():
    def shapes(*layers):
        tensor = torch.empty(1, 3, options.size, options.size)
        return [tuple((tensor := layer(tensor)).shape[:0:-1]) for layer in layers]

    options = JvwlOptions.parse({"preset": "paper"})
    with torch.device("meta"):
        domain = Domain(options.width)
        generator, discriminator = shapes(*domain.encoder, *domain.decoder), shapes(*domain.discriminator)
    middle = [(64, 64, 256)] * 11  # Conv3, Res1 to Res9 and Uconv1
    assert generator == [(256, 256, 64), (128, 128, 128), *middle, (128, 128, 128), (256, 256, 3)]
    assert discriminator == [(128, 128, 64), (64, 64, 128), (32, 32, 256), (16, 16, 512), (16, 16, 1)]


def test_equations_19_to_24():
    a = SimpleNamespace(encoder=lambda x: 2 * x, decoder=lambda code: code / 4)
    b = SimpleNamespace(encoder=lambda x: 3 * x, decoder=lambda code: code - 1, discriminator=lambda x: x)
    # a = (1, 2) has the code (2, 4), becomes (1, 3), has there the code (3, 9), and returns as (0.75, 2.25).
    terms = losses(a, b, torch.tensor([1.0, 2.0]), real=torch.tensor([0.0, 0.0]))
    adversarial = log(0.5) + (log(1 - 1 / (1 + exp(-1))) + log(1 - 1 / (1 + exp(-3)))) / 2
    assert terms.adversarial.item() == approx(adversarial)  # equations 21 and 22
    assert terms.cycle.item() == approx(0.25)  # equation 20
    assert terms.feature.item() == approx(((1**2 + 5**2) / 2) ** 0.5)  # equation 23
    assert terms.total(10, 2).item() == approx(adversarial + 2.5 + 2 * 13**0.5)  # equations 19 and 24


@pytest.mark.parametrize(("parts", "sign"), [(("encoder", "decoder"), -1), (("discriminator",), 1)])
def test_generators_lower_the_objective_and_discriminators_raise_it(parts, sign):
    def objective(a, b):
        x, y = (training.network_input(albums[floor][0], 32) for floor in (0, 1))
        return (losses(a, b, x, y).total(10, 0.1) + losses(b, a, y, x).total(10, 0.1)).item()

    torch.manual_seed(0)
    albums = {floor: [ALBUMS[floor][0][:32, :32]] for floor in (0, 1)}
    before = {floor: Domain(2).to(DEVICE) for floor in albums}
    after, mixed = deepcopy(before), deepcopy(before)
    Trainer(after, albums, RECIPE).step(0)
    for floor in albums:
        for part in parts:
            setattr(mixed[floor], part, getattr(after[floor], part))
    assert np.sign(objective(*mixed.values()) - objective(*before.values())) == sign


def test_the_rates_hold_for_half_of_the_steps_and_then_fall_to_zero():
    assert [rate(step, 8) for step in range(9)] == [1, 1, 1, 1, 1, 0.75, 0.5, 0.25, 0]
    trainer = Trainer({floor: Domain(2) for floor in ALBUMS}, ALBUMS, RECIPE)
    trainer.step(3)
    assert [group["lr"] for group in trainer.optimiser.param_groups] == approx([1e-4, 5e-5])


def test_pairs_of_different_floors_are_equally_likely():
    random = np.random.default_rng(0)
    drawn = Counter(draw_pair([0, 1, 2], None, random) for _ in range(1200))
    assert drawn == approx({(a, b): 200 for a in range(3) for b in range(3) if a != b}, abs=45)


def test_an_interrupted_training_resumes_to_the_same_weights(tmp_path, monkeypatch):
    def step(trainer, number):
        taken.append(number)
        if len(taken) == 3:
            raise KeyboardInterrupt
        real_step(trainer, number)

    whole, real_step, taken = pretrain(ALBUMS, RECIPE), Trainer.step, []
    monkeypatch.setenv("FLOORFIX_CACHE", str(tmp_path / "other"))
    monkeypatch.setattr(training, "CHECKPOINT_SECONDS", 0)
    monkeypatch.setattr(Trainer, "step", step)
    with pytest.raises(KeyboardInterrupt):
        pretrain(ALBUMS, RECIPE)
    resumed = pretrain(ALBUMS, RECIPE)
    assert taken == [0, 1, 2, 2, 3]
    assert all(same(whole[floor], resumed[floor]) for floor in ALBUMS)


def test_a_new_floor_starts_from_the_nearest_base_floor_and_leaves_it_alone():
    base = pretrain({floor: ALBUMS[floor] for floor in (0, 1)}, RECIPE)
    untouched = deepcopy(base)
    assert same(fine_tune(base, 2, ALBUMS, RECIPE._replace(steps=0))[2], untouched[1])
    tuned = fine_tune(base, 2, ALBUMS, RECIPE)
    assert [same(tuned[floor], untouched[min(floor, 1)]) for floor in range(3)] == [True, True, False]
