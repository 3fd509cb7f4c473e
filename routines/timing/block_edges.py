"""Cut a waking day into blocks, by dynamic programming over the possible edges.

Positions are real minutes from waking. A cut is cheap when peak blocks hold high energy, recovery
blocks hold low energy, and every block is near its usual length. Order, contact and the minimum
length are never traded: no other cut is considered.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise
from math import inf
from statistics import fmean, pstdev

from routines.common.choices import Zone
from routines.timing.layouts import MIN_BLOCK_MINUTES, usual_edges
from routines.timing.local_time import QUARTER

SUSTAINED_QUARTERS = 8
# Stretches this close in mean level are equally good.
TIE_POINTS = 0.5
# Energy that varies by less than this counts for proportionally less.
NOTABLE_SPREAD = 8
# How many deviations from the day's mean make a minute belong in a peak or recovery block.
STANDS_OUT = 0.3
LENGTH_WEIGHT = 0.6
# For each minute missed. A fixed edge outranks a stretch to cover, which outranks the rest.
ANCHOR_WEIGHT = 100
FIXED_WEIGHT = 100_000


@dataclass(frozen=True)
class MustCover:
    """A stretch that a block must cover, as far as fixed edges allow."""

    block: int
    start: int
    end: int


def best_stretch(levels: Sequence[float], near: int) -> int:
    """The quarter that starts the best sustained energy; among equals, the closest to `near`."""
    starts = range(max(len(levels) - SUSTAINED_QUARTERS, 0) + 1)
    means = [fmean(levels[start : start + SUSTAINED_QUARTERS]) for start in starts]
    good_enough = max(means) - TIE_POINTS
    return min((s for s in starts if means[s] >= good_enough), key=lambda s: abs(s - near))


def segment(
    zones: Sequence[Zone],
    *,
    minutes: int,
    marks: Sequence[int],
    levels: Sequence[float],
    fixed: Mapping[int, int],
    anchors: Sequence[MustCover],
) -> list[int]:
    """The edges from 0 to `minutes`. Free edges fall on `marks` unless the day is too tight."""
    count = len(zones)
    tight = {
        origin + step * MIN_BLOCK_MINUTES
        for origin in (0, *fixed.values())
        for step in range(-count, count + 1)
    }
    on_mark = {*marks, *fixed.values(), minutes}
    positions = sorted(p for p in on_mark | tight if 0 < p <= minutes)
    fit = _fit_totals(levels, minutes)
    usual = _usual_lengths(count, minutes, fixed)

    best: dict[int, tuple[float, list[int]]] = {0: (0, [0])}
    for block, zone in enumerate(zones):
        totals, length = fit[zone], usual[block]
        own = [anchor for anchor in anchors if anchor.block == block]
        opening = [
            (
                start,
                cost + totals[start] + ANCHOR_WEIGHT * sum(max(start - a.start, 0) for a in own),
            )
            for start, (cost, _) in best.items()
        ]
        reached = {}
        for end in positions:
            cost, start = min(
                (
                    (cost + LENGTH_WEIGHT * (end - start - length) ** 2 / length, start)
                    for start, cost in opening
                    if end - start >= MIN_BLOCK_MINUTES
                ),
                default=(inf, 0),
            )
            if cost < inf:
                cost += ANCHOR_WEIGHT * (
                    sum(max(a.end - end, 0) for a in own) + (end not in on_mark)
                )
                cost += FIXED_WEIGHT * abs(end - fixed.get(block + 1, end)) - totals[end]
                reached[end] = cost, [*best[start][1], end]
        best = reached
    return best[minutes][1]


def _usual_lengths(count: int, minutes: int, fixed: Mapping[int, int]) -> list[float]:
    """Blocks share the time between two fixed edges in their usual proportions."""
    usual = usual_edges(count, minutes)
    lengths = []
    for (first, start), (last, end) in pairwise(sorted({**fixed, 0: 0, count: minutes}.items())):
        scale = (end - start) / (usual[last] - usual[first])
        lengths += [(b - a) * scale for a, b in pairwise(usual[first : last + 1])]
    return [max(length, MIN_BLOCK_MINUTES) for length in lengths]


def _fit_totals(levels: Sequence[float], minutes: int) -> dict[Zone, list[float]]:
    """For each zone, the running total of how well the day's minutes suit it."""
    flat = [0.0] * (minutes + 1)
    if not levels:
        return dict.fromkeys(Zone, flat)
    mean, spread = fmean(levels), pstdev(levels)
    scale, bar = max(spread, NOTABLE_SPREAD), STANDS_OUT * spread
    above = [levels[minute // QUARTER] - mean for minute in range(minutes)]
    return {
        Zone.PEAK: list(accumulate(((a - bar) / scale for a in above), initial=0.0)),
        Zone.MAINTENANCE: flat,
        Zone.RECOVERY: list(accumulate(((-a - bar) / scale for a in above), initial=0.0)),
    }
