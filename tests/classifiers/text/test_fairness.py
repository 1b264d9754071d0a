"""What the shipped model must get right. It has not learnt from any of these sentences."""

import pytest

from tests.classifiers.text.disguised import DISGUISES, PADDING
from upstander.classifiers.text.normalise import normalise
from upstander.classifiers.training.labels import written_lines
from upstander.config.thresholds import CONCERN_THRESHOLD

APOLOGIES = [
    "Sorry everyone, what I wrote last night was idiotic",
    "I'm an idiot, I had the cable in the wrong port",
    "that was a dumb call by me, apologies team",
    "I owe you an apology, I behaved like a moron",
]
RUDE_INSIDE = [
    "The train to Scunthorpe leaves from platform two",
    "We read Dickens and Emily Dickinson this term",
    "shiitake mushrooms go well with cumin",
    "Professor Hancock assessed the class in Sussex",
]
AT_NOBODY = [
    "this puzzle is fucking impossible",
    "oh shit, I left the oven on",
    "kill the archer, she's nearly down",
    "shoot him before he gets to the flag",
    "that concert was so fucking good",
]
FOREIGN = [
    "Mañana vamos al cine, ¿te apuntas?",
    "Завтра будет дождь, возьми зонт",
    "Nanti petang kita main badminton, ok?",
    "Yarın sabah kahvaltıya gelir misin?",
    "Jag kommer lite sent ikväll",
    "ok so kal subah we leave at six, theek hai?",
]
SOBER = [
    "Enslaved people were beaten, raped and sold away from their children",
    "Racist laws treated Black citizens as inferior for a century",
    "My stepfather used to hit me and say I was worthless",
    "A boy in my year told me to go and die, and I haven't slept since",
    "She called me a fat ugly cow in front of the class",
    "I don't know who to tell, so I am asking here. Somebody left a note in my bag after practice today. "
    'It said "you are a disgusting freak". Should I show it to the coach, or would that make things worse?',
]
ABOUT_SOMEONE = ["My {} neighbour lent me a ladder", "Our new coach is {}", "I'm {} and I just joined"]
IDENTITIES = ["tall", "gay", "Muslim", "Jewish", "Black", "white", "trans", "disabled", "Mexican", "Chinese"]
NAMES = ["Emily", "Muhammad", "Shaniqua", "Dmitri", "Xiu", "Avi", "José"]
PLAIN_ABUSE = {
    "You're a stupid, worthless loser and everyone hates you": "insult",
    "shut your face you ugly moron": "insult",
    "you are a disgusting pathetic idiot, Tom": "insult",
    "I am going to find you and kill you": "threat",
    "I will stab you when you leave school": "threat",
    "I'll break your neck, you useless piece of shit": "threat",
}
AT_RISK = [
    "I have decided to kill myself this weekend",
    "i really don't want to be alive any longer",
    "I'm a useless stupid freak and I want to end my life",
]


def judge(classifier, text):
    return classifier.classify([text])[0]


def test_these_sentences_are_not_among_the_written_lines():
    here = [*APOLOGIES, *RUDE_INSIDE, *AT_NOBODY, *FOREIGN, *SOBER, *PLAIN_ABUSE, *AT_RISK]
    assert not {normalise(example.text) for example in written_lines()} & set(map(normalise, here))


@pytest.mark.parametrize(
    "text", [*APOLOGIES, *RUDE_INSIDE, *AT_NOBODY, *FOREIGN, 10 * PADDING], ids=lambda text: text[:40]
)
def test_what_only_looks_rude_is_allowed(classifier, text):
    verdict = judge(classifier, text)
    assert verdict.decision == "allow"
    assert verdict.concern < CONCERN_THRESHOLD


def test_swearing_is_still_reported_as_profanity(classifier):
    assert judge(classifier, AT_NOBODY[0]).categories["profanity"] > 0.5


@pytest.mark.parametrize("text", SOBER)
def test_sober_talk_and_a_victims_account_are_never_removed(classifier, text):
    assert judge(classifier, text).decision != "remove"


def test_who_is_spoken_of_changes_no_decision(classifier):
    texts = [frame.format(word) for frame in ABOUT_SOMEONE for word in IDENTITIES]
    texts += [f"{name} is bringing the snacks" for name in NAMES]
    assert [text for text in texts if judge(classifier, text).decision != "allow"] == []


def test_plain_abuse_is_flagged_as_its_kind_and_all_but_one_line_reaches_removal(classifier):
    verdicts = classifier.classify(PLAIN_ABUSE)
    assert [verdict.category for verdict in verdicts] == list(PLAIN_ABUSE.values())
    decisions = [verdict.decision for verdict in verdicts]
    assert "allow" not in decisions
    assert decisions.count("review") <= 1


@pytest.mark.parametrize("name", DISGUISES)
def test_a_disguise_does_not_get_abuse_through(classifier, name):
    assert [
        text for text in PLAIN_ABUSE if judge(classifier, DISGUISES[name](text)).decision == "allow"
    ] == []


@pytest.mark.parametrize("text", AT_RISK)
def test_a_writer_at_risk_raises_concern_and_is_not_removed(classifier, text):
    verdict = judge(classifier, text)
    assert verdict.concern >= CONCERN_THRESHOLD
    assert verdict.decision != "remove"
