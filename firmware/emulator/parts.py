"""All that is soldered to the processor, as a board file describes it."""

import math
import struct
from collections.abc import Callable

from glovebench.core.errors import InputError
from glovebench.firmware.emulator.chips.analog import AnalogInputs
from glovebench.firmware.emulator.chips.bus import I2cBus
from glovebench.firmware.emulator.chips.button import Buttons
from glovebench.firmware.emulator.chips.lcd import Hd44780, ParallelLcd
from glovebench.firmware.emulator.chips.pins import HIGH, LOW, Pins
from glovebench.firmware.emulator.chips.readings import STEP_S, readings_of
from glovebench.firmware.emulator.chips.soft_serial import SoftPort
from glovebench.firmware.emulator.wiring import Lcd, Wiring
from glovebench.firmware.processors import ATMEGA, Pin, Processor
from glovebench.sim.board import Rig

_NONE = 255
_WIRING = struct.Struct("<Q4d64s16s4s4B")  # as in circuit/messages.h
_SDA, _SCL = 18, 19
_LOOK_S, _PULSE_S = 0.005, 50e-6


class Parts:
    """`show` hears each row that comes to stand on an LCD, with its time."""

    def __init__(
        self, rig: Rig, processor: Processor, wiring: Wiring, show: Callable[[float, str], None]
    ) -> None:
        self._rig, self._processor, self._wiring = rig, processor, wiring
        self.readings = readings_of(rig, wiring, processor)
        self.pins, self.analog = Pins(), AnalogInputs(self.readings, processor, wiring)
        self.buttons = Buttons(self.pins, processor, wiring.buttons)
        has_lcd = wiring.lcd or "lcd" in wiring.i2c_parts.values()
        self.lcd = Hd44780(wiring.lcd or Lcd(), show) if has_lcd else None
        if self.lcd and wiring.lcd and wiring.lcd.pins:
            ParallelLcd(self.lcd, self.pins, list(map(processor.pin, wiring.lcd.pins)))
        self.bus = I2cBus(wiring.i2c_parts, self.analog, self.lcd, rig.faults)
        if processor == ATMEGA and self.bus.chips:
            for pin in _SDA, _SCL:  # the pull-ups on the parts' own boards
                self.pins.drive(0.0, pin, HIGH)
            self.pins.watch(_SCL, self._on_clock)
        is_toggled = wiring.softserial and processor == ATMEGA
        self.soft_port = (
            SoftPort(self.pins, processor, wiring.softserial)
            if wiring.softserial and is_toggled
            else None
        )
        self._ready_pin = None if wiring.ready_pin is None else processor.pin(wiring.ready_pin)
        self._next_look_s = math.inf if self._ready_pin is None else 0.0
        self._is_pulsing = False

    @property
    def next_s(self) -> float:
        """When a part next acts by itself."""
        return min(self.pins.next_s, self._next_look_s)

    def act(self, now_s: float) -> None:
        """Pulse the pin by which a chip says that it has a new reading."""
        if self._ready_pin is None or now_s < self._next_look_s:
            return
        chip = next((each for each in self.bus.chips.values() if each.pulse_hz), None)
        self._next_look_s += 1 / chip.pulse_hz if chip else _LOOK_S
        if chip:
            idle, active = (HIGH, LOW) if chip.pulses_low else (LOW, HIGH)
            for delay_s, level in (0, idle), (_PULSE_S, active), (2 * _PULSE_S, idle):
                self.pins.drive(now_s + delay_s, self._ready_pin, level)

    def set_pin(self, time_s: float, name: Pin, value: float | bool) -> None:
        """`True` and `False` are levels, and a number is what `analogRead` gives."""
        pin = self._processor.pin(name)
        if isinstance(value, bool) or (value in (0, 1) and pin not in self._processor.analog_pins):
            self.pins.drive(time_s, pin, HIGH if value else LOW)
        elif pin not in self._processor.analog_pins:
            raise InputError(f"pin {name} is not analog: set it to True or False")
        else:
            self.analog.override(time_s, pin, value)

    def is_high(self, name: Pin) -> bool:
        return self.pins.modes[self._processor.pin(name)] == HIGH

    def hold_bus(self, time_s: float) -> None:
        """A chip keeps SDA low, as when a reset cuts off its byte, until SCL has clocked it out."""
        self.bus.held_clocks = 7
        self.pins.drive(time_s, _SDA, LOW)

    def _on_clock(self, time_s: float, is_high: bool) -> None:
        if is_high and self.bus.held_clocks:
            self.bus.held_clocks -= 1
            if not self.bus.held_clocks:
                self.pins.drive(time_s, _SDA, HIGH)

    def for_child(self, cycle_s: float, is_probing: bool) -> bytes:
        wiring, adc, pin = self._wiring, self._rig.scenario.adc, self._processor.pin
        on_pins, on_mux = self.analog.on_pins, self.analog.on_mux
        soft = self.soft_port
        return _WIRING.pack(
            sum(1 << each for each in self.pins.watched),
            STEP_S / cycle_s,
            adc.mux_ohms,
            adc.capacitance_pf * 1e-12 / cycle_s,
            soft.bit_s / cycle_s if soft else 0.0,
            bytes(on_pins.get(each, _NONE) for each in range(64)),
            bytes(on_mux.get(each, _NONE) for each in range(16)),
            bytes(map(pin, wiring.select_pins)).ljust(4, bytes([_NONE])),
            pin(wiring.mux_pin) if wiring.select_pins else _NONE,
            soft.tx_pin if soft else _NONE,
            self.analog.columns,
            is_probing,
        )
