"""Checks of the baud rate that emulated firmware really sends at."""

from typing import NamedTuple

from glovebench.firmware.emulator.board import BAUD_TOLERANCE
from glovebench.hil.conform.verdict import Breach, Check, Untestable


class Bauds(NamedTuple):
    """Each is 0 or `None` if unknown. `evidence` shows the promise."""

    sent: int
    promised: int | None
    evidence: bytes


def baud(bauds: Bauds) -> str:
    if not bauds.sent:
        raise Untestable("only an emulated UART shows its own baud rate")
    if not bauds.promised:
        raise Untestable("no baud rate is promised")
    seen = f"{bauds.sent} baud, where {bauds.promised} is promised"
    if abs(bauds.sent / bauds.promised - 1) > BAUD_TOLERANCE:
        raise Breach(seen, bauds.evidence)
    return seen


OF_HELLO = Check("R30", "the hello's baud rate, within 4.5%", baud)
OF_LAYOUT = Check("T8", "the layout's baud rate, within 4.5%", baud)
