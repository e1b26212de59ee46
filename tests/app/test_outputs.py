"""Every output of every command is guarded. The commands come from the command line itself."""

import inspect
import os
import shutil
import subprocess
from pathlib import Path
from typing import get_args

import pytest
import typer.main

from glovebench.app.cli.main import app
from glovebench.app.cli.paths import Reads, Writes, marks
from glovebench.core.store.claim import claimed
from glovebench.core.store.dataset import save_dataset
from glovebench.core.store.importing.load import load_dataset
from glovebench.sim.study import simulate_dataset
from support.commands import GLOVEBENCH, started

# Text that never names a file. Any other option must say whether it is read or written.
NO_PATHS = {
    "on",
    "format", "pattern", "rest_label", "only", "exclude", "method", "leave_out", "voice", "signer",
    "session", "letters", "search", "scheduler", "collect words", "takes", "label_column", "ignore",
    "decimal", "check", "flash port",
}  # fmt: skip


def _commands(group, prefix=()):
    for name, command in group.commands.items():
        if hasattr(command, "commands"):
            yield from _commands(command, (*prefix, name))
        else:
            yield " ".join((*prefix, name)), command


COMMANDS = dict(_commands(typer.main.get_command(app)))


def declared(command):
    return inspect.signature(COMMANDS[command].callback).parameters


def types_in(annotation):
    yield annotation if isinstance(annotation, type) else None
    for inner in get_args(annotation):
        yield from types_in(inner)


def marked(command, kind):
    return {p: marks(declared(command)[p.name], kind) for p in COMMANDS[command].params}


OUTPUTS = [
    pytest.param(command, option, writes, id=f"{command}-{option.name}-{number}")
    for command in COMMANDS
    for option, all_writes in marked(command, Writes).items()
    for number, writes in enumerate(all_writes)
]


def arguments(command, given):
    """The command with the `given` options, and something for each other that it must have."""
    words = command.split()
    for option in COMMANDS[command].params:
        if value := given.get(option, f"other-{option.name}" if option.required else None):
            words += [value] if option.param_type_name == "argument" else [option.opts[0], value]
    return words


def forced(command):
    return ["--force"] * any(option.name == "force" for option in COMMANDS[command].params)


def place(writes):
    """A value for the option, and the first path that is then written."""
    value = Path("out" + (writes.kind.suffixes or ("",))[0])
    return value, next(iter(writes.paths(value)))


def contents():
    return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}


@pytest.fixture(autouse=True)
def _in_a_scratch_folder(tmp_path, monkeypatch):
    (tmp_path / "work").mkdir()
    monkeypatch.chdir(tmp_path / "work")


@pytest.mark.parametrize("command", COMMANDS)
def test_whatever_could_name_a_file_says_whether_it_is_read_or_written(command):
    reads, writes = marked(command, Reads), marked(command, Writes)
    undeclared = [
        option.name
        for option in COMMANDS[command].params
        if {Path, str} & set(types_in(declared(command)[option.name].annotation))
        and not (reads[option] or writes[option])
        and not {option.name, f"{command} {option.name}"} & NO_PATHS
    ]
    assert undeclared == []
    assert len(OUTPUTS) >= 28


@pytest.mark.parametrize(("command", "option", "writes"), OUTPUTS)
def test_no_output_replaces_any_input_even_by_force(cli, command, option, writes):
    value, path = place(writes)
    precious = path / f"a{(writes.kind.gains or ['.csv'])[0]}" if writes.kind.is_folder else path
    precious.parent.mkdir(exist_ok=True)
    precious.write_text("# years of work")
    Path("link.toml").symlink_to(precious)
    before = contents()
    sources = [each for each, reads in marked(command, Reads).items() if reads]
    assert sources or command == "demo"
    for source in sources:
        name = "vocabulary=link.toml" if source.name == "vary" else "link.toml"
        result = cli(*arguments(command, {option: value, source: name}), *forced(command))
        result.assert_refused(str(path), "input")
        assert contents() == before


@pytest.mark.parametrize(("command", "option", "writes"), OUTPUTS)
def test_no_output_replaces_a_strangers_file_unasked(cli, command, option, writes):
    value, path = place(writes)
    path.parent.mkdir(exist_ok=True)
    path.write_text("years of work")
    before = contents()
    cli(*arguments(command, {option: value})).assert_refused(str(path))
    assert contents() == before


@pytest.mark.parametrize(("command", "option", "writes"), OUTPUTS)
def test_an_output_that_cannot_be_written_is_refused_before_any_input_is_opened(
    cli, command, option, writes
):
    Path("file").write_text("not a folder")
    cli(*arguments(command, {option: "file" / place(writes)[0]})).assert_refused("file/out")


@pytest.mark.parametrize(("command", "option", "writes"), OUTPUTS)
def test_no_output_has_two_writers(cli, another_writer, command, option, writes):
    value, path = place(writes)
    with another_writer(path):
        result = cli(*arguments(command, {option: value}), *forced(command))
    result.assert_refused(str(path), "another glovebench")
    assert os.listdir() == []  # noqa: PTH208


@pytest.fixture
def takes():
    save_dataset(simulate_dataset(signers=2, words=["ev", "su"], repetitions=1), "takes")
    return Path("takes")


