"""A segmenter and a classifier of your own. Each needs only the methods that are shown."""

import numpy as np

from glovebench.core.recognise.contract import Prediction, Segment


class RaisedHand:
    """A sign lasts while the right hand is turned away from how it first lay."""

    delay_s = 0.1

    def __init__(self):
        self.resting = self.start_s = self.last_s = None

    def feed(self, frames):
        gravity = np.column_stack([frames.channel(f"right.accel_{axis}") for axis in "xyz"])
        segments = []
        for time_s, pull, broke in zip(frames.time_s, gravity, frames.breaks, strict=True):
            self.resting = pull if self.resting is None else self.resting
            raised = np.linalg.norm(pull - self.resting) > 0.3
            if broke or (not raised and time_s - (self.last_s or 0) > 0.06):
                segments += self.flush()
            if raised:
                self.start_s, self.last_s = self.start_s or time_s, time_s
        return segments

    def flush(self):
        start_s, self.start_s = self.start_s, None
        return [Segment(start_s, self.last_s)] if start_s and self.last_s - start_s > 0.2 else []


class Pointing:
    """Tells a pointing hand from any other."""

    def classify(self, takes):
        bends = [
            np.nanmedian(t.channel("right.flex_middle") - t.channel("right.flex_index"))
            for t in takes
        ]
        return [Prediction("pointing" if bend > 120 else "other", 1.0) for bend in bends]
