"""Calibration by asking for the poses that take every finger to its ends."""

from collections.abc import Sequence

from glovebench.core.errors import InputError
from glovebench.core.stream.calibration import Calibration, calibrate
from glovebench.hil.glove import Glove
from glovebench.hil.guided.poses import held, poses_by_channel
from glovebench.hil.sources.address import Address
from glovebench.hil.sources.several import Opener, observe_sources

_FREE_MOTION_S = 20  # about ten signs


def guided_calibration(glove: Glove) -> Calibration:
    pieces = [held(glove, pose) for pose in ("open", "fist", "open", "fist")]
    layout = pieces[0].layout
    pieces += [held(glove, pose) for pose in poses_by_channel(layout).values() if "gap" in pose]
    # A fist presses fingertips to the magnet harder than signing does, so it would mislead.
    halls = {layout.names[column] for column in layout.of_kind("hall")}
    ranges = calibrate(pieces).ranges
    return Calibration({name: ends for name, ends in ranges.items() if name not in halls})


def is_prompted(sources: Sequence[str], guided: bool, seconds: float | None) -> bool:
    """One glove that is worn gets prompts, unless `seconds` asks for free motion."""
    is_worn = len(sources) == 1 and Address.of(sources[0]).kind != "recorded"
    if guided and not is_worn:
        raise InputError("--guided needs one glove to be worn, not recordings")
    return is_worn and (guided or seconds is None)


def calibrate_sources(sources: Sequence[str], opened: Opener, prompted: bool) -> Calibration:
    if prompted:
        with opened(sources[0], improvise=False, seconds=None) as glove:
            return guided_calibration(glove)
    return calibrate([each.frames for each, _ in observe_sources(sources, opened, _FREE_MOTION_S)])
