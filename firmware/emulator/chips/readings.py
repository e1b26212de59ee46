"""What the virtual sensors read, for every chip: from the synthetic hand, or from recorded
takes."""

from collections.abc import Callable
from typing import Generic, Protocol, TypeVar

import numpy as np

from glovebench.core.data import Channel, FaultKind, Hand, Layout
from glovebench.core.errors import InputError, unknown
from glovebench.firmware.emulator.chips import accelerometer
from glovebench.firmware.emulator.sensor_names import sensor_named
from glovebench.firmware.emulator.wiring import ACCEL_AXES, SENSORS, Wiring
from glovebench.firmware.processors import Processor
from glovebench.sim.board import Rig
from glovebench.sim.electronics.sensors import FULL_SCALE
from glovebench.sim.faults import of_kind
from glovebench.sim.playback.scan import PlaybackScanner
from glovebench.sim.randomness import Noise

STEP_S, BLOCK_ROWS = 1e-3, 500  # as in circuit/pins.h
# Of the Earth at middle latitudes, in microtesla, for a signer who faces north.
_EARTH_UT = np.array([20.0, 0.0, -44.0])

Block = TypeVar("Block")


class Senses(Protocol):
    """Each takes `time_s[n]`."""

    names: tuple[str, ...]

    def analog(self, time_s: np.ndarray, columns: list[int]) -> tuple[np.ndarray, np.ndarray]:
        """`levels[n, columns]` as shares of the supply, behind `ohms[n, columns]`."""

    def inertial(self, time_s: np.ndarray) -> np.ndarray:
        """`values[n, 6]`: acceleration in g, then rotation in deg/s."""

    def orientation(self, time_s: np.ndarray) -> np.ndarray:
        """`matrices[n, 3, 3]` from the hand's frame to the world's."""


class Blocks(Generic[Block]):
    """Works a signal out on a 1 ms grid, a block at a time, since NumPy is slow for one value."""

    def __init__(self, rig: Rig, compute: Callable[[np.ndarray], Block]) -> None:
        self._wearer, self._compute = rig.wearer, compute
        self._kept: dict[tuple[int, int], Block] = {}

    def block(self, number: int) -> Block:
        if (key := (number, self._wearer.revision)) not in self._kept:
            time_s = (number * BLOCK_ROWS + np.arange(BLOCK_ROWS)) * STEP_S
            self._wearer.plan(float(time_s[0]), float(time_s[-1]))
            self._kept = dict(list(self._kept.items())[-1:]) | {key: self._compute(time_s)}
        return self._kept[key]

    def at(self, time_s: float) -> tuple[Block, int]:
        number, row = divmod(max(0, round(time_s / STEP_S)), BLOCK_ROWS)
        return self.block(number), row


class Readings:
    def __init__(self, rig: Rig, senses: Senses) -> None:
        self.rig, self.senses = rig, senses
        self.missing = of_kind(rig.faults, FaultKind.IMU_MISSING)
        self._inertial = Blocks(rig, senses.inertial)
        self._orientation = Blocks(rig, senses.orientation)
        self._quaternions = Blocks(rig, self._quaternions_at)

    def column(self, sensor: str, position: int) -> int:
        """By its name, or that of its finger, or else thumb first among numbered channels.

        `position` is the sensor's in the board file.
        """
        names = [each.casefold() for each in self.senses.names]
        if self.rig.sensors:
            sensor = _of_hand(sensor, self.rig.sensors[0].hand, position)
        for each in (sensor, *(f"{hand}.{sensor}" for hand in ("right", "left"))):
            if each.casefold() in names:
                return names.index(each.casefold())
        if (role := sensor_named(sensor)) and not sensor.startswith("hall"):
            roles = [None if "hall" in each else sensor_named(each) for each in names]
            if role in roles:
                return roles.index(role)
            analog = Layout.named(self.senses.names).analog_columns()
            if role in SENSORS[: len(analog)] and not any(roles[at] for at in analog):
                return analog[SENSORS.index(role)]
        raise unknown("sensor", sensor, self.senses.names)

    def inertial(self, time_s: float) -> list[float]:
        block, row = self._inertial.at(time_s)
        return block[row].tolist()

    def orientation(self, time_s: float) -> np.ndarray:
        block, row = self._orientation.at(time_s)
        return block[row]

    def magnetic_ut(self, time_s: float) -> list[float]:
        return (_EARTH_UT @ self.orientation(time_s)).tolist()

    def quaternion(self, time_s: float) -> list[float]:
        """w, x, y and z."""
        block, row = self._quaternions.at(time_s)
        return block[row].tolist()

    def _quaternions_at(self, time_s: np.ndarray) -> np.ndarray:
        from scipy.spatial.transform import Rotation

        matrices, _ = self._orientation.at(float(time_s[0]))
        return Rotation.from_matrix(matrices).as_quat(canonical=True)[:, [3, 0, 1, 2]]


def _of_hand(channel: str, hand: Hand, position: int) -> str:
    """The synthetic hand's sensor for a name that takes may have, such as `right.flex_1`."""
    if (named := Channel.named(channel).hand) not in (hand, None):
        raise InputError(
            f"{channel} is on the {named} hand, and this is the {hand}: add board.hands={named}, "
            "or play your takes with dataset=TAKES"
        )
    if channel[-1:].isdecimal() and not sensor_named(channel) and position < len(SENSORS):
        return SENSORS[position]
    return channel.removeprefix(f"{hand}.")


