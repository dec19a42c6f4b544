"""Embeddings of the places on a floor plan, seen or not (section 3.3.1)."""

import numpy as np
import torch
from torch import Tensor, nn
from torch_geometric.nn import GCNConv

from floorfix.core.arrays import Ints
from floorfix.core.errors import FloorfixError
from floorfix.core.progress import progress
from floorfix.published.gln.network import DROPOUT
from floorfix.published.places import Places
from floorfix.published.tensors import DEVICE

WIDEST = 512  # the hidden layer has a unit for each place, up to this many
MOST_PLACES = 5000  # the embeddings take the square of this in memory


def coordinates(places: Places) -> Tensor:
    """Return (places, 2) centred and scaled positions; with several floors, the floor is a third axis."""
    axes = [places.xy] if np.ptp(places.floor) == 0 else [places.xy, places.floor[:, None]]
    centred = [axis - axis.mean(axis=0) for axis in axes]
    return torch.tensor(np.hstack([axis / (axis.std() or 1) for axis in centred])).float().to(DEVICE)


def map2vec(places: Places, edges: Ints, steps: int) -> Tensor:
    """Train a graph network to name each node of the plan, and return its (places, places) logits."""
    if len(places) > MOST_PLACES:
        raise FloorfixError(f"Map2Vec takes up to {MOST_PLACES} places, and this survey has {len(places)}")
    nodes, graph = coordinates(places), torch.tensor(edges.T, device=DEVICE)
    width = min(len(places), WIDEST)
    messages = GCNConv(nodes.shape[1], width, cached=True)
    head = nn.Sequential(nn.ReLU(), nn.BatchNorm1d(width), nn.Dropout(DROPOUT), nn.Linear(width, len(places)))
    network = nn.ModuleList([messages, head]).to(DEVICE)
    # The authors take 10,000 steps at a rate of 0.0001. Fewer steps go as far, in longer strides.
    optimiser = torch.optim.Adam(network.parameters(), 1 / steps, fused=True)
    themselves = torch.arange(len(places), device=DEVICE)
    for _ in progress(range(steps), "Embedding the plan"):
        optimiser.zero_grad()
        nn.functional.cross_entropy(head(messages(nodes, graph)), themselves).backward()
        optimiser.step()
    network.eval()
    return head(messages(nodes, graph)).detach()
