"""Puts a sketch on a board that has everything, and keeps what it used."""

import json
import math
from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass
from functools import lru_cache, partial
from typing import Any

from glovebench.core.data import Dataset
from glovebench.firmware.emulator.chips.ads1115 import Ads1115
from glovebench.firmware.emulator.discovery.hints import Hints
from glovebench.firmware.emulator.discovery.inputs import Place, assign, find_mux
from glovebench.firmware.emulator.discovery.output import best_channel, meaningful, steady_from_s
from glovebench.firmware.emulator.discovery.parts import likely_parts
from glovebench.firmware.emulator.discovery.trial import Trial
from glovebench.firmware.emulator.program import Program
from glovebench.firmware.emulator.wiring import SENSORS, Wiring
from glovebench.firmware.processors import Processor

# Signs in the text of what may begin only later.
_EXPECTED = {
    "ble": r"(->|\.)\s*notify\s*\(", "bluetooth": "BluetoothSerial", "udp": "beginPacket",
    "post": "HTTPClient", "ws": "WebSockets", "analog": r"analogRead\s*\(",
}  # fmt: skip
_WHOLE = {"inputs", "select_pins", "i2c", "output", "start_s"}  # as `glovebench board` writes
_POLL_S = 0.25

Keys = dict[str, Any]


@dataclass(frozen=True)
class Discovery:
    """`assumed` are the keys of `wiring` that were not given. `lacking` may keep it from
    working."""

    wiring: Wiring
    assumed: tuple[str, ...]
    lacking: tuple[str, ...]


def discover(program: Program, given: Wiring, dataset: Dataset | None) -> Discovery:
    return _discover(program, given.model_dump_json(exclude_unset=True), dataset)


@lru_cache(maxsize=8)  # every test of a run opens the same one
def _discover(program: Program, given_json: str, dataset: Dataset | None) -> Discovery:
    assert program.sketch
    hints = Hints(program.sketch.code, program.processor)
    if set(json.loads(given_json)) >= _WHOLE:
        wiring = Wiring.model_validate_json(given_json)
        return Discovery(wiring, (), tuple(_at_odds(wiring, hints, program.processor)))
    given = Wiring.model_validate_json(given_json).model_dump(exclude_unset=True)
    if "imu_address" in given:
        given["i2c"] = likely_parts(hints) | {f"{given.pop('imu_address'):#04x}": "mpu6050"}
    finder = _Finder(program, hints, given, dataset)
    found, lacking = finder.find()
    found = {key: value for key, value in found.items() if key not in given}
    wiring = Wiring().changed(**found, **given)
    return Discovery(wiring, tuple(found), (*_at_odds(wiring, hints, program.processor), *lacking))


def _at_odds(wiring: Wiring, hints: Hints, processor: Processor) -> Iterator[str]:
    """Where a board file has other pins than the sketch's own text."""
    lcd, port = hints.lcd(), hints.soft_serial()
    pairs = {
        "the LCD": (lcd and lcd.pins, wiring.lcd and wiring.lcd.pins),
        "SoftwareSerial": (
            port and (port.rx, port.tx),
            wiring.softserial and (wiring.softserial.rx, wiring.softserial.tx),
        ),
    }
    for name, button in hints.buttons().items():
        pairs[name] = (button.pin,), (wiring.buttons[name].pin,) if name in wiring.buttons else None
    for what, (own, given) in pairs.items():
        if own and given and own != tuple(map(processor.pin, given)):
            yield f"The sketch has {what} on pins {list(own)}, and the board file on {list(given)}."


