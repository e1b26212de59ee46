"""Running the `glovebench` command."""

import json
import subprocess
import sys
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

GLOVEBENCH = str(Path(sys.executable).with_name("glovebench"))


@dataclass
class Result:
    status: int
    out: str
    err: str

    @property
    def objects(self):
        assert self.status in (0, 1), self.err
        return [json.loads(line) for line in self.out.splitlines()]

    def assert_refused(self, *phrases):
        assert self.status == 2
        (line,) = self.err.splitlines()
        for phrase in phrases:
            assert phrase in line


@contextmanager
def started(*arguments, **keywords):
    """The command in a process of its own, which is killed at the end of the block."""
    command = [GLOVEBENCH, *map(str, arguments)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, **keywords) as process:
        try:
            yield process
        finally:
            process.kill()


@contextmanager
def served(*arguments):
    """The address of `glovebench serve`."""
    with started("serve", *arguments) as process:
        yield process.stdout.readline().strip()
