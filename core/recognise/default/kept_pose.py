"""Whether the hand is still in the pose in which the last word ended, so that it is said once."""

import numpy as np

_ABOUT = 2.0  # tolerances, beyond which the same word may be spoken again


class KeptPose:
    """The word `label` ended at row `stop`. The hand has stayed near, or about, ever since or
    not."""

    def __init__(
        self, label: int, is_pose: bool, stop: int, pose: np.ndarray, tolerance: np.ndarray
    ) -> None:
        self.label, self.stop = label, stop
        self.is_near = self.is_about = True
        self._is_pose, self._pose, self._tolerance = is_pose, pose, tolerance
        self._near_until = self._about_until = stop

    def follow(self, pose: np.ndarray, row: int) -> None:
        if self.is_about:
            distance = float((np.abs(pose - self._pose) / self._tolerance).max())
            self.is_near, self.is_about = self.is_near and distance <= 1, distance <= _ABOUT
            self._near_until = row if self.is_near else self._near_until
            self._about_until = row if self.is_about else self._about_until

    def covers(self, first: int, stop: int, label: int, hold_rows: int) -> bool:
        """Whether a span of that label is only more of the pose that has been spoken."""
        if not self._is_pose:
            return False
        if label == self.label and self._about_until - first >= min(hold_rows, (stop - first) / 2):
            return True
        return stop <= self.stop or self._near_until - first > (stop - first) / 2
