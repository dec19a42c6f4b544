"""Where one map lies in another, with nothing known beforehand."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import fft, ndimage

from floorfix.core.arrays import Floats
from floorfix.slam.outline import Outline
from floorfix.slam.poses import Points, compose, place, pose_of, separation
from floorfix.slam.walls import Walls

FINEST = 0.25  # metres: the cells of the coarse search, unless a map is too large for them
MOVING_CELLS, FIXED_CELLS = 120, 700  # at most, across each map
LIKELY_TURN = 0.6  # of the best agreement between the walls' directions
PEAKS, TRIED = 3, 12  # for each turn, and in all
SAMPLE = 3000  # points that are matched
SAME_PLACE = 1.0  # metres
LEAD = 0.16  # more than one wrong place ever gains over another by luck, as one corridor does
FREE_TO_MOVE = np.full(3, 1.0)


class Alignment(NamedTuple):
    pose: Floats  # (3,) of the moving map's frame in the fixed one's
    fit: float  # the share of the moving map's walls that lie on walls
    clash: float  # the share that stand in free space

    def rivals(self, best: "Alignment") -> bool:
        """Whether it is as believable as the best, which needs less of a lead the more it explains."""
        return best.fit - self.fit < 0.02 + min(0.4 * (1 - best.fit), LEAD)


def align(moving: Walls, fixed: Walls) -> list[Alignment]:
    """Return the distinct places where the maps fit, the best first."""
    if not (len(moving.outline.points) and len(fixed.outline.points)):
        return []
    centre = moving.outline.points.mean()
    every = len(moving.outline.points) // SAMPLE + 1
    outline = Outline(moving.outline.points[::every] - centre, moving.outline.normals[::every])
    radius = max(float(np.quantile(abs(outline.points), 0.9)), 3)
    cell = max(FINEST, 2 * radius / MOVING_CELLS, _extent(fixed.outline.points) / FIXED_CELLS)
    peaks = sorted(_peaks(outline, fixed.outline, cell, cell / radius), key=lambda peak: -peak[0])
    found = []
    for guess in _distinct([pose for _, pose in peaks], outline.points, max(SAME_PLACE, 3 * cell)):
        closer = fixed.searcher.find(outline.points, guess, cell, cell / radius, 0.05)
        for start in (guess, closer.pose) if closer else (guess,):
            pose, _, fit = fixed.submap.match(outline, start, FREE_TO_MOVE)
            clash = fixed.in_the_open(place(pose, outline.points))
            found.append(Alignment(compose(pose, pose_of(-centre, 0)), fit, clash))
    found.sort(key=lambda each: -each.fit)
    kept = _distinct([each.pose for each in found], moving.outline.points, SAME_PLACE)
    return [each for each in found if any(each.pose is pose for pose in kept)]


def _peaks(moving: Outline, fixed: Outline, cell: float, step: float) -> Iterator[tuple[float, Floats]]:
    """Correlate the two at each likely turn. Parallel walls add up, and crossing ones count against."""
    margin = abs(moving.points).max() + cell
    corner = complex(fixed.points.real.min(), fixed.points.imag.min()) - margin * (1 + 1j) / 2
    spans = np.ptp(fixed.points.imag), np.ptp(fixed.points.real)
    rows, columns = (fft.next_fast_len(int((max(span, margin) + margin) / cell) + 2) for span in spans)
    target = _directions((fixed.points - corner) / cell, fixed.normals, rows, columns)
    spectrum = fft.fft2(ndimage.gaussian_filter(target, 0.7))
    for turn in _turns(moving.normals, fixed.normals, step):
        turned = moving.moved(np.array([0, 0, turn]))
        image = _directions(turned.points / cell, turned.normals, rows, columns)
        scores = fft.ifft2(spectrum * fft.fft2(image).conj()).real
        for _ in range(PEAKS):
            row, column = np.unravel_index(scores.argmax(), scores.shape)
            yield scores[row, column], pose_of(corner + complex(column, row) * cell, turn)
            scores[max(row - 4, 0) : row + 5, max(column - 4, 0) : column + 5] = -np.inf


def _directions(cells: Points, normals: Points, rows: int, columns: int) -> NDArray[np.complex64]:
    """A picture of the walls' doubled angles, which wraps around at its edges."""
    image, counts = np.zeros((rows, columns), np.complex64), np.zeros((rows, columns), np.float32)
    at = np.round(cells.imag).astype(int) % rows, np.round(cells.real).astype(int) % columns
    np.add.at(image, at, (normals**2).astype(np.complex64))
    np.add.at(counts, at, np.float32(1))
    image[at] /= counts[at]
    return image


def _turns(moving: Points, fixed: Points, step: float) -> Floats:
    """The turns, `step` radians apart, that make the walls of the two run the same ways."""
    counts = [
        np.histogram(np.angle(each**2), 180, (-np.pi, np.pi), weights=abs(each))[0]
        for each in (fixed, moving)
    ]
    agreement = fft.irfft(fft.rfft(counts[0]) * fft.rfft(counts[1]).conj())  # for each degree of a half turn
    turns = np.arange(0, 2 * np.pi, step)
    likely = np.interp(np.degrees(turns), np.arange(180), agreement, period=180)
    return turns[likely >= LIKELY_TURN * likely.max()]


def _distinct(poses: Sequence[Floats], points: Points, apart: float) -> list[Floats]:
    kept: list[Floats] = []
    for pose in poses:
        if len(kept) < TRIED and (not kept or separation(np.array(kept), pose, points).min() > apart):
            kept.append(pose)
    return kept


def _extent(points: Points) -> float:
    return float(max(np.ptp(points.real), np.ptp(points.imag)))
