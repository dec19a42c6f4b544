"""The network over a place's views (equations 1 to 3 and 5), and its training (equation 4)."""

import numpy as np
import torch
from torch import Tensor, nn
from torch_geometric.nn import GATConv, GCNConv

from floorfix.core.progress import progress

HIDDEN, LEARNING_RATE = 256, 3e-4  # from section 4.1
DROPOUT, BATCH = 0.5, 32  # not in the paper: as in its authors' release


def rings(count: int, views: int) -> Tensor:
    """Return the (2, edges) of `count` rings, each joining every view to the one before and after it."""
    ring = {(view, (view + turn) % views) for view in range(views) for turn in (-1, 1)}
    edges = torch.tensor(sorted(ring)).T
    return (edges[:, None] + views * torch.arange(count)[:, None]).flatten(1)


class GraphLocationNetwork(nn.Module):
    def __init__(self, features: int, views: int, outputs: int, attention: bool) -> None:
        super().__init__()
        self.shape = {"features": features, "views": views, "outputs": outputs, "attention": attention}
        self.messages = (GATConv if attention else GCNConv)(features, HIDDEN)  # both add self-loops
        self.settle = nn.Sequential(
            nn.LeakyReLU() if attention else nn.ReLU(), nn.BatchNorm1d(HIDDEN), nn.Dropout(DROPOUT)
        )
        self.head = nn.Linear(views * HIDDEN, outputs)

    def forward(self, features: Tensor, embeddings: Tensor | None = None) -> Tensor:
        """Score (captures, views, features) against each place, or against (places, outputs) embeddings."""
        count, views, _ = features.shape
        hidden = self.messages(features.flatten(0, 1), rings(count, views).to(features.device))
        output = self.head(self.settle(hidden).reshape(count, -1))
        return output if embeddings is None else output @ embeddings.T


def loss(
    network: GraphLocationNetwork, features: Tensor, labels: Tensor, embeddings: Tensor | None
) -> Tensor:
    return nn.functional.cross_entropy(network(features, embeddings), labels)


def turned(views: int, start: Tensor) -> Tensor:
    """Return the (n, views) order of the views in rings that begin at the (n,) starts."""
    return (start[:, None] + torch.arange(views)) % views


def train(
    network: GraphLocationNetwork,
    features: Tensor,
    labels: Tensor,
    embeddings: Tensor | None,
    *,
    epochs: int,
    rotations: bool,
) -> None:
    """Learn (captures,) labels from (captures, views, variations, features)."""
    count, views, variations, _ = features.shape
    optimiser = torch.optim.Adam(network.parameters(), LEARNING_RATE, fused=True)
    for _ in progress(range(epochs), "Training the network"):
        # A sample is a capture, and the view that its ring starts from.
        samples = torch.randperm(count * (views if rotations else 1))
        for batch in samples.tensor_split(int(np.ceil(len(samples) / BATCH))):
            capture, start = batch % count, batch // count
            view = turned(views, start)
            inputs = features[capture[:, None], view, torch.randint(variations, view.shape)]
            optimiser.zero_grad()
            loss(network, inputs.float(), labels[capture], embeddings).backward()
            optimiser.step()
    network.eval()
