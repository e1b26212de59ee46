"""The words of several streams in turn, and their score against what was signed."""

from collections.abc import Callable, Generator, Sequence
from dataclasses import dataclass, field

from glovebench.core.origin import Origin, least_real, origin_fields
from glovebench.core.score.words import transcript_errors
from glovebench.hil.device import DeviceListener
from glovebench.hil.feed import Feed
from glovebench.hil.glove import Glove
from glovebench.hil.listener import Listener, Piece
from glovebench.hil.sources.several import Opener


@dataclass
class Transcript:
    """Words are kept only if there are `expected` sentences, so that a run may last for ever."""

    expected: list[list[str]]
    heard: list[list[str]] = field(default_factory=list)
    origins: list[Origin] = field(default_factory=list)
    stopped: bool = False
    is_cut: bool = False

    def listen(
        self,
        sources: Sequence[str],
        opened: Opener,
        listener: Callable[[Feed], Listener | DeviceListener],
    ) -> Generator[tuple[Glove, Piece], None, None]:
        for source in sources:
            self.heard.append([])
            with opened(source) as glove:
                self.origins.append(glove.origin)
                for piece in listener(glove.feed).to_end():
                    self.heard[-1] += [word.text for word in piece.words if self.expected]
                    yield glove, piece
            if glove.feed.stopped:
                # Ctrl-C is how a live run ends, but it leaves part of a recording unheard.
                self.stopped = True
                self.is_cut = glove.connection.is_fixed or len(self.heard) < len(sources)
                return

    def score(self) -> tuple[float, str, dict[str, object]]:
        """The word error rate: as a number, in words and as fields."""
        errors, count = transcript_errors(self.expected, self.heard), sum(map(len, self.expected))
        origin = least_real(self.origins)
        text = f"Word error {errors / count:.1%}: {errors} in {count} words"
        text += " (synthetic)" * (origin == "synthetic") + ", cut short" * self.is_cut
        fields = {"word_error_rate": errors / count, "errors": errors, "words": count}
        return errors / count, text, {**fields, "cut_short": self.is_cut, **origin_fields(origin)}
