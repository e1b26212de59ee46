"""Which sensor to put on each analog input that firmware was seen to read."""

from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import chain, cycle, pairwise

from glovebench.core.data import Layout
from glovebench.firmware.emulator.sensor_names import sensor_named
from glovebench.firmware.emulator.wiring import SENSORS

Samples = Sequence[tuple[float, int, int]]
Place = int | str


def find_mux(samples: Samples) -> tuple[int, list[int], list[int]] | None:
    """Its analog pin, its select pins from S0, and its inputs in the order that they are read.

    That is a pin which is read again and again while two or more others count through states.
    """
    ranked = Counter(pin for _, pin, _ in samples).most_common(2)
    for pin, count in ranked[:1] if len(ranked) < 2 or ranked[0][1] > 3 * ranked[1][1] else ():
        states = [high for _, own, high in samples if own == pin]
        changes = [a ^ b for a, b in pairwise(states) if a != b]
        toggles = Counter(bit for each in changes for bit in range(64) if each >> bit & 1)
        select = [bit for bit, n in toggles.most_common(4) if n > max(3, len(changes) / 20)]
        inputs = [sum((each >> bit & 1) << at for at, bit in enumerate(select)) for each in states]
        steady = [each for each, n in Counter(inputs).items() if n > 2]
        if len(steady) > 3 and len(changes) > count / 40 and max(steady) < 2 * len(steady):
            return pin, select, steady
    return None


def assign(
    places: Sequence[Place], roles: Mapping[Place, str], takes: Layout | None
) -> tuple[dict[str, list[Place]], list[Place]]:
    """The places of each sensor, and those that carry none of the hand's.

    One that is not named for a sensor gets the next that is free. Once all fingers are taken they
    are used again, as on a glove with two sensors to a finger.
    """
    if takes:
        names = [takes.names[at] for at in takes.analog_columns() or range(len(takes))]
        by_role = {sensor_named(name): name for name in reversed(takes.names)}
    else:
        names = list(SENSORS if len(places) == len(SENSORS) else SENSORS[:5])
        by_role = {role: role for role in roles.values()}
    named = {place: by_role.get(roles[place]) for place in places if roles.get(place)}
    free = chain((each for each in names if each not in named.values()), cycle(names))
    inputs: dict[str, list[Place]] = {}
    others = []
    for place in places:
        role = roles.get(place)
        if role == "" or (role and role.startswith("accel") and not named[place]):
            others.append(place)
        else:
            inputs.setdefault(named.get(place) or next(free), []).append(place)
    return inputs, others
