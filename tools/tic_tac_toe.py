"""Generated tables for the examples."""

import numpy as np
from Orange.data import DiscreteVariable, Domain, Table

_LINES = ((0, 1, 2), (3, 4, 5), (6, 7, 8), (0, 3, 6), (1, 4, 7), (2, 5, 8), (0, 4, 8), (2, 4, 6))


def tic_tac_toe() -> Table:
    """The 958 boards on which a game that x began can end, and whether x has won."""
    boards, endgames = {"b" * 9}, set()
    for player in "xoxoxoxox":
        boards = {
            board[:square] + player + board[square + 1 :]
            for board in boards
            for square in range(9)
            if board[square] == "b"
        }
        won = {board for board in boards if _wins(board, player)}
        endgames |= won
        boards -= won
    rows = [[*board, "yes" if _wins(board, "x") else "no"] for board in sorted(endgames | boards)]
    squares = [
        DiscreteVariable(f"{row} {column}", ("x", "o", "b"))
        for row in ("top", "middle", "bottom")
        for column in ("left", "centre", "right")
    ]
    table = Table.from_list(Domain(squares, DiscreteVariable("x wins", ("no", "yes"))), rows)
    # Sorted rows would decide the ties between nearest neighbours.
    table = table[np.random.RandomState(0).permutation(len(table))]
    table.name = "tic-tac-toe"
    return table


def _wins(board: str, player: str) -> bool:
    return any(all(board[square] == player for square in line) for line in _LINES)
