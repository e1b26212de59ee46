"""glovebench: a test bench for sign-language gloves. Names are imported as they are first used."""

from importlib import import_module

TYPE_CHECKING = False  # as `typing` has it, which is slow to import
if TYPE_CHECKING:
    from glovebench.app.library import Evaluation, calibrate, evaluate, load_dataset
    from glovebench.core.audit.audit import audit
    from glovebench.core.data import Dataset, Frames
    from glovebench.core.errors import GlovebenchError
    from glovebench.core.recognise.contract import Explanation, Prediction, Segment, Word
    from glovebench.core.recognise.methods import train
    from glovebench.core.recognise.model import Model
    from glovebench.core.recognise.segmented import SegmentedRecogniser
    from glovebench.core.store.calibration import load_calibration, save_calibration
    from glovebench.core.store.dataset import save_dataset
    from glovebench.core.store.model import save_model
    from glovebench.core.stream.calibration import Calibration
    from glovebench.firmware.export.library import export
    from glovebench.hil.builtin import open_model as load_model
    from glovebench.hil.glove import Glove
    from glovebench.hil.sources.address import open_glove
    from glovebench.sim.study import simulate_dataset

_HOMES = {
    "app.library": "Evaluation calibrate evaluate load_dataset",
    "core.audit.audit": "audit",
    "core.data": "Dataset Frames",
    "core.errors": "GlovebenchError",
    "core.recognise.contract": "Explanation Prediction Segment Word",
    "core.recognise.methods": "train",
    "core.recognise.model": "Model",
    "core.recognise.segmented": "SegmentedRecogniser",
    "core.store.calibration": "load_calibration save_calibration",
    "core.store.dataset": "save_dataset",
    "core.store.model": "save_model",
    "core.stream.calibration": "Calibration",
    "firmware.export.library": "export",
    "hil.builtin": "load_model",
    "hil.glove": "Glove",
    "hil.sources.address": "open_glove",
    "sim.study": "simulate_dataset",
}

__all__ = [
    "Calibration", "Dataset", "Evaluation", "Explanation", "Frames", "Glove", "GlovebenchError",
    "Model", "Prediction", "Segment", "SegmentedRecogniser", "Word", "audit", "calibrate",
    "evaluate", "export", "load_calibration", "load_dataset", "load_model", "open_glove",
    "save_calibration", "save_dataset", "save_model", "simulate_dataset", "train",
]  # fmt: skip


def __dir__() -> list[str]:
    return __all__


if not TYPE_CHECKING:  # or a type checker would accept any name

    def __getattr__(name: str) -> object:
        for module, names in _HOMES.items():
            if name in names.split():
                own_name = "open_model" if name == "load_model" else name
                return getattr(import_module(f"glovebench.{module}"), own_name)
        raise AttributeError(f"module 'glovebench' has no attribute {name!r}")
