"""An emulated Pro Mini on a pty, with a real bootloader in its flash."""

import os
import select
import threading
import time
import tty
from contextlib import contextmanager

from intelhex import IntelHex

from glovebench.core.data import bytes_of
from glovebench.firmware.build.arduino import installed_avr_core
from glovebench.firmware.build.image import Image
from glovebench.firmware.emulator.glove import Firmware
from glovebench.firmware.emulator.program import Program
from glovebench.firmware.emulator.wiring import Wiring
from glovebench.firmware.processors import ATMEGA
from glovebench.sim.scenario import load_scenario

GET_SYNC = b"0 "


@contextmanager
def blank_board():
    """A pty has no DTR, so the board is reset by avrdude's first bytes."""
    path = installed_avr_core() / "bootloaders/atmega/ATmegaBOOT_168_atmega328.hex"
    memory = IntelHex(str(path))
    image = Image(memory.tobinstr(0, 0x7FFF), boot_address=memory.minaddr())
    wire = {"link.latency_ms": 0, "link.jitter_ms": 0, "link.tail": 0, "board.boot_s": 0}
    scenario = load_scenario("typical", wire | {"link.loss": 0, "link.corruption": 0})
    glove = Firmware({"right": Program(ATMEGA, path, image)}, Wiring(clock_hz=16_000_000)).glove(
        scenario
    )
    master, slave = os.openpty()
    tty.setraw(slave)
    os.set_blocking(master, False)
    done = threading.Event()

    def run():
        start, heard_s = time.monotonic(), -9.0
        while not done.is_set():
            if select.select([master], [], [], 0.002)[0]:
                data = os.read(master, 4096)
                if data.startswith(GET_SYNC) and glove.now_s > heard_s + 2:
                    glove.reset()
                    glove.read(glove.now_s + 0.35)
                    start -= 0.35
                glove.write(0, data)
                heard_s = glove.now_s
            if heard_s < 0:
                start = time.monotonic()
            elif sent := bytes_of(glove.read(max(glove.now_s, time.monotonic() - start)), 0):
                os.write(master, sent) if select.select([], [master], [], 0)[1] else None

    thread = threading.Thread(target=run)
    thread.start()
    try:
        yield os.ttyname(slave)
    finally:
        done.set()
        thread.join()
        glove.close()
        os.close(master)
        os.close(slave)
