"""What units recorded takes are in, where the takes themselves show it."""

import math
from dataclasses import dataclass

import numpy as np

from glovebench.core.data import Layout
from glovebench.sim.body.motion import G
from glovebench.sim.playback.takes import Repertoire


@dataclass(frozen=True)
class InertialUnits:
    """The columns of one accelerometer and one gyroscope, if any, and their values for 1 unit."""

    accel: list[int]
    per_g: float
    gyro: list[int]
    per_dps: float

    def in_g_and_dps(self, values: np.ndarray) -> np.ndarray:
        """`[n, 6]`. A sensor that the takes lack lies level and still."""
        both = np.tile([0.0, 0, 1, 0, 0, 0], (len(values), 1))
        both[:, : len(self.accel)] = values[:, self.accel] / self.per_g
        both[:, 3 : 3 + len(self.gyro)] = values[:, self.gyro] / self.per_dps
        return both

    def __str__(self) -> str:
        accel = f"1 g is {self.per_g:.5g}" if self.accel else "they have no accelerometer"
        gyro = f"1 deg/s is {self.per_dps:.4g}" if self.gyro else "they have no gyroscope"
        return f"In the takes, {accel}, and {gyro}."


def inertial_units(repertoire: Repertoire, layout: Layout) -> InertialUnits:
    """Gravity shows the accelerometer's. The gyroscope's are those that usually go with them."""
    accel, gyro = layout.of_kind("accel")[:3], layout.of_kind("gyro")[:3]
    columns = repertoire.layout.columns([layout.names[at] for at in accel])
    rows = np.concatenate(
        [t.values[:, columns] for each in repertoire.takes.values() for t in each]
    )
    gravity = float(np.median(np.linalg.norm(rows, axis=1))) if accel else 1.0
    usual = (1.0, G, 256.0, 1000.0, 2048.0, 4096.0, 8192.0, 16384.0)
    per_g = min(usual, key=lambda each: abs(math.log(each / (gravity or 1))))
    return InertialUnits(accel, per_g, gyro, {1.0: 1.0, G: math.pi / 180}.get(per_g, 131.0))
