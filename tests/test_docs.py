"""The examples in the README and the manual run as written."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from glovebench.core.store.layout import load_layout
from glovebench.firmware.emulator.wiring import load_wiring
from glovebench.sim.body.vocabulary import load_vocabulary
from glovebench.sim.scenario import load_scenario

ROOT = Path(__file__).parents[1]
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md"), ROOT / "firmware/PROTOCOL.md"])
TOML_READERS = {
    "sources.md": load_layout,
    "sketches.md": load_wiring,
    "simulator.md": load_vocabulary,
    "scenario.md": load_scenario,
}


def blocks(language):
    return [
        pytest.param(page, code, id=f"{page.stem}-{number}")
        for page in PAGES
        for number, code in enumerate(
            re.findall(rf"```{language}\n(.*?)```", page.read_text("utf-8"), re.S)
        )
        if "python3 -m venv" not in code  # those two lines are how these tests come to be running
    ]


def run(command, folder):
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    done = subprocess.run(
        command, cwd=folder, env=os.environ | {"PATH": path}, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stdout + done.stderr


@pytest.mark.needs("avr-gcc")
@pytest.mark.parametrize(("page", "code"), blocks("sh"))
def test_a_shell_example_succeeds(page, code, tmp_path):
    if re.search(r"(?<!/)examples/", code):
        (tmp_path / "examples").symlink_to(ROOT / "examples")
    run(["bash", "-e", "-c", code], tmp_path)


@pytest.mark.parametrize(("page", "code"), blocks("python"))
def test_a_python_example_succeeds(page, code, tmp_path):
    (tmp_path / "test_example.py").write_text(code, encoding="utf-8")
    run([sys.executable, *["-m", "pytest"] * ("def test_" in code), "test_example.py"], tmp_path)


@pytest.mark.parametrize(("page", "code"), blocks("toml"))
def test_a_toml_example_is_accepted(page, code, tmp_path):
    (tmp_path / "example.toml").write_text(code, encoding="utf-8")
    assert TOML_READERS[page.name](str(tmp_path / "example.toml"))


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        path = page.parent / target if target else page
        assert path.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", path.read_text("utf-8"), re.M)
            assert anchor in [
                re.sub(r"[^\w -]", "", each).lower().replace(" ", "-") for each in headings
            ]
