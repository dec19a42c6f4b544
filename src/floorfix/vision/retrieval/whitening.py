"""Learn a vocabulary from a survey's own photos.

Neighbouring photos are matched roughly. What differs between matched patches is the change of viewpoint, so
those directions are shrunk, and what remains tells places apart.
"""

from collections.abc import Sequence

import numpy as np

from floorfix.core.arrays import Floats
from floorfix.core.parallel import in_threads
from floorfix.vision.encoding.corners import BITS
from floorfix.vision.encoding.encoder import PATCHES, WIDTH
from floorfix.vision.retrieval.matching import match_patches
from floorfix.vision.retrieval.views import BORROWED, DIMENSIONS, HUES, OWN, VIEW, WORDS, pack
from floorfix.vision.retrieval.vocabulary import Vocabulary, basis_and_patches, descriptors, members, unit

# Powers of the variance by which an axis is shrunk. 0.5 would make all equal, and amplify noise.
ROUGH, FINE = 0.3, 0.24
LEAST_SUPPORT, FEWEST_MATCHES = 0.3, 12
SHRINKAGE = 0.7  # of the differences' covariance, towards the same variance in every direction
SAMPLED = 160  # photos, for the means, the axes and the words
CLUSTER_STEPS = 8


def learn_vocabulary(groups: Sequence[Sequence[np.ndarray]]) -> Vocabulary:
    """Each group holds the FEATURES of photos that were taken near one another."""
    photos = [photo for group in groups for photo in group]
    sample = photos[:: len(photos) // SAMPLED + 1]
    basis, patches = map(np.concatenate, zip(*map(basis_and_patches, sample)))
    drift = np.linalg.lstsq(basis.T @ basis, basis.T @ patches, rcond=1e-5)[0]
    patches -= basis @ drift
    total = patches.T @ patches / len(patches)
    rough = _principal(total, DIMENSIONS - HUES, ROUGH)

    within = sum(in_threads(lambda group: _differences(group, drift, rough), groups), 1e-6 * total)
    variance, turn = np.linalg.eigh(within)
    shrink = turn * (variance.clip(0) + SHRINKAGE * variance.mean() + 1e-12) ** -0.5
    axes = _evened(shrink @ _principal(shrink.T @ total @ shrink, DIMENSIONS - HUES, FINE))

    points = np.concatenate([descriptors(photo, drift, axes)[::3] for photo in sample])
    words = points[np.random.default_rng(0).choice(len(points), WORDS)]
    for _ in range(CLUSTER_STEPS):
        own = members(points, words)
        words = own @ points / own.sum(1, keepdims=True).clip(1)
    return Vocabulary(drift, axes, words, *_corner_axes(sample))


def _differences(group: Sequence[np.ndarray], drift: Floats, axes: Floats) -> Floats:
    """Match each photo with its likest in the group, and return the scatter of what the matches differ by."""
    views, plain = np.zeros(len(group), VIEW), np.zeros((len(group), PATCHES, WIDTH), np.float32)
    gists = np.zeros((len(group), DIMENSIONS), np.float32)
    for index, photo in enumerate(group):
        basis, patches = basis_and_patches(photo)
        rough = descriptors(photo, drift, axes)
        plain[index, : len(basis)] = patches - basis @ drift
        views["frame"][index], views["patches"][index, : len(basis)] = photo["frame"], pack(rough)
        gists[index] = rough.mean(0)
    likest = (unit(gists) @ unit(gists).T - 2 * np.eye(len(group))).argmax(1)
    differences = [np.zeros((1, WIDTH), np.float32)]
    for one, other in sorted({(min(pair), max(pair)) for pair in enumerate(likest.tolist())}):
        found = match_patches(views[one], views[other : other + 1])
        if len(good := np.flatnonzero(found.support[0] > LEAST_SUPPORT)) > FEWEST_MATCHES:
            differences.append(plain[one, good] - plain[other, found.patch[0, good]])
    stacked = np.concatenate(differences)
    return stacked.T @ stacked


def _corner_axes(sample: Sequence[np.ndarray]) -> tuple[Floats, Floats]:
    packed = [photo["bits"][: photo["frame"]["corners"] : 4] for photo in sample]
    bits = np.unpackbits(np.concatenate([np.zeros((1, BITS // 8), np.uint8), *packed]), axis=1)
    mean = bits.mean(0, dtype=np.float32)
    centred = bits - mean
    return mean, _evened(_principal(centred.T @ centred, OWN, FINE))


def _principal(covariance: Floats, count: int, power: float) -> Floats:
    variance, axes = (part[..., : -count - 1 : -1] for part in np.linalg.eigh(covariance))
    return axes * (variance.clip(0) + 1e-4 * variance[0] + 1e-12) ** -power


def _evened(axes: Floats) -> Floats:
    """Turn axes at random, so that all vary alike and few bits hold them. The strongest still come first."""
    random, blocks = np.random.default_rng(0), np.hsplit(axes, range(BORROWED, axes.shape[1], BORROWED))
    turned = [block @ np.linalg.qr(random.normal(size=(block.shape[1],) * 2))[0] for block in blocks]
    return np.hstack(turned).astype(np.float32)
