"""What each SOURCE of `spell` is, and the moments that it gives."""

import time
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, closing
from functools import cache
from itertools import chain, takewhile
from pathlib import Path
from typing import NamedTuple

from glovebench.core.inspect.gaps import Gap, GapFinder
from glovebench.core.letters.moments import Moment, glove_moments
from glovebench.core.origin import Origin
from glovebench.core.recognise.contract import Explanation, Word
from glovebench.core.recognise.model import Discerning, Model
from glovebench.core.store.naming import SUFFIXES
from glovebench.core.stream.batch import Batch
from glovebench.hil.builtin import open_letter_model, open_spelling_model
from glovebench.hil.camera.files import is_image, picture_files
from glovebench.hil.feed import Feed
from glovebench.hil.glove import Glove
from glovebench.hil.listener import Listener
from glovebench.hil.sources.address import Address
from glovebench.hil.watch.notices import Notices


class Spelling(NamedTuple):
    """Only a glove has a `feed`."""

    name: str
    is_still: bool
    moments: Iterable[Moment]
    origin: Origin = "real"
    feed: Feed | None = None
    is_live: bool = False


def _is_glove(address: Address) -> bool:
    if address.kind == "recorded":
        return Path(address.text).suffix in SUFFIXES
    return not address.text.startswith("/dev/video")


def spellings(
    sources: Sequence[str],
    model: str | None,
    open_glove: Callable[[str], AbstractContextManager[Glove]],
    notices: Notices,
    before_input: Callable[[bool], None],
    explain: Callable[[Explanation], None],
    seconds: float | None = None,
    speed: float | None = None,
) -> Generator[Spelling, None, None]:
    """One for each glove, camera, video and image, looking inside folders.

    `before_input` is called once a source's model is ready, with whether that source is live.
    """
    letters = cache(lambda: open_letter_model(model))
    stills = None
    for source in sources:
        if _is_glove(address := Address.of(source)):
            is_unscripted = address.kind == "simulated" and "spell=" not in source
            fingers = open_spelling_model(model)
            before_input(is_live := address.kind == "live")
            with open_glove(address.with_query(*["spell=hello+world"] * is_unscripted)) as glove:
                moments = glove_moments(_letters_of(glove.feed, fingers, notices, explain))
                yield Spelling(source, False, moments, glove.origin, glove.feed, is_live)
            continue
        from glovebench.hil.camera.pictures import camera_number, read_image, shots
        from glovebench.hil.camera.reading import StillReader, video_moments

        for path in picture_files(Path(source)) if Path(source).is_dir() else [Path(source)]:
            if is_image(path):
                image = read_image(path)
                stills = stills or StillReader(letters())
                yield Spelling(str(path), True, [stills.read(image)])
                continue
            with closing(shots(str(path))) as frames:
                first = next(frames)  # a missing camera is reported before a model is made
                wanted = takewhile(
                    lambda shot: seconds is None or shot.time_s < seconds, chain([first], frames)
                )
                moments = _paced(video_moments(letters(), wanted), speed)
                before_input(is_live := camera_number(str(path)) is not None)
                yield Spelling(str(path), False, moments, is_live=is_live)


def _letters_of(
    feed: Feed, model: Model, notices: Notices, explain: Callable[[Explanation], None]
) -> Iterator[tuple[Batch, list[Word], list[Gap]]]:
    finder = GapFinder(feed.receiver, model.layout)
    tell = explain if isinstance(model.engine, Discerning) else None
    for batch, letters, _ in Listener(feed, model, notices=notices, explain=tell).to_end():
        yield batch, letters, finder.feed(batch.frames)


def _paced(moments: Iterable[Moment], speed: float | None) -> Iterator[Moment]:
    start = None
    for moment in moments:
        start = start or time.monotonic()
        if speed:
            time.sleep(max(0.0, start + moment.time_s / speed - time.monotonic()))
        yield moment
