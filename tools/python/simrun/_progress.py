"""Progress on standard error: one line rewritten on a terminal, plain lines in a log, nothing for quick work."""

import sys
import time
from collections.abc import Iterator, Sequence
from typing import TypeVar

_Item = TypeVar("_Item")

QUIET_SECONDS = 1.0
_TERMINAL_SECONDS = 0.2
_LOG_SECONDS = 5.0


def progress(items: Sequence[_Item], what: str) -> Iterator[_Item]:
    terminal = sys.stderr.isatty()
    start = time.monotonic()
    due = start + QUIET_SECONDS
    shown = False
    try:
        for done, item in enumerate(items, 1):
            yield item
            now = time.monotonic()
            if now >= due:
                left = (now - start) * (len(items) - done) / done
                line = f"{what}: {done} of {len(items)}, {left:.0f} s left"
                print(f"\r{line}\033[K" if terminal else f"{line}\n", end="", file=sys.stderr, flush=True)
                due = now + (_TERMINAL_SECONDS if terminal else _LOG_SECONDS)
                shown = True
    finally:
        if terminal and shown:
            print("\r\033[K", end="", file=sys.stderr, flush=True)
