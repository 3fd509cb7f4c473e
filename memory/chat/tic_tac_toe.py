"""Tic-tac-toe. Cells are numbered 0 to 8, row by row from the top left."""

from dataclasses import dataclass
from typing import Literal

from holistic.errors import Conflict

MEMBER, CHARACTER, FREE = "X", "O", "."
LINES = [(0, 1, 2), (3, 4, 5), (6, 7, 8), (0, 3, 6), (1, 4, 7), (2, 5, 8), (0, 4, 8), (2, 4, 6)]

Status = Literal["playing", "member_won", "character_won", "draw"]


@dataclass(frozen=True)
class Board:
    cells: str = FREE * 9
    last_mover: str = ""

    @property
    def status(self) -> Status:
        lines = {"".join(self.cells[cell] for cell in line) for line in LINES}
        if MEMBER * 3 in lines:
            return "member_won"
        if CHARACTER * 3 in lines:
            return "character_won"
        return "playing" if FREE in self.cells else "draw"

    def cells_of(self, mark: str) -> list[int]:
        return [cell for cell, held in enumerate(self.cells) if held == mark]

    def play(self, mark: str, cell: int) -> "Board":
        """Either side may open; after that they alternate."""
        if self.status != "playing":
            reason = "The game is over."
        elif cell not in self.cells_of(FREE):
            reason = f"Cell {cell} is not free."
        elif mark == self.last_mover:
            reason = f"{mark} has just moved, and must wait for the other side."
        else:
            return Board(self.cells[:cell] + mark + self.cells[cell + 1 :], mark)
        raise Conflict(reason, code="illegal_move")
