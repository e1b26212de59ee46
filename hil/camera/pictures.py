"""Pictures from a camera, a video or an image file. The only module that uses OpenCV."""

import os
import re
import time
from collections.abc import Generator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from glovebench.core.errors import InputError, LinkError, needs_extra
from glovebench.core.letters.paper_cnn import SIDE
from glovebench.core.store.files import about, write_atomically
from glovebench.hil.camera.containers import missing_bytes

os.environ.setdefault("OPENCV_LOG_LEVEL", "SILENT")
os.environ.setdefault("OPENCV_FFMPEG_LOGLEVEL", "-8")
try:
    import cv2
except ImportError as error:
    raise needs_extra(f"reading pictures ({error})", "camera") from error

_LONGEST_SIDE = 1280  # the tracker shrinks them further anyway
_DIM, _BRIGHT, _MOST_GAIN = 100, 200, 5  # in grey levels; more gain than that only lifts noise


class Shot(NamedTuple):
    """uint8 RGB `image[height, width, 3]`."""

    time_s: float
    image: np.ndarray


def camera_number(source: str) -> int | None:
    found = re.fullmatch(r"(?:camera:?|/dev/video)?(\d{0,3})", source)
    return int(found[1] or 0) if found and source and not Path(source).is_file() else None


def _to_rgb(image: np.ndarray) -> np.ndarray:
    if (scale := _LONGEST_SIDE / max(image.shape)) < 1:
        image = cv2.resize(image, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
    return cv2.cvtColor(image, cv2.COLOR_BGR2RGB)


def read_image(path: Path) -> np.ndarray:
    with about(path):
        data = np.frombuffer(path.read_bytes(), np.uint8)
        try:
            image = cv2.imdecode(data, cv2.IMREAD_COLOR)
        except cv2.error:
            image = None
        if image is None:
            raise InputError("is not an image that can be read")
    return _to_rgb(image)


def shots(source: str) -> Generator[Shot, None, None]:
    """A camera's frames by the clock, or a video's by their own times."""
    number = camera_number(source)
    if number is None:
        with about(source):
            Path(source).stat()
    # An absolute path, so that FFmpeg cannot take a file's name for an address.
    capture = cv2.VideoCapture(str(Path(source).absolute()) if number is None else number)
    try:
        capture.set(cv2.CAP_PROP_BUFFERSIZE, 1)
        start, count, time_s = time.monotonic(), 0, -1.0
        rate_hz = capture.get(cv2.CAP_PROP_FPS)
        while (frame := capture.read())[0]:
            if number is None:
                stamped_s = capture.get(cv2.CAP_PROP_POS_MSEC) / 1000
                time_s = (
                    stamped_s
                    if stamped_s > time_s
                    else time_s + 1 / (rate_hz if rate_hz > 0 else 30)
                )
            else:
                time_s = time.monotonic() - start
            count += 1
            yield Shot(time_s, _to_rgb(frame[1]))
        if number is not None:
            why = "stopped sending frames" if count else "is missing, or in use by another program"
            raise LinkError(f"camera {number} {why}")
        if not count:
            raise InputError(f"{source}: is not a video that can be read")
        if missing := missing_bytes(Path(source)):
            raise InputError(
                f"{source}: the video breaks off after {time_s:.1f} s, as its last {missing:,} "
                "bytes are missing"
            )
    finally:
        capture.release()


def region(image: np.ndarray) -> np.ndarray:
    """The region of interest: the largest square in the middle."""
    side = min(image.shape[:2])
    top, left = ((size - side) // 2 for size in image.shape[:2])
    return image[top : top + side, left : left + side]


def cut_out(
    image: np.ndarray, centre: np.ndarray, axes: np.ndarray, side: int, repeats_edge: bool
) -> np.ndarray:
    """`[side, side, 3]` of the square with those `axes[2, 2]`. Beyond the picture it is black, or
    else as the edge."""
    corner = centre - axes.sum(axis=0) / 2
    edge = cv2.BORDER_REPLICATE if repeats_edge else cv2.BORDER_CONSTANT
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    return cv2.warpAffine(image, np.c_[axes.T / side, corner], (side, side), None, flags, edge)


def brightened(image: np.ndarray) -> np.ndarray:
    """A dim image turned up, with its grain smoothed: either fault hides hands from the tracker."""
    brightest = float(np.percentile(image[::8, ::8].max(axis=2), 99))
    if brightest >= _DIM:
        return image
    gain = min(_BRIGHT / max(brightest, 1), _MOST_GAIN)
    return cv2.blur(cv2.convertScaleAbs(image, alpha=gain), (3, 3))


def paper_input(image: np.ndarray) -> np.ndarray:
    """uint8 `[128, 128]`: grey, and blurred."""
    grey = cv2.resize(
        cv2.cvtColor(image, cv2.COLOR_RGB2GRAY), (SIDE, SIDE), interpolation=cv2.INTER_AREA
    )
    return cv2.GaussianBlur(grey, (5, 5), 1)


def jpeg(image: np.ndarray) -> bytes:
    return cv2.imencode(".jpg", cv2.cvtColor(image, cv2.COLOR_RGB2BGR))[1].tobytes()


def write_video(path: Path, frames: Sequence[Shot]) -> None:
    """As Motion JPEG, which every build of OpenCV can write."""
    rate_hz = (len(frames) - 1) / (frames[-1].time_s - frames[0].time_s) if len(frames) > 1 else 30
    partial = path.with_name(f".{os.getpid()}.avi")
    write_atomically(partial, b"")
    size = frames[0].image.shape[1], frames[0].image.shape[0]
    writer = cv2.VideoWriter(str(partial), cv2.VideoWriter.fourcc(*"MJPG"), rate_hz, size)
    for shot in frames:
        writer.write(cv2.cvtColor(shot.image, cv2.COLOR_RGB2BGR))
    writer.release()
    partial.replace(path)
