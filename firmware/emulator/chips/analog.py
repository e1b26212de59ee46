"""Which sensor is on each analog pin, MUX input and ADS1115 input. circuit/pins.h converts them."""

import re

import numpy as np

from glovebench.core.errors import InputError
from glovebench.firmware.emulator.chips.readings import BLOCK_ROWS, STEP_S, Blocks, Readings
from glovebench.firmware.emulator.wiring import Wiring
from glovebench.firmware.processors import Processor


class AnalogInputs:
    """`on_pins` and `on_mux` give each place's column in the table. Any other place reads 0."""

    def __init__(self, readings: Readings, processor: Processor, wiring: Wiring) -> None:
        self.readings, self.supply_v, self.revision = readings, processor.supply_v, 0
        self._processor, self._top = processor, wiring.top_count(processor)
        self._sensors = [readings.column(name, at) for at, name in enumerate(wiring.inputs)]
        self._mux_pin = processor.pin(wiring.mux_pin) if wiring.select_pins else None
        self.on_pins: dict[int, int] = {}
        self.on_mux: dict[int, int] = {}
        self._on_ads: dict[int, int] = {}
        for place, sensor in wiring.places:
            column = list(wiring.inputs).index(sensor)
            if isinstance(place, int):
                self.on_mux[place] = column
            elif external := re.fullmatch(r"ADS(\d|1[0-5])", place.upper()):
                self._on_ads[int(external[1])] = column
            else:
                self.on_pins[self._analog_pin(place)] = column
        self._blocks = Blocks(readings.rig, self._compute)
        # For each pin that is set: its sensor's column, if any, and from when it has each level.
        self._set: dict[int, tuple[int | None, list[tuple[float, float]]]] = {}
        for name, counts in wiring.fixed.items():
            self.override(0.0, self._analog_pin(name), counts)

    @property
    def columns(self) -> int:
        return len(self._sensors) + len(self._set)

    def is_wired(self, pin: int) -> bool:
        return pin in self.on_pins or pin == self._mux_pin

    def override(self, time_s: float, pin: int, counts: float) -> None:
        if not 0 <= counts < self._top:
            raise InputError(f"an analog pin reads 0 to {self._top - 1}, and not {counts}")
        if pin == self._mux_pin:
            raise InputError("that is the MUX's pin, which cannot be set")
        if pin not in self._set:
            self._set[pin] = self.on_pins.get(pin), []
            self.on_pins[pin] = self.columns - 1
        self._set[pin][1].append((time_s, (counts + 0.5) / self._top))
        self.revision += 1

    def table(self, number: int) -> bytes:
        """float32 `[rows, columns, 2]`: each level and its resistance."""
        table = sensors = self._blocks.block(number)
        if self._set:
            table = np.concatenate([sensors, np.zeros((BLOCK_ROWS, len(self._set), 2), "f4")], 1)
        for column, (before, changes) in enumerate(self._set.values(), len(self._sensors)):
            table[:, column] = 0 if before is None else sensors[:, before]
            for time_s, level in changes:
                table[max(0, round(time_s / STEP_S) - number * BLOCK_ROWS) :, column] = level, 0
        return table.tobytes()

    def ads_volts(self, time_s: float, number: int) -> float:
        if number not in self._on_ads:
            return 0.0
        block, row = self._blocks.at(time_s)
        return block.item(row, self._on_ads[number], 0) * self.supply_v

    def _analog_pin(self, name: str) -> int:
        if (pin := self._processor.pin(name)) not in self._processor.analog_pins:
            raise InputError(f"pin {name} of the {self._processor.name} is not analog")
        return pin

    def _compute(self, time_s: np.ndarray) -> np.ndarray:
        table = np.empty((len(time_s), len(self._sensors), 2), np.float32)
        if self._sensors:
            table[..., 0], table[..., 1] = self.readings.senses.analog(time_s, self._sensors)
        return table
