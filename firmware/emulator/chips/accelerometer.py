"""An analog accelerometer, such as the ADXL335, with an axis on each of three pins."""

from collections.abc import Mapping

import numpy as np

from glovebench.core.errors import InputError
from glovebench.firmware.emulator.wiring import ACCEL_AXES, Counts
from glovebench.firmware.processors import Processor

_ZERO_V, _PER_G_V = 1.65, 0.33  # the ADXL335's, on the 3.3 V of its usual board


def scale(counts: Mapping[str, Counts], processor: Processor) -> tuple[np.ndarray, np.ndarray]:
    """Each axis's level at 0 g and its change for each g, as shares of the supply."""
    zero, per_g = (np.full(3, volts / processor.supply_v) for volts in (_ZERO_V, _PER_G_V))
    for axis, name in enumerate(ACCEL_AXES):
        if own := counts.get(name):
            if own.zero is None or own.per_g is None or len(own.model_fields_set) > 2:
                raise InputError(f"counts.{name} needs zero and per_g, and nothing else")
            top = 1 << processor.adc_bits
            zero[axis], per_g[axis] = (own.zero + 0.5) / top, own.per_g / top
    return zero, per_g
