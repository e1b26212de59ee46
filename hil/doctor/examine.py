"""Listens to a glove, and gathers what each part of the doctor finds."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from glovebench.core.data import (
    ChannelMapping,
    End,
    Event,
    FaultKind,
    GloveSpec,
    LinkDown,
    Sent,
    bytes_of,
    chunks_of,
)
from glovebench.core.errors import NO_FRAMES, InputError, PortBusyError, nothing_arrived
from glovebench.core.formats.lines.decoder import TextDecoder
from glovebench.core.formats.lines.prose import is_clean_text, quoted
from glovebench.core.formats.lines.sniff import unexplained
from glovebench.core.formats.packed import PackedDecoder
from glovebench.core.formats.packing import FrameShape
from glovebench.core.inspect.finding import Finding
from glovebench.core.inspect.observation import Observation
from glovebench.core.inspect.signals import ADC_TOPS, rails
from glovebench.core.inspect.timing import left_lag_s
from glovebench.core.origin import Origin
from glovebench.hil.doctor import link
from glovebench.hil.doctor.listening import LISTEN_S, decodable, is_noise, listen, probe
from glovebench.hil.doctor.remedies import found
from glovebench.hil.doctor.rivals import holders
from glovebench.hil.doctor.sensors import is_quick, sensor_faults
from glovebench.hil.doctor.wiring import wiring_faults
from glovebench.hil.glove import Glove

BAUDS = (38_400, 9_600, 115_200, 57_600, 19_200, 230_400, 74_880, 250_000, 500_000)
_LAG_S = 0.09  # three frames at 36 Hz; two healthy hands differ by less


@dataclass(frozen=True)
class Examination:
    findings: list[Finding]
    observation: Observation | None = None
    baud: int | None = None
    origin: Origin = "real"
    remarks: Sequence[str] = ()  # what is no fault, and what could not be checked

    def facts(self) -> Iterator[str]:
        for trace in self.observation.traces if self.observation else ():
            rate = f"{trace.rate_hz:.1f} frames a second" if trace.rate_hz else "no times"
            parts = (
                trace.decoder.description,
                f"{len(trace.frames.layout)} channels",
                rate,
                f"{len(trace.frames)} frames",
            )
            baud = f", {self.baud} baud" if self.baud else ""
            yield f"{trace.hand or 'glove'}: {', '.join(parts)}{baud}"

    def starter_layout(self) -> GloveSpec:
        """All that was detected, written out so that it can be corrected."""
        if not self.observation or not self.observation.traces:
            raise InputError("no frames were decoded, so there is no layout to write")
        trace, *others = self.observation.traces
        decoder, traces = trace.decoder, (trace, *others)
        mappings = []
        for each in traces:
            for channel, readings, position in zip(
                each.frames.layout.channels,
                each.frames.values.T,
                each.decoder.positions,
                strict=False,
            ):
                low, high = rails(channel, readings)
                if high is None and channel.low is None:
                    # Raw counts come from a 10, 12 or 16-bit converter; small numbers may not.
                    top = np.nanmax(readings, initial=0) if low is not None else 0
                    high = next((each for each in ADC_TOPS if 255 < top <= each), None)
                    low = low if high else None
                column = position + 1 if each.is_text else None
                mappings.append(ChannelMapping(replace(channel, low=low, high=high), column))
        layout = GloveSpec(
            tuple(mappings), baud=self.baud, rate_hz=trace.rate_hz and round(trace.rate_hz, 1)
        )
        if isinstance(decoder, PackedDecoder):
            return replace(layout, packed=decoder.shape.packing, time_unit=decoder.time_unit)
        if not isinstance(decoder, TextDecoder):
            return layout
        roles = decoder.columns.roles
        kept = {role: roles[role] + 1 for role in ("time", "label", "signer") if role in roles}
        return replace(layout, roles=kept)


def examine(
    open_at: Callable[[int | None], Glove],
    baud: int | None = None,
    seconds: float | None = None,
    guided: bool = False,
    say: Callable[[str], None] = lambda progress: None,
) -> Examination:
    """`open_at` opens the glove at a baud rate. Others are tried if `baud` gives only noise."""
    first = baud or BAUDS[0]
    try:
        with open_at(baud) as glove:
            is_live = glove.connection.kind == "live"
            is_serial = is_live and bool(glove.connection.baud())
            if not (guided or glove.connection.is_fixed):
                say(f"Listening for {seconds or LISTEN_S:g} s" + ": move your hand." * is_live)
            events = probe(glove, seconds or LISTEN_S) if is_serial else []
            if not is_noise(glove, events) or link.has_wrong_high_bits(bytes_of(events, 0)):
                result = _examine(glove, events, seconds, guided)
                return replace(result, baud=first if is_serial else None)
            noise = _findings(glove, [*events, End(glove.source.now_s)])
        for other in (each for each in BAUDS if each != first):
            say(f"That is noise. Trying {other} baud.")
            with open_at(other) as glove:
                events = probe(glove)
                if bytes_of(events, 0) and not is_noise(glove, events):
                    return _at_other_baud(_examine(glove, events, seconds, guided), other, baud)
        return noise
    except PortBusyError as error:
        return Examination([found(FaultKind.BUSY_PORT, "", str(error))])


def _at_other_baud(result: Examination, baud: int, given: int | None) -> Examination:
    if not given:
        advice = f"It talks at {baud} baud: pass --baud {baud} to every command."
        return replace(result, baud=baud, remarks=[*result.remarks, advice])
    wrong = found(FaultKind.WRONG_BAUD, "", f"it talks at {baud} baud, not {given}")
    findings = [replace(wrong, fix=f"pass --baud {baud}"), *result.findings]
    return replace(result, baud=baud, findings=findings)


def _examine(glove: Glove, events: list[Event], seconds: float | None, guided: bool) -> Examination:
    wiring: list[Finding] = []
    if guided:
        if glove.connection.is_fixed:
            raise InputError("the guided check needs a glove to be worn, not a recording")
        glove.feed.decode(events)
        glove.feed.taps.append(
            lambda more: events.extend(e for e in more if not isinstance(e, Sent))
        )
        wiring = list(wiring_faults(glove))
    else:
        listen(glove, events, seconds)
    result = _findings(
        glove, [*(e for e in events if not isinstance(e, End)), End(glove.source.now_s)]
    )
    # A dead channel or a loose select line explains why fingers seem to go astray.
    blamed = {each.channel for each in result.findings}
    loose = tuple(
        f"{each.channel}." for each in result.findings if each.code == FaultKind.SELECT_LINE
    )
    result.findings.extend(
        each
        for each in wiring
        if not blamed & set(each.channel.split(",")) - {""} and not each.channel.startswith(loose)
    )
    return result


def _findings(glove: Glove, events: list[Event]) -> Examination:
    links, options = glove.source.links, glove.feed.receiver.options
    findings: list[Finding] = []
    remarks: list[str] = []
    seen = Observation.of_events(glove.name, links, events, options)
    for number in range(links):
        where = ("right", "left")[number] if links == 2 else ""
        downs = [each for each in events if isinstance(each, LinkDown) and each.link == number]
        findings += link.outages(where, downs)
        data = bytes_of(events, number)
        traces = [trace for trace in seen.traces if trace.link == number]
        if traces:
            skipped = [each for own, each in seen.skipped if own == number]
            until_s = events[-1].arrival_s
            findings += link.byte_faults(where, traces[0], data, skipped)
            findings += link.timing_faults(where, traces[0], skipped, downs, until_s)
        elif not downs and number not in decodable(glove, events):
            said = _without_frames(glove, events, number, where)
            findings += [each for each in said if isinstance(each, Finding)]
            remarks += [each for each in said if isinstance(each, str)]
    findings += _rivals(glove, findings, sum(each.kind == "damaged" for _, each in seen.skipped))
    for trace in seen.traces:
        findings += sensor_faults(trace)
    if not all(map(is_quick, seen.traces)):
        remarks.append(
            "At a low or unknown rate, a movement looks like a loose wire, so spikes and floating "
            "inputs were sought only while the hand was still."
        )
    elif (lag_s := left_lag_s(seen.frames)) and abs(lag_s) >= _LAG_S:
        seen_lag = f"its movements come {1000 * abs(lag_s):.0f} ms after the other hand's"
        findings.append(found(FaultKind.HAND_LAG, "left" if lag_s > 0 else "right", seen_lag))
    return Examination(_once(findings), seen, None, glove.origin, remarks)


def _without_frames(
    glove: Glove, events: list[Event], number: int, where: str
) -> Sequence[Finding | str]:
    """Findings, or a remark, on a link whose bytes make no frames."""
    data, options = bytes_of(events, number), glove.feed.receiver.options
    is_file = not glove.connection.has_clock
    if is_clean_text(data) and not link.has_wrong_high_bits(data):
        said = unexplained(data) or f"it prints text and no readings: {quoted(data)}"
        if is_file:
            raise InputError(f"{glove.name}: {NO_FRAMES}: {said}")
        return [f"The link works, but {said}. No sensor was checked."]
    if is_file and data and not (link.is_misread(data) or link.has_wrong_high_bits(data)):
        raise InputError(f"{glove.name}: {NO_FRAMES}")
    if data and options.spec and options.spec.packed:
        own = [each.data for each in chunks_of(events, number)]
        return [found("unknown-format", where, FrameShape(options.spec.packed).misfit(own))]
    if not data and number in options.messages:
        return [replace(found(FaultKind.SILENT_PORT, where, nothing_arrived(glove.name)), fix="")]
    return list(link.undecodable(where, data, number not in options.messages))


def _rivals(glove: Glove, findings: Sequence[Finding], damaged: int) -> list[Finding]:
    """A program that only has the port open does no harm, so it is named only beside a symptom."""
    said = [each.rstrip(".") for each in glove.connection.rivals]
    if glove.connection.messages:
        return [found("other-sender", "", "; ".join(said))] if said else []
    symptoms = FaultKind.SILENT_PORT, FaultKind.SATURATED_LINK, FaultKind.WRONG_BAUD
    is_suspect = said or damaged > 2 or any(each.code in symptoms for each in findings)
    if is_suspect and glove.connection.kind == "live" and (names := holders(glove.name)):
        said = [f"the port is also open in {', '.join(names)}"]
    return [found(FaultKind.BUSY_PORT, "", said[0])] if said else []


def _once(findings: Sequence[Finding]) -> list[Finding]:
    first: dict[tuple[str, str], Finding] = {}
    for each in findings:
        first.setdefault((each.code, each.channel), each)
    return list(first.values())
