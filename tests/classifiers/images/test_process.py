import os
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

from tests.pictures import captioned, encoded, photo, screenshot
from tests.processes import family
from upstander.classifiers.images import limits
from upstander.classifiers.images.limits import UnreadableImageError
from upstander.classifiers.images.process import SHIPPED_MODEL, ImageProcess

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="finds the child in /proc")

SLOW = encoded(screenshot(*["a long chat takes a good while to read"] * 25, size=(700, 2000)))


def meme(text):
    return encoded(captioned(text, photo(size=(320, 240))))


@pytest.fixture(scope="module")
def process():
    others = children()
    with ImageProcess() as process:
        process.others = others  # A bot that other tests share may have a child of its own.
        yield process


def children():
    return set(family(os.getpid())[1:])


def child_of(process):
    """The id of the child that is serving now."""
    process.read(meme("ready") + os.urandom(8)).result()
    own = children() - process.others
    [child] = (pid for pid in own if "images.child" in Path(f"/proc/{pid}/cmdline").read_text())
    return child


def peak_megabytes(child):
    return int(Path(f"/proc/{child}/status").read_text().partition("VmHWM:")[2].split()[0]) / 1000


def test_a_repeated_file_is_answered_without_the_child(process):
    first, child = process.read(meme("once more")).result(), child_of(process)
    os.kill(child, signal.SIGSTOP)
    try:
        again = process.read(meme("once more"))
        assert again.done()
    finally:
        os.kill(child, signal.SIGCONT)
    assert again.result() == first
    assert first.words == "once more"


def test_a_bad_file_fails_alone(process):
    bad, huge, good = map(process.read, (b"no picture", bytes(limits.MAX_BYTES + 1), meme("still here")))
    assert "not a picture" in str(bad.exception())
    assert "50 MB" in str(huge.exception())
    assert good.result().words == "still here"


def test_a_crash_costs_the_file_being_read_and_none_behind_it(process):
    child = child_of(process)
    crashing, behind = process.read(SLOW), process.read(meme("next in line"))
    time.sleep(0.2)
    os.kill(child, signal.SIGSEGV)
    with pytest.raises(UnreadableImageError, match="crashed"):
        crashing.result()
    assert behind.result().words == "next in line"


def test_a_child_that_died_while_idle_costs_no_file(process):
    os.kill(child_of(process), signal.SIGKILL)
    assert process.read(meme("back again")).result().words == "back again"


def test_a_file_that_takes_too_long_is_given_up_and_not_tried_twice(process, monkeypatch):
    os.kill(child_of(process), signal.SIGKILL)
    with monkeypatch.context() as patch:
        patch.setattr(limits, "MAX_CPU_SECONDS", 0.02)
        assert "more than the limit of 0.02 seconds" in str(process.read(SLOW).exception())
    assert "more than the limit" in str(process.read(SLOW).exception())
    assert process.read(meme("in good time")).result().words == "in good time"


def test_a_child_that_stalls_is_replaced(process, monkeypatch):
    child = child_of(process)
    with monkeypatch.context() as patch:
        patch.setattr(limits, "MAX_WAIT_SECONDS", 1)
        stalling = process.read(SLOW + b"again")
        time.sleep(0.2)
        os.kill(child, signal.SIGSTOP)
        assert "stalled" in str(stalling.exception())
    assert child_of(process) != child


def test_the_child_is_given_no_token(process, monkeypatch):
    os.kill(child_of(process), signal.SIGKILL)
    monkeypatch.setenv("UPSTANDER_TELEGRAM_TOKEN", "123456:not-for-decoders")
    assert "not-for-decoders" not in Path(f"/proc/{child_of(process)}/environ").read_text()


@pytest.mark.parametrize(("format", "options"), [("PNG", {"compress_level": 1}), ("WEBP", {"method": 0})])
def test_a_picture_at_the_limit_is_read_in_little_more_memory_than_a_small_one(process, format, options):
    usual = peak_megabytes(child_of(process))
    small = screenshot("far too large", size=(800, 450), type_size=24).convert("RGBA")
    picture = process.read(encoded(small.resize((8000, 4500), 0), format, **options)).result()
    assert "far too large" in picture.words
    assert peak_megabytes(child_of(process)) < usual + 90


def test_closing_fails_the_waiting_files_and_leaves_no_child():
    before = children()
    with ImageProcess() as process:
        waiting = [process.read(SLOW + bytes(number)) for number in range(3)]
    assert all("stopping" in str(each.exception()) for each in [*waiting, process.read(SLOW)])
    assert children() <= before


def test_a_damaged_model_is_named_and_the_file_is_read_once_it_is_mended(tmp_path):
    shutil.copytree(SHIPPED_MODEL, tmp_path, dirs_exist_ok=True)
    (tmp_path / "belief.onnx").write_bytes(b"cut short")
    with ImageProcess(tmp_path) as process:
        assert "belief.onnx is damaged" in str(process.read(meme("hello")).exception())
        shutil.copy(SHIPPED_MODEL / "belief.onnx", tmp_path)
        assert process.read(meme("hello")).result().words == "hello"


def test_a_host_script_runs_once_and_loads_no_decoder(tmp_path):
    (tmp_path / "meme.png").write_bytes(meme("hello"))
    (tmp_path / "host.py").write_text(
        "import pathlib, sys\n"
        "from upstander.classifiers.images import process, reposts, verdict\n"
        "print('started', flush=True)\n"
        "with process.ImageProcess() as images:\n"
        "    print(images.read_file(pathlib.Path('meme.png')).words)\n"
        "print(*{'av', 'cv2', 'onnxruntime', 'tensorflow'} & set(sys.modules))\n"
    )
    done = subprocess.run([sys.executable, "host.py"], cwd=tmp_path, capture_output=True, text=True)
    assert (done.stdout.split(), done.stderr) == (["started", "hello"], "")
