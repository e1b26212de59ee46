"""One test's glove: opening it, prompting its wearer, and saving what it sent if the test fails."""

import hashlib
import json
import os
import re
import shlex
from collections.abc import Iterator
from contextlib import closing, contextmanager, nullcontext
from functools import cache, partial
from pathlib import Path
from typing import TYPE_CHECKING

import pytest

from glovebench.core.data import Event, Sent
from glovebench.core.errors import GlovebenchError
from glovebench.hil.sources.address import Address, open_glove
from glovebench.hil.sources.recorder import capture_notes

if TYPE_CHECKING:
    from glovebench.sim.strategies import Stage

_KEPT_FLAGS = ("--glove-model", "--glove-layout", "--glove-rate")


@contextmanager
def errors_as_failures() -> Iterator[None]:
    """Our errors as their one line, without a traceback."""
    try:
        yield
    except GlovebenchError as error:
        raise pytest.fail.Exception(str(error), pytrace=False) from None


def _test_name(item: pytest.Item) -> str:
    return f"{item.path.name}::{item.nodeid.partition('::')[2]}"


def _is_own_failure(item: pytest.Item, address: str) -> bool:
    """Such a capture holds whatever the test's markers asked for."""
    from glovebench.core.store.capture import CaptureReader

    try:
        return Path(address).is_file() and CaptureReader(address).notes["test"] == _test_name(item)
    except (GlovebenchError, OSError, KeyError):
        return False


def skip_if_unsuited(item: pytest.Item) -> None:
    address = Address.of(item.config.getoption("--glove"))
    if _is_own_failure(item, address.text):
        return
    if item.get_closest_marker("glove_hardware") and address.kind != "live":
        pytest.skip("needs a real glove: pass --glove PORT")
    is_driven = item.get_closest_marker("glove_driven") or item.get_closest_marker("glove")
    if is_driven and address.kind != "simulated":
        pytest.skip("needs a driven glove: pass --glove sim://, avr:// or native://")


def have_laws_follow(address: str) -> None:
    """A real glove cannot sign what a law asks, so with one they keep to the reference glove."""
    from glovebench.sim.strategies import follow

    is_own = address != "sim://" and Address.of(address).kind == "simulated"
    follow(partial(_stage_at, address) if is_own else None)


@cache
def _stage_at(address: str) -> "Stage":
    from glovebench.hil.sources.simulated import Query, virtual_glove
    from glovebench.sim.strategies import Stage

    query = Query.of(address)
    dataset = query.dataset()
    make = partial(virtual_glove, dataset=dataset, firmware=query.firmware(dataset))
    return Stage(address, query.scenario(), make)


class GloveTest:
    def __init__(self, item: pytest.Item) -> None:
        self._item, option = item, item.config.getoption
        address = option("--glove")
        if (parsed := Address.of(address)).kind == "simulated":
            marked = [str(mark.args[0]) for mark in reversed(list(item.iter_markers("glove")))]
            address = parsed.with_query(*marked, seed=option("--glove-seed"))
        with errors_as_failures():
            self.glove = open_glove(
                address,
                option("--glove-left"),
                layout=option("--glove-layout"),
                baud=option("--glove-baud"),
                rate_hz=option("--glove-rate"),
            )
        self.glove.wearer.prompt = self._prompt
        self._traffic: list[Event | Sent] = []
        self.glove.feed.taps.append(self._traffic.extend)

    def _prompt(self, text: str) -> None:
        capture = self._item.config.pluginmanager.getplugin("capturemanager")
        with capture.global_and_fixture_disabled() if capture else nullcontext():
            print(f"\n>>> {text}", flush=True)

    def save_failure(self) -> str:
        """What to tell the user."""
        from glovebench.core.store.capture import CaptureWriter

        glove, item = self.glove, self._item
        config = item.config
        inner = str(item.nodeid).partition("::")[2]
        again = ["pytest", f"{os.path.relpath(item.path, config.invocation_params.dir)}::{inner}"]
        again += [
            f"{flag}={config.getoption(flag)}" for flag in _KEPT_FLAGS if config.getoption(flag)
        ]
        lines = []
        if glove.connection.kind == "simulated":
            seed = ["0", *re.findall(r"[?&]seed=(\d+)", glove.name)][-1]
            same = [f"--glove={config.getoption('--glove')}", f"--glove-seed={seed}"]
            lines += [f"seed: {seed}", f"run it again: {shlex.join(again + same)}"]
        if glove.connection.kind == "recorded":
            return f"the recording: {glove.name}"
        # Named for the bytes too, so that a later failure never replaces an earlier one.
        digest = hashlib.sha256(repr((item.nodeid, self._traffic)).encode()).hexdigest()[:8]
        stem = re.sub(r"\W+", "-", item.name)[:80].strip("-")
        path = config.rootpath / ".glovebench" / "failures" / f"{stem}-{digest}.mcap"
        notes = capture_notes(glove)
        notes |= {"listens_s": json.dumps(glove.wearer.listens_s), "test": _test_name(item)}
        try:
            with closing(CaptureWriter(path, glove.source.links, notes, force=True)) as writer:
                writer.add(self._traffic)
                writer.add_truth(glove.source.now_s, glove.truth())
        except GlovebenchError as error:
            return "\n".join([*lines, f"the capture was not saved: {error}"])
        lines.append(f"capture: {path}")
        if glove.wearer.has_used_pins:  # a capture holds the link, and no pins
            return "\n".join(lines)
        lines.append(f"replay it: {shlex.join([*again, f'--glove={path}'])}")
        return "\n".join(lines)
