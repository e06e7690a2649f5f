"""`steadystick calibrate`: drive the board's guided calibration."""

from .board import Board, reset_afterwards


def calibrate(port: str | None, pins: tuple[int, ...], seconds: int, centered: bool) -> None:
    failed = False

    def relay(line: str) -> None:
        nonlocal failed
        failed = failed or line.startswith("Traceback")  # its last line becomes our error
        if not failed:
            print(line, flush=True)

    board = Board(port)
    board.check_micropython()
    with reset_afterwards(board):
        board.run(
            "calibrate.py", {"PINS": pins, "SECONDS": seconds, "CENTERED": centered}, on_line=relay
        )
