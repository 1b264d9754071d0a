import pytest

from upstander.bot.pipeline.wordlists import finder
from upstander.classifiers.text.normalise import normalise


def finds(word, text):
    return bool(finder((word,)).search(normalise(text)))


@pytest.mark.parametrize(
    "text",
    [
        "you ZORBLE!",
        "z o r b l e",
        "z.o.r.b.l.e",
        "zooorrrbleee",
        "z0rb1e",
        "z\u200borble",
        "zоrblе",
        "𝐳𝐨𝐫𝐛𝐥𝐞",
        "z̵o̷r̶ble",
        "zor||ble||",
        "zo**rb**le",
        "_zorble_",
    ],
)
def test_a_word_is_found_through_its_disguise(text):
    assert finds("zorble", text)


@pytest.mark.parametrize(
    ("word", "text"),
    [
        ("ass", "a classic pass"),
        ("ass", "as if"),
        ("ass", "room 455"),
        ("god", "good game"),
        ("cat", "education"),
        ("a.b", "axb"),
    ],
)
def test_another_word_is_not_taken_for_it(word, text):
    assert not finds(word, text)


def test_a_phrase_is_found_whole():
    assert finds("go home", "just GO   home now")
    assert not finds("go home", "go homeward")


def test_a_word_is_found_in_a_script_without_spaces():
    assert finds("笨蛋", "你是笨蛋吗")


def test_an_empty_list_finds_nothing():
    assert not finder(()).search("anything")


def test_a_long_run_of_one_sign_is_no_word():
    assert not finds("illil", "1" * 4000 + "x")
