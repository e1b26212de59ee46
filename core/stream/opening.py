"""A link's first chunks, held until they show its format, its records' ends and its pace."""

import math
from collections.abc import Iterator, Sequence
from copy import deepcopy
from typing import TypeVar

import numpy as np

from glovebench.core.data import Chunk, Event
from glovebench.core.data.layout import DEFAULT_RATE_HZ
from glovebench.core.formats.contract import Decoder
from glovebench.core.formats.lines.decoder import TextDecoder
from glovebench.core.formats.messages import likeliest_ends, record_ends
from glovebench.core.formats.packed import PackedDecoder
from glovebench.core.formats.table import SNIFF_BYTES, StreamOptions, has_frames, identify
from glovebench.core.stream.pace import rate_by_arrivals

Held = TypeVar("Held", Chunk, Event)
_MEASURED_BYTES = 1 << 19  # more than any glove sends while its rate is measured
_SILENCE_S, _MESSAGE_SILENCE_S = 1.0, 0.4  # a lost datagram is never late, as a port's bytes are


class Opening:
    """`head` is what has shown no format, after the `passed_over` bytes that were given up on.

    Without a clock, a silence of `silence_s` is a break.
    """

    def __init__(self, of_messages: bool) -> None:
        self.head, self.passed_over, self.is_measured = b"", 0, False
        self.silence_s = _MESSAGE_SILENCE_S if of_messages else _SILENCE_S
        self._of_messages = of_messages
        self._found: Decoder | None = None

    def decoder(
        self, chunks: Sequence[Chunk], final: bool, options: StreamOptions, is_quiet: bool
    ) -> Decoder | None:
        """`chunks` are all that has come after `passed_over`, and with `is_quiet`, long ago."""
        live = bool(chunks) and not math.isnan(chunks[0].arrival_s)
        if not self._found:
            pieces, before = [each.data for each in chunks], self.passed_over
            if self._of_messages and options.spec and options.spec.packed:
                usual_hz = options.known_rate_hz or DEFAULT_RATE_HZ
                self._found = PackedDecoder.for_stream(pieces, final, options.spec, usual_hz, True)
            elif self._of_messages and not has_frames(b"".join(pieces)):
                self._found = self._of_text_messages(chunks, final, options)
            else:
                self._found = self._of_bytes(b"".join(pieces), final, options, live)
            chunks = (
                list(without_first(chunks, chunks[0].link, self.passed_over - before))
                if chunks
                else []
            )
        found = self._found
        is_counted = isinstance(found, TextDecoder | PackedDecoder) and not found.knows_rate
        if not (is_counted and live) or options.given_rate_hz or options.counts_rows:
            return found
        assert isinstance(found, TextDecoder | PackedDecoder)
        is_enough = final or is_quiet or sum(len(each.data) for each in chunks) > _MEASURED_BYTES
        rate_hz = rate_by_arrivals(_arrivals(found, chunks), found.rate_hz, is_enough)
        if rate_hz:
            found.rate_hz, self.is_measured = rate_hz, True
        return None if rate_hz is None else found

    def _of_bytes(
        self, data: bytes, final: bool, options: StreamOptions, live: bool
    ) -> Decoder | None:
        for start in range(0, len(data) + 1, SNIFF_BYTES // 2):
            self.head, is_all = data[start : start + SNIFF_BYTES], len(data) - start <= SNIFF_BYTES
            if (decoder := identify(self.head, final and is_all, options, live)) or is_all:
                break
        self.passed_over += start
        return decoder

    def _of_text_messages(
        self, chunks: Sequence[Chunk], final: bool, options: StreamOptions
    ) -> Decoder | None:
        messages = [each.data for each in chunks]
        rule = record_ends(messages, final)
        self.head = (rule or likeliest_ends(messages)).join(messages)[:SNIFF_BYTES]
        decoder = identify(self.head, final, options, True) if rule else None
        if rule and isinstance(decoder, TextDecoder):
            decoder.record_ends = rule
            gaps_s = np.diff([each.arrival_s for each in chunks[: rule.judged]])
            self.silence_s = max(self.silence_s, 4 * float(np.median(gaps_s)) if len(gaps_s) else 0)
        elif len(self.head) == SNIFF_BYTES and (rule or len(messages) > 8):
            self.passed_over += sum(map(len, messages[: len(messages) // 2]))
        return decoder


def without_first(events: Sequence[Held], link: int, count: int) -> Iterator[Held]:
    """Less the first `count` bytes of that link."""
    for event in events:
        if count and isinstance(event, Chunk) and event.link == link:
            rest, count = event.data[count:], max(0, count - len(event.data))
            yield from [event._replace(data=rest)] * bool(rest)
        else:
            yield event


def _arrivals(decoder: TextDecoder | PackedDecoder, chunks: Sequence[Chunk]) -> np.ndarray:
    """When each of the first sender's rows came. One that is known to be lost comes with the
    next."""
    sender = next(iter(decoder.layouts))
    decoded = deepcopy(decoder).feed_messages([each.data for each in chunks])
    own = [each for each in decoded.samples if each.hand == sender]
    ends = [
        np.repeat(each.end, 1 if each.lost is None else each.lost.clip(0, 99) + 1) for each in own
    ]
    places = np.searchsorted(
        np.cumsum([len(each.data) for each in chunks]), np.concatenate([[], *ends])
    )
    return np.array([each.arrival_s for each in chunks])[places]
