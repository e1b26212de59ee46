"""Fills a folder for each letter from a camera, with prompts."""

from collections.abc import Callable, Iterator, Sequence
from itertools import count, takewhile
from pathlib import Path

from glovebench.core.errors import InputError
from glovebench.core.store.files import write_atomically
from glovebench.core.store.naming import folder_name
from glovebench.hil.camera.files import BLANK_FOLDER
from glovebench.hil.camera.pictures import Shot, jpeg, region, write_video
from glovebench.hil.camera.tracker import Tracker

MOVING = ("J", "Z")
_READY_S = 2.0  # to read the prompt and form the letter
_APART_S = 0.15  # closer frames are all but the same picture
_CLIP_S = 2.5  # room for one J or Z
_IMAGES_A_CLIP = 10  # what a clip counts for in --images
_PATIENCE_S = 20.0


def collect_letters(
    shots: Iterator[Shot],
    folder: Path,
    letters: Sequence[str],
    images: int,
    signer: str,
    tell: Callable[[str], None],
) -> Iterator[Path]:
    """Yields each saved file, and tops up the folders that have some. J and Z become clips."""

    def for_a_while(seconds: float) -> list[Shot]:
        first = next(shots, None)
        if first is None:
            raise InputError("the video ended before every letter was collected")
        return [first, *takewhile(lambda shot: shot.time_s < first.time_s + seconds, shots)]

    tracker = Tracker(stills=True)
    for letter in letters:
        own = folder / folder_name(signer) / (folder_name(letter) if letter else BLANK_FOLDER)
        moves = letter in MOVING
        missing = (-(-images // _IMAGES_A_CLIP) if moves else images) - len(list(own.glob("[!.]*")))
        names = (own / f"{number:04d}{'.avi' if moves else '.jpg'}" for number in count(1))
        if missing > 0:
            tell(f"Show {letter}, turning it a little" if letter else "Take your hands out of view")
            saved_s = for_a_while(_READY_S)[-1].time_s
        while missing > 0:
            if moves:
                tell(f"Sign {letter} once, now")
            frames = [Shot(t, region(i)) for t, i in for_a_while(_CLIP_S if moves else _APART_S)]
            middle = frames[len(frames) // 2]
            if (tracker.find(middle.image) is not None) == bool(letter):
                path = next(name for name in names if not name.exists())
                write_video(path, frames) if moves else write_atomically(path, jpeg(middle.image))
                missing, saved_s = missing - 1, middle.time_s
                yield path
            elif middle.time_s - saved_s > _PATIENCE_S:
                what = "no hand is" if letter else "a hand is still"
                raise InputError(f"{what} in the middle of the picture after {_PATIENCE_S:g} s")