class _Hand:
    """The synthetic hand, whose flex sensors read the board file's counts where it gives them."""

    names = (*SENSORS, *ACCEL_AXES)

    def __init__(self, rig: Rig, wiring: Wiring, processor: Processor) -> None:
        (self._sensors,) = rig.sensors
        self._noise = Noise(len(self.names), rig.seed, "adc", self._sensors.hand)
        self._sigma = rig.scenario.adc.noise_counts / FULL_SCALE
        self._zero, self._per_g = accelerometer.scale(wiring.counts, processor)
        self._is_counted = np.zeros(len(self.names), bool)
        for name, counts in wiring.counts.items():
            if name in ACCEL_AXES:
                continue
            if not name.startswith("flex_") or name not in SENSORS:
                raise unknown("sensor under [counts]", name, (*SENSORS[:6], *ACCEL_AXES))
            if counts.open is None or counts.bent is None or len(counts.model_fields_set) > 2:
                raise InputError(f"counts.{name} needs open and bent, and nothing else")
            top = _top_count(wiring, name, processor)
            if max(counts.open, counts.bent) >= top:
                raise InputError(f"counts.{name} lie beyond its converter's {top - 1}")
            self._sensors.rescale(name, (counts.open + 0.5) / top, (counts.bent + 0.5) / top)
            self._is_counted[SENSORS.index(name)] = True

    def analog(self, time_s: np.ndarray, columns: list[int]) -> tuple[np.ndarray, np.ndarray]:
        levels, ohms = np.zeros((2, len(time_s), len(self.names)))
        levels[:, : len(SENSORS)], ohms[:, : len(SENSORS)] = self._sensors.analog(time_s)
        if max(columns) >= len(SENSORS):
            levels[:, len(SENSORS) :] = self._zero + self._per_g * self.inertial(time_s)[:, :3]
        ohms[:, self._is_counted] = 0  # the counts were read with whatever loads the pin
        levels += self._sigma * self._noise.normal(time_s)
        return levels[:, columns], ohms[:, columns]

    def inertial(self, time_s: np.ndarray) -> np.ndarray:
        return self._sensors.imu(time_s) * self._sensors.imu_units

    def orientation(self, time_s: np.ndarray) -> np.ndarray:
        return self._sensors.orientation(time_s)


class _Takes:
    """Recorded takes. Counts reach the pins as they are, and other units by the board's counts."""

    def __init__(self, rig: Rig, wiring: Wiring, processor: Processor) -> None:
        assert isinstance(rig.scanner, PlaybackScanner)
        self._scanner, repertoire = rig.scanner, rig.scanner.repertoire
        self.names = rig.scanner.layout.names
        self._columns = repertoire.layout.columns(self.names)
        self._gain, self._offset = np.zeros((2, len(self.names)))
        for position, sensor in enumerate(wiring.inputs):
            at = Readings(rig, self).column(sensor, position)
            (own,) = repertoire.layout.columns([self.names[at]])
            low, high, top = (
                repertoire.lowest[own],
                repertoire.highest[own],
                _top_count(wiring, sensor, processor),
            )
            counts = wiring.counts.get(sensor)
            if 0 <= low <= high < top and high > processor.supply_v:
                self._gain[at], self._offset[at] = 1 / top, 0.5 / top
            elif counts and counts.open is not None and counts.bent is not None:
                gain = (counts.bent - counts.open) / ((high - low) or 1)
                self._gain[at], self._offset[at] = (
                    gain / top,
                    (counts.open + 0.5 - gain * low) / top,
                )
            else:
                raise InputError(
                    f"the takes' {self.names[at]} runs from {low:g} to {high:g}, which are not "
                    f"counts below {top}: under [counts] in a board file, give open for its "
                    "lowest value and bent for its highest"
                )

    def analog(self, time_s: np.ndarray, columns: list[int]) -> tuple[np.ndarray, np.ndarray]:
        levels = (self._scanner.scan(time_s) * self._gain + self._offset)[:, columns]
        return levels, np.zeros_like(levels)

    def inertial(self, time_s: np.ndarray) -> np.ndarray:
        return self._scanner.units.of(self._columns).in_g_and_dps(self._scanner.scan(time_s))

    def orientation(self, time_s: np.ndarray) -> np.ndarray:
        """Takes show only which way is down, so the hand keeps pointing north."""
        up = self.inertial(time_s)[:, :3]
        up /= np.maximum(np.linalg.norm(up, axis=1, keepdims=True), 1e-9)
        west = np.cross(up, [1.0, 1e-6, 0.0])
        west /= np.maximum(np.linalg.norm(west, axis=1, keepdims=True), 1e-12)
        return np.stack([np.cross(west, up), west, up], axis=1)


def _top_count(wiring: Wiring, sensor: str, processor: Processor) -> int:
    """The count that the supply would give. An ADS1115's is taken at its default gain."""
    own = [str(place).upper() for place, name in wiring.places if name == sensor]
    is_external = bool(own) and all(each.startswith("ADS") for each in own)
    return round(processor.supply_v / 6.144 * 32768) if is_external else wiring.top_count(processor)


def readings_of(rig: Rig, wiring: Wiring, processor: Processor) -> Readings:
    return Readings(rig, (_Hand if rig.sensors else _Takes)(rig, wiring, processor))
