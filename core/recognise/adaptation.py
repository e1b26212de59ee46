"""Adapts a model to a wearer, from a minute or two of their signing."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from glovebench.core.data import Frames, Recording
from glovebench.core.errors import InputError, unknown
from glovebench.core.recognise.default.engine import DefaultEngine
from glovebench.core.recognise.default.storage import adaptation_of
from glovebench.core.recognise.explain import NO_COURSE
from glovebench.core.recognise.model import Model
from glovebench.core.stream.calibration import Adaptation, Calibration

_MOST_TAKES = 400
_POSES_A_RECORDING = 3  # the rows of one held pose are nearly copies
_STREAM_TAKES = 2.5  # an unlabelled recording this many times the longest sign is a stream
_PASSES = 2  # a stream is cut better once the wearer's gains are known

Piece = tuple[Frames, str | None]


def adapt(model: Model, recordings: Sequence[Recording]) -> Calibration:
    """A recording without spans is one unlabelled take, or if it is long, a stream of them."""
    engine = adaptable(model)
    for each in recordings:
        model.check_fits(each.frames.layout)
    moves, rate_hz = engine.parts.moves, model.rate_hz
    longest_s = moves.longest_steps * moves.scorer.windows.stride / rate_hz / 2 if moves else 1.0
    streams = [
        each.frames
        for each in recordings
        if not each.spans
        and len(each.frames)
        and np.ptp(each.frames.time_s) > _STREAM_TAKES * longest_s
    ]
    takes = [
        piece for r in recordings if not any(r.frames is s for s in streams) for piece in _takes(r)
    ]
    calibration = None
    for _ in range(_PASSES if streams else 1):
        found = [(signs, None) for each in streams for signs in signs_in(model, each, calibration)]
        calibration = _from_takes(model, engine, [*takes, *found])
    assert calibration
    return calibration


def _takes(recording: Recording) -> Iterator[Piece]:
    frames = recording.frames
    if recording.poses:
        for rows in np.array_split(range(len(frames)), min(len(frames), _POSES_A_RECORDING)):
            yield frames[rows[0] : rows[-1] + 1], recording.spans[0].label
    elif recording.spans:
        yield from ((frames.between(s.start_s, s.end_s), s.label) for s in recording.spans)
    elif len(frames):
        yield frames, None


def signs_in(model: Model, stream: Frames, calibration: Calibration | None = None) -> list[Frames]:
    """Whatever may be a sign, however unfamiliar, cut as the model's own takes were."""
    model = model.guessing()
    found = [each for each in model.explain(stream, calibration) if each.reason != NO_COURSE]
    if (
        isinstance(engine := model.engine, DefaultEngine)
        and engine.parts.moves
        and engine.parts.holds
    ):
        moving = replace(model, engine=DefaultEngine(replace(engine.parts, holds=None)))
        spans = [each for each in moving.explain(stream, calibration) if each.reason != NO_COURSE]
        # A pose that the scorer passed over counts if it was spoken, or if there is nothing else.
        holds = [each for each in found if each.word] if spans else found
        missed = [
            h for h in holds if not any(s.start_s < h.end_s and h.start_s < s.end_s for s in spans)
        ]
        found = spans + missed
    return [stream.between(each.start_s, each.end_s) for each in found]


def adaptable(model: Model) -> DefaultEngine:
    if not isinstance(model.engine, DefaultEngine):
        raise InputError(f"the method {model.method} cannot adapt: calibrate without --model")
    if not model.engine.mark:
        raise InputError("a model of version 0.1.0 cannot adapt: train it again")
    return model.engine


def _from_takes(model: Model, engine: DefaultEngine, pieces: Sequence[Piece]) -> Calibration:
    pieces = [each for each in pieces if len(each[0])]
    known = [each for each in pieces if each[1] is None or each[1] in model.labels]
    if pieces and not known:
        raise unknown("word of the model", str(pieces[0][1]), model.labels)
    if not known:
        raise InputError("no sign was found to adapt to: sign the model's words, or be prompted")
    known = [
        known[at] for at in np.linspace(0, len(known) - 1, min(len(known), _MOST_TAKES), dtype=int)
    ]
    given = np.array([-1 if label is None else model.labels.index(label) for _, label in known])
    rows = [engine.parts.scaled(model.rows(frames)) for frames, _ in known]
    parts = engine.parts.meeting(rows, given)
    assert parts.namer.wearer
    counts = Counter(model.labels[at] for at in parts.namer.wearer.shares.argmax(axis=1))
    return Calibration(
        {}, Adaptation(engine.mark, dict(sorted(counts.items())), adaptation_of(parts))
    )
