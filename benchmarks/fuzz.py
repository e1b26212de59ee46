"""Fuzzes our parsers with atheris, for a bounded time. A finding is saved in the current folder.

python benchmarks/fuzz.py wire|text|capture [SECONDS]
"""

import sys
import tempfile
import warnings
from binascii import crc_hqx
from contextlib import suppress
from pathlib import Path

import atheris

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
with atheris.instrument_imports(include=["glovebench", "mcap"]):
    from glovebench.core.errors import GlovebenchError
    from glovebench.hil.sources.address import open_glove
    from support.streams import assert_same_frames, random_counts, receive, sample_frames

FORMATS = Path(__file__).parents[1] / "fixtures" / "formats"


def same_however_split(data):
    """Only the refusals of ambiguous numbers may be raised."""
    with suppress(GlovebenchError):
        whole, split = (
            receive(data, cuts) for cuts in ((), range(0, len(data), 1 + len(data) % 97))
        )
        assert_same_frames(whole.frames, split.frames)


def wire(data):
    """With the CRCs put right, as the fuzzer could not get past them."""
    bodies = (data[at + 2 : at + 34] for at in range(0, len(data) - 35, 36))
    same_however_split(
        b"".join(b"\xa5\x5a" + b + crc_hqx(b, 0xFFFF).to_bytes(2, "big") for b in bodies)
    )


def capture(data):
    (scratch / "c.mcap").write_bytes(data)
    with suppress(GlovebenchError), open_glove(scratch / "c.mcap") as glove:
        glove.read()
        glove.truth()


def seeds(target):
    if target == "capture":
        return [path.read_bytes() for path in FORMATS.glob("*.mcap")]
    if target == "wire":
        hands = (sample_frames(random_counts(12), hand) for hand in ("right", "left"))
        return [b"".join(frame for pair in zip(*hands, strict=True) for frame in pair)]
    forms = [
        "{n}0,5{n},-1.5,a\n",
        "R;{n};2,5\nL;3;4\n",
        "a:{n} b:2\r\n",
        "A{n}B2(AB)3I\n",
        '"1,5","{n}"\n',
    ]
    heads = ["", "time_ms,flex,accX,label\n", "Start,x\n"]
    return [
        (head + "".join(f.format(n=n) for n in range(20))).encode() for f in forms for head in heads
    ]


if __name__ == "__main__":
    name, seconds = sys.argv[1], [*sys.argv[2:], 60][0]
    warnings.simplefilter("error", RuntimeWarning)
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        (scratch / "corpus").mkdir()
        for number, seed in enumerate(seeds(name)):
            (scratch / "corpus" / str(number)).write_bytes(seed)
        flags = [f"-max_total_time={seconds}", "-timeout=5", "-max_len=3000", "-verbosity=0"]
        target = {"wire": wire, "text": same_however_split, "capture": capture}[name]
        atheris.Setup(
            [sys.argv[0], str(scratch / "corpus"), *flags, "-print_final_stats=1"], target
        )
        atheris.Fuzz()
