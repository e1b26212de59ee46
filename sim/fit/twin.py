"""From what was measured of a glove to a scenario that measures the same."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from glovebench.core.data import End
from glovebench.core.formats.binary import BinaryDecoder
from glovebench.core.formats.delimited import Delimited
from glovebench.core.formats.lines.decoder import TextDecoder
from glovebench.core.inspect.observation import Observation
from glovebench.sim.fit.measure import Measured, measure
from glovebench.sim.glove import VirtualGlove
from glovebench.sim.scenario import Scenario, load_scenario

_SEPARATORS = {",": "comma", ";": "semicolon", "\t": "tab", " ": "space"}
_NOISE_KEYS = {
    "flex": "flex.noise_counts",
    "hall": "hall.noise_counts",
    "accel": "imu.accel_noise_g",
    "gyro": "imu.gyro_noise_dps",
}
_SAME_NOISE = 1.15  # channels within this ratio of the quietest share one setting
_QUANTILES = (1, 2.5, 5, 10, 25, 50, 75, 90, 95, 97.5, 99)
_ROUNDING = 1 / 12  # the variance that rounding to a unit step adds


@dataclass(frozen=True, eq=False)
class Twin:
    scenario: Scenario
    real: Measured
    simulated: Measured


def observe_at_rest(scenario: Scenario, seconds: float, seed: int = 0) -> Observation:
    glove = VirtualGlove(scenario, seed)
    return Observation.of_events("the twin", glove.links, [*glove.read(seconds), End(seconds)])


def fit(observations: Sequence[Observation]) -> Twin:
    """Whatever the recordings cannot show keeps the value that `typical` has."""
    real = measure(observations)
    rate_hz = real.rate_hz or observations[0].traces[0].decoder.rate_hz
    if not isinstance(observations[0].traces[0].decoder, BinaryDecoder):
        scenario = _text_glove(observations[0], real, rate_hz)
    else:
        scenario = _reference_glove(observations[0], real, rate_hz)
    leader = observations[0].traces[0]
    if leader.decoder.has_clock:
        corruption = min(real.damaged, real.missing) if not leader.is_text else 0.0
        losses = {"link.loss": real.missing - corruption, "link.corruption": corruption}
        if real.loss_run:  # hands that share a link take turns in it
            senders = sum(each.link == leader.link for each in observations[0].traces)
            losses["link.loss_run"] = 1 + senders * (real.loss_run - 1)
        scenario = scenario.with_overrides({key: _tidy(value) for key, value in losses.items()})
    if len(real.intervals_s) >= 30:
        scenario = _with_link(scenario, real.intervals_s)
    return Twin(scenario, real, _measure_twin(scenario))


def _measure_twin(scenario: Scenario) -> Measured:
    seconds = 400 / scenario.board.rate_hz
    seen = [observe_at_rest(scenario, seconds, seed) for seed in range(16)]
    # The link may have lost a header, and with it the channels' names.
    usual = Counter(each.frames.layout.names for each in seen).most_common(1)[0][0]
    return measure([each for each in seen if each.frames.layout.names == usual])


def _tidy(value: float) -> float:
    return float(f"{value:.3g}")


def _text_glove(observation: Observation, real: Measured, rate_hz: float) -> Scenario:
    decoder = observation.traces[0].decoder
    dialect = decoder.dialect if isinstance(decoder, TextDecoder) else Delimited()
    step = 10.0 ** -np.array(real.decimals)
    noise = np.sqrt(np.maximum(np.nan_to_num(real.noise) ** 2 - _ROUNDING * step**2, 0))
    columns = zip(real.layout.channels, np.nan_to_num(real.rest), noise, real.decimals, strict=True)
    separator = _SEPARATORS.get(dialect.separator, "comma")
    keys: dict[str, Any] = {
        "channels": [
            {"name": channel.name, "kind": channel.kind, "rest": round(float(rest), decimals)}
            | {"noise": _tidy(sigma), "decimals": decimals}
            for channel, rest, sigma, decimals in columns
        ],
        "board.rate_hz": round(rate_hz, 2),
        "board.format": "plotter" if dialect.name == "plotter" else "csv",
        "board.separator": separator,
        "board.header": not real.layout.is_numbered,
        "board.links": len({trace.link for trace in observation.traces}),
    }
    if decoder.has_clock:
        keys |= {"board.time_column": "time_us", "board.time_unit": "us"}
    return load_scenario("typical", keys)


def _reference_glove(observation: Observation, real: Measured, rate_hz: float) -> Scenario:
    traces = observation.traces
    keys: dict[str, Any] = {
        "board.rate_hz": min(100, max(1, round(rate_hz))),
        "board.hands": traces[0].hand if len(traces) == 1 else "both",
        "board.links": len({trace.link for trace in traces}),
    }
    if observation.hellos:
        hello = observation.hellos[0][2]
        keys["board.baud"] = hello.baud
        keys["imu.accel_range_g"] = hello.accel_range_g
        keys["imu.gyro_range_dps"] = hello.gyro_range_dps
    scenario = load_scenario("typical", keys)

    keys = {}
    steps = {"accel": scenario.imu.accel_range_g, "gyro": scenario.imu.gyro_range_dps}
    for kind, key in _NOISE_KEYS.items():
        columns = [at for at, each in enumerate(real.layout.channels) if each.kind == kind]
        columns = [at for at in columns if np.isfinite(real.noise[at])]
        if not columns:
            continue
        if kind in steps:
            variance = real.floor[columns] ** 2 - _ROUNDING * (steps[kind] / 32768) ** 2
        else:
            variance = real.noise[columns] ** 2 - _ROUNDING - scenario.adc.noise_counts**2
        sigma = np.sqrt(np.maximum(variance, 0))
        base = float(np.median(sigma[sigma <= _SAME_NOISE * np.percentile(sigma, 25)]))
        keys[key] = _tidy(base)
        for at, own in zip(columns, sigma, strict=True):
            if own > _SAME_NOISE * base:
                keys[f"extra_noise.{real.layout.names[at]}"] = _tidy(np.sqrt(own**2 - base**2))
    scenario = scenario.with_overrides(keys)

    # What a gyroscope shows above its white floor is the wearer's tremor.
    gyros = real.layout.of_kind("gyro")
    if np.isfinite(real.noise[gyros]).all():
        real_dps, twin_dps = (
            np.sqrt(np.maximum(each.noise[gyros] ** 2 - each.floor[gyros] ** 2, 0).mean())
            for each in (real, _measure_twin(scenario))
        )
        tremor_deg = scenario.signer.tremor_deg * real_dps / max(twin_dps, 1e-9)
        scenario = scenario.with_overrides({"signer.tremor_deg": _tidy(min(tremor_deg, 5))})
    return scenario


def _with_link(scenario: Scenario, intervals_s: np.ndarray) -> Scenario:
    """Tune the delay's core and tail until the twin's arrival intervals are spread as these."""
    from scipy.optimize import least_squares

    def spread_ms(intervals: np.ndarray) -> np.ndarray:
        return 1000 * np.append(np.percentile(intervals, _QUANTILES), [intervals.std()] * 3)

    def tuned(settings: Sequence[float]) -> Scenario:
        jitter_ms, tail, tail_ms = map(_tidy, settings)
        keys = {"jitter_ms": jitter_ms, "tail": tail, "tail_ms": tail_ms, "burst_ms": burst_ms}
        # Delays cannot be negative, and arrivals do not show the latency itself.
        keys["latency_ms"] = max(scenario.link.latency_ms, _tidy(4 * jitter_ms))
        return scenario.with_overrides({f"link.{key}": value for key, value in keys.items()})

    def misfit_ms(settings: Sequence[float]) -> np.ndarray:
        (trace, *_) = observe_at_rest(tuned(settings), 5000 / scenario.board.rate_hz).traces
        return spread_ms(np.diff(trace.arrival_s)[trace.adjacent]) - wanted_ms

    wanted_ms, burst_ms = spread_ms(intervals_s), _burst_ms(intervals_s)
    core_ms = 1000 * float(np.subtract(*np.percentile(intervals_s, [75, 25]))) / 1.9
    core_ms = min(max(core_ms, 0.05), 1000) if not burst_ms else scenario.link.jitter_ms
    start = [core_ms, 0.05, min(max(wanted_ms[-1], 0.1), 1000)]
    bounds = [0, 0, 0], [2000, 0.5, 2000]
    found = least_squares(
        misfit_ms, start, bounds=bounds, diff_step=0.1, x_scale=start, max_nfev=12
    )
    return tuned(found.x)


def _burst_ms(intervals_s: np.ndarray) -> float:
    """The longest beat that all arrivals keep to, if they skip or share beats; else 0."""
    intervals_ms = 1000 * intervals_s[:2000]
    beats_ms = np.geomspace(250, 7, 1500)  # BLE's shortest connection interval is 7.5 ms
    turns = intervals_ms / beats_ms[:, None]
    varied = np.ptp(np.percentile(np.rint(turns), [5, 95], axis=1), axis=0) > 0
    fits = varied & (np.cos(2 * np.pi * turns).mean(axis=1) > 0.95)
    if not fits.any():
        return 0.0
    counts = np.rint(turns[fits.argmax()])
    return _tidy(intervals_ms.sum() / counts.sum())
