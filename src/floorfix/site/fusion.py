"""Two signals' beliefs multiplied into one."""

from dataclasses import replace

import numpy as np

from floorfix.core.belief import Belief

PLACES_KEPT = 128


def fuse(a: Belief, b: Belief, area: float) -> Belief:
    """Multiply two beliefs about one query in a site of `area` square metres.

    Either signal may mislead, as often as its `doubt` says, and is then spread evenly over the site. So the
    product has three parts: both are right, only `a` is, or only `b` is. Where they agree the first part
    outweighs the rest; where they conflict both signals' places remain, and the radius grows to hold them.
    """
    reason = f"{a.reason}; {b.reason}" if a.reason and b.reason else ""
    if not (len(a) and len(b)):
        alone = a if len(a) else b
        return replace(alone, reason=reason)

    i, j = np.nonzero(a.floor[:, None] == b.floor)
    variance = a.spread[i] ** 2 + b.spread[j] ** 2
    gap = b.xy[j] - a.xy[i]
    overlap = np.exp(-(gap**2).sum(1) / (2 * variance)) / (2 * np.pi * variance)
    weight = np.r_[
        (1 - a.doubt) * (1 - b.doubt) * a.weight[i] * b.weight[j] * overlap * area,
        (1 - a.doubt) * b.doubt * a.weight,
        a.doubt * (1 - b.doubt) * b.weight,
    ].clip(np.finfo(float).tiny)
    facing_a, facing_b = (np.full(len(c), np.nan) if c.heading is None else c.heading for c in (a, b))
    return Belief(
        floor=np.r_[a.floor[i], a.floor, b.floor],
        xy=np.r_[a.xy[i] + gap * (a.spread[i] ** 2 / variance)[:, None], a.xy, b.xy],
        spread=np.r_[a.spread[i] * b.spread[j] / np.sqrt(variance), a.spread, b.spread],
        weight=weight / weight.sum(),
        heading=np.r_[np.where(np.isnan(facing_a[i]), facing_b[j], facing_a[i]), facing_a, facing_b],
        basis=f"{a.basis}+{b.basis}",
        doubt=float(a.doubt * b.doubt / (a.doubt * b.doubt + weight.sum())),
        reason=reason,
        matches=a.matches or b.matches,
    ).thinned(PLACES_KEPT)
