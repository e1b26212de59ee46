"""Recording and recognising over real links, against `serve` in another process."""

import json
import os
import resource
import signal
import socket
import subprocess
import threading
import time
import tty
import wave
from dataclasses import replace

import pytest

from glovebench.core.data import Chunk, LinkDown, LinkUp, bytes_of
from glovebench.core.store.capture import CaptureReader
from glovebench.hil.sources.address import connect, open_glove
from support.commands import GLOVEBENCH, served, started
from support.flaky import disconnect_trial


def words(objects):
    return [(each["word"], each["start"], each["end"], each["confidence"]) for each in objects]


@pytest.mark.parametrize("seed", [0, 1])
def test_frames_return_after_each_disconnect_and_no_word_spans_it(model, seed):
    waits_s, heard, breaks_s = disconnect_trial(model, 6, seed)
    assert len(waits_s) == 6
    assert len(heard) > 3
    assert not [w for w in heard for at in breaks_s if w.start_s + 1e-6 < at <= w.end_s]


def test_what_is_written_while_the_link_is_down_is_sent_on_its_return():
    with socket.create_server(("127.0.0.1", 0)) as server:
        port = server.getsockname()[1]
        source = connect(f"socket://127.0.0.1:{port}").source
        server.accept()[0].close()
    while not any(isinstance(each, LinkDown) for each in source.read(source.now_s + 1)):
        pass
    source.write(0, b"later")
    with socket.create_server(("127.0.0.1", port)) as server, server.accept()[0] as client:
        assert client.recv(9) == b"later"
        assert isinstance(source.read(source.now_s + 1)[0], LinkUp)
        source.close()


def test_a_backlog_is_caught_up_in_one_read():
    with served("--pty", "--speed", 5) as port, open_glove(port) as glove:
        glove.read(0.3)
        time.sleep(1)
        asked_s = glove.source.now_s
        assert glove.source.read(asked_s + 1)[-1].arrival_s > asked_s - 0.5


@pytest.mark.parametrize(
    "wire", ["board.links=2", "board.format=csv&board.header=false&fault=reset@9"]
)
def test_a_recorded_run_replays_to_exactly_its_words(cli, tmp_path, wire):
    run = ["run", "--model", "builtin", "--json", "--rate", 36]  # as the glove is sped up
    with started("serve", f"sim://?seed=5&{wire}", "--port", 0, "--speed", 8) as server:
        ports = [server.stdout.readline().strip() for _ in range(1 + ("links" in wire))]
        left = ["--left", ports[1]] if ports[1:] else []
        live = cli(*run, ports[0], *left, "--seconds", 5, "--record", tmp_path / "c.mcap")
    assert len(live.objects) > 1
    assert words(cli(*run, tmp_path / "c.mcap").objects) == words(live.objects)


def test_ctrl_c_ends_a_run_cleanly_with_a_whole_capture(cli, model, tmp_path):
    with served("--pty", "--speed", 4) as port:
        arguments = ["run", port, "--model", "builtin", "--json", "--record", tmp_path / "c.mcap"]
        with started(*arguments, stderr=subprocess.PIPE) as run:
            lines = [run.stdout.readline()]
            run.send_signal(signal.SIGINT)
            lines += run.stdout.readlines()
            assert (run.wait(), run.stderr.read()) == (0, "")
    replayed = cli("run", tmp_path / "c.mcap", "--model", "builtin", "--json")
    assert words(replayed.objects) == words(map(json.loads, lines))


def test_the_user_is_told_when_a_hand_drops_out_and_returns(cli):
    address = "sim://?board.links=2&fault=silent-port:left@3+4"
    notices = cli("run", address, "--model", "builtin", "--seconds", 12).err.splitlines()
    assert [line for line in notices if "synthetic" not in line] == [
        "No words without the left hand, which dropped out at 3.0 s.",
        "All channels are back at 7.0 s.",
    ]


