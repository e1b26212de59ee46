"""What recorded takes measure, and in which units, as far as they show it."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np

from glovebench.core.data import Channel, Layout
from glovebench.sim.body.motion import G
from glovebench.sim.electronics.sensors import FULL_SCALE
from glovebench.sim.playback.takes import Repertoire

# What accelerometers give for 1 g, and what the gyroscope beside each gives for 1 deg/s.
_USUAL = {1.0: 1.0, G: math.pi / 180, 256.0: 131.0, 1000.0: 1.0, 2048.0: 16.4, 4096.0: 16.4}
_USUAL |= {8192.0: 65.5, 16384.0: 131.0}
PER_G = {"g": 1.0, "mg": 1000.0, "m/s2": G, "m/s^2": G, "m/s²": G}
PER_DPS = {"deg/s": 1.0, "dps": 1.0, "°/s": 1.0, "rad/s": math.pi / 180}
_GRAVITY_TOLERANCE = 1.25
LEAST_COUNTS = 32  # whole numbers that stay below this are more likely states than readings


@dataclass(frozen=True, eq=False)
class Units:
    """`layout` has the kinds that were worked out. Arrays have a value for each channel.

    `size` is the value of 1 count, 1 g or 1 deg/s, and NaN where that is unknown. `rails[2]` are
    the ends of an analog channel's converter, which has `bits`.
    """

    layout: Layout
    size: np.ndarray
    rails: np.ndarray
    bits: np.ndarray
    assumed: tuple[str, ...]

    def known(self, *kinds: str) -> list[int]:
        """The columns of those kinds whose units are known."""
        own = (at for at, each in enumerate(self.layout.channels) if each.kind in kinds)
        return [at for at in own if np.isfinite(self.size[at])]

    def triples(self, kind: str) -> list[list[int]]:
        """The x, y and z of each such sensor."""
        own = [at for at, each in enumerate(self.layout.channels) if each.kind == kind]
        return [own[at : at + 3] for at in range(0, len(own) - 2, 3)] if len(own) % 3 == 0 else []

    def of(self, columns: list[int]) -> "Units":
        layout = Layout(tuple(self.layout.channels[at] for at in columns))
        return Units(
            layout, self.size[columns], self.rails[:, columns], self.bits[columns], self.assumed
        )

    def in_g_and_dps(self, values: np.ndarray) -> np.ndarray:
        """`[n, 6]` of the first IMU. A sensor that the takes lack lies level and still."""
        both = np.tile([0.0, 0, 1, 0, 0, 0], (len(values), 1))
        for first, own in (0, self.known("accel")[:3]), (3, self.known("gyro")[:3]):
            both[:, first : first + len(own)] = values[:, own] / self.size[own]
        return both


@lru_cache(maxsize=4)
def units_of(repertoire: Repertoire) -> Units:
    rows, layout = repertoire.sample, _with_kinds(repertoire)
    count = len(layout)
    rails = np.array([_rails(repertoire, at) for at in range(count)], float).T
    units = Units(layout, np.full(count, np.nan), rails, np.full(count, 10), ())
    assumed = [
        *_guessed(repertoire.layout, layout),
        *_analog(units, repertoire),
        *_inertial(units, rows),
    ]
    return replace(units, assumed=tuple(dict.fromkeys(assumed)))


def _is_counts(repertoire: Repertoire, at: int) -> bool:
    largest = max(repertoire.highest[at], -repertoire.lowest[at])
    return repertoire.decimals[at] == 0 and largest >= LEAST_COUNTS


def _gravity(rows: np.ndarray) -> float | None:
    """The usual value of 1 g that three axes show, if they show one."""
    length = float(np.median(np.linalg.norm(rows, axis=1)))
    near = (each for each in _USUAL if 1 / _GRAVITY_TOLERANCE < length / each < _GRAVITY_TOLERANCE)
    return next(near, None)


def _with_kinds(repertoire: Repertoire) -> Layout:
    """Among nameless columns, gravity marks an accelerometer, and counts are taken for flex."""
    channels, rows = list(repertoire.layout.channels), repertoire.sample
    free = [each.kind == "other" for each in channels]
    for at in range(len(channels) - 2) if not repertoire.layout.of_kind("accel") else ():
        own = rows[:, at : at + 3]
        if not (all(free[at : at + 3]) and (own < 0).any() and _gravity(own)):
            continue
        low, high = np.percentile(np.linalg.norm(own, axis=1), [25, 75])
        if high < 1.2 * low and np.ptp(own, axis=0).max() > 0.5 * high:
            after = rows[:, at + 3 : at + 6]
            is_gyro = after.shape[1] == 3 and all(free[at + 3 : at + 6])
            is_gyro = is_gyro and bool(
                (np.abs(np.median(after, axis=0)) < after.std(axis=0) / 2).all()
            )
            for own_at in range(at, at + 3 + 3 * is_gyro):
                channels[own_at] = replace(
                    channels[own_at], kind="accel" if own_at < at + 3 else "gyro"
                )
                free[own_at] = False
    for at in range(len(channels)) if not repertoire.layout.of_kind("flex", "hall") else ():
        if free[at] and _is_counts(repertoire, at) and repertoire.lowest[at] >= 0:
            channels[at] = replace(channels[at], kind="flex")
    return Layout(tuple(channels))


def _guessed(before: Layout, after: Layout) -> Iterator[str]:
    for kind in "flex", "accel", "gyro":
        pairs = zip(before.channels, after.channels, strict=True)
        if names := [new.name for old, new in pairs if old.kind != new.kind == kind]:
            yield f"{_some(names)} taken for {kind}"


def _rails(repertoire: Repertoire, at: int) -> tuple[float, float]:
    """The layout's, or else the next power of two."""
    channel, lowest, highest = (
        repertoire.layout.channels[at],
        repertoire.lowest[at],
        repertoire.highest[at],
    )
    is_whole = repertoire.decimals[at] == 0
    top = 2 ** np.ceil(np.log2(max(highest + is_whole, -lowest, 1)))
    low = channel.low if channel.low is not None else -top if lowest < 0 else 0
    return low, top - is_whole if channel.high is None else channel.high


