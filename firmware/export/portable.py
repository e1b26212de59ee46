"""A model as the glove will hold it: with the wearer's calibration and the sketch's rate."""

import unicodedata
from dataclasses import dataclass, replace

from glovebench.core.data import Layout
from glovebench.core.errors import InputError
from glovebench.core.recognise.model import Model
from glovebench.core.recognise.tiny.engine import TinyEngine
from glovebench.core.recognise.tiny.tables import Tables
from glovebench.core.stream.calibration import Calibration


@dataclass(frozen=True)
class PortableModel:
    layout: Layout
    rate_hz: float
    labels: tuple[str, ...]
    tables: Tables

    @classmethod
    def of(cls, model: Model, calibration: Calibration | None = None) -> "PortableModel":
        if not isinstance(model, Model):
            raise InputError("export takes a Model: see train and load_model")
        if not isinstance(model.engine, TinyEngine):
            raise InputError(
                f"a model of the method {model.method} cannot be exported: train one from the same "
                "takes with --method tiny"
            )
        for label in model.labels:
            if any(unicodedata.category(each) in ("Cc", "Cs", "Zl", "Zp") for each in label):
                raise InputError(f"the label {label!r} cannot be printed as a line: rename it")
        model.recogniser(calibration)  # it refuses one that was made for another model
        tables, (gain, offset) = model.engine.tables, model.scaling(calibration)
        tables = replace(
            tables, gain=gain * tables.gain, offset=offset * tables.gain + tables.offset
        )
        return cls(model.layout, model.rate_hz, model.labels, tables)

    def at_most(self, rate_hz: float) -> "PortableModel":
        """Its steps last as long, and have fewer rows."""
        steps_hz = self.rate_hz / self.tables.step_rows
        if not rate_hz >= steps_hz * 0.999:
            raise InputError(f"this model needs at least {steps_hz:.3g} rows a second")
        rows = max(1, int(min(rate_hz, self.rate_hz) / steps_hz + 1e-3))
        return replace(self, rate_hz=rows * steps_hz, tables=replace(self.tables, step_rows=rows))

    @property
    def texts(self) -> list[bytes]:
        return [each.encode() + b"\0" for each in self.labels]
