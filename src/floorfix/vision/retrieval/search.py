"""From a query's views to the survey photos that show the same things."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from floorfix.core.arrays import Floats, Ints, Mask
from floorfix.core.belief import Belief
from floorfix.core.parallel import in_threads
from floorfix.vision.retrieval.gallery import Gallery
from floorfix.vision.retrieval.matching import PatchMatches, match_patches, rarity, scores

RANKED = 64  # photos for each view, in the order in which their patches are to be matched
COMPANY = 0.3  # how much a capture's likeness to the other views counts
HINTED = 0.06  # the likeness that a photo gains by being where another signal points
FIRST, CONVINCING = 16, 8.0  # so many are matched at first, and the rest if none shows this much


class Candidates(NamedTuple):
    """Best first."""

    photos: Ints
    score: Floats  # about the number of patches that the photo explains better than the others do
    shown: Floats  # about the number that it shows in the same arrangement, whatever the others do


def rank(
    gallery: Gallery, views: Sequence[np.ndarray], hint: Belief | None, allowed: Mask | None
) -> list[Ints]:
    """Return each view's likest photos. Views vouch for one another, since they were taken at one spot."""
    likeness = np.array([gallery.likeness(view) for view in views])
    if len(views) > 1:
        best = np.maximum.reduceat(likeness, gallery.first, axis=1)[:, gallery.capture]
        likeness += (likeness == best) * (best.sum(0) - best) * COMPANY
    among = np.arange(len(gallery)) if allowed is None else np.flatnonzero(allowed)
    ranked: list[Ints] = []
    for row in likeness:
        photos = among[_greatest(row[among], 4 * RANKED)]
        if hint is not None and len(hint):
            density = hint.density(gallery.floor[photos], gallery.xy[photos], 2.0)
            row[photos] += HINTED * (density / (density.max() + 1e-12)) ** 0.25
        ranked.append(photos[_greatest(row[photos], RANKED)])
    return ranked


def verify(gallery: Gallery, views: Sequence[np.ndarray], ranked: Sequence[Ints]) -> list[Candidates]:
    """Match the patches of each view's first few photos, and of the others if that convinces of nothing."""

    def match(part: slice) -> list[PatchMatches]:
        tasks = [(view, photos[part]) for view, photos in zip(views, ranked)]
        return list(in_threads(lambda task: match_patches(task[0], gallery.views[task[1]]), tasks))

    matches, rarities = match(slice(FIRST)), [rarity(view) for view in views]
    if np.max(list(map(_shown, matches, rarities))) < CONVINCING:
        matches = [_joined(*both) for both in zip(matches, match(slice(FIRST, None)))]
    rivals = min(len(ranked[0]) / RANKED, 1)  # to beat the few photos of a tiny survey proves less
    candidates = []
    for photos, found, rare in zip(ranked, matches, rarities):
        order = np.argsort(-(score := rivals * scores(found, rare)), kind="stable")
        candidates.append(Candidates(photos[order], score[order], _shown(found, rare)[order]))
    return candidates


def _shown(found: PatchMatches, rare: Floats) -> Floats:
    return (found.support * found.similarity) @ rare


def _joined(*matches: PatchMatches) -> PatchMatches:
    return PatchMatches._make(np.concatenate(field) for field in zip(*matches))


def _greatest(values: Floats, count: int) -> Ints:
    some = values.argpartition(-count)[-count:] if len(values) > count else np.arange(len(values))
    return some[np.argsort(-values[some], kind="stable")]