def _analog(units: Units, repertoire: Repertoire) -> Iterator[str]:
    columns = units.layout.of_kind("flex", "hall")
    counted = [at for at in columns if _is_counts(repertoire, at)]
    # Counts from which a zero was taken are put about the middle of the converter's range.
    is_signed = bool((repertoire.lowest[counted] < 0).any())
    usual = np.percentile(np.abs(repertoire.sample[:, counted]), 99.9) if counted else 0
    for at in columns:
        channel = units.layout.channels[at]
        if at in counted:
            top = 2 * usual if is_signed else repertoire.highest[counted].max()
            top = top if channel.high is None else channel.high - (channel.low or 0)
            units.bits[at] = bits = next((each for each in (10, 12, 16) if top < 1 << each), 24)
            low = -(1 << bits - 1) * is_signed if channel.low is None else channel.low
            units.rails[:, at], units.size[at] = (low, low + (1 << bits) - 1), 1
            yield f"whole numbers on {channel.kind} channels are {bits}-bit counts from {low:g}"
        elif channel.low is not None and channel.high is not None:
            units.size[at] = (channel.high - channel.low) / FULL_SCALE
        else:
            units.rails[:, at] = repertoire.lowest[at], repertoire.highest[at]
            units.size[at] = np.ptp(units.rails[:, at]) / FULL_SCALE
            yield f"{channel.kind} values are no counts, so a count is 1/1024 of each one's range"


def _inertial(units: Units, rows: np.ndarray) -> Iterator[str]:
    channels, per_dps = units.layout.channels, math.nan
    for own in units.triples("accel"):
        if per_g := PER_G.get(_unit(channels[own[0]])) or _gravity(rows[:, own]):
            units.size[own], per_dps = per_g, _USUAL[per_g]
            if _unit(channels[own[0]]) not in PER_G:
                yield f"1 g is {per_g:.5g}, by gravity"
    for at in units.layout.of_kind("gyro"):
        units.size[at] = PER_DPS.get(_unit(channels[at]), per_dps)
        if _unit(channels[at]) not in PER_DPS and math.isfinite(per_dps):
            yield f"1 deg/s is {per_dps:.4g}, as is usual with such an accelerometer"


def _unit(channel: Channel) -> str:
    return channel.unit.lower().replace(" ", "")


def _some(names: list[str]) -> str:
    return f"{names[0]} is" if len(names) == 1 else f"{names[0]} to {names[-1]} are"


def assumptions(repertoire: Repertoire) -> list[str]:
    """A remark for the user, if anything was assumed."""
    said = "; ".join(units_of(repertoire).assumed)
    return [f"Assumed of the takes: {said}. A layout file can say otherwise."] * bool(said)
