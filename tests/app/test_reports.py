"""Every report, in a browser."""

import base64
import re
import shlex
from collections import Counter
from dataclasses import replace
from datetime import date
from xml.etree import ElementTree

import numpy as np
import pytest

from glovebench.app.library import Evaluation
from glovebench.app.ui.report.timeline import _outline
from glovebench.core.data import Frames, Layout
from glovebench.core.store.dataset import save_dataset
from glovebench.sim.study import simulate_dataset
from support.commands import served

HOSTILE = {"ben": "<script>alert(1)</script>", "ev": "=1+1", "su": "$\\frac{$ 한"}


def opened(page, path):
    """The page's text, and that of its plots, once all of them have drawn."""
    page.goto(path.as_uri())
    assert page.evaluate("[...document.images].every(image => image.naturalWidth > 100)")
    assert page.locator("script").count() == 0
    plots = [
        base64.b64decode(each.get_attribute("src").split(",")[1])
        for each in page.locator("img").all()
    ]
    drawn = [text for plot in plots for text in ElementTree.fromstring(plot).itertext()]
    assert page.locator("figure").count() == page.locator("figcaption:not(:empty)").count()
    assert len(plots) == page.locator(".key:has(i)").count()
    assert abs(date.fromisoformat(page.inner_text("time")[:10]) - date.today()).days <= 1
    assert page.locator("#verdict").bounding_box()["y"] < 50
    page.set_viewport_size({"width": 390, "height": 720})
    page.reload()
    assert page.evaluate("document.documentElement.scrollWidth") <= 390
    assert page.evaluate("[...document.images].every(i => i.width > 0.95 * i.naturalWidth)")
    return page.inner_text("body") + "\n".join(drawn)


@pytest.mark.parametrize(
    ("arguments", "phrases"),
    [
        (
            ["demo", "--sentences", 3],
            ["Synthetic", "boundaries", "right hand", "latency (ms)"],
        ),
        (["conform", "sim://?fault=inverted"], ["Failed 2 of", "R25 sign", "Fix:", "a5 5a"]),
        (
            ["bench", "sim://", "--model", "builtin", "--sentences", 2],
            ["word-error", "heard", "arrivals"],
        ),
        (["bench", "sim://", "--record", "c.mcap"], ["5 passed", "stream time", "The whole run"]),
        (
            ["fit", "sim://?fault=stall@5", "-o", "twin.toml"],
            ["noise of right.flex_thumb", "Left out"],
        ),
        (
            ["sweep", "--search", "link.loss=0:0.9", "--seeds", 1],
            ["Word error passes", "Robustness"],
        ),
    ],
)
def test_a_report_stands_alone_and_shows_its_command(
    cli, page, model, tmp_path, monkeypatch, arguments, phrases
):
    monkeypatch.setattr("glovebench.hil.builtin.train_on_simulated", lambda seed: model)
    monkeypatch.chdir(tmp_path)
    cli(*arguments, "--report", "r.html")
    text = opened(page, tmp_path / "r.html")
    for phrase in [*phrases, f"glovebench {arguments[0]} ", "--report r.html"]:
        assert phrase in text
    (tmp_path / "r.html").unlink()
    if arguments[0] in ("bench", "fit"):  # which leave other files behind
        assert cli(*shlex.split(page.inner_text("pre"))[1:]).status == 0
        assert (tmp_path / "r.html").exists()


def test_labels_and_channel_names_stay_text_in_pages_and_csv(cli, page, tmp_path):
    plain = simulate_dataset(signers=2, words=list(HOSTILE), repetitions=2)
    layout = Layout.named(["=2+2", "<b>bold</b>", *plain.layout.names[2:]])
    recordings = [
        replace(
            each,
            frames=replace(each.frames, layout=layout),
            spans=tuple(replace(span, label=HOSTILE[span.label]) for span in each.spans),
        )
        for each in plain.recordings
    ]
    save_dataset(replace(plain, layout=layout, recordings=tuple(recordings)), tmp_path / "d")
    cli("evaluate", tmp_path / "d", "--report", tmp_path / "e.html")
    text = opened(page, tmp_path / "e.html")
    assert all(label in text for label in HOSTILE.values())

    take = next((tmp_path / "d").rglob("0*.csv"))
    assert cli("decode", take).out.startswith("time_s,'=2+2,<b>bold</b>,")
    cli(
        "sweep",
        "--dataset",
        tmp_path / "d",
        "--vary",
        "without==2+2,<b>bold</b>",
        "--seeds",
        1,
        "--csv",
        tmp_path / "s.csv",
        "--report",
        tmp_path / "s.html",
    )
    assert "without=<b>bold</b>" in opened(page, tmp_path / "s.html")
    assert page.locator("b").count() == 0
    assert "\n'=2+2," in (tmp_path / "s.csv").read_text()


