"""Videos assembled from the real pictures of letters."""

import cv2
import numpy as np


def staged(path, rng):
    """A cut-out hand on a dark 640 x 480 frame, a little shaken."""
    frame = np.full((480, 640, 3), 8, np.uint8)
    if path:
        top, left = rng.integers(-2, 3, 2) + np.array([110, 190])
        frame[top : top + 260, left : left + 260] = cv2.resize(cv2.imread(str(path)), (260, 260))
    return frame


def spelling_video(path, pictures, text, letter_s=1.0, gap_s=0.2, rate_hz=30):
    """`text` from one signer's folder of `pictures`. A space is 2 s without a hand."""
    rng = np.random.default_rng(0)
    writer = cv2.VideoWriter(str(path), cv2.VideoWriter.fourcc(*"MJPG"), rate_hz, (640, 480))
    for letter in text:
        picture = None if letter == " " else min((pictures / letter).iterdir())
        for shown, seconds in (picture, letter_s if picture else 2), (None, gap_s):
            for _ in range(round(seconds * rate_hz)):
                writer.write(staged(shown, rng))
    writer.release()
    return path
