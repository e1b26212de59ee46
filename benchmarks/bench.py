"""Disconnects, an eight-hour soak, replay speed, and a test with the fixture."""

import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from glovebench.hil.builtin import open_model
from glovebench.hil.sources.address import open_glove

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from support.flaky import disconnect_trial

FIXTURE_TEST = """
import pytest

@pytest.mark.parametrize("n", range(101))
def test_sentence(glove, model, n):
    glove.sign("ben", "ev", "gitmek")
    assert [word.text for word in model.listen(glove)] == ["ben", "ev", "gitmek"]
"""


def peak_megabytes(*arguments):
    """From the kernel's high-water mark, which unlike ru_maxrss is not inherited from us."""
    code = (
        "import sys; from glovebench.app.cli.main import main; main();"
        "print(open('/proc/self/status').read())"
    )
    out = subprocess.check_output([sys.executable, "-c", code, *map(str, arguments)])
    return int(re.findall(rb"VmHWM:\s+(\d+)", out)[0]) / 1000


if __name__ == "__main__":
    model = open_model()
    waits_s, words, breaks_s = disconnect_trial(model, 100, 0)
    spanning = sum(w.start_s + 1e-6 < at <= w.end_s for w in words for at in breaks_s)
    print(f"{len(waits_s)} disconnects: frames again within {max(waits_s):.2f} s;", end=" ")
    print(f"{spanning} of {len(words)} words span one")
    for hours in 0.8, 8:
        size = peak_megabytes("run", "sim://", "--model", "builtin", "--seconds", hours * 3600)
        print(f"run for {hours} simulated hours: {size:.0f} MB")

    with tempfile.TemporaryDirectory() as folder:
        capture = Path(folder) / "hour.mcap"
        peak_megabytes("simulate", "--seconds", 3600, "-o", capture)
        for what, work in ("frames", lambda glove: glove.read()), ("words", model.listen):
            start = time.perf_counter()
            work(open_glove(capture))
            print(f"replay to {what}: {3600 / (time.perf_counter() - start):.0f} times real time")

        (Path(folder) / "test_it.py").write_text(FIXTURE_TEST)
        seconds = []
        for chosen in "test_it.py::test_sentence[0]", "test_it.py":
            out = subprocess.check_output(
                [sys.executable, "-m", "pytest", "-q", chosen], cwd=folder
            )
            seconds.append(float(re.findall(rb"passed in ([\d.]+)s", out)[0]))
        print(f"a one-sentence test: {10 * (seconds[1] - seconds[0]):.0f} ms, set-up included")