def test_a_served_gloves_report_shows_when_it_failed(cli, page, tmp_path):
    with served("sim://?fault=reset@6", "--pty", "--speed", 4) as port:
        assert cli("bench", port, "--seconds", 12, "--report", tmp_path / "r.html").status == 1
    text = opened(page, tmp_path / "r.html")
    assert "The whole run" in text
    assert "no frames" in text
    assert re.search(r"resets\n.*\n.*\n+at: [0-9.]+ s\n+Fix:", text.replace("\n\n", "\n"))


def test_signed_stands_beside_heard_with_the_time_of_each_mistake(cli, page, tmp_path):
    source = "sim://?words=ben,ev,su&words=anne,iyi&fault=disconnect@1.6+1.6"
    bench = "bench", source, "--model", "builtin", "--json", "--report", tmp_path / "r.html"
    failed = {e["check"]: e["at_s"] for e in cli(*bench).objects if e["status"] == "fail"}
    assert failed["resets"] == [pytest.approx(1.6, abs=0.1)]
    assert 1.6 < failed["word-error"][0] < 3.2
    assert re.search(r"\d\.\d\tev\t\(none\)\tfail", opened(page, tmp_path / "r.html"))
    assert page.locator(".failure").first.bounding_box()["y"] < 300


@pytest.mark.parametrize("bins", [10, 1000])
def test_no_line_is_drawn_across_a_gap(bins):
    time_s = np.r_[np.arange(0, 5, 0.02), np.arange(8, 10, 0.02)]
    frames = Frames.unbroken(Layout.named("a"), time_s, np.sin(time_s)[:, None])
    drawn_s, values = _outline(frames, [0], bins)
    assert np.nanmax(np.diff(drawn_s)) < 1
    assert np.nanmax(values) == pytest.approx(1, abs=1e-3)


def test_every_sign_is_listed_worst_first_and_only_mistaken_ones_are_confused(page, tmp_path):
    pairs = Counter({(f"s{n}", f"s{n}"): 6 for n in range(40)})
    pairs |= {("lost", f"s{n}"): 1 for n in range(6)} | {("s9", "s8"): 2}
    result = Evaluation(
        "signer", 2, "default", pairs=pairs, right_by_group=[240], takes_by_group=[248]
    )
    assert "lost 0/6, s9 6/8, s0 6/6" in str(result)
    result.save_report(tmp_path / "r.html")
    assert "the 9 signs that took part in a mistake" in opened(page, tmp_path / "r.html")
    assert "lost: 0 of 6 right" in page.inner_text(".failure")
    assert page.locator("td:first-child").all_inner_texts()[:2] == ["lost", "s9"]
    assert page.locator("tr").count() == 1 + 41


def test_a_sweep_that_fails_its_baseline_says_so(cli, page, model, tmp_path):
    grid = "--vary", "board.adc_bits=10", "--vary", "flex.drift=0:0.008:9", "--seeds", 1
    grid += "--sentences", 1, "--jobs", 1
    cli("sweep", *grid, "-o", tmp_path / "base")
    worse = "sim://?link.loss=0.9", "--baseline", tmp_path / "base", "--report", tmp_path / "r.html"
    assert cli("sweep", *grid, *worse).status == 1
    assert "Crosses are the baseline" in opened(page, tmp_path / "r.html")
    assert page.inner_text("#verdict") == "Failed at 9 of 9 points"
    for key in page.locator(".key").all():
        colours = [each.get_attribute("style") for each in key.locator("i").all()]
        assert len(set(colours)) == len(colours)
