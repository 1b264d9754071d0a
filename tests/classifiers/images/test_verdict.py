from importlib.resources import files
from io import BytesIO

import pytest
from PIL import Image

from tests.pictures import captioned, encoded, screenshot
from upstander.classifiers.images.verdict import (
    is_doubtful,
    judge_picture,
    judge_pictures,
    passages,
    picture_decision,
)
from upstander.config.thresholds import PRESETS
from upstander.domain.picture import Picture
from upstander.domain.verdict import Verdict

INSULT = "you are a stupid worthless idiot"
PORTRAIT = (files("matplotlib") / "mpl-data/sample_data/grace_hopper.jpg").read_bytes()
STRICT = PRESETS["strict"]


def picture(words="", score=0.0):
    return Picture(words, b"", b"", score, b"")


def test_words_in_a_picture_score_as_they_do_when_typed(read, classifier):
    friendly = "thanks everyone, that was a lovely game"
    pictures = [
        read(captioned(INSULT)),
        read(screenshot(friendly, INSULT, friendly)),
        read(screenshot(friendly)),
    ]
    meme, chat, harmless = judge_pictures(classifier, pictures)
    [typed] = classifier.classify([INSULT])
    assert meme.score == chat.score == pytest.approx(typed.score)
    assert meme.decision != harmless.decision == "allow"


def test_a_repeat_does_not_ask_the_text_model_again(classifier):
    asked = []

    class Watched:
        def classify(self, texts):
            asked.extend(texts)
            return classifier.classify(texts)

    first, second = judge_pictures(Watched(), [picture(INSULT)] * 2)
    assert (asked, first) == ([INSULT], second)


def test_a_harmless_portrait_is_not_flagged_even_under_the_strict_preset(read, classifier):
    birthday = captioned("happy birthday grandma", Image.open(BytesIO(PORTRAIT)))
    verdicts = judge_pictures(classifier, [read(PORTRAIT), read(birthday)])
    assert [STRICT.decide(verdict.score) for verdict in verdicts] == ["allow", "allow"]


def test_everyday_photos_are_not_flagged(read, classifier, shared):
    photos = sorted((shared / "data/images/everyday_photos").glob("*.jpg"))[:10]
    verdicts = judge_pictures(classifier, [read(photo.read_bytes()) for photo in photos])
    assert [verdict.decision for verdict in verdicts] == ["allow"] * 10


@pytest.mark.parametrize(("network", "decision"), [(0.89, "allow"), (0.9, "review"), (1.0, "review")])
def test_pixels_alone_never_cause_removal(classifier, network, decision):
    [verdict] = judge_pictures(classifier, [picture(score=network)])
    assert STRICT.decide(verdict.score) == verdict.decision == decision
    assert is_doubtful(picture(score=network), verdict)


@pytest.mark.parametrize(
    ("words", "score", "decision"),
    [("words", 0.92, "remove"), ("sam 21:07\nwords", 0.92, "review"), ("sam 21:07\nwords", 0.96, "remove")],
)
def test_a_screenshot_of_a_chat_is_removed_only_in_the_clearest_cases(words, score, decision):
    assert picture_decision(picture(words), judge_picture(picture(words), Verdict(score, {}))) == decision


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        ("sam Today at 3:41 PM\nsee you there 21:07 ✓✓", ["sam", "see you there"]),
        ("nobody\nlikes you", ["nobody", "likes you", "nobody likes you"]),
        ("N2 47\n3-0", []),
    ],
    ids=["times are dropped", "panels are joined", "scraps are not language"],
)
def test_the_passages_that_are_scored(words, expected):
    assert passages(words) == expected


def test_the_preview_shows_no_words_and_carries_no_metadata(read):
    exif = Image.Exif()
    exif[0x010E] = "taken at home"
    original = read(encoded(captioned("LOSER", type_size=110), "JPEG", exif=exif, comment="taken at home"))
    assert (original.words, read(original.preview).words) == ("LOSER", "")
    assert b"home" not in original.preview
