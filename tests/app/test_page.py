"""The live page, in a browser."""

import json
import os
import re
import signal
import subprocess
import time
import urllib.error
import urllib.request
from contextlib import contextmanager
from dataclasses import replace

import numpy as np
import pytest
from playwright.sync_api import expect

from glovebench.app.ui.scales import Scales
from glovebench.app.ui.speech import Speaker
from glovebench.core.data import Frames, Layout
from glovebench.core.errors import InputError
from glovebench.core.store.model import save_model
from support.commands import started
from support.videos import spelling_video

DESKTOP, PHONE, ZOOMED = (1280, 720), (390, 720), (640, 360)
expect.set_options(timeout=60_000)


@contextmanager
def on_page(page, *arguments, until="ended", **keywords):
    with started(*arguments, "--ui", "--no-browser", stderr=subprocess.PIPE, **keywords) as process:
        page.goto(process.stderr.readline().split()[-1])
        expect(page.locator("#notice")).to_contain_text(until, timeout=180_000)
        yield process


def closed(process):
    """Its results, after one Ctrl-C."""
    process.send_signal(signal.SIGINT)
    assert process.wait(10) == 0
    return [json.loads(line) for line in process.stdout]


def assert_all_is_in_view(page):
    for width, height in DESKTOP, PHONE, ZOOMED:
        page.set_viewport_size({"width": width, "height": height})
        for each in page.locator("#notice, #current, #sentence, #actions button, #speech").all():
            box = each.bounding_box()
            assert 0 <= box["x"] <= box["x"] + box["width"] <= width
            assert 0 <= box["y"] <= box["y"] + box["height"] <= height
        assert page.locator("#input").bounding_box()["height"] > 200


@pytest.mark.needs("espeak-ng")
def test_two_videos_are_corrected_by_mouse_and_keyboard(page, pictures, tmp_path):
    videos = [
        spelling_video(tmp_path / f"{text}.avi", pictures / "hand1", text)
        for text in ("BIL", "FLY")
    ]
    with on_page(
        page, "spell", *videos, "--speed", 0, "--json", "--speak-to", tmp_path / "said"
    ) as process:
        sentence = page.locator("#sentence")
        expect(sentence).to_have_text("BILLspelled BIL FLY")
        assert page.evaluate("view.getContext('2d').getImageData(9, 9, 1, 1).data[3]") == 255
        assert_all_is_in_view(page)
        sentence.locator("ruby").click()
        expect(page.locator("#suggestions button").first).to_have_text("1 BIL")
        page.keyboard.press("1")
        expect(sentence).to_have_text("BIL FLY")
        page.keyboard.press("Delete")
        expect(sentence).to_have_text("")
        page.keyboard.press("Backspace")
        expect(sentence).to_have_text("BIL FLY")
        page.get_by_role("button", name="Speak").click()
        expect(page.locator("#speech")).to_contain_text("saved as")
        page.get_by_role("button", name="FLYING").click()
        expect(sentence).to_contain_text("FLYING")
        page.once("dialog", lambda dialog: dialog.accept("FLIES"))
        page.keyboard.press("t")
        expect(sentence).to_contain_text("FLIES")
        with pytest.raises(urllib.error.HTTPError, match="404"):
            urllib.request.urlopen(page.url.rsplit("/", 2)[0] + "/state")
        results = closed(process)
    assert (tmp_path / "said/0001.wav").stat().st_size > 10_000
    assert [each["text"] for each in results[:3]] == ["BILL", "FLY", "BIL"]
    assert list({each["file"]: each["text"] for each in results}.values()) == ["BIL", "FLIES"]
    assert [each.get("corrected", False) for each in results[:3]] == [False, False, True]


def test_a_long_sentence_stays_text_and_moves_no_button(page, model, tmp_path):
    hostile = "<img src=x onerror=document.title=1>"
    labels = tuple(hostile if label == "ev" else label for label in model.labels)
    save_model(replace(model, labels=labels), tmp_path / "m")
    source = "sim://?words=" + ",".join(["ben", "ev"] * 20)
    with on_page(page, "run", source, "--model", tmp_path / "m", "--speed", 0):
        expect(page.locator("#sentence")).to_contain_text(f"ben {hostile} ben")
        expect(page.locator("#likeliest")).to_contain_text(f"Likeliest: {hostile}")
        expect(page.locator("#panels .key span")).to_have_count(34)
        expect(page.locator("#synthetic")).to_be_visible()
        expect(page.locator("img")).to_have_count(0)
        assert_all_is_in_view(page)
        page.set_viewport_size({"width": PHONE[0], "height": PHONE[1]})
        before = page.get_by_role("button", name="Speak").bounding_box()
        page.keyboard.press("ArrowLeft")
        expect(page.locator("#suggestions button").first).to_have_text("1 ben")
        page.keyboard.press("Delete")
        expect(page.locator("#suggestions button")).to_have_count(0)
        assert page.get_by_role("button", name="Speak").bounding_box() == before


