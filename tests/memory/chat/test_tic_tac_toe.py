import pytest

from holistic.errors import Conflict
from memory.chat.tic_tac_toe import Board


@pytest.mark.parametrize(
    ("cells", "status"),
    [
        (".........", "playing"),
        ("XXXOO....", "member_won"),
        ("XXO.OXO..", "character_won"),
        ("XOXXOOOXX", "draw"),
        ("XOXOXOOXX", "member_won"),
    ],
)
def test_status(cells, status):
    assert Board(cells).status == status


def test_either_side_opens_and_then_they_alternate():
    assert Board().play("O", 4).play("X", 0) == Board("X...O....", "X")


@pytest.mark.parametrize(
    ("board", "cell", "reason"),
    [
        (Board("X........", "X"), 0, "not free"),
        (Board(), -1, "not free"),
        (Board("X...O....", "O"), 1, "just moved"),
        (Board("XXXOO....", "X"), 5, "over"),
    ],
)
def test_illegal_moves(board, cell, reason):
    with pytest.raises(Conflict, match=reason):
        board.play("O", cell)
