"""Results go to standard output; progress and remarks to standard error."""

import json
import re
import signal
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def printable(text: str) -> str:
    """With any terminal escape in a label or a glove's chatter made visible."""
    return _CONTROL.sub(lambda found: f"\\x{ord(found[0]):02x}", text)


def say(remark: str) -> None:
    print(printable(remark), file=sys.stderr, flush=True)


def emit(as_json: bool, text: str, /, **fields: object) -> None:
    """One result: `fields` with --json, else `text`."""
    print(json.dumps(fields, ensure_ascii=False) if as_json else printable(text), flush=True)


@contextmanager
def stopping_on_signal(stop: Callable[[], None]) -> Iterator[None]:
    """Make the first Ctrl-C or SIGTERM call `stop`, so that the work ends in order."""

    def restore() -> None:
        for number, handler in previous.items():
            signal.signal(number, handler)

    def handle(number: int, frame: object) -> None:
        restore()
        stop()

    previous = {number: signal.signal(number, handle) for number in (signal.SIGINT, signal.SIGTERM)}
    try:
        yield
    finally:
        restore()
