"""What was assumed of a sketch's wiring, in words."""

from collections.abc import Iterator

from glovebench.firmware.emulator.discovery.discover import Discovery

_STAND_INS = (
    "Stand-ins give this sketch readings straight from the takes. A real board has none, so there "
    "it needs your own code for those channels."
)


def account(found: Discovery) -> list[str]:
    assumptions = "; ".join(_assumptions(found))
    offer = f"Assumed {assumptions}. To change that: glovebench board SOURCE -o board.toml"
    has_stand_ins = "stand-in" in found.wiring.i2c_parts.values()
    return [*[offer] * bool(assumptions), *found.lacking, *[_STAND_INS] * has_stand_ins]


def _assumptions(found: Discovery) -> Iterator[str]:
    wiring, assumed = found.wiring, found.assumed
    if "inputs" in assumed and wiring.inputs:
        places = (
            f"{sensor} on {f'MUX input {place}' if isinstance(place, int) else place}"
            for place, sensor in wiring.places
        )
        yield ", ".join(places)
    if "mux_pin" in assumed:
        yield f"a MUX on {wiring.mux_pin}, selected by pins {_listed(wiring.select_pins)}"
    if "counts" in assumed:
        own = next(iter(wiring.counts.values()))
        yield f"that fingers read {own.open:g} open and {own.bent:g} bent, for its thresholds"
    if "fixed" in assumed:
        yield f"half the supply on {_listed(tuple(wiring.fixed))}"
    if "i2c" in assumed:
        for address, part in wiring.i2c_parts.items():
            yield f"{'a part that only listens' if part == 'sink' else part} at {address:#04x}"
    if "lcd" in assumed and wiring.lcd and wiring.lcd.pins:
        yield f"an LCD on pins {_listed(wiring.lcd.pins)}"
    if "ready_pin" in assumed:
        yield f"a chip's ready signal on pin {wiring.ready_pin}"
    for name, button in wiring.buttons.items() if "buttons" in assumed else ():
        yield f"a button {name} on pin {button.pin}" + ", held down" * button.held
    if "start_text" in assumed:
        yield f"that it waits to be sent {wiring.start_text!r}" + " for each reading" * bool(
            wiring.repeat_s
        )
    if "start_s" in assumed and wiring.start_s >= 1:
        yield f"a flat hand for the {wiring.start_s:g} s that it takes to start"
    if "output" in assumed:
        number = f", characteristic {wiring.characteristic}" * ("characteristic" in assumed)
        yield f"output={wiring.output}{number}"


def _listed(pins: tuple[object, ...]) -> str:
    return ", ".join(map(str, pins))
