from dataclasses import replace

import pytest

from upstander.config.units import WEEK
from upstander.domain.message import Channel, Chat, Member, Message
from upstander.domain.precedent import Precedent, ruling

SAM, KIM, LEE = map(Member, ("sam", "kim", "lee"))
SAID = Message(Chat("club"), Channel("general"), "1", SAM, 0, targets=(KIM,))
CLEARED = Precedent(False, 0, author="sam", target="kim", channel="general")
CONDEMNED = replace(CLEARED, abusive=True)


@pytest.mark.parametrize("precedent", [CLEARED, CONDEMNED])
@pytest.mark.parametrize(
    ("change", "holds"),
    [
        ({}, True),
        ({"sent_at": 10 * WEEK}, True),
        ({"channel": Channel("thread", parent="general")}, True),
        ({"channel": Channel("help")}, False),
        ({"author": LEE}, False),
        ({"targets": (LEE,)}, False),
        ({"targets": ()}, False),
    ],
)
def test_a_decision_holds_for_its_people_and_place(precedent, change, holds):
    said = ruling([precedent], replace(SAID, **change), "lol", serious=True)

    assert said is (precedent.abusive if holds else None)


def test_naming_the_friend_beside_another_target_clears_nothing_and_excuses_nothing():
    both = replace(SAID, targets=(KIM, LEE))

    assert [ruling([one], both, "lol", serious=False) for one in (CLEARED, CONDEMNED)] == [None, True]


@pytest.mark.parametrize(
    ("abusive", "text", "serious", "later", "expected"),
    [
        (False, "you fool", False, 0, False),
        (False, "you fool", False, WEEK, None),
        (False, "you will die", True, 0, None),
        (True, "lol", False, 0, None),
        (True, "back to the farm", False, 0, True),
    ],
)
def test_a_decision_with_no_target_reaches_less_far(abusive, text, serious, later, expected):
    precedent = replace(CLEARED, abusive=abusive, target="")

    assert ruling([precedent], replace(SAID, targets=(), sent_at=later), text, serious=serious) is expected


def test_an_example_holds_for_everyone_and_the_latest_word_wins():
    example = Precedent(True, 0, general=True)

    assert ruling([example, CLEARED], SAID, "zorb", serious=False) is False
    assert ruling([example, CLEARED], replace(SAID, author=LEE), "zorb", serious=False) is True


def test_no_example_clears_a_serious_harm():
    example = [Precedent(False, 0, general=True)]

    assert [ruling(example, SAID, "zorb", serious=serious) for serious in (False, True)] == [False, None]


def test_banter_is_cleared_both_ways_but_abuse_is_not_held_against_its_target():
    back = replace(SAID, author=KIM, targets=(SAM,))

    assert [ruling([one], back, "lol", serious=False) for one in (CLEARED, CONDEMNED)] == [False, None]
