"""The C files of an exported library: our runtime as it is, and a model's numbers."""

import json
import textwrap
import zlib
from pathlib import Path

import numpy as np

from glovebench.core.data import Channel
from glovebench.core.stream.resample import max_hole_s
from glovebench.firmware.export.portable import PortableModel

RUNTIME = Path(__file__).with_name("runtime")
FILES = ("glove_words.c", "glove_words.h", "glove_model.h", "glove_tables.h")
_NOTICE = "// Written by glovebench export."


def c_files(model: PortableModel) -> dict[str, str]:
    runtime = [(RUNTIME / name).read_text("utf-8") for name in FILES[:2]]
    tables = [_table(name, values) for name, values in arrays(model).items()]
    generated = ["\n".join([_NOTICE, *lines, ""]) for lines in (_header(model), tables)]
    return dict(zip(FILES, runtime + generated, strict=True))


def quoted(text: str) -> str:
    """For the end of a `//` comment, which nothing in it can leave."""
    return json.dumps(text, ensure_ascii=not text.isprintable())


def described(channel: Channel) -> str:
    return quoted(channel.name) + (f" in {quoted(channel.unit)}" if channel.unit else "")


def layout_mark(model: PortableModel) -> str:
    """Lets a sketch refuse a library that has been exported again with other channels."""
    return f"0x{zlib.crc32(json.dumps(model.layout.names).encode()):08x}UL"


def initialiser(values: np.ndarray) -> str:
    if values.ndim > 1:
        return "{" + ", ".join(map(initialiser, values)) + "}"
    form = "{:.8e}f" if values.dtype.kind == "f" else "{}"
    return "{" + ", ".join(map(form.format, values.tolist())) + "}"


def arrays(model: PortableModel) -> dict[str, np.ndarray]:
    """Each as the runtime names it and reads it."""
    tables, network = model.tables, model.tables.network
    turns = np.array(
        [(c.low, c.period) if c.period else (0, 0) for c in model.layout.channels], "f4"
    )
    named = {
        "GAIN": tables.gain.astype(np.float32),
        "OFFSET": tables.offset.astype(np.float32),
        "TURNS": turns if turns.any() else turns[:0],
        "PAIRS": tables.pairs.astype(np.int32),
        "HIDDEN_WEIGHTS": network.hidden_weights.astype(np.int8),
        "HIDDEN_BIASES": network.hidden_biases.astype(np.int32),
        "SCORE_WEIGHTS": network.score_weights.astype(np.int8),
        "SCORE_BIASES": network.score_biases.astype(np.int32),
        "TOLERANCE": tables.tolerance.astype(np.uint8),
        "IS_HELD": tables.is_held.astype(np.uint8),
        "BOUNDS": tables.bounds.astype(np.int8),
        "TEXTS": np.frombuffer(b"".join(model.texts), np.uint8),
    }
    return {name: values for name, values in named.items() if values.size}


def _table(name: str, values: np.ndarray) -> str:
    kind = "float" if values.dtype.kind == "f" else f"{values.dtype}_t"
    shape = "".join(f"[{size}]" for size in values.shape)
    body = textwrap.fill(initialiser(values), 100, initial_indent="  ", subsequent_indent="  ")
    return f"\nstatic const {kind} {name}{shape} TABLE =\n{body};"


def _header(model: PortableModel) -> list[str]:
    tables, channels = model.tables, model.layout.channels
    public = {
        "RATE_HZ": repr(float(model.rate_hz)),
        "CHANNELS": len(channels),
        "WORDS": len(model.labels),
        "TEXT_BYTES": max(map(len, model.texts)),
        "LAYOUT": layout_mark(model),
    }
    inner = {
        "STEP_ROWS": tables.step_rows,
        "HOLE_ROWS": int(max_hole_s(model.rate_hz) * model.rate_hz) - 1,
        "HAS_TURNS": int(any(each.period for each in channels)),
        "PAIRS": len(tables.pairs),
        "HIDDEN": len(tables.network.hidden_biases),
        "MOST_LEAD": tables.most_lead,
        "EVIDENCE": tables.evidence,
        "FIRST_STEP": tables.first_step,
        "SLACK": tables.slack,
    }
    return [
        "#ifndef GLOVE_MODEL_H\n#define GLOVE_MODEL_H\n\n// A row:",
        *(f"//   {at}  {described(each)}" for at, each in enumerate(channels)),
        "// The words:",
        *(f"//   {at}  {quoted(each)}" for at, each in enumerate(model.labels)),
        *(f"#define GLOVE_{name} {value}" for name, value in public.items()),
        "\n// For the runtime.",
        *(f"#define GLOVE_{name} {value}" for name, value in inner.items()),
        "\n#endif",
    ]
