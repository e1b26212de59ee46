"""Commands that recognise streams: demo, run."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from functools import cache
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Exit, Option

from glovebench.app.cli.options import (
    READS,
    CalibrationPath,
    Json,
    ModelPath,
    RecordFlags,
    Seed,
    Sources,
    StreamFlags,
    read_calibration,
    refuse_with_device,
)
from glovebench.app.cli.page import AudienceFlags
from glovebench.app.cli.report import ReportFlags
from glovebench.app.cli.terminal import emit, say, say_origin
from glovebench.core.errors import InputError
from glovebench.core.origin import ORIGIN_NOTES, Origin, origin_fields

if TYPE_CHECKING:
    from glovebench.core.recognise.contract import Explanation, Word
    from glovebench.hil.feed import Feed
    from glovebench.hil.glove import Glove


def demo(
    report: ReportFlags,
    seed: Seed = 0,
    sentences: Annotated[int, Option(min=1, max=1000, help="How many to sign.")] = 20,
    as_json: Json = False,
) -> None:
    """Train on simulated signers, then recognise sentences from a new one."""
    from glovebench.app.studies.demo import run_demo
    from glovebench.hil.builtin import STARTER_SIGNERS, train_on_simulated
    from glovebench.sim.glove import STARTER_WORDS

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
    report.write("Demo", "synthetic", lambda pages: pages.demo(result))


def run(
    sources: Sources,
    model: ModelPath,
    flags: StreamFlags,
    keep: RecordFlags,
    audience_flags: AudienceFlags,
    calibration: CalibrationPath = None,
    expect: Annotated[
        Path | None, Option(help="A file of the words signed, to score."), READS
    ] = None,
    max_error: Annotated[
        float | None, Option(min=0, help="With --expect: exit 1 above this word error rate.")
    ] = None,
    explain: Annotated[
        bool, Option("--explain", help="Say why each movement did or did not become a word.")
    ] = False,
    guess: Annotated[
        bool, Option("--guess", help="Speak the likeliest word for an unknown sign too.")
    ] = False,
    as_json: Json = False,
) -> None:
    """Recognise streams one after another, printing each word as it is heard."""
    from glovebench.app.studies.transcript import Transcript
    from glovebench.core.letters.speller import Speller
    from glovebench.core.recognise.model import Discerning
    from glovebench.hil.builtin import open_model
    from glovebench.hil.device import DeviceListener, holding_signs, is_device
    from glovebench.hil.guided.script import read_sentences
    from glovebench.hil.listener import Listener
    from glovebench.hil.sources.address import Address

    if (flags.left or keep.record) and len(sources) > 1:
        raise InputError("each of --left and --record goes with a single SOURCE")
    if max_error is not None and not expect:
        raise InputError("--max-error needs --expect")
    wearer = read_calibration(calibration)
    if is_device(model):
        refuse_with_device(calibration, flags)
        if explain or guess:
            raise InputError("--explain and --guess need a model, and not the device's own words")
        sources = list(map(holding_signs, sources))
    flags, tell_origin = flags.paced() if audience_flags.ui else flags, cache(say_origin)
    with audience_flags.open(Speller()) as audience:
        recogniser, stage = None if is_device(model) else open_model(model), audience.stage
        recogniser = recogniser.guessing() if recogniser and guess else recogniser
        transcript = Transcript(
            read_sentences(expect, recogniser.labels if recogniser else None) if expect else []
        )
        stage.on_correction = lambda: _emit_sentence(as_json, stage.speller.text)

        @contextmanager
        def opened(source: str) -> Iterator["Glove"]:
            audience.wait_for_page(Address.of(source).kind == "live")
            with flags.until_stopped(source) as glove, keep.recording(glove):
                needed = recogniser.layout if recogniser else None
                stage.begin(glove.name, ORIGIN_NOTES[glove.origin], glove.feed, needed)
                yield glove

        def explained(found: "Explanation") -> None:
            if audience.has_page:
                stage.explain(found)
            if explain:
                _emit_explanation(as_json, found)

        def listener(feed: "Feed") -> Listener | DeviceListener:
            if not recogniser:
                return DeviceListener(feed, chain(*transcript.expected), audience.notices)
            tell = explained if explain or isinstance(recogniser.engine, Discerning) else None
            return Listener(feed, recogniser, wearer, audience.notices, explain=tell)

        pieces = transcript.listen(sources, opened, listener)
        with closing(pieces):
            for glove, (batch, words, _) in pieces:
                tell_origin(glove.origin)
                if audience.has_page:
                    stage.show_signs(batch, words)
                for word in words:
                    audience.speak(word.text)
                    _emit_word(as_json, glove.name, word, glove.origin)
        if not transcript.stopped:
            audience.linger()
    if expect:
        rate, text, fields = transcript.score()
        emit(as_json, text, **fields)
        if max_error is not None and (transcript.is_cut or rate > max_error):
            raise Exit(1)


def _emit_sentence(as_json: bool, text: str) -> None:
    emit(as_json, f"Corrected: {text}", text=text, corrected=True)


def _emit_explanation(as_json: bool, found: "Explanation") -> None:
    from glovebench.app.ui.explanation import explanation_fields, explanation_text

    emit(as_json, explanation_text(found), **explanation_fields(found))


def _emit_word(as_json: bool, source: str, word: "Word", origin: Origin) -> None:
    emit(
        as_json,
        f"{word.start_s:8.2f} {word.end_s:8.2f}  {word.confidence:.2f}  {word.text}",
        source=source,
        word=word.text,
        start=round(word.start_s, 4),
        end=round(word.end_s, 4),
        confidence=round(word.confidence, 4),
        **origin_fields(origin),
    )
