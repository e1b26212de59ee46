"""Says words through the system's speech engine, without holding up whoever hands them over."""

import re
import shutil
import subprocess
import threading
from collections import deque
from collections.abc import Callable
from itertools import count
from pathlib import Path

from glovebench.core.errors import InputError

_WAITING = 3  # older words are dropped, as speech far behind the signing helps nobody


def _espeak(voice: str) -> list[str]:
    command = ["espeak-ng", "-b", "1", "-v", voice, "--stdin"]
    if subprocess.run([*command, "-q"], input=b"a", capture_output=True, check=False).returncode:
        raise InputError(f"espeak-ng has no voice {voice!r}: espeak-ng --voices lists them")
    return command


def _say(voice: str) -> list[str]:
    """macOS lists a voice as `Yelda   tr_TR   # a greeting`, and takes only its name."""
    listed = subprocess.run(["say", "-v", "?"], capture_output=True, check=False).stdout.decode()
    wanted = voice.casefold().replace("-", "_")
    names = [
        name
        for name, language in re.findall(r"^(.+?)\s+(\w+_\w+)\s+#", listed, re.M)
        if wanted in (name.casefold(), language.casefold(), language.partition("_")[0])
    ]
    if not names:
        raise InputError(f"say has no voice {voice!r}: say -v '?' lists them")
    return ["say", "-v", "Samantha" if "Samantha" in names else names[0]]  # the first are jokes


class Speaker:
    """`voice` is a language, such as `en` or `tr`. With `folder`, WAV files replace the sound.

    `report` hears what is being spoken, or why not, and whether that is a failure.
    """

    def __init__(
        self, voice: str, folder: Path | None, report: Callable[[str, bool], None]
    ) -> None:
        if shutil.which("espeak-ng"):
            self._command, self._to_file = _espeak(voice), ["-w"]
        elif shutil.which("say"):
            self._command, self._to_file = _say(voice), ["--data-format=LEI16", "-o"]
        else:
            raise InputError("no speech engine was found: install espeak-ng")
        self._report = report
        self._folder = folder
        if folder:
            folder.mkdir(parents=True, exist_ok=True)
        self._texts: deque[str] = deque(maxlen=None if folder else _WAITING)
        self._changed = threading.Condition()
        self._closing = False
        self._thread = threading.Thread(target=self._speak, daemon=True)
        self._thread.start()

    def say(self, text: str) -> None:
        with self._changed:
            # Both engines take [[...]] for commands.
            self._texts.append(text.replace("[", " ").replace("_", " "))
            self._changed.notify()

    def close(self) -> None:
        """Finish what is waiting."""
        with self._changed:
            self._closing = True
            self._changed.notify()
        self._thread.join()

    def _speak(self) -> None:
        folder = self._folder
        paths = (folder / f"{number:04d}.wav" for number in count(1)) if folder else iter(())
        while True:
            with self._changed:
                self._changed.wait_for(lambda: self._texts or self._closing)
                if not self._texts:
                    return
                text = self._texts.popleft()
            path = next((each for each in paths if not each.exists()), None)
            command = self._command + ([*self._to_file, str(path.absolute())] if path else [])
            self._report("Speaking", False)
            done = subprocess.run(command, input=text.encode(), capture_output=True, check=False)
            # espeak-ng exits with 0 when it can open no sound device.
            errors = re.findall(r"^error: (.*)", done.stderr.decode(errors="replace"), re.M)
            if done.returncode or errors:
                what = f"write {path}" if path else "use a sound device"
                why = errors[-1] if errors else f"status {done.returncode}"
                self._report(f"Not spoken: {command[0]} could not {what} ({why}).", True)
            else:
                self._report(f"Speaking: saved as {path}" if path else "Speaking: done", False)
