"""Seconds for each feature through the API, the command and the plugin, at three sizes.

python benchmarks/features.py [FEATURE ...]
"""

import os
import subprocess
import sys
import tempfile
import time
from collections import deque
from functools import cache
from pathlib import Path

from glovebench.app.studies.predict import classify_files
from glovebench.app.studies.sweep.job import make_job
from glovebench.app.studies.sweep.journal import Journal
from glovebench.app.studies.sweep.plan import Sweep
from glovebench.app.studies.sweep.workers import local_workers
from glovebench.core.formats.table import StreamOptions
from glovebench.core.recognise.methods import train
from glovebench.core.score.evaluation import evaluate
from glovebench.core.score.folds import make_folds
from glovebench.core.store.dataset import save_dataset
from glovebench.core.store.importing.load import load_dataset
from glovebench.core.store.tables import frames_header, frames_rows
from glovebench.core.stream.calibration import calibrate
from glovebench.hil import watch
from glovebench.hil.builtin import open_letter_model, open_model
from glovebench.hil.camera.pictures import shots
from glovebench.hil.conform.suite import conform
from glovebench.hil.doctor.examine import examine
from glovebench.hil.guided.bench import bench_signing
from glovebench.hil.guided.limits import Limits
from glovebench.hil.sources.address import open_glove
from glovebench.hil.sources.recorder import recording
from glovebench.sim.fit.twin import fit

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from support import real_data
from support.commands import GLOVEBENCH
from support.videos import spelling_video

MINUTES, TAKES, SENTENCES, LETTERS = (
    (1, 10, 100),
    (30, 300, 3000),
    (100, 1000, 10_000),
    (2, 10, 100),
)


def simulate(minutes, path="out.mcap"):
    with open_glove("sim://?seed=9", improvise=True) as glove, recording(glove, path, force=True):
        deque(glove.feed.events(60 * minutes), maxlen=0)
    return path


@cache
def capture(minutes):
    return simulate(minutes, f"{minutes}.mcap")


@cache
def log(minutes):
    frames = open_glove(capture(minutes)).read()
    Path(f"{minutes}.csv").write_text(frames_header(frames) + frames_rows(frames))
    return f"{minutes}.csv"


@cache
def takes(count):
    """Ten labels of the real ASL glove, from as many signers as it takes."""
    whole = real_data.asl_glove()
    labels = whole.labels[: 3 if count < 100 else 10 if count < 1000 else 20]
    own = [each for each in whole.recordings if each.spans[0].label in labels]
    chosen = sorted(own, key=lambda each: each.signer)[:count]
    save_dataset(type(whole)(whole.layout, 100, tuple(chosen)), f"takes{count}")
    return f"takes{count}"


@cache
def trained():
    command("train", takes(300), "-o", "m")
    return "m"


