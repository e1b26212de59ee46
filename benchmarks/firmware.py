"""The emulator's speed, `conform` from a cold cache, and `conform sim://` on 50 seeds."""

import os
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

from glovebench.core.formats.protocol import Command, encode_command
from glovebench.hil.conform.suite import conform
from glovebench.hil.sources.address import open_glove

EXAMPLE = Path(__file__).parents[1] / "examples" / "word_glove"
SKETCH = """#include <Wire.h>
const int PINS[] = {{A0, A3, A6, A7}};
void setup() {{ Serial.begin(115200); Wire.begin(); }}
void loop() {{
  for (int pin : PINS) {{ Serial.print(analogRead(pin)); Serial.print(','); }}
  Serial.println({edit});
  delay(20);
}}
"""


def changed_sketch(scheme: str, folder: Path) -> None:
    """Through the command, with the sketch built once before."""
    folder.mkdir()
    command = [Path(sys.executable).with_name("glovebench"), "decode", "--seconds", "0.2"]
    for edit in range(2):
        (folder / f"{scheme}.ino").write_text(SKETCH.format(edit=os.getpid() + edit))
        start = time.perf_counter()
        subprocess.run([*command, f"{scheme}://?sketch={folder}"], capture_output=True, check=True)
    print(f"{scheme}://, from a changed sketch to its frames: {time.perf_counter() - start:.1f} s")


if __name__ == "__main__":
    for mhz, rate_hz in (8, 36), (16, 36), (8, 100), (16, 100):
        with open_glove(f"avr://?mhz={mhz}&board.hands=right", improvise=True) as glove:
            glove.read(1)
            glove.send(encode_command(Command.SET_RATE, rate_hz))
            start = time.perf_counter()
            frames = glove.read(30)
            speed = 30 / (time.perf_counter() - start)
        print(f"{mhz} MHz, {len(frames) / 30:.0f} frames/s: {speed:.1f} times real time")

    with tempfile.TemporaryDirectory() as folder:
        for scheme in "avr", "native":
            changed_sketch(scheme, Path(folder) / scheme)
    with open_glove("native://?sketch=" + str(EXAMPLE), improvise=True) as glove:
        glove.printed(1)
        start = time.perf_counter()
        glove.printed(600)
        print(f"native://, the example: {600 / (time.perf_counter() - start):.0f} times real time")

    with tempfile.TemporaryDirectory() as cache:
        command = [Path(sys.executable).with_name("glovebench"), "conform", "avr://"]
        for builds in "included", "kept":
            start = time.perf_counter()
            environment = os.environ | {"GLOVEBENCH_CACHE": cache}
            subprocess.run(command, env=environment, capture_output=True, check=True)
            print(f"conform avr://, builds {builds}: {time.perf_counter() - start:.1f} s")

    outcomes = Counter(
        (each.code, each.status)
        for seed in range(50)
        for each in conform(open_glove(f"sim://?seed={seed}"))
        if each.status != "pass"
    )
    print(f"sim:// on 50 seeds, checks that did not pass: {dict(outcomes)}")
