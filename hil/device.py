"""Hears a glove that recognises for itself."""

import math
from collections.abc import Iterable, Iterator
from pathlib import Path

from glovebench.core.data import Frames
from glovebench.core.errors import InputError
from glovebench.core.recognise.device import DeviceWords
from glovebench.core.stream.batch import Batch
from glovebench.hil.feed import Feed
from glovebench.hil.listener import Piece
from glovebench.hil.printout import Printout
from glovebench.hil.sources.address import Address
from glovebench.hil.watch.link import LinkWatch
from glovebench.hil.watch.notices import Notices

HOLD_S = 1.5  # for which a simulated wearer keeps each sign, as firmware looks only now and then
WHICH_WORDS = "say which signs it knows, with dataset=TAKES or vocabulary=FILE in the source"


def is_device(model: str | None) -> bool:
    return model == "device" and not Path(model).exists()


def holding_signs(source: str) -> str:
    """The source, with a simulated wearer who keeps each sign long enough for firmware."""
    if (address := Address.of(source)).scheme == "sim":
        raise InputError("sim:// prints no words: use a port, a capture, avr:// or native://")
    is_unset = address.kind == "simulated" and "signer.pause_s=" not in source
    return address.with_query(f"signer.pause_s={HOLD_S}") if is_unset else source


class DeviceListener:
    """As `Listener`, with the glove's own words. Their times are those of their arrival."""

    def __init__(self, feed: Feed, labels: Iterable[str], notices: Notices | None = None) -> None:
        self._feed, self._printout = feed, Printout(feed)
        feed.awaits_frames = False
        truth = [each.label for each in feed.connection.truth().words] * feed.connection.is_fixed
        self.words = DeviceWords({*labels, *feed.connection.words, *truth})
        self._links = [LinkWatch(feed, notices, minds_silence=False)] if notices else []
        self._no_frames, self._notices = Frames.empty(feed.receiver.layout), notices

    def pieces(self, until_s: float = math.inf) -> Iterator[Piece]:
        self.words.start_afresh()
        with self._feed.tapped(*self._links):
            for lines in self._printout.lines(until_s):
                yield Piece(Batch(self._no_frames), self.words.feed(lines), [])

    def last_piece(self) -> Piece:
        if self._notices and (others := self.words.others):
            examples = ", ".join(repr(text) for text, _ in others.most_common(4))
            left_out = f"Left out {others.total()} lines that hold no known word: {examples}"
            self._notices.begin("unknown words", left_out)
        return Piece(Batch(self._no_frames), [], [])

    def to_end(self, until_s: float = math.inf) -> Iterator[Piece]:
        yield from self.pieces(until_s)
        yield self.last_piece()
