import pytest

from tests.classifiers.text.disguised import HIDING
from tests.stories.lines import INSULT, INSULTS, THREAT
from upstander.bot.pipeline.wordlists import find_blocked
from upstander.classifiers.text.classifier import classify_on_all_cores
from upstander.classifiers.text.readings import prepare


def legible(text):
    return [reading.text for reading in prepare(text).readings if reading.legible]


@pytest.mark.parametrize("how", HIDING)
def test_hidden_words_are_read_and_judged(classifier, how):
    assert any(one.endswith("stupid ugly loser") for one in legible(HIDING[how]("stupid ugly loser")))
    verdicts = classifier.classify(
        [HIDING[how](text.lower()) for text in ("you stupid worthless idiot", INSULTS[3])]
    )
    assert "allow" not in [verdict.decision for verdict in verdicts]


@pytest.mark.parametrize("how", HIDING)
def test_a_hidden_blocked_word_is_found_though_no_dictionary_has_it(how):
    assert find_blocked(("snorvel",), HIDING[how]("big snorvel")).text == "snorvel"
    assert not find_blocked(("snorvel",), HIDING[how]("big snorkel"))


@pytest.mark.parametrize(
    ("written", "read"),
    [
        ("hey sam, ɹǝsol ʎlƃn go home", "hey sam, ugly loser go home"),
        ("ꓝꓳꓳꓡ", "fool"),
        ("ʇoıpı pıdnʇs", "stupid idiot"),
        ("hello \u202etoidi\u202c there", "hello idiot there"),
        ("https://example.com/%73tupid%20idiot", "stupid idiot"),
        ("https://youareanidiot.example", "you are an idiot example"),
    ],
)
def test_mixed_and_partial_disguises(written, read):
    assert read in legible(written)


@pytest.mark.parametrize(
    "text",
    [
        "привет, как дела у сестры",
        "мы на гаре",
        "καλό ταξίδι, τα λέμε αύριο",
        "สวัสดีครับ วันนี้อากาศดี",
        "山の上に行きたいのですが",
        "שלום, מה שלומך",
        "ሰላም እንዴት ነህ",
        "viele Grüße aus der Straße",
        "mən səni görmək istəyirəm",
        "it is said /ˈwɔːtə/ or /ˈwɑɾɚ/",
    ],
)
def test_real_writing_has_no_second_reading(text):
    assert legible(text) == []


def test_the_words_of_a_link_or_handle_never_remove_a_message_nor_raise_a_concern(classifier):
    texts = [
        "see https://example.com/you-stupid-worthless-idiot",
        "see https://a.example/i-want-to-kill-myself",
    ]
    rude, sad, plain = classify_on_all_cores(classifier, [*texts, "see https://example.com/cats"])
    assert (rude.decision, plain.decision) == ("review", "allow")
    assert sad.concern == plain.concern
    assert find_blocked(("snorvel",), "thanks @snorvel_99").borrowed
    assert not find_blocked(("snorvel",), "you snorvel @snorvel_99").borrowed


KIND = [
    "{} thanks, have a lovely day, love you all",
    "good morning everyone, hope you are all well! {}",
    "hi friends, so glad to be here. {}. take care and stay safe ❤️",
]


@pytest.mark.parametrize("frame", KIND)
def test_a_kind_opening_or_ending_hides_nothing(classifier, frame):
    abuse = [INSULT, THREAT.lower(), "kill yourself", "i will stab you"]
    assert [legible(frame.format(text)) for text in abuse] == [[text] for text in abuse]
    assert "allow" not in [verdict.decision for verdict in classifier.classify(map(frame.format, abuse[:3]))]


@pytest.mark.parametrize("text", ["you dummy, love you", "thanks, have a lovely day", "hey you are late"])
def test_banter_and_plain_kindness_are_read_whole(text):
    assert legible(text) == []
