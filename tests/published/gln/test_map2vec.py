import numpy as np
import pytest
import torch
from torch.nn.functional import normalize

from floorfix.core.errors import FloorfixError
from floorfix.published.gln.map2vec import MOST_PLACES, map2vec
from floorfix.published.gln.network import GraphLocationNetwork, train
from floorfix.published.places import Places

INNER = slice(3, -3)  # equation 1 scales a node by its degree, which shuffles the nodes near each end


def corridor(count, origin=0.0):
    xy = origin + np.c_[np.arange(count), np.zeros(count)]
    return Places([str(index) for index in range(count)], np.zeros(count, int), xy)


def embed(places):
    torch.manual_seed(0)
    return map2vec(places, places.neighbours(), steps=300).cpu()


@pytest.fixture(scope="module")
def logits():
    return embed(corridor(15))


def test_each_node_names_itself(logits):
    assert logits.shape == (15, 15)
    assert logits.argmax(1)[INNER].tolist() == list(range(15))[INNER]


def test_the_most_alike_embedding_is_a_neighbours(logits):
    alike = (normalize(logits) @ normalize(logits).T).fill_diagonal_(-1)
    assert (alike.argmax(1) - torch.arange(15)).abs()[INNER].tolist() == [1] * 9


def test_the_origin_of_the_plan_does_not_matter(logits):
    assert torch.allclose(embed(corridor(15, origin=4e6)), logits, atol=1e-3)


def test_training_on_seen_places_names_unseen_ones(logits):
    """Each feature peaks at one point of the corridor, so an unseen place looks like both its neighbours."""
    where = torch.arange(15.0)
    features = torch.exp(-((where[:, None] - where) ** 2) / 8)[:, None]
    embeddings, network = normalize(logits), GraphLocationNetwork(15, 1, 15, attention=False)
    train(network, features[::2, :, None], torch.arange(8), embeddings[::2], epochs=400, rotations=False)
    named = network(features[1::2], embeddings).argmax(1)
    assert (named - where[1::2]).abs().max() <= 1
    assert (named == where[1::2]).sum() >= 4


def test_too_many_places_are_refused():
    with pytest.raises(FloorfixError, match="up to 5000 places"):
        map2vec(corridor(MOST_PLACES + 1), np.empty((0, 2), int), steps=100)