def test_a_dropout_is_marked_in_the_sentence_and_in_the_result(page):
    source = "sim://?spell=hello+world+again&fault=disconnect@3+5"
    with on_page(page, "spell", source, "--speed", 0, "--json") as process:
        expect(page.locator("#sentence")).to_have_text("HELL [gap] AGAIN")
        expect(page.locator("#events")).to_contain_text("The link is down")
        (result,) = closed(process)
    assert result["gaps"] == [[pytest.approx(3, abs=0.1), pytest.approx(8, abs=0.1)]]


def test_input_waits_for_the_page_and_one_ctrl_c_ends_it_while_the_link_is_down(page):
    arguments = "spell", "sim://?spell=hello+world+again&fault=disconnect@1+60", "--json"
    with started(*arguments, "--ui", "--no-browser", stderr=subprocess.PIPE) as process:
        address = process.stderr.readline().split()[-1]
        assert "Waiting for the page" in process.stderr.readline()
        page.goto(address)
        expect(page.locator("#notice")).to_contain_text("The link is down")
        assert len(closed(process)) == 1
        assert "has ended" not in process.stderr.read()


def test_the_monitor_names_the_hand_that_is_dead(page):
    source = "sim://?board.links=2&fault=disconnect:left@1+60"
    with on_page(page, "monitor", source, "--speed", 0, "--seconds", 4):
        expect(page.locator("#notice")).to_contain_text("left hand's link is down")
        expect(page.locator("#notice")).to_contain_text("No readings from the left hand")
        expect(page.locator("#health")).to_contain_text("frames/s")
        expect(page.locator("#output")).to_be_hidden()
        titles = page.locator("#panels h2").all_inner_texts()
        assert [("no readings" in each, each.startswith("left")) for each in titles] == [
            *[(False, False)] * 4, *[(True, True)] * 4
        ]  # fmt: skip
        newest = (
            "c => c.getContext('2d').getImageData(c.width - 20, 0, 20, c.height).data.some(Boolean)"
        )
        drawn = [each.evaluate(newest) for each in page.locator("#panels canvas").all()]
        assert drawn == [True] * 4 + [False] * 4


def test_an_error_is_shown_with_its_cause(page, model, tmp_path):
    (tmp_path / "log.csv").write_text("a,b\n" + "1,2\n" * 99)
    with on_page(
        page, "run", tmp_path / "log.csv", "--model", "builtin", until="stopped"
    ) as process:
        assert process.wait() == 2
        time.sleep(0.3)
        expect(page.locator("#notice")).to_contain_text("the model does not fit")


@pytest.mark.needs("espeak-ng")
@pytest.mark.parametrize(
    ("devices", "said"),
    [("pcm.default { type null }", "Speaking: done"), ("", "could not use a sound device")],
)
def test_speak_says_what_became_of_it(page, model, tmp_path, devices, said):
    (tmp_path / "sound").write_text(devices)
    env = os.environ | {"ALSA_CONFIG_PATH": str(tmp_path / "sound"), "PULSE_SERVER": "unix:none"}
    with on_page(page, "run", "sim://?words=su", "--model", "builtin", "--speed", 0, env=env):
        page.get_by_role("button", name="Speak").focus()
        page.keyboard.press("Enter")
        expect(page.locator("#speech")).to_contain_text(said)


def test_say_is_given_a_voice_of_the_language(tmp_path, monkeypatch):
    voices = 'echo "Bad News  en_US  # Hi"; echo "Yelda  tr_TR  # Selam"'
    script = f'if [ "$2" = "?" ]; then {voices}; else echo "$@" > {tmp_path}/asked; fi'
    (tmp_path / "say").write_text(f"#!/bin/sh\n{script}\n")
    (tmp_path / "say").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    speaker = Speaker("tr", None, print)
    speaker.say("su")
    speaker.close()
    assert (tmp_path / "asked").read_text() == "-v Yelda\n"
    with pytest.raises(InputError, match="no voice 'ko'"):
        Speaker("ko", None, print)


def test_a_hand_at_rest_hardly_moves_on_its_scales():
    layout = Layout.named(["ax", "gx", "flex1", "ch4"])
    rows = np.random.default_rng(0).normal([0, 0, 512, 0], [0.002, 30, 3, 1], (400, 4))
    scales, frames = Scales(layout), Frames.at_rate(layout, 50, rows)
    for first in range(0, 400, 2):
        scales.see(frames[first : first + 2])
    assert (np.ptp(rows, axis=0) < 0.2 * np.ptp(scales.ends(), axis=0)).all()


@pytest.mark.parametrize(("clock", "lost"), [("&board.time_column=time_ms", "1"), ("", "unknown")])
def test_a_text_gloves_losses_are_counted_or_said_to_be_unknown(cli, clock, lost):
    source = f"sim://?board.format=csv&board.hands=right&link.loss=0.15&link.loss_run=1{clock}"
    assert re.search(
        rf"lost {lost}(\d\.| )", cli("monitor", source, "--seconds", 30, "--speed", 0).out
    )


def test_a_hand_that_drops_out_is_a_gap_in_the_result(cli):
    source = "sim://?spell=cat+hello&fault=i2c-hang:right@3+2&board.links=2"
    (result,) = cli("spell", source, "--json").objects
    assert result["gaps"] == [[pytest.approx(3, abs=0.2), pytest.approx(5, abs=0.2)]]
    assert result["synthetic"]
