"""The virtual glove's speed and memory beside a bare SimPy model, and how hard `typical` is.

python benchmarks/simulator.py [--hours 10]
"""

from __future__ import annotations

import argparse
import random
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Generator
from pathlib import Path

import numpy as np
import simpy

from glovebench.core.data import Dataset
from glovebench.sim.glove import VirtualGlove
from glovebench.sim.scenario import load_scenario
from glovebench.sim.study import simulate_dataset

RATE_HZ, CHANNELS, FRAME_BYTES, BAUD = 36, 17, 36, 38_400


def cpu_s(work: Callable[[], object]) -> float:
    began = time.process_time()
    work()
    return time.process_time() - began


def bare_simpy(seconds: float) -> None:
    """Two gloves, with one event for each ADC reading and each byte, and no physics."""
    env, rng, wire = simpy.Environment(), random.Random(0), bytearray()

    def glove() -> Generator[simpy.Event, None, None]:
        while True:
            began, readings = env.now, []
            for _ in range(CHANNELS):
                yield env.timeout(124e-6)
                readings.append(int(rng.gauss(512, 3)))
            for at in range(FRAME_BYTES):
                yield env.timeout(10 / BAUD)
                wire.append(readings[at % CHANNELS] & 0xFF)
            yield env.timeout(began + 1 / RATE_HZ - env.now)

    env.process(glove())
    env.process(glove())
    env.run(seconds)


def stream(seconds: float, read_s: float = 1.0, links: int = 1) -> None:
    glove = VirtualGlove(load_scenario(overrides={"board.links": links}), improvise=True)
    while glove.now_s < seconds:
        glove.read(glove.now_s + read_s)


def one_sentence() -> None:
    glove = VirtualGlove(seed=random.getrandbits(32))
    glove.sign("ben", "ev", "gitmek")
    glove.read(glove.busy_until_s)


def elm_accuracy(train: Dataset, test: Dataset, neurons: int = 3000) -> float:
    """A plain extreme learning machine on standardised takes of 40 rows, as in the paper."""

    def table(dataset: Dataset) -> tuple[np.ndarray, np.ndarray]:
        rows = []
        for take in dataset.takes:
            values = take.frames.values
            at = np.linspace(0, len(values) - 1, 40)
            low, share = at.astype(int), (at % 1)[:, None]
            rows.append(values[low] * (1 - share) + values[np.ceil(at).astype(int)] * share)
        return np.array(rows), np.array([train.labels.index(t.label) for t in dataset.takes])

    (inputs, labels), (unseen, truth) = table(train), table(test)
    mean, deviation = inputs.mean(axis=(0, 1)), inputs.std(axis=(0, 1))
    rng, size = np.random.default_rng(0), inputs[0].size
    weights, bias = rng.normal(0, size**-0.5, (size, neurons)), rng.normal(0, 1, neurons)

    def hidden(takes: np.ndarray) -> np.ndarray:
        return np.tanh(((takes - mean) / deviation).reshape(len(takes), -1) @ weights + bias)

    output = np.linalg.lstsq(hidden(inputs), np.eye(len(train.labels))[labels], rcond=None)[0]
    return float(np.mean((hidden(unseen) @ output).argmax(axis=1) == truth))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--hours", type=float, default=10, help="to stream for the memory figure")
    hours = parser.parse_args().hours

    print(f"first sentence, loading the vocabulary: {1000 * cpu_s(one_sentence):.1f} ms")
    sentence_s = statistics.median(cpu_s(one_sentence) for _ in range(50))
    print(f"one sentence, with construction: {1000 * sentence_s:.1f} ms (limit 20)")

    peer = statistics.median(100 / cpu_s(lambda: bare_simpy(100)) for _ in range(3))
    print(f"bare SimPy: {peer:.0f} times real time")
    for name, work in {
        "one link, 1 s reads": lambda: stream(1000),
        "two links, 1 s reads": lambda: stream(1000, links=2),
        "one link, 50 ms reads": lambda: stream(1000, read_s=0.05),
    }.items():
        speed = statistics.median(1000 / cpu_s(work) for _ in range(3))
        print(f"{name}: {speed:.0f} times real time, {speed / peer:.1f} times the peer (least 3)")

    with tempfile.TemporaryDirectory() as folder:
        command = [Path(sys.executable).with_name("glovebench"), "simulate", "--seconds", "3600"]
        ratios = []
        for run in range(3):
            began = time.perf_counter()
            subprocess.run([*command, "-o", f"{folder}/{run}"], check=True, capture_output=True)
            speed = 3600 / (time.perf_counter() - began)
            ratios.append(speed / (100 / cpu_s(lambda: bare_simpy(100))))
    print(f"an hour through the command: {statistics.median(ratios):.1f} times the peer (least 8)")

    stream(hours * 3600)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    peak_mb = peak / (1e6 if sys.platform == "darwin" else 1e3)
    print(f"peak memory after {hours:g} h: {peak_mb:.0f} MB (limit 300)")

    words = VirtualGlove().words[:24]
    dataset_s = cpu_s(lambda: simulate_dataset(signers=16, words=words, repetitions=3))
    print(f"dataset of 16 signers x 24 words x 3: {dataset_s:.2f} s")
    accuracy = elm_accuracy(simulate_dataset(signers=20), simulate_dataset(signers=range(20, 30)))
    print(f"plain ELM, 120 synthetic words, unseen signers: {accuracy:.1%} (70 to 90%)")


if __name__ == "__main__":
    main()
