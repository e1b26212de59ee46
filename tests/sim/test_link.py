import numpy as np
import pytest

from glovebench.sim.link.pipe import Burst
from glovebench.sim.link.radio import Radio, misread
from glovebench.sim.settings import LinkSettings

PERFECT = {"latency_ms": 0, "jitter_ms": 0, "tail": 0, "loss": 0, "corruption": 0}


def carried(count, every_s=1.0, size=36, **settings):
    radio = Radio(0, LinkSettings(**PERFECT | settings), 38_400, seed=1)
    radio.carry([Burst(every_s * (at + 1), bytes(size)) for at in range(count)])
    return radio.deliver(1e9)


@pytest.mark.parametrize(("rate_hz", "saturated"), [(25, False), (26, True)])
def test_9600_baud_saturates_where_arithmetic_says(virtual, rate_hz, saturated):
    # 960 bytes a second hold 26.7 frames of 36 bytes, and one of them is the hello.
    board = {"baud": 9600, "hands": "right", "rate_hz": rate_hz}
    received = sum(len(chunk.data) for chunk in virtual(overrides={"board": board}).read(200))
    assert received == pytest.approx(200 * (960 if saturated else 26 * 36), abs=40)


def test_an_overloaded_uart_lags_until_its_buffer_is_full_and_then_loses_bytes(virtual):
    board = {"baud": 9600, "hands": "right", "buffer_bytes": 960}
    chunks = virtual(overrides={"board": board}).read(10)
    first_cut = next(chunk for chunk in chunks if len(chunk.data) < 36)
    # 37 frames a second are 372 bytes too many; the last of 960 waiting bytes takes 1 s more.
    assert first_cut.arrival_s == pytest.approx(960 / 372 + 1, abs=0.2)


def test_delay_is_a_gaussian_core_with_an_exponential_tail():
    def delays_ms(**settings):
        chunks = carried(20_000, latency_ms=20, **settings)
        return 1000 * (np.array([chunk.arrival_s for chunk in chunks]) % 1)

    core = delays_ms(jitter_ms=3)
    assert (core.mean(), core.std()) == pytest.approx((20, 3), rel=0.03)
    extra = delays_ms(tail=0.1, tail_ms=10) - 20
    assert (np.mean(extra > 1e-3), extra.mean()) == pytest.approx((0.1, 1), rel=0.1)


def test_loss_and_corruption_happen_as_often_as_asked():
    chunks = carried(20_000, loss=0.1, corruption=0.2)
    flipped = [int.from_bytes(chunk.data, "big").bit_count() for chunk in chunks]
    assert len(chunks) == pytest.approx(18_000, rel=0.01)
    assert (np.mean(flipped), max(flipped)) == pytest.approx((0.2, 1), rel=0.05)


def test_ble_delivers_at_connection_events_and_loses_packets_rather_than_frames():
    chunks = carried(500, 1 / 36, packet_bytes=20, burst_ms=15, loss=0.1)
    events = np.array([chunk.arrival_s for chunk in chunks]) / 0.015
    assert events == pytest.approx(events.round())
    assert {len(chunk.data) for chunk in chunks} == {16, 20, 36}


def test_a_slow_radio_carries_no_more_than_its_capacity():
    chunks = carried(1000, 0.01, bytes_per_s=2000)
    assert sum(len(c.data) for c in chunks) / chunks[-1].arrival_s == pytest.approx(2000, rel=0.01)


def test_a_receiver_that_runs_too_fast_sees_stretched_bits():
    # 0xFF is one low start bit: four bit times at the receiver, or its start bit and three zeros.
    assert misread(b"\xff", 4) == b"\xf8"
    assert misread(b"hello", 1) == b"hello"


@pytest.mark.parametrize(("loss", "run", "expected"), [(0.2, 12, 12), (0.2, None, 7), (0.01, 1, 1)])
def test_packets_are_lost_in_runs(loss, run, expected):
    chunks = carried(40_000, 0.1, loss=loss, loss_run=run, jitter_ms=0, tail=0)
    lost = np.round(np.diff([each.arrival_s for each in chunks]) / 0.1) - 1
    assert (lost.sum() / 40_000, lost[lost > 0].mean()) == pytest.approx((loss, expected), rel=0.15)