@pytest.mark.parametrize(
    ("line", "phrase"),
    [
        ("sweep --dataset takes --csv takes/index.csv --force", "also an input"),
        ("sweep --csv takes/index.csv --force", "not a sweep's table"),
        ("sweep --dataset takes --csv takes/new.csv", "read back"),
        ("train takes --pattern {label}.xy -o takes/new.xy", "read back"),
        ("simulate sim://?dataset=takes -o takes/new.mcap", "read back"),
        ("collect sim://?dataset=takes -o takes/more --words ev", "read back"),
        ("letters train takes -o takes/me.model", "me-loss.png would be read back"),
        ("import takes/signer-0 -o takes --force", "holds the input"),
        ("import takes -o takes/signer-0 --force", "holds the input"),
        ("simulate sim://?scenario=s.toml -o v.toml --force", "also an input"),
        ("simulate --scenario s.toml -o ./takes/../v.toml --force", "also an input"),
        ("fit sim:// -o twin.png", "two outputs"),
        ("fit sim:// -o twin.toml --plot twin.gif", "must end in .png"),
        ("bench sim:// --record same --junit same", "two outputs"),
        ("bench sim:// --junit v.toml --force", "not a JUnit file"),
        ("conform sim:// --junit /dev/null", "no ordinary file"),
    ],
)
def test_an_indirect_way_to_lose_a_file_is_refused(cli, takes, line, phrase):
    next(each for each in takes.iterdir() if each.is_dir()).rename(takes / "signer-0")
    Path("s.toml").write_text('vocabulary = "v.toml"')
    Path("v.toml").write_text("[words]")
    before = contents()
    cli(*line.split()).assert_refused(phrase)
    assert contents() == before


def test_a_dataset_inside_its_source_is_never_read_back(cli, takes):
    count = len(load_dataset(takes).takes)
    for _ in range(3):
        (counts,) = cli("import", takes, "-o", takes / "copy", "--force", "--json").objects
        assert counts["takes"] == count
    assert len(load_dataset(takes).takes) == len(load_dataset(takes / "copy").takes) == count


def test_that_dataset_is_read_once_its_source_has_gone(cli):
    Path("logs").mkdir()
    Path("logs/yes-1.csv").write_text("a,b\n1,2\n3,4\n")
    cli("import", "logs", "-o", "logs/takes")
    Path("logs/yes-1.csv").unlink()
    assert load_dataset("logs").labels == ("yes",)


def test_reports_tables_and_junit_replace_their_own_kind(cli, takes):
    Path("j.xml").touch()
    for _ in range(2):
        assert cli("bench", "sim://", "--junit", "j.xml", "--report", "r.html").status == 0
        line = "sweep --dataset takes --seeds 1 --sentences 1 --csv t.csv --report takes/r.html"
        assert cli(*line.split()).status == 0
    assert sorted(map(str, Path().iterdir())) == ["j.xml", "r.html", "t.csv", "takes"]


def test_a_link_to_an_output_is_written_through(cli):
    Path("latest.xml").symlink_to("run1.xml")
    cli("bench", "sim://", "--junit", "latest.xml")
    assert Path("latest.xml").is_symlink()
    assert "testcase" in Path("run1.xml").read_text()


def test_of_two_collects_one_is_refused_and_the_folder_stays_whole(cli):
    line = ["collect", "sim://", "-o", "takes", "--words", "ev,su", "--takes"]
    with started(*line, 5000) as first:
        first.stdout.readline()
        cli(*line, 15).assert_refused("another glovebench")
    warnings = []
    assert load_dataset("takes", warn=warnings.append).takes
    assert warnings == []


def test_a_killed_import_is_cleared_up_by_the_next_writer_there(cli, takes):
    for number in range(400):
        shutil.copy(next(takes.rglob("0*.csv")), takes / f"ev-{number}.csv")
    with started("import", takes, "-o", "first") as process:
        while not list(Path().glob(".*partial")):
            assert process.poll() is None
    assert not Path("first").exists()
    with claimed("second"):
        pass
    assert list(Path().iterdir()) == [takes]


def test_takes_that_were_added_to_that_dataset_are_read_and_kept(cli):
    Path("logs").mkdir()
    Path("logs/yes-1.csv").write_text("a,b\n1,2\n3,4\n")
    cli("import", "logs", "-o", "logs/takes")
    shutil.copytree("logs/takes/_/yes", "logs/takes/_/no")
    assert len(load_dataset("logs").takes) == 2
    cli("import", "logs", "-o", "logs/takes", "--force").assert_refused("holds the input")


def test_a_log_that_cannot_be_recorded_leaves_the_old_capture(cli):
    Path("log.csv").write_text("1,2\n" * 50)
    Path("c.mcap").write_text("yesterday")
    cli("record", "log.csv", "-o", "c.mcap", "--force").assert_refused("--speed")
    assert Path("c.mcap").read_text() == "yesterday"


def test_a_full_disk_under_unbuffered_results_is_no_success():
    Path("log.csv").write_text("1,2\n" * 5000)
    line = f"ulimit -f 1; PYTHONUNBUFFERED=1 {GLOVEBENCH} decode log.csv > out.csv"
    assert subprocess.run(["bash", "-c", line], capture_output=True).returncode not in (0, 1)
