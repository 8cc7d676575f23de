"""One line on a terminal that says what a long command is doing. Pipes and log files get none."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

Status = Callable[[str], None]


@contextmanager
def status_line() -> Iterator[Status]:
    """Each text replaces the last, and the line is blank afterwards, for the answer or an error."""
    width = 0

    def show(text: str) -> None:
        nonlocal width
        if sys.stderr.isatty():
            print(f"\r{text:{width}}\r", end="", file=sys.stderr, flush=True)
            width = len(text)

    try:
        yield show
    finally:
        show("")
