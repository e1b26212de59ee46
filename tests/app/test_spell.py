import shutil
from pathlib import Path

import cv2
import matplotlib
import numpy as np
import pytest

from glovebench.core.store.letters import load_letters
from support.videos import spelling_video


@pytest.fixture
def few(pictures, tmp_path):
    for signer in "hand1", "hand2":
        for letter in "BDLU":
            (tmp_path / "few" / signer / letter).mkdir(parents=True)
            for path in sorted((pictures / signer / letter).iterdir())[:10]:
                shutil.copy(path, tmp_path / "few" / signer / letter)
    return tmp_path / "few"


def test_a_glove_spells_into_the_same_speller(cli):
    (result,) = cli("spell", "sim://?spell=hello+jazz", "--json").objects
    assert result["text"] == "HELLO JAZZ"


def test_the_built_in_model_reads_real_images_and_a_video(cli, pictures, few, tmp_path):
    results = cli("spell", few, "--json").objects
    assert sum(each["letter"] == each["file"].split("/")[-2] for each in results) >= 0.9 * 80
    video = spelling_video(tmp_path / "v.avi", pictures / "hand1", "BILL FLY", gap_s=0.6)
    assert cli("spell", video, "--json").objects == [
        {"file": str(video), "letters": "BILL FLY", "text": "BILL FLY"}
    ]


def test_no_hand_types_nothing_and_says_so(cli, tmp_path):
    rng = np.random.default_rng(0)
    writer = cv2.VideoWriter(
        str(tmp_path / "v.avi"), cv2.VideoWriter.fourcc(*"MJPG"), 5, (320, 240)
    )
    for _ in range(300):
        clutter = cv2.resize(rng.integers(0, 256, (9, 12, 3), np.uint8), (320, 240))
        writer.write(clutter)
    writer.release()
    cv2.imwrite(str(tmp_path / "i.png"), clutter)
    image, video = cli("spell", tmp_path, "--json").objects
    assert (image["letter"], video["letters"]) == (None, "")
    assert "no hand was found" in cli("spell", tmp_path / "i.png").out


def test_bad_input_gets_a_clear_answer(cli, tmp_path):
    for name in "broken.mp4", "broken.jpg":
        (tmp_path / name).write_bytes(b"not a picture" * 99)
        cli("spell", tmp_path / name).assert_refused(name, "that can be read")
    cli("spell", "camera:97").assert_refused("camera 97 is missing")
    cli("spell", tmp_path / "absent.mp4").assert_refused("No such file")


def test_own_pictures_train_a_model_that_is_scored_by_signer(cli, few, tmp_path):
    assert cli("letters", "train", few / "hand1", "-o", tmp_path / "m").status == 0
    assert (tmp_path / "m-loss.png").read_bytes().startswith(b"\x89PNG")
    scores = cli("letters", "evaluate", few, "--model", tmp_path / "m", "--json").objects
    assert [(each["signer"], each["pictures"]) for each in scores] == [
        ("hand1", 40),
        ("hand2", 40),
        (None, 80),
    ]
    assert scores[1]["accuracy"] >= 0.9
    cli("run", "sim://", "--model", tmp_path / "m").assert_refused(
        "a model from `glovebench letters train`"
    )


def test_the_papers_pipeline_trains_with_blanks_and_specialists_and_spells(
    cli, pictures, few, tmp_path
):
    video = spelling_video(
        tmp_path / "in.avi", pictures / "hand1", "BBBBLLLL  ", gap_s=0, rate_hz=15
    )
    collected = cli(
        "letters", "collect", video, "-o", tmp_path / "own", "--letters", "B,L,blank", "--images", 6
    )
    assert len(collected.out.splitlines()) == 18
    assert (
        cli(
            "letters",
            "train",
            tmp_path / "own",
            "-o",
            tmp_path / "m",
            "--method",
            "cnn",
            "--epochs",
            30,
        ).status
        == 0
    )
    video = spelling_video(tmp_path / "v.avi", pictures / "hand1", "LB L", gap_s=0, letter_s=0.7)
    assert cli("spell", video, "--model", tmp_path / "m", "--json").objects[0]["letters"] == "LB L"

    cli(
        "letters", "train", few / "hand1", "-o", tmp_path / "four", "--method", "cnn", "--epochs", 1
    )
    model = load_letters(tmp_path / "four")
    assert (model.labels, list(model.specialists)) == (("", "B", "D", "L", "U"), ["DU"])


def test_a_moving_letter_is_collected_as_a_clip(cli, pictures, tmp_path):
    video = spelling_video(tmp_path / "in.avi", pictures / "hand1", "IIIIII", gap_s=0, rate_hz=10)
    (line,) = cli(
        "letters",
        "collect",
        video,
        "-o",
        tmp_path / "own",
        "--letters",
        "j",
        "--images",
        5,
        "--signer",
        "ann",
    ).out.split()
    assert line.endswith("ann/J/0001.avi")
    assert cv2.VideoCapture(line).get(cv2.CAP_PROP_FRAME_COUNT) == 25


def test_a_hand_is_found_in_dim_light(cli, few, tmp_path):
    for number, path in enumerate((few / "hand1" / "L").iterdir()):
        cv2.imwrite(str(tmp_path / f"{number}.png"), cv2.imread(str(path)) // 8)
    heard = [each["letter"] for each in cli("spell", *tmp_path.glob("*.png"), "--json").objects]
    assert heard.count("L") >= 9


def test_the_built_in_model_reads_four_in_five_photos_and_seldom_takes_one_for_z(cli, pictures):
    photos = sorted((pictures.parent / "photos").glob("*/*"))[::4]
    pairs = [
        (e["file"].split("/")[-2], e["letter"]) for e in cli("spell", *photos, "--json").objects
    ]
    assert np.mean([signed == heard for signed, heard in pairs]) >= 0.8
    assert sum(signed != heard == "Z" for signed, heard in pairs) <= 1


def test_a_face_is_no_hand(cli):
    face = Path(matplotlib.get_data_path(), "sample_data", "grace_hopper.jpg")
    assert cli("spell", face, "--json").objects[0]["letter"] is None


def test_a_video_with_few_frames_is_read(cli, pictures, tmp_path):
    video = spelling_video(tmp_path / "v.avi", pictures / "hand1", "FLY", 1.5, 0.5, rate_hz=2)
    assert cli("spell", video, "--json").objects[0]["letters"] == "FLY"
