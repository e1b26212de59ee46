"""Videos as people really have them, and the hand models' download."""

import subprocess
import zipfile
from pathlib import Path

import pytest

from glovebench.core.errors import InputError
from glovebench.hil.camera import weights
from glovebench.hil.camera.pictures import shots

PATTERN = "-f lavfi -i testsrc=duration=4:size=160x120:rate=25"


def ffmpeg(line, folder):
    subprocess.run(["ffmpeg", "-v", "error", *line.split()], cwd=folder, check=True)


@pytest.mark.needs("ffmpeg")
@pytest.mark.parametrize(
    ("lines", "frames"),
    [
        ([f"{PATTERN} -g 250 whole.mp4", "-ss 3 -i whole.mp4 -c copy v.mp4"], 25),
        ([f"{PATTERN} -vf select=lt(t\\,1)+gt(t\\,3) -fps_mode vfr -deadline realtime v.webm"], 49),
        ([f"{PATTERN} -f lavfi -i sine=duration=9 v.mkv"], 100),
    ],
    ids=["trimmed", "variable rate", "longer audio"],
)
def test_a_sound_video_is_read_whatever_its_count_of_frames(tmp_path, lines, frames):
    for line in lines:
        ffmpeg(line, tmp_path)
    assert len(list(shots(str(next(tmp_path.glob("v.*")))))) == frames


@pytest.mark.needs("ffmpeg")
@pytest.mark.parametrize("output", ["-movflags faststart v.mp4", "v.mkv", "v.avi"])
def test_a_video_that_breaks_off_is_refused(tmp_path, output):
    ffmpeg(f"{PATTERN} -g 5 {output}", tmp_path)
    (path,) = tmp_path.iterdir()
    whole = path.read_bytes()
    path.write_bytes(whole + b"a phone's own notes")
    assert len(list(shots(str(path)))) == 100
    path.write_bytes(whole[: len(whole) // 2])
    with pytest.raises(InputError, match="breaks off after"):
        list(shots(str(path)))


@pytest.fixture
def index(tmp_path, monkeypatch):
    """A folder that is pip's only index, and an empty cache."""
    real = {name: weights.weights(name) for name in (weights.PALM, weights.LANDMARKS)}
    (tmp_path / "index").mkdir()
    monkeypatch.setenv("GLOVEBENCH_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("PIP_NO_INDEX", "1")
    monkeypatch.setenv("PIP_FIND_LINKS", str(tmp_path / "index"))

    def publish(change=lambda content: content):
        with zipfile.ZipFile(tmp_path / "index/mediapipe-0.10.14-py3-none-any.whl", "w") as wheel:
            info = "mediapipe-0.10.14.dist-info"
            wheel.writestr(
                f"{info}/METADATA", "Metadata-Version: 2.1\nName: mediapipe\nVersion: 0.10.14\n"
            )
            wheel.writestr(f"{info}/WHEEL", "Wheel-Version: 1.0\nTag: py3-none-any\n")
            for name, content in real.items():
                wheel.writestr(f"mediapipe/{name}", change(content))
        return real

    return publish


def test_the_models_are_announced_and_downloaded_once(index, caplog, tmp_path):
    real = index()
    assert {name: weights.weights(name) for name in real} == real
    assert caplog.text.count("Downloading") == 1
    Path(tmp_path, "cache/hands", weights.PALM).write_bytes(b"damaged")
    assert weights.weights(weights.PALM) == real[weights.PALM]


def test_a_model_that_differs_is_refused_and_not_kept(index, tmp_path):
    index(lambda content: content + b"!")
    with pytest.raises(InputError, match="not Google's own"):
        weights.weights(weights.PALM)
    assert not (tmp_path / "cache/hands").exists()


def test_without_a_network_it_says_what_to_do(index):
    with pytest.raises(InputError, match="go online, or copy"):
        weights.weights(weights.PALM)
