"""Runs public glove sketches unchanged, with no board file, and shows what each says.

    python benchmarks/sketches.py FOLDER LIBRARIES [PART_OF_A_NAME...]

FOLDER holds avr/PROJECT and esp/PROJECT, each with a file SKETCH that names its main file.
"""

import logging
import sys
import time
from pathlib import Path
from urllib.parse import quote

from glovebench.core.errors import GlovebenchError
from glovebench.hil.sources.address import open_glove

POSES = "open", "fist", "bent:thumb+middle+ring+little", "tilt-right-x"


def survey(project, libraries):
    main = project / (project / "SKETCH").read_text().strip()
    folders = [libraries, *filter(Path.is_dir, [project / "libraries"])]
    scheme = "avr" if project.parent.name == "avr" else "native"
    query = "".join(f"&libraries={quote(str(each))}" for each in folders)
    start = time.perf_counter()
    with open_glove(f"{scheme}://?sketch={quote(str(main))}{query}") as glove:
        opened = time.perf_counter()
        for pose in POSES:
            glove.hold(pose, 4)
            lines = glove.printed()
            print(f"  {pose[:12]:12} {len(lines):4} {' / '.join(lines[-3:])[-170:]}")
        speed = glove.feed.now_s / (time.perf_counter() - opened)
        print(f"  opened in {opened - start:.1f} s, and ran at {speed:.0f} times real time")


if __name__ == "__main__":
    folder, libraries, *parts = sys.argv[1:]
    logging.basicConfig(stream=sys.stdout, format="  %(message)s")
    for each in sorted(Path(folder).glob("*/*/SKETCH")):
        if not parts or any(part in str(each) for part in parts):
            print(f"{each.parents[1].name}/{each.parent.name}", flush=True)
            try:
                survey(each.parent, Path(libraries))
            except GlovebenchError as error:
                print(f"  REFUSED: {error}")
