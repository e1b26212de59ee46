"""The demo's word error on 30 seeds, and two unseen days of Auslan played on a pty."""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

from glovebench.app.studies.demo import run_demo
from glovebench.core.recognise.methods import train
from glovebench.core.store.model import save_model
from glovebench.hil.builtin import train_on_simulated

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from support.commands import GLOVEBENCH, served
from support.joined import joined_text
from support.real_data import auslan

if __name__ == "__main__":
    days = ["tctodd8", "tctodd9"]
    with tempfile.TemporaryDirectory() as folder:
        model, stream, said = (Path(folder) / name for name in ("m", "s.tsv", "said.txt"))
        save_model(train(auslan().select(exclude=days)), model)
        text, labels = joined_text(auslan().select(only=days).takes)
        stream.write_text(text)
        said.write_text(" ".join(labels))
        with served(stream, "--pty", "--rate", 100, "--speed", 100) as port:
            command = [GLOVEBENCH, "run", port, "--model", model, "--expect", said, "--json"]
            print("Auslan on a pty:", json.loads(subprocess.check_output(command).splitlines()[-1]))
    rates = [
        run_demo(train_on_simulated(seed=seed), seed, 20).word_error_rate for seed in range(30)
    ]
    print(f"demo on 30 seeds: mean {np.mean(rates):.1%}, worst {max(rates):.1%}")
