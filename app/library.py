"""What `import glovebench` offers beyond the parts themselves: their plain-valued forms."""

from __future__ import annotations

import os
import warnings
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from glovebench.app.kinds import REPORT
from glovebench.app.ui.evaluation import evaluation_text
from glovebench.core.data import Dataset, Frames, Recording
from glovebench.core.errors import InputError
from glovebench.core.origin import ORIGIN_NOTES
from glovebench.core.recognise.adaptation import adapt
from glovebench.core.recognise.estimator import Estimator
from glovebench.core.recognise.model import Model
from glovebench.core.score import evaluation
from glovebench.core.score.curve import learning_curve
from glovebench.core.score.folds import make_folds
from glovebench.core.store.files import PathLike, write_atomically
from glovebench.core.store.guard import check_output
from glovebench.core.store.importing.load import import_dataset
from glovebench.core.store.importing.table import ImportOptions
from glovebench.core.stream import calibration
from glovebench.hil.glove import Glove
from glovebench.hil.guided.adapt import prompted_takes
from glovebench.hil.guided.calibrate import guided_calibration
from glovebench.hil.listener import expect
from glovebench.hil.sources.address import open_glove, stream_options

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_PLOTTED_LABELS = 30


def load_dataset(
    *paths: PathLike,
    layout: PathLike | None = None,
    format: str | None = None,
    rate_hz: float | None = None,
    pattern: str | None = None,
    rest_label: str | None = None,
    takes: str | int | None = None,
    label_column: str | int | None = None,
    ignore: Sequence[str] = (),
    channels: int | None = None,
    transposed: bool = False,
    decimal: str | None = None,
    only: Sequence[str] = (),
    exclude: Sequence[str] = (),
    warn: Callable[[str], None] = lambda message: warnings.warn(message, stacklevel=2),
) -> Dataset:
    """A DATASET, with the options of `glovebench import`. `warn` is told what was left out."""
    stream = stream_options(layout, format, rate_hz, decimal)
    takes, label_column = (None if each is None else str(each) for each in (takes, label_column))
    options = ImportOptions(
        stream, pattern, rest_label, takes, label_column, ignore, channels, transposed
    )
    dataset, account = import_dataset([Path(each) for each in paths], options)
    for remark in account.remarks:
        warn(remark)
    return dataset.select(only, exclude)


def calibrate(
    wearer: Glove | PathLike | Dataset | Frames | Sequence[Frames], model: Model | None = None
) -> calibration.Calibration:
    """Adapts `model` to one wearer, or without one measures their ranges.

    A glove that is worn is prompted. A dataset's labels are used, and frames need none.
    """
    if not isinstance(model, Model | None):
        raise InputError("model must be a Model: see load_model and train")
    if isinstance(wearer, str | os.PathLike):
        with open_glove(wearer) as glove:
            return calibrate(glove, model)
    if isinstance(wearer, Glove):
        if not wearer.connection.is_fixed:
            if model:
                return adapt(model, prompted_takes(wearer, model, lambda text: None))
            return guided_calibration(wearer)
        if model:
            expect(wearer.feed, model)
        wearer = wearer.read()
    if isinstance(wearer, Dataset):
        if model:
            return adapt(model, wearer.at_expected_rate(model.rate_hz).recordings)
        wearer = [each.frames for each in wearer.recordings]
    pieces = [wearer] if isinstance(wearer, Frames) else wearer
    if not model:
        return calibration.calibrate(pieces)
    as_frames = partial(Frames.of_array, layout=model.layout, rate_hz=model.rate_hz)
    return adapt(
        model, [Recording(p if isinstance(p, Frames) else as_frames(p), ()) for p in pieces]
    )


class Evaluation(evaluation.CrossValidation):
    """`print` gives what `glovebench evaluate` does."""

    def __repr__(self) -> str:
        score = f"{self.accuracy:.1%} of {self.takes} takes"
        return f"<Evaluation of {self.method}: {score}, by {self.unit}>"

    def __str__(self) -> str:
        return "\n".join(filter(None, (evaluation_text(self), ORIGIN_NOTES[self.origin])))

    def plot(self) -> Figure:
        """The confusion matrix, of at most 30 signs."""
        from matplotlib import pyplot

        from glovebench.app.ui.report.charts import draw_confusions, most_confused
        from glovebench.core.data.plots import plain_text

        ranked = dict.fromkeys([*most_confused(self.pairs), *(each.label for each in self.signs)])
        labels = sorted(list(ranked)[:_PLOTTED_LABELS])
        side_in = max(4, 2.2 + 0.25 * len(labels))
        figure = pyplot.figure(figsize=(side_in, side_in), layout="constrained")
        draw_confusions(figure, self.pairs, labels)
        figure.suptitle(f"{self.method}: {self.accuracy:.1%}", fontsize=9, wrap=True)
        return plain_text(figure)

    def save_report(self, path: PathLike) -> None:
        """The page that `--report` writes."""
        from glovebench.app.ui.report import pages, render

        title, note = f"Evaluation of {self.method}", ORIGIN_NOTES[self.origin]
        check_output(Path(path), REPORT, [], False)
        write_atomically(path, render.render(title, "", note, pages.evaluation(self)))


def evaluate(
    dataset: Dataset,
    method: str | Estimator = "default",
    *,
    folds: int = 5,
    leave_out: str | None = None,
    calibrate: bool = False,
    curve: bool = False,
    seed: int = 0,
    progress: Callable[[str], None] = lambda message: None,
) -> Evaluation:
    """Cross-validate a method, or anything with `fit` and `predict`. All get the same folds."""
    dealt = make_folds(dataset, folds, leave_out)
    result = Evaluation(**vars(evaluation.evaluate(dealt, method, seed, calibrate, progress)))
    result.curve = learning_curve(dealt, method, seed, progress) if curve else []
    if curve and not result.curve:
        progress("There is no curve: that needs more than one take of each sign to train on.")
    return result
