"""The GLN paper's equations, each against an example worked by hand."""

from math import exp, log

import pytest
import torch
from pytest import approx

from floorfix.published.gln.network import HIDDEN, GraphLocationNetwork, loss, rings

VIEWS = torch.tensor([[[1.0], [2.0], [3.0], [6.0]]])  # one capture, four views, one feature


def network(attention=False):
    """Only the first hidden unit is used, with W = 2; the head passes each view's unit to one output."""
    made = GraphLocationNetwork(features=1, views=4, outputs=4, attention=attention).eval()
    made.requires_grad_(False)
    for value in (*made.messages.parameters(), *made.head.parameters()):
        value.zero_()
    made.messages.lin.weight[0] = 2
    made.head.weight[range(4), range(0, 4 * HIDDEN, HIDDEN)] = 1
    return made


@pytest.mark.parametrize(
    ("views", "edges"), [(2, {(0, 1)}), (4, {(0, 1), (1, 2), (2, 3), (0, 3)}), (3, {(0, 1), (1, 2), (0, 2)})]
)
def test_each_capture_is_its_own_ring(views, edges):
    both = edges | {(b, a) for a, b in edges}
    second = {(a + views, b + views) for a, b in both}
    assert sorted(map(tuple, rings(2, views).T.tolist())) == sorted(both | second)


def test_equations_1_and_3_average_each_view_with_its_neighbours_and_concatenate():
    # With self-loops every node has three neighbours, so alpha = 3: h1 = 2 (6 + 1 + 2) / 3, and so on.
    assert network()(VIEWS)[0].tolist() == approx([6, 4, 22 / 3, 20 / 3], rel=1e-4)


def test_the_activation_is_relu_and_with_attention_leaky_relu():
    assert network()(-VIEWS)[0].tolist() == [0] * 4
    assert network(attention=True)(-VIEWS)[0, 0].item() == approx(-0.06, rel=1e-4)


def test_equation_2_weighs_the_neighbours_by_a_softmax():
    made = network(attention=True)
    made.messages.att_dst[0, 0, 0], made.messages.att_src[0, 0, 0] = -1.5, 0.5
    # For the first view, Wh = 2, and its neighbours have Wh = 12, 2, 4. So a = -3 + Wh / 2 = 3, -2, -1,
    # which the leaky ReLU makes 3, -0.4, -0.2.
    shares = exp(3), exp(-0.4), exp(-0.2)
    expected = (12 * shares[0] + 2 * shares[1] + 4 * shares[2]) / sum(shares)
    assert made(VIEWS)[0, 0].item() == approx(expected, rel=1e-4)


def test_equation_4_is_the_cross_entropy():
    expected = -log(exp(4) / (exp(6) + exp(4) + exp(22 / 3) + exp(20 / 3)))
    assert loss(network(), VIEWS, torch.tensor([1]), None).item() == approx(expected, rel=1e-4)


def test_equation_5_is_bilinear_and_is_trained_over_the_places_given():
    embeddings = torch.tensor([[1.0, 0, 0, 0], [0.6, 0.8, 0, 0]])
    assert network()(VIEWS, embeddings)[0].tolist() == approx([6, 0.6 * 6 + 0.8 * 4], rel=1e-4)
    assert loss(network(), VIEWS, torch.tensor([0]), embeddings).item() == approx(log(1 + exp(0.8)), rel=1e-4)
