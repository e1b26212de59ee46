"""Commands that recognise streams: demo, run."""

from pathlib import Path
from typing import Annotated

from typer import Exit, Option

from glovebench.app.cli.options import (
    CalibrationPath,
    Json,
    ModelPath,
    RecordFlags,
    Seed,
    Sources,
    SpeechFlags,
    StreamFlags,
    read_calibration,
)
from glovebench.app.cli.output import emit, say, stopping_on_signal
from glovebench.core.errors import InputError


def demo(
    seed: Seed = 0,
    sentences: Annotated[int, Option(min=1, max=10_000, help="How many to sign.")] = 20,
    as_json: Json = False,
) -> None:
    """Train on simulated signers, then recognise sentences from a new one."""
    from glovebench.app.studies.demo import run_demo
    from glovebench.hil.builtin import STARTER_SIGNERS, STARTER_WORDS, train_on_simulated

    say(f"Training on {STARTER_SIGNERS} simulated signers and {STARTER_WORDS} words...")
    result = run_demo(train_on_simulated(seed=seed), seed, sentences)
    signed = [" ".join(each.signed) for each in result.sentences]
    width = max(map(len, signed)) + 3
    lines = [f"{'signed':{width}}heard"]
    for text, each in zip(signed, result.sentences, strict=True):
        heard = " ".join(word.text for word in each.heard)
        lines.append(f"{text:{width}}{heard}{'   <- wrong' if each.errors else ''}")
    lines.append(
        f"\nWord error {result.word_error_rate:.1%} over {sentences} sentences and "
        f"{len(result.frames)} frames, from an unseen signer (synthetic)."
    )
    emit(
        as_json,
        "\n".join(lines),
        word_error_rate=result.word_error_rate,
        sentences=sentences,
        frames=len(result.frames),
        synthetic=True,
    )


def run(
    sources: Sources,
    model: ModelPath,
    flags: StreamFlags,
    keep: RecordFlags,
    speech: SpeechFlags,
    calibration: CalibrationPath = None,
    expect: Annotated[Path | None, Option(help="A file of the words signed, to score.")] = None,
    max_error: Annotated[
        float | None, Option(min=0, help="With --expect: exit 1 above this word error rate.")
    ] = None,
    as_json: Json = False,
) -> None:
    """Recognise streams one after another, printing each word as it is heard."""
    from glovebench.core.score.words import word_errors
    from glovebench.hil.builtin import open_model
    from glovebench.hil.listen import hear, read_sentences
    from glovebench.hil.watch import Watcher

    if (flags.left or keep.record) and len(sources) > 1:
        raise InputError("each of --left and --record goes with a single SOURCE")
    if max_error is not None and not expect:
        raise InputError("--max-error needs --expect")
    recogniser, wearer = open_model(model), read_calibration(calibration)
    expected = read_sentences(expect, recogniser.labels) if expect else []
    heard: list[list[str]] = []
    for source in sources:
        heard.append([])
        with (
            speech.speaker() as speak,
            flags.open(source) as glove,
            keep.recording(glove),
            stopping_on_signal(glove.stop),
        ):
            for word in hear(glove, recogniser, wearer, [Watcher(glove, say).see]):
                speak(word.text)
                if expected:
                    heard[-1].append(word.text)
                emit(
                    as_json,
                    f"{word.start_s:8.2f} {word.end_s:8.2f}  {word.confidence:.2f}  {word.text}",
                    source=source,
                    word=word.text,
                    start=round(word.start_s, 4),
                    end=round(word.end_s, 4),
                    confidence=round(word.confidence, 4),
                )
        if glove.stopped:
            break
    if expected:
        if len(expected) != len(heard):
            expected, heard = ([[w for line in lines for w in line]] for lines in (expected, heard))
        errors, words = sum(map(word_errors, expected, heard)), sum(map(len, expected))
        text = f"Word error {errors / words:.1%}: {errors} in {words} words"
        emit(as_json, text, word_error_rate=errors / words, errors=errors, words=words)
        if max_error is not None and errors / words > max_error:
            raise Exit(1)
