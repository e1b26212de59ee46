"""Fingerspelling: spell, and letters collect, train and evaluate."""

import threading
from collections import Counter
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from string import ascii_uppercase
from typing import Annotated

from typer import Argument, Option

from glovebench.app import kinds
from glovebench.app.cli.options import (
    OUTPUT,
    READS,
    READS_SOURCE,
    Force,
    Json,
    Seed,
    StreamFlags,
    split_commas,
)
from glovebench.app.cli.page import AudienceFlags
from glovebench.app.cli.paths import Reads, Writes
from glovebench.app.cli.terminal import emit, say, say_origin, stopping_on_signal
from glovebench.core.errors import InputError, needs_extra
from glovebench.core.store.naming import PICTURE_SUFFIXES

Folder = Annotated[
    Path,
    Argument(help="Pictures in SIGNER/LETTER/ or LETTER/ folders."),
    Reads(suffixes=PICTURE_SUFFIXES),
]
Method = Annotated[str, Option(help="default, on hand landmarks, or cnn, the paper's.")]
Epochs = Annotated[int, Option(min=1, help="Passes over the pictures, for cnn.")]


def _with_hunspell_twin(name: str) -> list[Path]:
    return [Path(name), *(Path(name).with_suffix(each) for each in (".dic", ".aff"))]


def _loss_plot(model: Path) -> list[Path]:
    return [model.parent / f"{model.stem}-loss.png"]


def spell(
    sources: Annotated[
        list[str],
        Argument(metavar="SOURCE...", help="camera, camera:1, videos, images, folders or a glove."),
        replace(READS_SOURCE, suffixes=PICTURE_SUFFIXES),
    ],
    flags: StreamFlags,
    audience_flags: AudienceFlags,
    model: Annotated[
        str | None, Option(help="A letter model; default: the built-in one."), READS
    ] = None,
    dictionary: Annotated[
        Path | None,
        Option(help="A word list or a Hunspell .dic file, in place of English."),
        Reads(_with_hunspell_twin),
    ] = None,
    words: Annotated[Path | None, Option(help="More words, such as names."), READS] = None,
    as_json: Json = False,
) -> None:
    """Read fingerspelling from a camera, videos, images or a glove."""
    from glovebench.app.ui.spelling import Follower
    from glovebench.core.letters.speller import Speller
    from glovebench.core.store.lexicon import has_english, load_lexicon
    from glovebench.hil.spelling import spellings

    if not (dictionary or has_english()):
        say(f"Words stay as spelled: {needs_extra('correcting English', 'spell')}")
    speller, stop = Speller(load_lexicon(dictionary, words)), threading.Event()
    flags = flags.paced() if audience_flags.ui else flags
    with audience_flags.open(speller) as audience:

        def on_word(text: str) -> None:
            say(text)
            audience.speak(text.lower())

        follower = Follower(
            audience.stage, on_word, lambda line, fields: emit(as_json, line, **fields)
        )
        ready = audience.notices, audience.wait_for_page, audience.stage.explain
        each_source = spellings(sources, model, flags.open, *ready, flags.seconds, flags.speed)
        with closing(each_source):
            for spelling in each_source:
                say_origin(spelling.origin)
                with stopping_on_signal(stop.set):
                    follower.follow(spelling, stop)
                if stop.is_set():
                    say(f"Stopped in {spelling.name}. Nothing after it was read.")
                    return
        audience.linger()


def collect(
    output: Annotated[Path, OUTPUT, Writes(kinds.PICTURES)],
    source: Annotated[
        str, Argument(metavar="[SOURCE]", help="A camera or a video."), READS
    ] = "camera",
    letters: Annotated[
        list[str] | None, Option(help="Such as A,B,blank; default: A to Z and blank.")
    ] = None,
    images: Annotated[int, Option(min=1, help="Of each letter, counting those there.")] = 20,
    signer: Annotated[str, Option(help="Who signs.")] = "",
) -> None:
    """Fill a folder for each letter, with prompts. Run it again to resume."""
    from glovebench.hil.camera.collect import collect_letters
    from glovebench.hil.camera.files import BLANK_FOLDER, letter_of
    from glovebench.hil.camera.pictures import shots

    wanted = [letter_of(name) for name in split_commas(letters) or [*ascii_uppercase, BLANK_FOLDER]]
    for path in collect_letters(shots(source), output, wanted, images, signer, say):
        emit(False, str(path))


def train(
    folder: Folder,
    output: Annotated[Path, OUTPUT, Writes(kinds.FILE), Writes(kinds.PLOT, _loss_plot)],
    method: Method = "default",
    epochs: Epochs = 12,
    seed: Seed = 0,
    force: Force = False,
) -> None:
    """Train a letter model, and plot its loss beside it."""
    from glovebench.app.ui.plots import plot_losses, save_figure
    from glovebench.core.letters.training import check_method, train_letters
    from glovebench.core.store.letters import save_letters
    from glovebench.hil.camera.examples import read_examples
    from glovebench.hil.camera.files import labelled_pictures
    from glovebench.sim.letters import simulated_letters

    check_method(method)
    (plot,) = _loss_plot(output)
    examples = list(read_examples(labelled_pictures(folder)))
    say(f"Training on {len(examples)} pictures")
    losses: list[tuple[float, float | None]] = []
    model = train_letters(
        examples, simulated_letters, method, seed, epochs, lambda *both: losses.append(both)
    )
    save_letters(model, output)
    save_figure(plot_losses(losses), plot)
    say(f"Saved {output} and {plot}")


def evaluate(
    folder: Folder,
    model: Annotated[
        str | None, Option(help="Score this model, or builtin, without training."), READS
    ] = None,
    method: Method = "default",
    epochs: Epochs = 12,
    seed: Seed = 0,
    as_json: Json = False,
) -> None:
    """Score letters signer by signer, each left out of training. A missed hand is an error."""
    from glovebench.core.letters import training
    from glovebench.hil.builtin import open_letter_model
    from glovebench.hil.camera.examples import read_examples
    from glovebench.hil.camera.files import labelled_pictures
    from glovebench.sim.letters import simulated_letters

    training.check_method(method)
    pictures, fixed = labelled_pictures(folder), open_letter_model(model) if model else None
    if not fixed and len({picture.signer for picture in pictures}) < 2:
        raise InputError(
            f"{folder}: has one signer, so none can be left out: score a --model on it"
        )

    def report(signer: str | None, pairs: Counter[tuple[str, str]]) -> None:
        wrong = [(a, b, count) for (a, b), count in pairs.most_common() if a != b]
        accuracy = 1 - sum(count for *_, count in wrong) / pairs.total()
        some = ", ".join(f"{a or 'blank'} as {b or 'nothing'} {count}" for a, b, count in wrong[:4])
        who = "all" if signer is None else signer or "-"
        text = f"{who:16}{accuracy:7.1%} of {pairs.total():<6}{some}"
        emit(
            as_json,
            text,
            signer=signer,
            accuracy=accuracy,
            pictures=pairs.total(),
            confusions=wrong,
        )

    pooled: Counter[tuple[str, str]] = Counter()
    for signer, pairs in training.score_by_signer(
        list(read_examples(pictures)),
        lambda others: (
            fixed or training.train_letters(others, simulated_letters, method, seed, epochs)
        ),
    ):
        report(signer, pairs)
        pooled += pairs
    report(None, pooled)
