"""Finds sets of rows whose points add up to a threshold, or come as near as they can."""

from collections.abc import Mapping
from fractions import Fraction
from math import floor, lcm

from formulas.compiling.policy import Row

MAX_ROWS = 5_000
_MAX_KINDS = 16
_MAX_TOTALS = 600
_MAX_ROUNDS = 12


class Totals:
    """Small sums are searched; a far total is a small sum plus copies of the largest row."""

    def __init__(self, kinds: Mapping[Fraction, Row]) -> None:
        self._unit = lcm(*(points.denominator for points in kinds))
        self._rows = {int(points * self._unit): row for points, row in kinds.items() if points}
        ordered = sorted(self._rows)
        steps = list(
            dict.fromkeys([*sorted(ordered, key=abs)[:_MAX_KINDS], *ordered[:1], *ordered[-1:]])
        )
        self._sums: dict[int, tuple[int, ...]] = {0: ()}
        newest = [0]
        for _ in range(_MAX_ROUNDS):
            reached = {
                total + step: (*self._sums[total], step)
                for total in newest
                for step in steps
                if total + step not in self._sums
            }
            self._sums |= reached
            newest = list(reached)
            if len(self._sums) > _MAX_TOTALS:
                break

    def around(self, target: Fraction) -> list[list[Row]]:
        """Rows that total the target, the nearest total below it and the nearest above it."""
        goal = target * self._unit
        bulk = max(self._rows, default=0) if goal > 0 else min(self._rows, default=0)
        most = max(0, int(goal / bulk)) if bulk else 0
        below, is_whole = floor(goal), goal.denominator == 1
        best: dict[int, tuple[int, int, int, tuple[int, ...]]] = {}
        for copies in {0, *range(max(0, most - 3), most + 2)} if most < MAX_ROWS else {0}:
            for total, steps in self._sums.items():
                gap = total + copies * bulk - below
                side = 1 if gap > 0 else 0 if gap == 0 and is_whole else -1
                rank = (abs(gap), copies + len(steps), copies, steps)
                if side not in best or rank < best[side]:
                    best[side] = rank
        return [
            [self._rows[step] for step in (*[bulk] * copies, *steps)]
            for _, (_, _, copies, steps) in sorted(best.items(), key=lambda pair: abs(pair[0]))
        ]
