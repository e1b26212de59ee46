"""Each of bench's checks, on a glove and a recogniser that do exactly as told."""

from functools import partial
from types import SimpleNamespace

import pytest

from glovebench.core.data import Chunk, End, GloveSpec, LinkDown, LinkUp, Span, Truth
from glovebench.core.errors import InputError
from glovebench.core.formats.table import StreamOptions
from glovebench.core.recognise.contract import Word
from glovebench.hil.guided.bench import bench_signing, bench_unattended
from glovebench.hil.guided.limits import Limits
from glovebench.hil.sources.address import open_glove
from support.gloves import live
from support.streams import random_counts, sample_frames

recorded = partial(live, is_fixed=True)


class Events:
    def __init__(self, events, links=1):
        self.now_s, self._events = 0.0, sorted(events, key=lambda each: each.arrival_s)
        self.links = links

    def read(self, until_s):
        due = [each for each in self._events if each.arrival_s <= until_s]
        del self._events[: len(due)]
        self.now_s = due[-1].arrival_s if due and isinstance(due[-1], End) else until_s
        return due


def text(rows=range(1000), late_s=lambda row: 0, link=0, clock=True):
    """Lines at 100 Hz."""
    head = Chunk(link, 0.0, b"time_ms," * clock + b"a,b\n")
    lines = ((n, f"{10 * n}," * clock + f"{n % 7},{n % 5}\n") for n in rows)
    return [head, *(Chunk(link, n / 100 + late_s(n), line.encode()) for n, line in lines)]


def verdicts(run):
    return {each.code: (each.status, each.message) for each in run.findings}


def unattended(events, end_s=10.0, rate_hz=None, seconds=None, links=1, **limits):
    glove = recorded(Events([*events, End(end_s)], links), StreamOptions(rate_hz=rate_hz))
    return verdicts(bench_unattended(glove, Limits(**limits), seconds))


def test_the_default_limits_are_the_manuals():
    assert Limits() == Limits(0.1, 0.5, 0.01, 0.05, 0.05, 0.06)


def test_a_flawless_glove_passes_what_can_be_checked():
    assert unattended(text(), rate_hz=100) == {
        "rate": ("pass", "0.00% off"),
        "loss": ("pass", "0.00%"),
        "jitter": ("pass", "0.000 s"),
        "resets": ("pass", "0 resets or disconnects"),
        "skew": ("skip", "there are not two hands to compare"),
    }


@pytest.mark.parametrize(
    ("rate_hz", "verdict"),
    [
        (104, ("pass", "3.85% off")),
        (80, ("fail", "25.00% off")),
        (125, ("fail", "20.00% off")),
        (None, ("skip", "neither a hello, the layout nor --rate gives a rate")),
    ],
)
def test_the_rate_is_held_against_the_promised_one(rate_hz, verdict):
    assert unattended(text(), rate_hz=rate_hz)["rate"] == verdict


def test_a_binary_gloves_rate_is_held_against_its_own():
    frames = sample_frames(random_counts(450), period_us=1e6 / 45)
    found = unattended([Chunk(0, n / 45, each) for n, each in enumerate(frames)], rate_hz=45)
    assert (found["rate"], found["loss"]) == (("fail", "25.00% off"), ("pass", "0.00%"))


@pytest.mark.parametrize(("lost", "verdict"), [(10, ("pass", "1.00%")), (11, ("fail", "1.10%"))])
def test_a_loss_at_the_limit_passes_and_one_more_fails(lost, verdict):
    gone = range(100, 100 + 50 * lost, 50)
    assert unattended(text(n for n in range(1000) if n not in gone))["loss"] == verdict


def test_silence_at_the_end_is_loss_but_a_closed_port_is_not():
    assert unattended(text(), end_s=19.99)["loss"] == ("fail", "50.00%")
    assert unattended(text(), end_s=10.59)["loss"] == ("fail", "5.66%")
    assert unattended(text(), end_s=10.39)["loss"] == ("pass", "0.00%")
    closed = unattended([*text(), LinkDown(0, 10.0, "closed")], end_s=15)
    assert (closed["loss"][0], closed["resets"][0]) == ("pass", "pass")


def test_lines_without_times_can_fail_on_loss_but_never_pass():
    status, reason = unattended(text(clock=False))["loss"]
    assert (status, "time column" in reason) == ("skip", True)
    damaged = [Chunk(0, 1 + n / 100, b"1,2,3\n") for n in range(250)]
    assert unattended(text(clock=False) + damaged)["loss"] == ("fail", "20.00%")


@pytest.mark.parametrize(("late_rows", "status"), [(8, "pass"), (12, "fail")])
def test_jitter_is_the_99th_percentile(late_rows, status):
    def late_s(row):
        return 0.009 * (row % 50 == 25 and row < 50 * late_rows)

    found = unattended(text(late_s=late_s), jitter_s=0.005)["jitter"]
    assert found == (status, "0.009 s" if status == "fail" else "0.000 s")


def test_each_disconnect_counts_even_if_the_link_never_returns():
    outage = [LinkDown(0, 5.001, "gone"), LinkUp(0, 5.002)]
    assert unattended(text() + outage)["resets"] == ("fail", "1 resets or disconnects")
    assert unattended(text(range(500)) + outage[:1], seconds=9)["resets"][0] == "fail"


def test_skew_is_how_far_one_links_delay_strays_from_the_others():
    left = text(late_s=lambda row: 0.008 * (5 < row % 100 < 25), link=1)
    found = unattended(text() + left, links=2, skew_s=0.005)
    assert (found["skew"][0], found["jitter"]) == ("fail", ("pass", "0.008 s"))
    assert 0.006 < float(found["skew"][1].split()[0]) <= 0.008
    assert unattended(text() + text(link=1), links=2)["skew"] == ("pass", "0.000 s")