@pytest.mark.needs("espeak-ng")
@pytest.mark.parametrize("voice", ["tr", "en"])
def test_each_word_is_spoken_by_the_real_engine(cli, tmp_path, voice):
    cli(
        "run",
        "sim://?words=ev,gitmek",
        "--model",
        "builtin",
        "--speak-to",
        tmp_path,
        "--voice",
        voice,
    )
    with (
        wave.open(str(tmp_path / "0001.wav")) as short,
        wave.open(str(tmp_path / "0002.wav")) as long,
    ):
        assert 0.2 * short.getframerate() < short.getnframes() < long.getnframes()
        assert max(short.readframes(10**6)) > 100


def test_kill_9_while_recording_loses_under_a_second(tmp_path):
    path = tmp_path / "c.mcap"
    with (
        served("--pty") as port,
        started("record", port, "-o", path, stderr=subprocess.PIPE) as recorder,
    ):
        recorder.stderr.readline()
        time.sleep(2.5)
    chunks = [each for each in CaptureReader(path).records() if isinstance(each, Chunk)]
    assert chunks[-1].arrival_s > 1.5
    assert bytes_of(connect("sim://").source.read(5), 0).startswith(bytes_of(chunks, 0))


def test_a_full_disk_is_one_line_and_keeps_what_was_written(cli, tmp_path):
    done = subprocess.run(
        [GLOVEBENCH, "record", "sim://", "--seconds", "60", "-o", tmp_path / "c.mcap"],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (50_000, 50_000)),
        capture_output=True,
        text=True,
        check=False,
    )
    assert done.returncode == 2
    assert done.stderr.splitlines()[1:] == [f"glovebench: {tmp_path / 'c.mcap'}: File too large"]
    assert len(cli("decode", tmp_path / "c.mcap").out.splitlines()) > 300


def test_a_paced_replay_takes_its_time_and_gives_the_same_frames(cli, tmp_path):
    cli("simulate", "--seconds", 2, "-o", tmp_path / "c.mcap")
    start = time.monotonic()
    paced = cli("decode", tmp_path / "c.mcap", "--speed", 4).out
    assert time.monotonic() - start > 0.45
    assert paced == cli("decode", tmp_path / "c.mcap").out


def test_the_monitor_shows_bars_rate_and_loss(cli):
    screen = cli(
        "monitor", "sim://?link.loss=0.2&board.hands=left", "--seconds", 20, "--speed", 0
    ).out
    assert "left.flex_thumb" in screen
    assert "█" in screen
    assert float(screen.partition("lost ")[2].partition("%")[0]) == pytest.approx(20, abs=4)
    assert float(screen.split()[0]) == pytest.approx(0.8 * 36, rel=0.15)


@pytest.mark.parametrize(("is_assumed", "rate_hz"), [(True, 36), (False, 50)])
def test_a_model_of_takes_without_times_goes_on_counting_rows(model, is_assumed, rate_hz):
    with open_glove("sim://?board.format=csv&board.rate_hz=50&words=ev") as glove:
        glove.listen(replace(model, rate_is_assumed=is_assumed))
        assert glove.feed.receiver.rate_hz == rate_hz


def test_arrival_times_hold_whether_the_caller_waits_or_works():
    master, slave = os.openpty()
    tty.setraw(slave)
    source = connect(os.ttyname(slave)).source
    for is_waiting in True, False, True, False:
        sent_s = []
        timer = threading.Timer(
            0.05, lambda sent_s=sent_s: (sent_s.append(source.now_s), os.write(master, b"1\n"))
        )
        timer.start()
        time.sleep(0 if is_waiting else 0.6)
        while not (events := source.read(source.now_s + 1)):
            pass
        assert [each.data for each in events] == [b"1\n"]
        assert events[0].arrival_s - sent_s[0] < 0.3
    source.close()
    os.close(master)
    os.close(slave)
