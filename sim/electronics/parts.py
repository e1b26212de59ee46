"""How each part departs from its rating. The draws are triangular, around zero."""

import numpy as np

from glovebench.sim.settings import FlexSettings, HallSettings, ImuSettings

_DRIFT_PERIODS_S = 100, 600


def within(limit: float, shape: int | tuple[int, ...], rng: np.random.Generator) -> np.ndarray:
    return limit * rng.triangular(-1, 0, 1, shape)


class FlexParts:
    def __init__(self, settings: FlexSettings, count: int, rng: np.random.Generator) -> None:
        self._tolerance, self._drift = 1 + within(settings.tolerance, count, rng), settings.drift
        self._drift_rad_s = 2 * np.pi / rng.uniform(*_DRIFT_PERIODS_S, count)

    def scale(self, time_s: np.ndarray) -> np.ndarray:
        """`[n, count]`: each strip's resistance over its rated one."""
        phase = (time_s[:, None] * self._drift_rad_s).astype(np.float32)
        return self._tolerance * (1 + self._drift * np.sin(phase))


def hall_errors(
    settings: HallSettings, count: int, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """Each sensor's gain over its rated one, and its share of the supply in no field."""
    gain = 1 + within(settings.tolerance, count, rng)
    return gain, 0.5 * (1 + within(settings.tolerance / 10, count, rng))


class ImuErrors:
    """`gain[6, 6]` and `bias[6]` of acceleration in g, and then of rotation in deg/s."""

    def __init__(self, settings: ImuSettings, rng: np.random.Generator) -> None:
        across = np.kron(np.eye(2), np.ones((3, 3))) - np.eye(6)
        leak = within(settings.cross_axis, (6, 6), rng) * across
        self.gain = np.diag(1 + within(settings.scale_error, 6, rng)) + leak
        accel_g = within(settings.accel_bias_g, 3, rng) * (1, 1, 1.6)
        self.bias = np.concatenate([accel_g, within(settings.gyro_bias_dps, 3, rng)])

    def of(self, kind: str) -> tuple[np.ndarray, np.ndarray]:
        own = slice(3) if kind == "accel" else slice(3, 6)
        return self.gain[own, own], self.bias[own]