def test_a_stream_that_ends_early_passes_nothing_and_keeps_its_failures():
    assert "finished" not in unattended(text(), seconds=10.9)
    found = unattended(text(), rate_hz=50, seconds=11.1)
    assert found["finished"] == ("fail", "the stream ended after 10.0 of 11.1 s")
    assert found["loss"] == ("skip", "cut short, with 0.00% until then")
    assert found["rate"] == ("fail", "100.00% off")


def test_a_live_glove_is_listened_to_for_twenty_seconds():
    glove = live(Events(text(range(3000))))
    assert len(bench_unattended(glove, Limits()).observation.frames) == 2001


def test_a_glove_that_is_stopped_before_its_first_frame_passes_nothing():
    glove = recorded(Events(text()))
    glove.feed.stop()
    found = verdicts(bench_unattended(glove, Limits()))
    assert found.pop("finished") == ("fail", "it was stopped after 0.0 s")
    assert {status for status, _ in found.values()} == {"skip"}


def test_a_log_with_no_times_at_all_is_no_pass(tmp_path):
    (tmp_path / "log.csv").write_text("1,2,3\n" * 100)
    found = verdicts(bench_unattended(open_glove(tmp_path / "log.csv"), Limits()))
    assert [code for code, (status, _) in found.items() if status != "skip"] == ["finished"]


def saying(words):
    """A recogniser that gives out each (text, end, delay) that long after its end."""
    waiting = [(end_s + delay_s, Word(w, end_s - 0.2, end_s, 1)) for w, end_s, delay_s in words]

    def feed(frames):
        due = [each for each in waiting if len(frames) and each[0] <= frames.time_s[-1] + 1e-6]
        del waiting[: len(due)]
        return [word for _, word in due]

    return SimpleNamespace(feed=feed, flush=lambda: [word for _, word in waiting])


def signing(words, script=(), truth=(), rows=3000, is_recording=True):
    glove = live(
        Events([*text(range(rows)), End(rows / 100)]),
        is_fixed=is_recording,
        truth=lambda: Truth(tuple(truth)),
    )
    glove.wearer.prompt = lambda text: None
    return verdicts(bench_signing(glove, saying(words), script, Limits()))


def test_latency_is_the_95th_percentile():
    words = [("a", 1 + n, 0.04 * n) for n in range(21)]
    assert signing(words, [["a"] * 21])["latency"] == ("fail", "0.760 s")


def test_latency_runs_from_the_true_end_where_that_is_known():
    found = signing([("a", 2, 0.1), ("b", 4, 0.9)], truth=[Span("a", 1, 1.9)])
    assert (found["word-error"], found["latency"][0]) == (("fail", "100.0%"), "skip")
    assert signing([("a", 2, 0.1)], truth=[Span("a", 1, 1.9)])["latency"] == ("pass", "0.200 s")


@pytest.mark.parametrize(
    ("heard", "latency"),
    [
        ("xxxx", ("skip", "no word was heard right")),
        ("axxx", ("skip", "too few words were heard right to tell")),
        ("axcx", ("pass", "0.100 s")),
    ],
)
def test_latency_rests_on_words_that_were_right(heard, latency):
    words = [(text, 1 + 2 * n, 0.9 if text == "x" else 0.1) for n, text in enumerate(heard)]
    found = signing(words, [["a", "b"], ["c", "d"]])
    assert found["word-error"] == ("fail", f"{heard.count('x') / 4:.1%}")
    assert found["latency"] == latency


def test_late_words_fail_however_few_were_right():
    assert signing([("a", 1, 0.8)], [list("abcd")])["latency"] == ("fail", "0.800 s")


def test_words_after_the_timed_frames_and_at_the_end_still_count():
    words = [("a", 99, 0.2), ("b", 100.5, 0.9), ("c", 104, 5)]
    found = signing(words, [["a", "b", "c"]], rows=10_500)
    assert (found["word-error"], found["latency"]) == (("pass", "0.0%"), ("pass", "0.200 s"))


def test_a_sentence_that_was_cut_off_is_not_scored():
    words = [("a", 3, 0.1), ("x", 6, 0.1)]
    found = signing(words, [["a"], ["b"], ["c"]], rows=700, is_recording=False)
    assert found["finished"] == ("fail", "the stream ended after 1 of 3 sentences")
    assert found["word-error"] == ("skip", "cut short, with 0.0% until then")


def test_a_recording_needs_a_truth_or_a_script():
    with pytest.raises(InputError, match="--script"):
        signing([])


def test_lines_without_a_number_are_lost():
    lines = [Chunk(0, n / 100, f"{10 * n},nan,nan\n".encode()) for n in range(500, 1000)]
    assert unattended(text(range(500)) + lines)["loss"] == ("fail", "50.00%")


def test_a_clock_that_the_layout_names_must_run():
    lines = [Chunk(0, n / 100, b"3000,1,2\n") for n in range(900)]
    glove = recorded(Events([*lines, End(9.0)]), StreamOptions(GloveSpec(roles={"time": 1})))
    assert verdicts(bench_unattended(glove, Limits()))["clock"] == ("fail", "it stands still")
    glove = recorded(Events([*text(), End(10.0)]), StreamOptions(GloveSpec(roles={"time": 1})))
    assert "clock" not in verdicts(bench_unattended(glove, Limits()))


def test_no_seconds_are_no_pass():
    assert unattended(text(), seconds=0)["finished"][1].startswith("no frames came")
