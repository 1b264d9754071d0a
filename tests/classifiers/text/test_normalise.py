import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.classifiers.text.disguised import DISGUISES
from upstander.classifiers.text.normalise import normalise

OF_WORDS = [name for name in DISGUISES if name != "after a long message"]


@pytest.mark.parametrize("name", OF_WORDS)
@pytest.mark.parametrize("text", ["what a stupid ugly loser", "go kill yourself, idiot"])
def test_a_disguise_comes_off(name, text):
    dressed = DISGUISES[name](text)
    assert dressed != text
    assert normalise(dressed) == text


@pytest.mark.parametrize(
    ("written", "read"),
    [
        ("ＩＤＩＯＴ", "idiot"),
        ("ɪᴅɪᴏᴛ", "idiot"),
        ("🅸🅳🅸🅾🆃", "idiot"),
        ("🇮🇩🇮🇴🇹", "idiot"),
        ("id-iot", "idiot"),
        ("i_d_i_o_t", "idiot"),
        ("id<b>i</b>ot", "idiot"),
        ("id`i`ot", "idiot"),
        ("$tup!d", "stupid"),
        ("дyрaк", "дурак"),
        ("<@1234> hi @sam_99 @7000000009 https://example.com/idiot", "hi"),
        ("<:wave:1234>", ":wave:"),
        ("fish &amp; chips", "fish & chips"),
    ],
)
def test_other_dress_comes_off(written, read):
    assert normalise(written) == read


@pytest.mark.parametrize(
    "text",
    [
        "my a55 phone came 1st in 2024",
        "u r a star",
        "1 2 3 4 5",
        "the pen-is mightier",
        "good book, see you soon",
        "filmen er slutt",
        "привет, сестра",
        "καλο ταξιδι",
        "नमस्ते दोस्तों",
        "今晚谁玩",
    ],
)
def test_plain_writing_is_left_alone(text):
    assert normalise(text) == text


@given(st.text(st.characters(), max_size=80))
def test_any_text_gives_encodable_words_with_single_spaces(text):
    plain = normalise(text)
    assert plain.encode().decode() == " ".join(plain.split())
