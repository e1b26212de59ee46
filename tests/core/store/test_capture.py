import math

import pytest
from mcap.reader import make_reader
from mcap.writer import Writer

from glovebench.core.data import Chunk, FaultSpan, GloveSpec, LinkDown, LinkUp, Sent, Span, Truth
from glovebench.core.errors import InputError
from glovebench.core.formats.table import StreamOptions
from glovebench.core.store.capture import CaptureReader, CaptureWriter

TRAFFIC = [
    Chunk(0, 0.25, b"right"),
    Sent(1, 0.5, b"\xa5"),
    LinkDown(1, 0.75, "gone"),
    LinkUp(1, 1.0),
    Chunk(1, 1.5, b"left"),
]
TRUTH = Truth((Span("ışık", 0.5, 1.0),), (FaultSpan("reset", "left", 0.7, 1.0),))


@pytest.fixture
def path(tmp_path):
    writer = CaptureWriter(tmp_path / "run.mcap", 2, {})
    writer.add(TRAFFIC)
    writer.add_truth(2.0, TRUTH)
    writer.close()
    return tmp_path / "run.mcap"


def test_a_capture_holds_both_directions_link_events_and_truth(path):
    assert list(CaptureReader(path).records()) == [*TRAFFIC, TRUTH]


def test_other_mcap_readers_open_it(path):
    with path.open("rb") as file:
        assert len(list(make_reader(file).iter_messages())) == 6


def test_a_capture_cut_anywhere_gives_every_whole_record_before_the_cut(path):
    data = path.read_bytes()
    for size in range(data.index(b"links") + 10, len(data)):
        path.write_bytes(data[:size])
        records = list(CaptureReader(path).records())
        assert records == [*TRAFFIC, TRUTH][: len(records)]
        assert (TRAFFIC[-1] in records) == (b"\0left" in data[:size])


def test_notes_come_back_as_options_unless_others_are_given(tmp_path):
    notes = {"rate_hz": "50.0", "format": "csv", "seconds": "2.5", "listens_s": "[1, Infinity]"}
    CaptureWriter(
        tmp_path / "a/b/c", 1, notes | {"layout": "baud = 9600", "origin": "played"}
    ).close()
    reader = CaptureReader(tmp_path / "a/b/c")
    assert (reader.links, reader.seconds, reader.origin) == (1, 2.5, "played")
    assert reader.listens_s == [1, math.inf]
    assert reader.as_recorded(StreamOptions()) == StreamOptions(GloveSpec(baud=9600), "csv", 50)
    given = StreamOptions(GloveSpec(baud=300), "plotter", 20, expected_rate_hz=5)
    assert reader.as_recorded(given) == given


def test_without_notes_nothing_is_assumed(path):
    reader = CaptureReader(path)
    assert (reader.seconds, reader.origin, reader.listens_s) == (math.inf, None, [])
    assert reader.as_recorded(StreamOptions()) == StreamOptions()


@pytest.mark.parametrize(
    ("old", "new", "phrase"),
    [
        (b"links\1\0\0\0002", b"links\1\0\0\0003", "neither one link nor two"),
        (b'"up": false', b'"uq": false', "damaged in /events at 0.8 s"),
        (b'"link": 1, "up": t', b'"link": 2, "up": t', "damaged in /events at 1.0 s"),
        (b'"start_s": 0.5', b'"start_s": NaN', "damaged in /truth"),
        (b"\5\x1b\0\0\0\0\0\0\0", b"\5\x15\0\0\0\0\0\0\0", "damaged at byte"),
        (b"\5\x1b\0\0\0\0\0\0\0", b"\5\1\0\0\4\0\0\0\0", "damaged at byte"),
    ],
)
def test_damage_is_named(path, old, new, phrase):
    assert old in path.read_bytes()
    path.write_bytes(path.read_bytes().replace(old, new))
    with pytest.raises(InputError, match=phrase):
        list(CaptureReader(path).records())


def test_what_was_flushed_opens_though_zeros_follow_and_a_day_of_silence_is_allowed(tmp_path):
    sent = [Chunk(0, 1e-9, b""), Sent(0, 86_400.0, b"a"), Chunk(0, 172_800.0, b"b")]
    writer = CaptureWriter(tmp_path / "c", 1, {})
    assert list(CaptureReader(tmp_path / "c").records()) == []
    writer.add(sent)
    writer.flush()
    (tmp_path / "cut").write_bytes((tmp_path / "c").read_bytes() + bytes(9) + b"\xff" * 30)
    assert list(CaptureReader(tmp_path / "cut").records()) == sent
    writer.close()
    writer.close()


def test_other_readers_find_the_topics_by_name(path):
    with path.open("rb") as file:
        channels = make_reader(file).get_summary().channels.values()
    assert {each.topic: each.message_encoding for each in channels} == {
        "/link0/in": "bytes", "/link0/out": "bytes", "/link1/in": "bytes", "/link1/out": "bytes",
        "/events": "json", "/truth": "json",
    }  # fmt: skip


def test_a_capture_is_not_overwritten(path):
    with pytest.raises(InputError, match="--force"):
        CaptureWriter(path, 1, {})


def test_a_newer_format_is_refused(path):
    path.write_bytes(path.read_bytes().replace(b"version\1\0\0\0001", b"version\1\0\0\0009"))
    with pytest.raises(InputError, match="format version 9"):
        CaptureReader(path)


def test_an_arrival_years_ahead_is_damage_and_not_a_wait(tmp_path):
    writer = CaptureWriter(tmp_path / "c", 1, {})
    writer.add([Chunk(0, 1.0, b"a"), Chunk(0, 5e8, b"b")])
    writer.close()
    with pytest.raises(InputError, match="arrival time"):
        list(CaptureReader(tmp_path / "c").records())


def foreign(path, topics, **keywords):
    with path.open("wb") as file:
        writer = Writer(file, **keywords)
        writer.start()
        writer.add_metadata("other", {"links": "2"})
        for topic, data in topics.items():
            writer.add_message(writer.register_channel(topic, "", 0), 0, data, 0)
        writer.finish()
    return path


def test_other_tools_topics_and_metadata_are_passed_over(tmp_path):
    reader = CaptureReader(foreign(tmp_path / "c", {"/camera": b"x", "/link0/in": b"a"}))
    assert (reader.links, list(reader.records())) == (1, [Chunk(0, 0, b"a")])
    with pytest.raises(InputError, match="not a glovebench capture"):
        CaptureReader(foreign(tmp_path / "c", {"/camera": b"x"}))


def test_a_chunk_that_is_huge_or_of_an_unknown_packing_is_refused(tmp_path):
    with pytest.raises(InputError, match="over 64 MiB"):
        CaptureReader(foreign(tmp_path / "c", {"/link0/in": bytes(2**26)}))
    path = foreign(tmp_path / "c", {"/link0/in": bytes(999)}, enable_crcs=False)
    path.write_bytes(path.read_bytes().replace(b"zstd", b"zzzz"))
    with pytest.raises(InputError, match="'zzzz' does not unpack"):
        CaptureReader(path)
