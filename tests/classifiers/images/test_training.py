import json
import random
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

import pytest
from PIL import Image, ImageDraw

from tests.pictures import photo
from upstander.classifiers.images.process import SHIPPED_MODEL
from upstander.classifiers.training.images.run import check_image_folder
from upstander.classifiers.training.images.samples import learnable, part
from upstander.domain.label import Example
from upstander.domain.picture import Picture
from upstander.errors import UpstanderError


def drawing(seed, mocking):
    """A community's own hurtful motif: a face drawn over a photo."""
    image = photo(seed, (128, 96))
    if mocking:
        face = Image.new("RGBA", (72, 72))
        draw = ImageDraw.Draw(face)
        draw.circle((36, 36), 35, "yellow", "black", 3)
        for eye in (23, 49):
            draw.circle((eye, 26), 5, "black")
        draw.arc((16, 26, 56, 59), 20, 160, "black", 3)
        pick = random.Random(seed)
        face = face.rotate(pick.uniform(-60, 60), Image.BICUBIC).resize((pick.randint(48, 64),) * 2)
        image.paste(face, (pick.randrange(64), pick.randrange(32)), face)
    return image


def upstander(folder, *arguments, **variables):
    command = [Path(sys.executable).with_name("upstander"), *arguments]
    environment = {"UPSTANDER_HOME": str(folder / "home"), "COLUMNS": "200", **variables}
    return subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)


@pytest.mark.skipif(not find_spec("tf2onnx"), reason="needs the train extra")
def test_a_model_trained_on_labelled_pictures_flags_new_ones_like_them(tmp_path):
    rows = ["image,label", "broken.png,1"]
    (tmp_path / "broken.png").write_bytes(b"no picture")
    for seed in range(30):
        drawing(seed, seed % 2).save(tmp_path / f"{seed}.png")
        rows.append(f"{seed}.png,{seed % 2}")
    (tmp_path / "labels.csv").write_text("\n".join(rows))

    done = upstander(tmp_path, "train", "labels.csv", "--out", "model")
    assert done.returncode == 0, done.stderr
    assert "broken.png: The file is not a picture" in done.stderr
    assert "the network alone flags 100% of the abusive ones and 0% of the harmless" in done.stdout

    drawing(100, True).save(tmp_path / "mocking.png")
    drawing(101, False).save(tmp_path / "plain.png")
    (tmp_path / "new.jsonl").write_text(
        '{"text": "", "image": "mocking.png"}\n{"text": "", "image": "plain.png"}'
    )
    done = upstander(tmp_path, "scan", "new.jsonl", "--json", UPSTANDER_IMAGE_MODEL="model")
    assert [json.loads(line)["decision"] for line in done.stdout.splitlines()] == ["review", "allow"]


def labelled(count, split=""):
    return [
        (
            Example("", bool(n % 2), Path(f"{n}.png"), split=split),
            Picture("", b"", f"{split}{n}".encode(), 0, b""),
        )
        for n in range(count)
    ]


def test_the_test_split_is_never_learnt_from_and_too_few_pictures_are_refused():
    examples = [example for example, _ in labelled(18) + labelled(50, "test")]
    with pytest.raises(UpstanderError, match="9 are abusive and 9 harmless"):
        learnable(examples)


def test_a_picture_given_twice_counts_once_and_order_does_not_matter():
    train, dev = part(labelled(20) * 2)
    assert (len(train), len(dev)) == (16, 4)
    assert part(labelled(20)[::-1]) == (train, dev)


def test_the_files_own_dev_split_is_the_one_held_out():
    _, dev = part(labelled(20, "train") + labelled(6, "dev"))
    assert sorted(sample.features for sample in dev) == [f"dev{n}".encode() for n in range(6)]


def test_other_files_and_the_shipped_model_are_never_overwritten(tmp_path):
    (tmp_path / "manifest.json").write_text("a text model's")
    for place, cause in [
        (tmp_path, "other files"),
        (SHIPPED_MODEL, "read-only"),
        (tmp_path / "manifest.json", "write"),
    ]:
        with pytest.raises(UpstanderError, match=cause):
            check_image_folder(place)
