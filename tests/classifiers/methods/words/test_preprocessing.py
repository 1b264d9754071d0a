import pytest

from upstander.classifiers.methods.region_cnn import RegionCnnScorer
from upstander.classifiers.methods.words.preprocessing import Preprocessing
from upstander.errors import UpstanderError


@pytest.mark.parametrize(
    ("options", "text", "words"),
    [
        ({}, "You're NOT stupid!! :)", "you're not stupid ! ! :)"),
        ({}, "wow😂😂 <3", "wow 😂 😂 <3"),
        ({}, "तुम बेवकूफ हो।", "तुम बेवकूफ हो ।"),
        ({}, "see <b>this</b> https://example.com/a", "see this"),
        ({"tokeniser": "tweet"}, "soooooo bad :-( #fail", "sooo bad :-( #fail"),
        ({"split_hashtags": True}, "#youaretheworst #go_away #xqzv", "you are the worst go away xqzv"),
        ({"split_hashtags": True, "language": "ms"}, "#kerajaangagal", "kerajaan gagal"),
        ({"drop_punctuation": True}, "well, really?", "well really"),
        ({"drop_numbers": True}, "2 good 4u <3", "good 4u <3"),
        ({"drop_repeats": True}, "go go go away go", "go away go"),
        ({"stop_words": "drop"}, "you are not the smartest", "smartest"),
        ({"stop_words": "trim"}, "you are not the smartest", "you not smartest"),
        ({"stop_words": "trim", "language": "ms"}, "kau yang tak pandai", "kau tak pandai"),
        ({"lemmas": True}, "mice were running", "mouse be run"),
        ({"stems": True}, "bullies bullying", "bulli bulli"),
        ({"stems": True, "language": "es"}, "tontos tontas", "tont tont"),
    ],
)
def test_each_step_does_what_it_says(options, text, words):
    assert Preprocessing(**options).words(text) == words.split()


@pytest.mark.parametrize(
    ("options", "complaint"),
    [
        ({"language": "ms", "stems": True}, "try lemmas"),
        ({"language": "de", "stop_words": "drop"}, "stop words only for en, ms"),
        ({"language": "xx", "lemmas": True}, "xx"),
    ],
)
def test_a_step_that_the_language_lacks_is_refused_before_training(options, complaint):
    with pytest.raises(UpstanderError, match=complaint):
        RegionCnnScorer(**options)
