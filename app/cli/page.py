"""The --ui and --speak options, which `run`, `spell` and `monitor` share."""

import logging
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from glovebench.app import kinds
from glovebench.app.cli.paths import Writes
from glovebench.app.cli.terminal import reason_for, say, stopping_on_signal
from glovebench.hil.watch.notices import Notices

if TYPE_CHECKING:
    from glovebench.app.ui.page.stage import Stage
    from glovebench.core.letters.speller import Speller

_LIVE_WAIT_S = 5.0  # a wearer may have no use for the page
_LAST_WORD_S = 1.5  # for the page to fetch why it all ended


class Audience(logging.Handler):
    """The terminal and, if `has_page`, the page. `speak` does nothing without --speak."""

    def __init__(self, stage: "Stage", has_page: bool) -> None:
        super().__init__()
        self.stage, self.has_page = stage, has_page
        self.speak: Callable[[str], None] = lambda text: None
        self.notices = Notices(self.tell, partial(setattr, stage, "notice"))

    def tell(self, event: str) -> None:
        say(event)
        self.stage.tell(event)

    def emit(self, record: logging.LogRecord) -> None:
        self.tell(record.getMessage())

    def wait_for_page(self, is_live: bool) -> None:
        """So that a recording is seen from its start."""
        self.stage.status = "starting", "Opening the input."
        was_read = self.stage.was_read
        if self.has_page and not was_read.wait(_LIVE_WAIT_S) and not is_live:
            say("Waiting for the page to be opened.")
            while not was_read.wait(0.2):
                pass

    def linger(self) -> None:
        """Keep the page up after the input has ended, until Ctrl-C."""
        if self.has_page:
            done = threading.Event()
            with stopping_on_signal(done.set):
                self.stage.status = "ended", "The input has ended. Ctrl-C closes the page."
                say(self.stage.status[1])
                while not done.wait(0.2):
                    pass


@dataclass(frozen=True)
class PageFlags:
    ui: Annotated[bool, Option("--ui", help="Show it on a local page.")] = False
    ui_port: Annotated[int, Option(min=0, max=65535, help="The page's port; 0 picks one.")] = 0
    browser: Annotated[bool, Option(help="Open the page in a browser.")] = True

    @contextmanager
    def open(self, speller: "Speller | None") -> Iterator[Audience]:
        from glovebench.app.ui.page.stage import Stage

        audience = Audience(stage := Stage(speller, self.ui), self.ui)
        if not self.ui:
            yield audience
            return
        import webbrowser

        from glovebench.app.ui.page.server import serving

        stage.status = "starting", "Getting ready. At its first use, a built-in model has to train."
        with serving(stage, self.ui_port) as address:
            say(f"The page is at {address}")
            if self.browser:
                threading.Thread(target=webbrowser.open, args=(address,), daemon=True).start()
            logging.getLogger("glovebench").addHandler(audience)
            try:
                yield audience
            except Exception as error:
                stage.status = "failed", reason_for(error)
                for _ in range(2):  # the first answer may have been under way
                    stage.was_read.clear()
                    if not stage.was_read.wait(_LAST_WORD_S):
                        break
                raise
            finally:
                logging.getLogger("glovebench").removeHandler(audience)


@dataclass(frozen=True)
class AudienceFlags(PageFlags):
    speak: Annotated[bool, Option("--speak", help="Say each word aloud.")] = False
    voice: Annotated[str, Option(help="The language to speak, such as en or tr.")] = "en"
    speak_to: Annotated[
        Path | None, Option(help="Speak into WAV files in this folder."), Writes(kinds.SOUNDS)
    ] = None

    @contextmanager
    def open(self, speller: "Speller | None") -> Iterator[Audience]:
        with super().open(speller) as audience, ExitStack() as stack:
            complain = cache(say)

            def report(text: str, has_failed: bool) -> None:
                audience.stage.speech = text
                if has_failed:
                    complain(text)

            @cache
            def voice() -> Callable[[str], None]:
                from glovebench.app.ui.speech import Speaker

                return stack.enter_context(closing(Speaker(self.voice, self.speak_to, report))).say

            if self.speak or (self.speak_to and not self.ui):
                audience.speak = voice()
            audience.stage.speak = lambda text: voice()(text)
            yield audience
