"""Every benchmark in turn, which takes about an hour. docs/figures.md holds the results.

Needs the extras camera, test and torch, the real recordings, aeon, emlearn and atheris.
"""

import os
import subprocess
import sys
from pathlib import Path

RUNS = (
    "features", "wire", "links", "loading", "simulator", "recognition", "recognition --method tcn",
    "live", "poses", "tiny", "audit", "degradation", "strangers", "fla_elm", "demo",
    "examples", "firmware_mutants 1 100",
    "firmware", "doctor", "bench", "letters", "pictures", "fuzz wire", "fuzz text", "fuzz capture",
    "mutants", "mutants --named",
)  # fmt: skip

if __name__ == "__main__":
    # Peers that have one thread are met with one thread.
    environment = os.environ | {"OPENBLAS_NUM_THREADS": "1", "OMP_NUM_THREADS": "1"}
    failed = []
    for run in RUNS:
        name, *arguments = run.split()
        print(f"\n## {run}", flush=True)
        command = [sys.executable, Path(__file__).with_name(f"{name}.py"), *arguments]
        failed += [run] * bool(subprocess.run(command, env=environment, check=False).returncode)
    sys.exit(f"failed: {', '.join(failed)}" if failed else 0)
