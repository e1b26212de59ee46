import pytest
from mcap.reader import make_reader

from glovebench.core.errors import InputError
from glovebench.core.store.capture import CaptureReader, CaptureWriter
from glovebench.core.stream.source import Chunk, FaultSpan, LinkDown, LinkUp, Sent, Span, Truth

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
    for size in range(data.index(b"/link0/in"), len(data)):
        path.write_bytes(data[:size])
        records = list(CaptureReader(path).records())
        assert records == [*TRAFFIC, TRUTH][: len(records)]
        assert (TRAFFIC[-1] in records) == (b"\0left" in data[:size])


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
