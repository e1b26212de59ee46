"""Calibration by asking for the poses that take every finger to its ends."""

from __future__ import annotations

from glovebench.core.stream.calibration import Calibration, calibrate
from glovebench.hil.glove import Glove
from glovebench.hil.guided.poses import held, poses_by_channel


def guided_calibration(glove: Glove) -> Calibration:
    pieces = [held(glove, pose) for pose in ("open", "fist", "open", "fist")]
    layout = pieces[0].layout
    pieces += [held(glove, pose) for pose in poses_by_channel(layout).values() if "gap" in pose]
    # A fist presses fingertips to the magnet harder than signing does, so it would mislead.
    halls = {layout.names[column] for column in layout.of_kind("hall")}
    ranges = calibrate(pieces).ranges
    return Calibration({name: ends for name, ends in ranges.items() if name not in halls})
