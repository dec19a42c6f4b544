"""Two signals' beliefs multiplied into one."""

from dataclasses import replace

import numpy as np

from floorfix.core.arrays import Floats
from floorfix.core.belief import Belief

PLACES_KEPT = 128


def fuse(a: Belief, b: Belief, area: float, b_at_a: Floats | None = None) -> Belief:
    """Multiply two beliefs about one query in a site of `area` square metres.

    Either signal may mislead, as often as its `doubt` says, and is then spread evenly over the site. So the
    product has three parts: both are right, only `a` is, or only `b` is. Where they agree the first part
    outweighs the rest; where they conflict both signals' places remain, and the radius grows to hold them.

    A signal that is too weak to answer alone adds little, so the product is calibrated as the other alone.
    A belief keeps only its likeliest places. If `a` is much sharper, give `b`'s exact density there.
    """
    reason = f"{a.reason}; {b.reason}" if a.reason and b.reason else ""
    if not (len(a) and len(b)):
        alone = a if len(a) else b
        return replace(alone, reason=reason)

    both = _product(a, b) if b_at_a is None else replace(a, weight=a.weight * b_at_a)
    weight = np.r_[
        (1 - a.doubt) * (1 - b.doubt) * both.weight * area,
        (1 - a.doubt) * b.doubt * a.weight,
        a.doubt * (1 - b.doubt) * b.weight,
    ].clip(np.finfo(float).tiny)
    return Belief(
        floor=np.r_[both.floor, a.floor, b.floor],
        xy=np.r_[both.xy, a.xy, b.xy],
        spread=np.r_[both.spread, a.spread, b.spread],
        weight=weight / weight.sum(),
        heading=np.concatenate([_headings(part) for part in (both, a, b)]),
        basis="+".join(each.basis for each in (a, b) if reason or not each.reason),
        doubt=float(a.doubt * b.doubt / (a.doubt * b.doubt + weight.sum())),
        reason=reason,
        matches=a.matches or b.matches,
    ).thinned(PLACES_KEPT)


def _product(a: Belief, b: Belief) -> Belief:
    """Multiply every two places that share a floor. The weights are left as a density, per square metre."""
    i, j = np.nonzero(a.floor[:, None] == b.floor)
    variance, gap = a.spread[i] ** 2 + b.spread[j] ** 2, b.xy[j] - a.xy[i]
    overlap = np.exp(-(gap**2).sum(1) / (2 * variance)) / (2 * np.pi * variance)
    return Belief(
        floor=a.floor[i],
        xy=a.xy[i] + gap * (a.spread[i] ** 2 / variance)[:, None],
        spread=a.spread[i] * b.spread[j] / np.sqrt(variance),
        weight=a.weight[i] * b.weight[j] * overlap,
        heading=_headings(a)[i],
    )


def _headings(belief: Belief) -> Floats:
    return np.full(len(belief), np.nan) if belief.heading is None else belief.heading