@cache
def video(letters):
    pictures = (
        Path("letters") if Path("letters").exists() else real_data.unpack("letters.tar.xz", ".")
    )
    return str(
        spelling_video(Path(f"{letters}.avi"), pictures / "massey/hand1", "BL" * (letters // 2))
    )


def sweep(sentences):
    job = make_job("typical", None, None, 10, False)
    with local_workers(job) as runner:
        Sweep(job, range(sentences // 10), runner, Journal(Path("j"), "", force=True)).measure([()])


def command(*arguments):
    done = subprocess.run(
        [GLOVEBENCH, *map(str, arguments)], stdout=subprocess.DEVNULL, stderr=subprocess.PIPE
    )
    assert done.returncode < 2, done.stderr


def plugin(body, source="sim://"):
    Path("test_it.py").write_text(f"def test_it(glove, model):\n    {body}\n")
    subprocess.run(
        [sys.executable, "-m", "pytest", f"--glove={source}"], capture_output=True, check=True
    )


def same(size):
    return size


OUT = "-o", "out", "--force"
# Unit, sizes, what makes the input, and the work through the API, the command and the plugin.
FEATURES = {
    "simulate": ("minutes", MINUTES, same, simulate, lambda n: ["simulate", "--seconds", 60 * n, *OUT], lambda n: plugin(f"assert len(glove.read({60 * n}))")),
    "decode capture": ("minutes", MINUTES, capture, lambda p: open_glove(p).read(), lambda p: ["decode", p], lambda p: plugin("assert len(glove.read())", p)),
    "decode log": ("minutes", MINUTES, log, lambda p: open_glove(p).read(), lambda p: ["decode", p], lambda p: plugin("assert len(glove.read())", p)),
    "run": ("minutes", MINUTES, capture, lambda p: open_model().listen(open_glove(p)), lambda p: ["run", p, "--model", "builtin"], lambda p: plugin("assert model.listen(glove)", p)),
    "doctor": ("minutes", MINUTES, capture, lambda p: examine(lambda _: open_glove(p)), lambda p: ["doctor", p], None),
    "conform": ("minutes", MINUTES, capture, lambda p: conform(open_glove(p)), lambda p: ["conform", p], None),
    "bench": ("minutes", MINUTES, capture, lambda p: bench_signing(open_glove(p), open_model(), [], Limits()), lambda p: ["bench", p, "--model", "builtin"], None),
    "fit": ("minutes", MINUTES, capture, lambda p: fit([open_glove(p).observe()]), lambda p: ["fit", p, *OUT], None),
    "calibrate": ("minutes", MINUTES, capture, lambda p: calibrate([open_glove(p).read()]), lambda p: ["calibrate", p, *OUT], None),
    "import": ("takes", TAKES, takes, lambda p: save_dataset(load_dataset(p), f"a{p}"), lambda p: ["import", p, "-o", f"c{p}"], None),
    "train": ("takes", TAKES, takes, lambda p: train(load_dataset(p)), lambda p: ["train", p, *OUT], None),
    "predict": ("takes", TAKES, lambda n: trained() and takes(n), lambda p: list(classify_files(open_model("m"), [Path(p)], StreamOptions(), None)), lambda p: ["predict", "m", p], None),
    "evaluate": ("takes", TAKES, takes, lambda p: evaluate(make_folds(load_dataset(p))), lambda p: ["evaluate", p], None),
    "sweep": ("sentences", SENTENCES, same, sweep, lambda n: ["sweep", "--seeds", n // 10], None),
    "spell": ("letters", LETTERS, video, lambda p: list(watch(open_letter_model(), shots(p))), lambda p: ["spell", p], None),
}  # fmt: skip


def seconds(work, *arguments):
    start = time.perf_counter()
    work(*arguments)
    return time.perf_counter() - start


def cells(times):
    return " / ".join(f"{each:.2f}" if each < 10 else f"{each:.0f}" for each in times)


if __name__ == "__main__":
    open_model(), open_letter_model()
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        print("| Feature | Sizes | API | Command | Plugin |\n|---|---|---|---|---|")
        for name in sys.argv[1:] or FEATURES:
            unit, sizes, make, api, arguments, in_pytest = FEATURES[name]
            inputs = [make(size) for size in sizes]
            columns = (
                [seconds(api, each) for each in inputs],
                [seconds(command, *arguments(each)) for each in inputs],
                [seconds(in_pytest, each) for each in inputs if in_pytest],
            )
            print(
                f"| {name} | {' / '.join(map(str, sizes))} {unit} | {' | '.join(map(cells, columns))} |",
                flush=True,
            )
        print(f"--help: {min(seconds(command, '--help') for _ in range(5)):.2f} s")
        print(f"demo: {seconds(command, 'demo'):.1f} s")
        one, two = (seconds(command, "sweep", "--seeds", 400, "--jobs", jobs) for jobs in (1, 2))
        print(
            f"4,000 sentences: {one:.1f} s on one core, {two:.1f} s on two, {one / two:.2f} times as fast"
        )
