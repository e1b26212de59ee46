"""Named poses for checking a glove's wiring. They are exact: no signer's habits alter them."""

import re

import numpy as np

from glovebench.core.data import FINGERS, HANDS
from glovebench.core.errors import unknown
from glovebench.sim.body.motion import ANGLES
from glovebench.sim.body.skeleton import THUMB_JOINTS
from glovebench.sim.body.vocabulary import Vocabulary

_DIGIT_STARTS = (0, *range(THUMB_JOINTS, 22, 4))
_ANGLE_ABOUT = {"x": 2, "y": 3, "z": 4}
# Supination and wrist flexion that turn one axis of a level right hand to the sky.
_AXIS_UP_DEG = {"x": (0, -90), "y": (90, 0), "z": (0, 0)}
_TURN_DEG = 90
_PARTS = {"bend": (*FINGERS, "gap"), "touch": FINGERS, "tilt": "xyz", "turn": "xyz"}

CHECK_POSES = tuple(
    f"{action}-{hand}-{part}"
    for action, parts in _PARTS.items()
    for hand in HANDS
    for part in parts
)


def _with_bent(fingers: list[str], vocabulary: Vocabulary) -> np.ndarray:
    """Those fingers as in a fist, and the others open."""
    keys, fist = check_pose("open", vocabulary), vocabulary.handshapes["fist"]
    for each in fingers:
        if each not in FINGERS:
            raise unknown("finger", each, FINGERS)
        joints = slice(*_DIGIT_STARTS[FINGERS.index(each) :][:2])
        keys[..., joints] = fist[joints]
    return keys


def check_pose(name: str, vocabulary: Vocabulary) -> np.ndarray:
    """`keys[2, 2 hands, COLUMNS]` at the start and end of a pose.

    It is `open`, `fist`, one of CHECK_POSES, or such as `bent:ring+little`.
    """
    if name.startswith("bent:"):
        return _with_bent(re.split(r"[+, ]+", name.removeprefix("bent:").strip()), vocabulary)
    if name not in ("open", "fist", *CHECK_POSES):
        raise unknown("pose", name, ("rest", *vocabulary.handshapes, *CHECK_POSES))
    keys = np.tile(
        vocabulary.pose("fist" if name == "fist" else "open", "level", "front"), (2, 2, 1)
    )
    if name not in CHECK_POSES:
        return keys
    action, side, part = name.split("-")
    hand = keys[:, int(side == "left")]
    angles = hand[:, ANGLES]
    mirror = -1 if side == "left" else 1
    if action == "tilt":
        angles[:, 2:4] = np.radians(_AXIS_UP_DEG[part]) * (mirror, 1)
    elif action == "turn":
        angles[1, _ANGLE_ABOUT[part]] = np.radians(_TURN_DEG) * (1 if part == "y" else mirror)
    elif part == "gap":
        hand[:, :THUMB_JOINTS] = vocabulary.handshapes["closed-gap"][:THUMB_JOINTS]
    else:
        digit = FINGERS.index(part)
        joints = slice(*_DIGIT_STARTS[digit : digit + 2])
        hand[:, joints] = vocabulary.handshapes["bent" if action == "bend" else "touching"][joints]
    return keys
