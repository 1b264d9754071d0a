import socket
from fractions import Fraction

import pytest
from PIL import Image

from tests.pictures import animation, photo, scene, sticker, video
from upstander.classifiers.images.decoding import decode
from upstander.classifiers.images.limits import SAMPLED_FRAMES, UnreadableImageError
from upstander.classifiers.images.reposts import RepostIndex

WORDS = "nobody likes you"
MAKERS = {"GIF": animation, "PNG": animation, "WEBP": animation, "mp4": video, "webm": video}


@pytest.mark.parametrize("format", MAKERS)
def test_words_in_one_late_frame_are_read(read, format):
    assert WORDS in read(MAKERS[format](scene(WORDS, frames=16, shown=(13,)), format)).words


@pytest.mark.parametrize("format", ["WEBP", "webm"])
def test_an_animated_sticker_keeps_its_transparency(read, format):
    frames = [sticker(text).resize((256, 256)) for text in ("", "", WORDS)]
    assert read(MAKERS[format](frames, format)).words == WORDS


def test_a_sentence_spread_over_frames_is_read_in_order(read):
    frames = [sticker(word).resize((256, 256)) for word in ("you", "are", "worthless")]
    assert read(animation(frames, "WEBP")).words.split() == ["you", "are", "worthless"]


def test_only_a_few_frames_are_read_and_a_still_video_counts_once():
    assert len(decode(video([photo(seed, (96, 64)) for seed in range(20)])).sampled) == SAMPLED_FRAMES
    assert len(decode(video([photo(0, (96, 64))] * 20)).sampled) == 1


def test_a_gif_is_known_again_once_a_chat_app_has_made_it_a_video(read):
    frames = scene("", frames=6, shown=())
    assert RepostIndex([(1, read(animation(frames)).fingerprint)]).match(read(video(frames))) == 1


def test_a_long_video_is_refused():
    with pytest.raises(UnreadableImageError, match="5 minutes"):
        decode(video([photo(0, (64, 48))] * 5, rate=Fraction(1, 100)))


def test_a_video_with_huge_frames_is_refused():
    with pytest.raises(UnreadableImageError, match="9 million"):
        decode(video([Image.new("RGB", (4096, 2304))]))


def test_a_playlist_opens_no_address_and_no_file(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "private.mp4").write_bytes(video([photo(0, (64, 48))]))
    with socket.create_server(("127.0.0.1", 0)) as server:
        address = f"http://127.0.0.1:{server.getsockname()[1]}/clip.ts"
        for playlist in (
            f"#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\n{address}\n#EXT-X-ENDLIST\n",
            "ffconcat version 1.0\nfile private.mp4\n",
        ):
            with pytest.raises(UnreadableImageError, match="not a picture"):
                decode(playlist.encode())
        server.setblocking(False)
        with pytest.raises(BlockingIOError):
            server.accept()
