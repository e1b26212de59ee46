"""Makes one signer's takes into another person's, in the same glove.

The sizes are standard deviations at a spread of 1. benchmarks/strangers.py fits them to the
differences between real signers of the ASL glove set. A signer's and a word's are nine tenths of
what it measures, as that best foretells the word error of those signers.
"""

from dataclasses import dataclass, replace

import numpy as np

from glovebench.core.data import Frames
from glovebench.sim.playback.units import Units
from glovebench.sim.randomness import generator
from glovebench.sim.settings import SignerSettings


@dataclass(frozen=True)
class Sizes:
    """Offsets are shares of each channel's usual range, gains are logarithms, turns are degrees."""

    gain: float = 0.0
    offset: float = 0.0
    turn_deg: float = 0.0
    tempo: float = 0.0
    vigour: float = 0.0  # the gain of rotation, and of acceleration beyond gravity


PER_SIGNER = Sizes(gain=0.185, offset=0.285, turn_deg=6, tempo=0.12, vigour=0.165)
PER_WORD = Sizes(offset=0.1, turn_deg=13.4, tempo=0.17, vigour=0.34)  # one's own way with a sign
PER_TAKE = Sizes(offset=0.022, turn_deg=3.3, tempo=0.09, vigour=0.2)


class Stranger:
    """A key that is not set changes nothing, since the takes hold their own signer's ways."""

    def __init__(
        self, units: Units, usual: np.ndarray, settings: SignerSettings, identity: int
    ) -> None:
        """`usual[2, channels]` are the ends of each channel's usual range."""
        self._units, self._identity = units, identity
        self._middle, self._range = usual.mean(axis=0), usual[1] - usual[0]
        given = settings.model_fields_set
        self._spread = settings.spread * ("spread" in given)
        self._variation = settings.variation * ("variation" in given)
        turning = units.layout.of_kind("accel", "gyro", "magnet", "quaternion", "button")
        self._shifted = np.setdiff1d(np.arange(len(units.layout)), turning)

    def at_rest(self, values: np.ndarray) -> np.ndarray:
        frames = Frames.at_rate(self._units.layout, 1, values[None])
        return self._as_signer(frames).values[0].astype(float) if self._spread else values

    def take(self, word: str, frames: Frames, rng: np.random.Generator) -> Frames:
        if self._variation:
            frames = self._changed(frames, PER_TAKE, self._variation, rng)
        if self._spread:
            own = generator(self._identity, "word", word)
            frames = self._as_signer(self._changed(frames, PER_WORD, self._spread, own))
        return frames

    def _as_signer(self, frames: Frames) -> Frames:
        return self._changed(frames, PER_SIGNER, self._spread, generator(self._identity, "fit"))

    def _changed(
        self, frames: Frames, sizes: Sizes, scale: float, rng: np.random.Generator
    ) -> Frames:
        from scipy.spatial.transform import Rotation

        units, values, own = self._units, frames.values.astype(float), self._shifted
        gain, offset = scale * rng.standard_normal((2, len(own)))
        moved = (values[:, own] - self._middle[own]) * np.exp(sizes.gain * gain)
        values[:, own] = self._middle[own] + moved + sizes.offset * offset * self._range[own]
        tempo, vigour = np.exp(scale * rng.standard_normal(2) * (sizes.tempo, sizes.vigour))
        turns = Rotation.from_rotvec(
            scale * sizes.turn_deg * rng.standard_normal((16, 3)), degrees=True
        )
        for kind in "accel", "gyro", "magnet":
            for number, axes in enumerate(units.triples(kind)):
                level = values[:, axes].mean(axis=0) * (kind != "gyro")
                livelier = level + (values[:, axes] - level) * (1 if kind == "magnet" else vigour)
                values[:, axes] = turns[number % 16].apply(livelier, inverse=True)
        parts = units.layout.of_kind("quaternion")
        for number in range(len(parts) // 4):
            columns = parts[4 * number : 4 * number + 4]
            if units.layout.names[columns[-1]].lower().endswith("w"):
                columns = [columns[-1], *columns[:-1]]
            x, y, z, w = turns[number % 16].as_quat()
            product = [[w, x, y, z], [-x, w, -z, y], [-y, z, w, -x], [-z, -y, x, w]]
            values[:, columns] = values[:, columns] @ product
        return replace(frames, time_s=frames.time_s / tempo, values=values.astype(np.float32))
