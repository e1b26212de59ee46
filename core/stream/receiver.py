"""A source's events in, frames out: identifies each link's format, decodes it and joins hands."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from glovebench.core.data import (
    HANDS,
    Chunk,
    End,
    Event,
    Frames,
    GloveSpec,
    Hand,
    Layout,
    LinkDown,
    chunks_of,
)
from glovebench.core.data.spec import Rewiring
from glovebench.core.errors import InputError, LinkError
from glovebench.core.formats.contract import Decoder, Samples
from glovebench.core.formats.lines.sniff import unexplained
from glovebench.core.formats.packing import FrameShape
from glovebench.core.formats.table import StreamOptions
from glovebench.core.stream.align import Aligner, Stamps
from glovebench.core.stream.batch import Batch, Reading
from glovebench.core.stream.clock import UNKNOWN_NS, Timeline
from glovebench.core.stream.join import HandJoiner, Timed
from glovebench.core.stream.opening import Opening, without_first

_MAX_HELD_BYTES = 1 << 22  # while one of two links has shown no format
_WAIT_FOR_HAND_S = 0.4  # longer than a radio's usual stall, and within the latency limit
_QUIET_S = 3.0  # after which no more rows are awaited to measure a rate by
_NOTHING = Layout(())
_STOPS = LinkDown, End


@dataclass(eq=False)
class Track:
    """One sender: a hand, or a glove that does not say which it is."""

    link: int
    sender: Hand | None
    hand: Hand | None
    layout: Layout
    rewiring: Rewiring | None
    timeline: Timeline


class Receiver:
    """Holds events back until every link has shown its format; `layout` is empty until then."""

    def __init__(self, links: int = 1, options: StreamOptions | None = None) -> None:
        self.layout, self._no_frames = _NOTHING, Frames.empty(_NOTHING)
        self.tracks: list[Track] = []
        self.decoders: dict[int, Decoder] = {}
        self.received = [0] * links
        self.options = options or StreamOptions()
        self._held: list[Event] = []
        self._openings = [Opening(link in self.options.messages) for link in range(links)]
        self._track_of: dict[tuple[int, Hand | None], Track] = {}
        self._chunks = 0
        # Of each link's last chunk: its end, arrival and number.
        self._marks = [([0], [UNKNOWN_NS], [0]) for _ in range(links)]
        self._live = False
        self._pair: tuple[Aligner, HandJoiner] | None = None

    @property
    def rate_hz(self) -> float:
        return self.decoders[self.tracks[0].link].rate_hz

    @property
    def buffered(self) -> int:
        """Bytes held back."""
        held = sum(len(event.data) for event in self._held if isinstance(event, Chunk))
        return held + sum(decoder.buffered for decoder in self.decoders.values())

    def summary(self) -> Iterator[str]:
        """A line of counts for each link, and any assumption that was made."""
        for link, decoder in sorted(self.decoders.items()):
            counts = ", ".join(f"{count} {name}" for name, count in vars(decoder.tally).items())
            yield f"link {link}: {counts}" if len(self.received) > 1 else counts
            yield from filter(None, [decoder.doubt])
            for what, why in decoder.left_out.items():
                yield f"Left out {what}: {why}"
            if link in self.options.messages and not decoder.has_sequence:
                yield "Lost messages are not counted: that takes a counter in packed frames."
            if self._openings[link].is_measured:
                yield f"The rows have no times; they arrive at {decoder.rate_hz:g} Hz."
            elif not decoder.knows_rate and not self.options.known_rate_hz:
                yield f"The lines have no times, so {decoder.rate_hz:g} Hz is assumed: see --rate."

    def head(self, link: int) -> bytes:
        """What a link that has shown no format has sent."""
        return self._openings[link].head

    def unexplained(self, link: int) -> str:
        """What to say of a link that has shown no format, if more than that can be said."""
        own = [each.data for each in chunks_of(self._held, link)]
        if own and self.options.spec and self.options.spec.packed:
            return FrameShape(self.options.spec.packed).misfit(own)
        return unexplained(self.head(link))

    def feed(self, events: Sequence[Event], now_s: float = math.nan) -> Batch:
        """`now_s`, on the clock of the arrivals, shows when a link has fallen quiet."""
        for event in events:
            if isinstance(event, Chunk):
                self.received[event.link] += len(event.data)
        if not self.tracks:
            events = self._await_formats(events, now_s)
        batch = Batch(self._no_frames)
        pieces = []
        first = 0
        for at, event in enumerate(events):
            if isinstance(event, _STOPS):
                pieces.append(self._decode(batch, events[first:at], event))
                first = at + 1
        if first < len(events):
            pieces.append(self._decode(batch, events[first:], None))
        if pieces:
            batch.frames = Frames.concatenate(pieces)
        return batch

    def _await_formats(self, events: Sequence[Event], now_s: float) -> list[Event]:
        """Nothing until every link is identified; then all the events so far."""
        self._held += events
        final = any(isinstance(event, End) for event in events)
        for link, opening in enumerate(self._openings):
            own = chunks_of(self._held, link)
            is_quiet = bool(own) and now_s > own[-1].arrival_s + _QUIET_S
            is_news = final or chunks_of(events, link)
            if link not in self.decoders and (is_news or is_quiet):
                self._live |= bool(own) and not math.isnan(own[0].arrival_s)
                before = opening.passed_over
                if decoder := opening.decoder(own, final, self.options, is_quiet):
                    self.decoders[link] = decoder
                self._held = list(without_first(self._held, link, opening.passed_over - before))
        if len(self.decoders) < len(self._openings):
            self._held = [event for event in self._held if isinstance(event, Chunk | LinkDown)]
            if self.buffered > _MAX_HELD_BYTES:
                silent = "left" if 0 in self.decoders else "right"
                raise LinkError(f"the {silent} hand's link has sent no frames")
            return []
        self._set_up()
        self._no_frames = Frames.empty(self.layout)
        held, self._held = self._held, []
        return held

    def _set_up(self) -> None:
        senders = [
            (link, sender) for link, d in sorted(self.decoders.items()) for sender in d.layouts
        ]
        if len(senders) > 2:
            raise InputError("one link already carries both hands: leave out --left")
        hands = [
            sender or _only_hand(self.decoders[link].layouts[sender]) for link, sender in senders
        ]
        if len(senders) == 2 and set(hands) != set(HANDS):
            hands = list(HANDS)
        spec = self.options.spec or GloveSpec()
        for (link, sender), hand in zip(senders, hands, strict=True):
            decoder = self.decoders[link]
            layout, rewiring = decoder.layouts[sender], None
            of_two = hand if len(senders) == 2 else None
            if spec.mappings:
                rewiring = spec.rewire(layout, decoder.positions, of_two)
                layout = rewiring.layout
            elif of_two:
                layout = layout.on(of_two)
            if (expected := self.options.expected) and layout.is_numbered:
                expected = expected.of_hand(of_two) if of_two else expected
                layout = expected if len(expected) == len(layout) else layout
            timeline = Timeline(decoder.has_clock, decoder.rate_hz, self._openings[link].silence_s)
            self.tracks.append(Track(link, sender, hand, layout, rewiring, timeline))
        self.tracks.sort(key=lambda track: track.hand == "left")
        self._track_of = {(track.link, track.sender): track for track in self.tracks}
        self.layout = self.tracks[0].layout
        if len(self.tracks) == 2:
            right, left = self.tracks
            decoders = self.decoders.values()
            shared_link = right.link == left.link
            joiner = HandJoiner(
                (right.layout, left.layout),
                1 / min(decoder.rate_hz for decoder in decoders),
                _WAIT_FOR_HAND_S if self._live or shared_link else math.inf,
            )
            self._pair = Aligner(shared_link, all(d.has_clock for d in decoders)), joiner
            self.layout = joiner.layout

    def _decode(self, batch: Batch, events: Sequence[Event], stop: LinkDown | End | None) -> Frames:
        """Decode events that hold no disconnect, and then act on the one that follows them."""
        first = len(batch.readings)
        stamps: list[Stamps] = []
        for link in self.decoders:
            is_cut = stop is not None and (isinstance(stop, End) or stop.link == link)
            stamps += self._decode_link(batch, link, events, is_cut)
        self._chunks += len(events)
        readings = batch.readings[first:]
        if not self._pair:
            return Frames.concatenate([each.frames for each in readings] or [self._no_frames])
        (leader, right), (follower, left) = (
            _gathered(track, readings, stamps) for track in self.tracks
        )
        aligner, joiner = self._pair
        time_ns, usable = aligner.left_times(right, left)
        follower = replace(follower, time_s=time_ns / 1e9)
        return joiner.feed(
            Timed(leader, right.order),
            Timed(follower[usable], left.order[usable]),
            final=isinstance(stop, End),
        )

    def _decode_link(
        self, batch: Batch, link: int, events: Sequence[Event], is_cut: bool
    ) -> list[Stamps]:
        """Add what one link's chunks held to `batch`. With two hands, each reading's stamps."""
        decoder, pieces = self.decoders[link], []
        ends, arrivals_ns, numbers = self._marks[link]
        for number, event in enumerate(events, self._chunks):
            if isinstance(event, Chunk) and event.link == link:
                pieces.append(event.data)
                ends.append(ends[-1] + len(event.data))
                arrivals_ns.append(round(event.arrival_s * 1e9) if self._live else UNKNOWN_NS)
                numbers.append(number)
        self._marks[link] = ends[-1:], arrivals_ns[-1:], numbers[-1:]
        decoded = [decoder.feed_messages(pieces)] if pieces else []
        if is_cut:
            decoded.append(decoder.cut(whole=not self._live))
        shift, stamps = self._openings[link].passed_over, []
        for part in decoded:
            for each in part.skipped:
                moved = each._replace(start=each.start + shift, end=each.end + shift)
                batch.skipped.append((link, moved))
            for end, hello in part.hellos:
                batch.hellos.append((link, end + shift, hello))
            for samples in part.samples:
                if track := self._track_of.get((link, samples.hand)):
                    arrived_ns = _of_chunks(arrivals_ns, ends, samples.end)
                    shifted = replace(samples, end=samples.end + shift) if shift else samples
                    time_ns, reading = self._read(track, shifted, arrived_ns)
                    batch.readings.append(reading)
                    if self._pair:
                        order = samples.end
                        if len(self.decoders) > 1:
                            order = _of_chunks(numbers, ends, samples.end)
                        stamps.append(Stamps(time_ns, arrived_ns, order, reading.frames.breaks))
        for track in self.tracks if is_cut else ():
            if track.link == link:
                track.timeline.interrupt()
        return stamps

    def _read(
        self, track: Track, samples: Samples, arrival_ns: np.ndarray
    ) -> tuple[np.ndarray, Reading]:
        time_ns, breaks = track.timeline.advance(samples.device_ns, samples.restarts, arrival_ns)
        values = track.rewiring(samples.values) if track.rewiring else samples.values
        frames = Frames(track.layout, time_ns / 1e9, values, breaks)
        arrival_s = arrival_ns / 1e9 if self._live else samples.notes.get("arrival")
        arrival_s = np.full(len(samples), np.nan) if arrival_s is None else arrival_s
        return time_ns, Reading(track.link, track.hand, frames, arrival_s, samples)


def _of_chunks(values: list[int], ends: list[int], places: np.ndarray) -> np.ndarray:
    """The value of the chunk in which each of `places[n]` lies. The first chunk is an old one."""
    if len(places) == len(ends) - 1 and places.tolist() == ends[1:]:  # a frame to a chunk
        return np.array(values[1:])
    return np.array(values)[np.searchsorted(ends, places)]


def _only_hand(layout: Layout) -> Hand | None:
    hands = {channel.hand for channel in layout.channels}
    return hands.pop() if len(hands) == 1 else None


def _gathered(
    track: Track, readings: Sequence[Reading], stamps: Sequence[Stamps]
) -> tuple[Frames, Stamps]:
    """Those of one track, end to end."""
    own = [
        (reading.frames, stamped)
        for reading, stamped in zip(readings, stamps, strict=True)
        if (reading.link, reading.samples.hand) == (track.link, track.sender)
    ]
    if len(own) == 1:
        return own[0]
    whole = np.empty(0, np.int64)
    nothing = Frames.empty(track.layout), Stamps(whole, whole, whole, np.empty(0, bool))
    pieces, parts = zip(nothing, *own, strict=True)
    columns = zip(*(vars(each).values() for each in parts), strict=True)
    return Frames.concatenate(pieces), Stamps(*map(np.concatenate, columns))
