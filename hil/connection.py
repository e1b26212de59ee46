"""What every source of bytes does, and what an opened one declares about itself."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal, Protocol

from glovebench.core.data import Event, GloveSpec, Truth
from glovebench.core.origin import Origin

if TYPE_CHECKING:
    from glovebench.core.store.capture import CaptureReader
    from glovebench.firmware.emulator.glove import Firmware
    from glovebench.sim.glove import VirtualGlove

SourceKind = Literal["live", "recorded", "simulated"]


class Source(Protocol):
    """Owns its `links`, the right hand's first, and its clock, which starts at 0."""

    links: int

    @property
    def now_s(self) -> float: ...

    def read(self, until_s: float) -> list[Event]:
        """Events in arrival order, waiting no longer than `until_s` (finite) on this clock.

        A read may return sooner. Virtual time advances only in here.
        """

    def write(self, link: int, data: bytes) -> None:
        """Send bytes to the glove. A recording ignores them."""

    def close(self) -> None: ...


@dataclass(frozen=True)
class Connection:
    """An opened source. Pacing replaces `source`, and keeps all the rest."""

    source: Source
    kind: SourceKind
    name: str = "the glove"
    origin: Origin = "real"
    is_fixed: bool = False  # nothing that is asked changes what comes, and it ends by itself
    has_clock: bool = True  # a plain file has no arrival times
    baud: Callable[[], int | None] = lambda: None  # firmware sets its own as it runs
    wearer: VirtualGlove | None = None  # one who does as told
    truth: Callable[[], Truth] = Truth
    reopen: Callable[[Sequence[str]], VirtualGlove] | None = None  # afresh, with more keys
    firmware: Firmware | None = None
    ask_served: Callable[..., None] | None = None  # passes a request to a served glove's wearer
    is_improvised: bool = False  # a served wearer was left to sign unasked
    assumed_rate_hz: float | None = None  # at which takes without times are played
    only_rests: bool = False  # a simulated glove of listed channels
    words: tuple[str, ...] = ()  # that its wearer signs, if the user chose them
    capture: CaptureReader | None = None
    messages: tuple[int, ...] = ()  # the links whose chunks are datagrams or the like
    rivals: Sequence[str] = ()  # it grows by a line for each other sender or reader
    spec: GloveSpec | None = None  # where the source knows how its own bytes are laid out

    def improvise_for(self, labels: Sequence[str]) -> None:
        """A simulated wearer who signs unasked keeps to those words, if any of them is theirs."""
        if self.ask_served and self.is_improvised:
            self.ask_served("improvise", *labels)
        known = [word for word in self.wearer.words if word in labels] if self.wearer else []
        if known and self.wearer and self.wearer.improvises:
            self.wearer.improvise_from(known)

    @classmethod
    def simulated(cls, glove: VirtualGlove, name: str = "the virtual glove") -> Connection:
        origin: Origin = "played" if glove.plays_takes else "synthetic"
        return cls(
            glove,
            "simulated",
            name,
            origin,
            baud=lambda: glove.baud,
            wearer=glove,
            truth=glove.truth,
            messages=glove.messages,
            spec=glove.spec,
            only_rests=bool(glove.scenario.channels),
            words=glove.words if glove.plays_takes or glove.scenario.vocabulary != "words" else (),
        )
