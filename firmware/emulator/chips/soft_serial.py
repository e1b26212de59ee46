"""A radio on the two pins of a SoftwareSerial. What the sketch sends is heard in
circuit/serial.h."""

from glovebench.firmware.emulator.chips.pins import HIGH, Pins
from glovebench.firmware.emulator.wiring import SoftSerial
from glovebench.firmware.processors import Processor


class SoftPort:
    def __init__(self, pins: Pins, processor: Processor, port: SoftSerial) -> None:
        self._pins, self._rx_pin = pins, processor.pin(port.rx)
        self.tx_pin, self.bit_s = processor.pin(port.tx), 1 / port.baud
        self._free_s = 0.0
        pins.drive(0.0, self._rx_pin, HIGH)

    def receive(self, now_s: float, data: bytes) -> None:
        for byte in data:
            start_s = max(now_s, self._free_s)
            for bit in range(10):  # a start bit, the lowest bit first, and a stop bit
                self._pins.drive(
                    start_s + bit * self.bit_s, self._rx_pin, (byte | 256) << 1 >> bit & 1
                )
            self._free_s = start_s + 10 * self.bit_s
