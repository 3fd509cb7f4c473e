"""The board that is kept for each member between turns."""

from datetime import datetime, timedelta

from holistic.accounts.models import Member
from memory.chat.response_fields import BoardState
from memory.chat.tic_tac_toe import CHARACTER, MEMBER, Board
from memory.models import Chat

ABANDONED_AFTER = timedelta(days=1)


def current_board(*, member: Member, now: datetime) -> Board:
    """The game in progress, or an empty board once it has ended or been abandoned."""
    chat = Chat.objects.filter(member=member, moved_at__gt=now - ABANDONED_AFTER).first()
    board = Board(chat.board, chat.last_mover) if chat else Board()
    return board if board.status == "playing" else Board()


def save_board(board: Board, *, member: Member, now: datetime) -> None:
    Chat.objects.update_or_create(
        member=member,
        defaults={"board": board.cells, "last_mover": board.last_mover, "moved_at": now},
    )


def board_state(board: Board) -> BoardState:
    cells = [mark if mark in (MEMBER, CHARACTER) else None for mark in board.cells]
    return BoardState.model_validate({"cells": cells, "status": board.status})
