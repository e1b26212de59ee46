"""Checks that move the sensors, and compare what the firmware sends with what they gave it."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from glovebench.core.data import Channel, End, Layout, bytes_of
from glovebench.core.formats.table import StreamOptions
from glovebench.core.inspect.observation import Observation, Trace
from glovebench.hil.conform.verdict import Breach, Check, Untestable
from glovebench.sim.body.poses import CHECK_POSES
from glovebench.sim.glove import VirtualGlove
from glovebench.sim.idle_keys import TEXT_KEYS
from glovebench.sim.settings import BoardSettings

# No noise, but the capacitance of long wires, which firmware must wait for.
BENCH = {
    "flex.noise_counts": 0, "hall.noise_counts": 0, "adc.noise_counts": 0, "signer.tremor_deg": 0,
    "link.loss": 0, "link.corruption": 0, "link.jitter_ms": 0, "link.tail": 0,
    "link.reordering": 0, "adc.capacitance_pf": 400,
}  # fmt: skip
_BOOT_S, _MOVE_S, _QUICK_S = 2.0, 0.4, 0.1
_ANALOG = ("flex", "hall")


@dataclass(frozen=True, eq=False)
class Response:
    """One hand's `seen[steps, channels]` beside `given`, which holds all 17 of its sensors.

    `own[channels]` is each channel's column in `given`; `frames[steps]` has the bytes of each step.
    """

    channels: tuple[Channel, ...]
    own: list[int]
    sensors: Layout
    seen: np.ndarray
    given: np.ndarray
    frames: list[bytes]

    @cached_property
    def likeness(self) -> np.ndarray:
        """`[channels, sensors]`: correlations."""
        seen, given = (each - each.mean(axis=0) for each in (self.seen, self.given))
        norms = np.outer(np.linalg.norm(seen, axis=0), np.linalg.norm(given, axis=0))
        return seen.T @ given / np.maximum(norms, 1e-9)

    def breach(self, column: int, step: int | np.integer, seen: str) -> Breach:
        return Breach(seen, self.frames[step], self.channels[column].name)

    def compared(self, column: int, step: int | np.integer) -> Breach:
        given = self.given[step, self.own[column]]
        return self.breach(
            column, step, f"{self.seen[step, column]:.4g} for an input of {given:.4g}"
        )


def exercise(
    glove: VirtualGlove, options: StreamOptions, period_s: float
) -> list[tuple[str, Response]]:
    """Put each hand through every check pose, beside a flawless board on the same sensors.

    Each is held for longer if frames come only every `period_s`.
    """
    slow_s = 3 * period_s * (period_s > _QUICK_S)
    flawless = {"faults": [], "adc.capacitance_pf": 0.001, "board.format": "binary"}
    flawless |= {f"board.{key}": getattr(BoardSettings(), key) for key in TEXT_KEYS}
    flawless |= {"board.rate_hz": 100, "board.baud": 1_000_000, "board.adc_bits": 10}
    flawless |= {"board.layout": "", "link.kind": "serial", "link.reordering": 0}
    model = VirtualGlove(glove.scenario.with_overrides(flawless), glove.seed)
    model.wait(glove.busy_until_s)
    hands = {channel.hand for channel in model.layout.channels}
    held_s: list[tuple[float, float]] = []
    for pose in "open", *(p for p in CHECK_POSES if p.split("-")[1] in hands), "fist", "rest":
        seconds = _BOOT_S if not held_s else 1.0 if pose.startswith("turn") else 0.4
        seconds += slow_s
        for each in glove, model:
            each.hold(pose, seconds)
        held_s.append((glove.busy_until_s - seconds, glove.busy_until_s))
    until_s = glove.busy_until_s + 0.2
    events = [*glove.read(until_s), End(until_s)]
    seen = Observation.of_events("", glove.links, events, options)
    given = Observation.of_events("", model.links, [*model.read(until_s), End(until_s)])
    if len(seen.traces) not in (1, len(given.traces)):
        raise Untestable("no frame was intact")
    data = [bytes_of(events, link) for link in range(glove.links)]
    latency_s = glove.scenario.link.latency_ms / 1000
    windows_s = np.array(held_s) + latency_s + (slow_s / 2, -slow_s / 3)
    pairs = zip(seen.traces * (len(given.traces) // len(seen.traces)), given.traces, strict=True)
    return [
        (str(truth.hand), _response(trace, truth, windows_s, data[trace.link]))
        for trace, truth in pairs
    ]


def _response(trace: Trace, truth: Trace, held_s: np.ndarray, data: bytes) -> Response:
    sensors, layout = truth.frames.layout, trace.frames.layout
    # One link's single hand may call itself either; a line with both hands' values must not.
    both_hands = len({channel.hand for channel in layout.channels}) > 1
    named = [each if both_hands else each.on(truth.hand or "right") for each in layout.channels]
    columns = [at for at, each in enumerate(named) if each.name in sensors]
    if (trace.rate_hz or 1 / _QUICK_S) < 1 / _QUICK_S:  # it misses most of each turn
        columns = [at for at in columns if named[at].kind != "gyro"]
    if not columns:
        raise Untestable("the layout names no channel as the reference glove does, like flex_thumb")
    seen, frames = _steps(trace, held_s), []
    for end_s in np.tile(held_s[:, 1], 2):
        row = max(1, int(np.searchsorted(trace.arrival_s, end_s)) - 1)
        frames.append(data[trace.end[row - 1] : trace.end[row]][-120 if trace.is_text else -36 :])
    own = sensors.columns([named[at].name for at in columns])
    channels = tuple(sensors.channels[at] for at in own)
    return Response(channels, own, sensors, seen[:, columns], _steps(truth, held_s), frames)


def _steps(trace: Trace, held_s: np.ndarray) -> np.ndarray:
    """Means over each hold, then over each move; but only a gyroscope is read during a move."""
    values, layout = np.nan_to_num(trace.frames.values), trace.frames.layout

    def means(starts_s: np.ndarray, ends_s: np.ndarray) -> np.ndarray:
        times_s = np.linspace(starts_s, ends_s, 80, axis=1)
        return np.array([np.interp(times_s, trace.arrival_s, v).mean(axis=1) for v in values.T]).T

    starts_s, ends_s = held_s.T
    holds = means(np.maximum(starts_s + 0.1, ends_s - 0.9), ends_s - 0.1)
    moves = holds.copy()
    gyros = layout.of_kind("gyro")
    moves[:, gyros] = means(starts_s - _MOVE_S, starts_s)[:, gyros]
    return np.vstack([holds, moves])


def channel_order(response: Response) -> str:
    for column, own in enumerate(response.own):
        likeness = np.abs(response.likeness[column])
        if likeness.argmax() != own or likeness.max() < 0.5:
            followed = (
                response.sensors.names[likeness.argmax()] if likeness.max() > 0.5 else "nothing"
            )
            raise response.breach(column, response.given[:, own].argmax(), f"it follows {followed}")
    return f"{len(response.own)} channels follow their own sensors"


def sign(response: Response) -> str:
    for column, own in enumerate(response.own):
        seen, given = response.seen[:, column], response.given[:, own]
        if response.channels[column].kind in _ANALOG:
            if response.likeness[column, own] < -0.5:
                raise response.breach(column, given.argmax(), "it falls as its input rises")
        elif (wrong := (seen * given < 0) & (np.abs(given) > 0.2 * np.abs(given).max())).any():
            raise response.compared(column, wrong.argmax())
    return "all agree with their inputs"


def scale(response: Response) -> str:
    for column, own in enumerate(response.own):
        seen, given = response.seen[:, column], response.given[:, own]
        if response.channels[column].kind in _ANALOG:
            is_off = (
                abs(np.median(seen / given) - 1) > 0.02
                or abs(np.ptp(seen) / np.ptp(given) - 1) > 0.1
            )
        else:
            is_off = abs(np.linalg.norm(seen) / np.linalg.norm(given) - 1) > 0.05
        if is_off:
            raise response.compared(column, np.abs(seen - given).argmax())
    return "all agree with their inputs"


def crosstalk(response: Response) -> str:
    worst = 0.0
    for column, own in enumerate(response.own):
        seen, given = response.seen[:, column], response.given[:, own]
        if response.channels[column].kind in _ANALOG:
            # What a straight line from the channel's own input cannot explain came from another.
            errors = seen - np.polyval(np.polyfit(given, seen, 1), given)
            worst = max(worst, float(np.ptp(errors)))
            if worst > 4:
                seen_text = f"other inputs move it by {worst:.0f} counts"
                raise response.breach(column, np.abs(errors).argmax(), seen_text)
    return f"at most {worst:.1f} counts"


CHECKS = (
    Check("R24", "each channel to follow its own sensor", channel_order),
    Check("R25", "each channel to keep its input's sign", sign),
    Check("R26", "ADC counts unscaled, and IMU counts within 5% of the hello's ranges", scale),
    Check("R27", "at most 4 counts from other inputs, behind 25 kOhm and 400 pF", crosstalk),
)