class _Finder:
    def __init__(
        self, program: Program, hints: Hints, given: Keys, dataset: Dataset | None
    ) -> None:
        self._program, self._hints, self._given, self._dataset = program, hints, given, dataset
        self._processor = processor = program.processor
        self._expected = {name for name, sign in _EXPECTED.items() if hints.mentions(sign)}
        self._roles: dict[Place, str] = {
            processor.label(p): r for p, r in hints.roles().items() if p in processor.analog_pins
        }
        parts = {"lcd": hints.lcd(), "softserial": hints.soft_serial()}
        self._keys: Keys = {
            name: part.model_dump(exclude_unset=True) for name, part in parts.items() if part
        }
        if buttons := hints.buttons():
            self._keys["buttons"] = {
                name: b.model_dump(exclude_unset=True) for name, b in buttons.items()
            }
        if (ready := hints.interrupt_pin()) not in (None, *(each.pin for each in buttons.values())):
            self._keys["ready_pin"] = ready

    def find(self) -> tuple[Keys, list[str]]:
        everywhere: list[Place] = [*map(self._processor.label, self._processor.analog_pins)]
        everywhere += [f"ADS{number}" for number in range(16) if self._hints.mentions("ADS|0x48")]
        keys = self._keys | self._on_inputs(everywhere)
        keys |= {"select_pins": [], "i2c": likely_parts(self._hints)}
        with closing(self._trial(keys)) as trial:
            is_waiting = not trial.is_lively or (
                "analog" in self._expected and not trial.seen.samples
            )
            prods = self._prod(trial) if is_waiting and not trial.has_crashed else {}
        used = self._used(trial)
        is_rewired = "mux_pin" in used or prods
        if is_rewired:
            with closing(self._trial(self._keys | used | prods)) as trial:
                prods = prods if trial.is_lively else {}
        if not trial.has_crashed and (not trial.is_lively or trial.variety < 2):
            for counts in self._other_dividers(used):
                with closing(self._trial(self._keys | used | prods | counts)) as other:
                    if other.is_lively and other.variety > min(1, trial.variety * trial.is_lively):
                        trial, used = other, used | counts
                        break
        found = self._keys | used | prods | self._output(trial)
        if "start_text" in prods:
            found["start_s"] = prods["start_s"]
        return found, list(self._lacking(trial))

    def _trial(self, keys: Keys) -> Trial:
        trial = Trial(self._program, Wiring().changed(**(keys | self._given)), self._dataset)
        trial.watch(self._expected)
        return trial

    def _prod(self, trial: Trial) -> Keys:
        """A sketch that keeps silent may be waiting for a button, or for a command."""
        board, buttons = trial.board, self._keys.get("buttons", {})
        waiting_s = max((each.time_s for each in meaningful(trial.seen.said)), default=0.0) + 0.5
        for name in buttons if "buttons" not in self._given else ():
            hold = partial(board.parts.buttons.hold, trial.now_s, name)
            if trial.prod(hold, self._expected):
                return {"buttons": buttons | {name: buttons[name] | {"held": True}}}
            board.parts.buttons.press(trial.now_s, name, 0.0)
        answered = []
        for text in self._hints.commands() if "start_text" not in self._given else ():
            before = len(trial.seen.said)
            if trial.prod(partial(board.plan_text, text, trial.now_s, None), self._expected):
                return {"start_text": text, "start_s": round(waiting_s, 1)}
            said = b"".join(each.data for each in trial.seen.said[before:])
            answered.append((sum(map(said.count, b"0123456789")), text))
        # It may give one reading for each request.
        for digits, text in sorted(answered)[-1:]:
            ask = partial(board.plan_text, text, trial.now_s, _POLL_S)
            if digits > 3 and trial.prod(ask, self._expected):
                return {"start_text": text, "repeat_s": _POLL_S, "start_s": round(waiting_s, 1)}
        return {}

    def _other_dividers(self, used: Keys) -> Iterator[Keys]:
        """Its thresholds may lie outside all that our sensors read."""
        top = 1 << self._processor.adc_bits
        numbers = self._hints.thresholds(top)
        flex = [name for name in used["inputs"] if name in SENSORS[:6]]
        if not flex or self._dataset or "counts" in self._given:
            return
        spans = [(0.02 * top, 0.98 * top)]
        if numbers:
            low, high = numbers[len(numbers) // 4], numbers[-(len(numbers) // 4) - 1]
            margin = 0.02 * top * (1 + 4 * (high == low))
            spans.insert(0, (max(0, low - margin), min(top - 1, high + margin)))
        spans.insert(1, spans[0][::-1])
        if len(usual := Counter(numbers).most_common(2)) == 2 and usual[1][1] > len(flex):
            # Most of its tests are of one narrow window, so a fist is put in the middle of that.
            spans.append((numbers[-1], (usual[0][0] + usual[1][0]) / 2))
        for opened, bent in spans:
            yield {"counts": {name: {"open": round(opened), "bent": round(bent)} for name in flex}}

    def _on_inputs(self, places: list[Place]) -> Keys:
        layout = self._dataset.layout if self._dataset else None
        inputs, others = assign(places, self._roles, layout)
        keys: Keys = {
            "inputs": {name: own[0] if len(own) == 1 else own for name, own in inputs.items()}
        }
        middle = 1 << self._processor.adc_bits - 1
        return keys | (
            {"fixed": dict.fromkeys(others, middle)}
            if others and "inputs" not in self._given
            else {}
        )

    def _used(self, trial: Trial) -> Keys:
        samples, bus, label = trial.seen.samples, trial.board.parts.bus, self._processor.label
        counts = Counter(pin for _, pin, _ in samples)
        # One that is read only once is most likely a seed for random numbers.
        places: list[Place] = [*map(label, sorted(counts, key=lambda pin: counts[pin] == 1))]
        keys: Keys = {"select_pins": []}
        if mux := find_mux(samples):
            at = places.index(label(mux[0]))
            places[at : at + 1] = mux[2]
            keys = {"select_pins": mux[1], "mux_pin": label(mux[0])}
        converters = (each for each in bus.chips.values() if isinstance(each, Ads1115))
        places += [f"ADS{number}" for each in converters for number in each.used]
        parts = trial.wiring.i2c_parts
        keys["i2c"] = {f"{address:#04x}": parts[address] for address in sorted(bus.used)}
        return keys | self._on_inputs(places)

    def _output(self, trial: Trial) -> Keys:
        said, since_s = meaningful(trial.seen.said), min(trial.news_s, trial.now_s * 2 / 3)
        if output := self._given.get("output"):
            said = [each for each in said if each.output == output]
        channel = best_channel(said, since_s)
        own = [each for each in said if each[1:3] == channel]
        start_s = (
            steady_from_s(own, trial.now_s - (trial.now_s - since_s) * 2 / 3)
            if trial.is_lively
            else 0.0
        )
        if trial.is_lively and trial.first_read_s < math.inf:
            start_s = max(start_s, trial.first_read_s)
        keys: Keys = {"output": channel[0], "start_s": round(start_s, 1)}
        if len({each.characteristic for each in said}) > 1 and channel[0] == "ble":
            keys["characteristic"] = channel[1]
        return keys

    def _lacking(self, trial: Trial) -> Iterator[str]:
        if trial.is_lively and trial.variety < 2 and trial.seen.samples:
            yield "It said the same in every pose: give the [counts] that your own sensors read."
        if trial.is_lively or trial.has_crashed:
            return
        said = meaningful(trial.seen.said)
        last = (
            f" The last that it said was {said[-1].data.decode(errors='replace').strip()[:60]!r}."
            if said
            else ""
        )
        does = "said next to nothing" if trial.first_read_s < math.inf else "read no sensor"
        yield f"In a trial of {trial.now_s:.0f} s it {does}.{last}"
        if trial.seen.samples:
            yield "If it waits for certain readings, give the [counts] that your own sensors read."
        if self._hints.mentions(r"#\s*include\s*.(SPI|SD|RF24|LoRa|TMRpcm)\.h"):
            yield "Nothing on SPI is modelled, such as an SD card or a radio."
        if self._hints.mentions(r"Servo\b|\.play\w*\s*\(|digitalWrite|Mouse|Keyboard") and not said:
            yield "It seems to drive only pins, servos or a player, and those are not heard."
