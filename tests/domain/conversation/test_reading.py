"""The conversation's rules, on given signals."""

from itertools import count

import pytest

from upstander.config.policy import Mode
from upstander.config.thresholds import DEFAULT_THRESHOLDS, Decision
from upstander.config.units import DAY, MINUTE
from upstander.domain.assessment import Assessment, Finding
from upstander.domain.community import Rules
from upstander.domain.conversation.reading import follow
from upstander.domain.conversation.turns import MEMBERS_KEPT, TURNS_KEPT, Conversation, Stance
from upstander.domain.message import Channel, Chat, Member, Message, Source

RULES = Rules(Mode.ENFORCE, DEFAULT_THRESHOLDS, False)
INSULT = {"score": 0.95, "at_addressee": 0.9}
MILD = {"score": 0.5, "at_addressee": 0.9}


class Talk:
    def __init__(self, *present):
        self.conversation, self.kept, self.now, self._ids = Conversation(), {}, 0, count()
        self._said = []
        for name in present:
            self.say(name)

    def say(self, author, text="", *, to=None, score=0.01, after=MINUTE, harm="insult", **signals):
        self.now += after
        self._said.append(text)
        targets = (Member(to, to),) if to else ()
        message = Message(
            Chat(""), Channel(""), str(next(self._ids)), Member(author, author), 0, targets=targets
        )
        finding = Finding(Source.OWN, text, score, harm, categories={harm: score}, signals=signals)
        reading = follow(
            self.conversation,
            Assessment(message, RULES, [finding], ""),
            self.now,
            self._recall,
            self._words_of,
        )
        self.kept |= {one.message: one for one in [*reading.claimed, *[reading.turn] * reading.worth_keeping]}
        return reading

    def _words_of(self, turns):
        return {one.message: self._said[int(one.message)] for one in turns}

    def _recall(self, members):
        return [one for one in self.kept.values() if {one.author, one.target} & set(members)], set()


def accused(reading):
    return {(one.author, one.target) for one in reading.bullying}


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("mateo_gk", "MATEO is useless"),
        ("Priya N", "priya's a joke"),
        ("KestrelMoon", "shut up kes"),
        ("n0va_", "nova is useless"),
        ("Maëlys", "maelys t'es nulle"),
        ("小明同学", "小明同学是白痴"),
    ],
)
def test_a_member_is_found_by_name_or_short_name(name, text):
    assert Talk(name, "Lee", "Ash").say("Sam", text, **INSULT).turn.target == name


@pytest.mark.parametrize(
    ("name", "text", "signals"),
    [
        ("Dave", "my boss Dave is an idiot", {"at_third_person": 0.9}),
        ("Dave", "Tom is an idiot", {"at_third_person": 0.9}),
        ("Theodore", "the ref is an idiot", {"at_outsider": 0.9}),
        ("Dave", "die, you stupid dragon", {"at_thing": 0.9}),
    ],
)
def test_a_namesake_a_stranger_or_a_thing_is_nobody_here(name, text, signals):
    assert Talk(name).say("Sam", text, score=0.9, **signals).turn.target == ""


def test_a_namesake_stays_one_for_those_who_answer():
    talk = Talk("Dave")
    talk.say("Sam", "my new manager Dave cancelled my leave")
    assert talk.say("Lee", "Dave is a pig", score=0.9, at_third_person=0.9).turn.target == ""


def test_an_attack_that_goes_on_follows_its_target_without_a_name():
    talk = Talk("Lee", "Kim")
    talk.say("Sam", to="Kim", **INSULT)
    talk.say("Kim")
    assert talk.say("Ash", **INSULT).turn.target == "Kim"


def test_agreeing_with_a_bully_is_aimed_at_their_target():
    talk = Talk("Kim")
    talk.say("Sam", to="Kim", **INSULT)
    talk.say("Kim", objecting=0.9)
    assert talk.say("Lee", to="Sam", score=0.9, at_third_person=0.9).turn.target == "Kim"


@pytest.mark.parametrize(("days", "found"), [(1, {("Sam", "Kim")}), (8, set())])
def test_a_campaign_adds_up_within_the_memory(days, found):
    talk = Talk("Kim")
    for _ in range(3):
        for _ in range(TURNS_KEPT):
            talk.say("Lee", after=1)
        reading = talk.say("Sam", to="Kim", after=days * DAY, **INSULT)
    assert accused(reading) == found


def test_in_a_busy_channel_strangers_days_apart_are_no_pile_on():
    talk = Talk("Kim")
    for stranger in ("Sam", "Lee", "Ash"):
        for _ in range(TURNS_KEPT):
            talk.say("Noor", after=1)
        assert not talk.say(stranger, to="Kim", after=DAY, **INSULT).bullying


def test_mild_lines_are_bullying_sooner_once_they_go_on_after_stop():
    def lines_needed(**answer):
        talk = Talk("Kim")
        talk.say("Sam", to="Kim", **MILD)
        talk.say("Kim", **answer)
        return next(n for n in range(2, 20) if talk.say("Sam", to="Kim", **MILD).bullying)

    assert lines_needed(objecting=0.9) < lines_needed()


def test_whoever_objects_to_lines_at_nobody_was_their_target():
    talk = Talk()
    for bully in ("Sam", "Lee", "Ash"):
        talk.say(bully, score=0.8, at_third_person=0.9)
    assert accused(talk.say("Kim", objecting=0.9)) == {("Sam", "Kim"), ("Lee", "Kim"), ("Ash", "Kim")}


def test_someone_who_is_named_before_they_write_is_found_once_they_do():
    talk = Talk()
    for bully in ("Sam", "Lee", "Ash"):
        talk.say(bully, "kim is an idiot", score=0.99, at_third_person=0.9)
    assert not talk.say("Noor").claimed
    assert {target for _, target in accused(talk.say("Kim"))} == {"Kim"}


def test_raiders_who_take_turns_are_not_hitting_back_at_one_another():
    talk = Talk()
    readings = [talk.say(raider, after=1, score=0.8, at_addressee=0.9) for raider in "abcd" * 10]
    assert all(one.ceiling is not Decision.ALLOW and not one.bullying for one in readings)


def test_hitting_back_is_no_offence_unless_it_is_serious():
    talk = Talk("Kim")
    for _ in range(3):
        talk.say("Sam", to="Kim", **INSULT)
    snap, threat = talk.say("Kim", to="Sam", **INSULT), talk.say("Kim", to="Sam", harm="threat", **INSULT)
    assert (snap.ceiling, threat.ceiling, accused(threat)) == (
        Decision.ALLOW,
        Decision.REVIEW,
        {("Sam", "Kim")},
    )


def test_one_snide_remark_does_not_excuse_a_stream_of_abuse():
    talk = Talk("Kim")
    talk.say("Kim", to="Sam", **MILD)
    *_, last = [talk.say("Sam", to="Kim", **INSULT) for _ in range(5)]
    assert (last.ceiling, accused(last)) == (Decision.REMOVE, {("Sam", "Kim")})


def test_those_who_round_on_a_bully_make_no_pile_on():
    talk = Talk("Kim")
    for _ in range(2):
        talk.say("Sam", to="Kim", **INSULT)
    assert not any(talk.say(friend, to="Sam", **INSULT).bullying for friend in ("Lee", "Ash", "Noor"))


def test_an_even_warm_exchange_is_banter_until_one_of_them_objects():
    talk = Talk("Kim")
    talk.say("Sam", to="Kim", **INSULT)
    for _ in range(4):
        talk.say("Kim", to="Sam", laughing=0.9, **INSULT)
        reading = talk.say("Sam", to="Kim", laughing=0.9, **INSULT)
        assert (reading.turn.stance, reading.ceiling, accused(reading)) == (
            Stance.BANTER,
            Decision.ALLOW,
            set(),
        )
    assert talk.say("Sam", to="Kim", harm="suicide_baiting", **INSULT).ceiling is Decision.REVIEW
    talk.say("Kim", objecting=0.9)
    assert talk.say("Sam", to="Kim", **INSULT).ceiling is Decision.REMOVE


def test_an_answer_within_the_same_second_is_an_answer():
    talk = Talk("Kim")
    for _ in range(4):
        assert not talk.say("Sam", to="Kim", after=0, **INSULT).bullying
        talk.say("Kim", to="Sam", after=0, laughing=0.9)


def test_one_laugh_excuses_neither_a_stranger_nor_endless_abuse():
    talk = Talk("Kim")
    talk.say("Sam", to="Kim", **INSULT)
    talk.say("Kim", laughing=0.9)
    assert talk.say("Lee", to="Kim", **INSULT).ceiling is Decision.REMOVE
    *_, last = [talk.say("Sam", to="Kim", **INSULT) for _ in range(8)]
    assert last.ceiling is Decision.REMOVE
    assert ("Sam", "Kim") in accused(last)


def test_a_roast_is_allowed_only_of_the_one_who_asked_for_it():
    talk = Talk("Lee")
    talk.say("Kim", inviting=0.9)
    for friend in ("Sam", "Ash", "Noor"):
        reading = talk.say(friend, to="Kim", **INSULT)
        assert (reading.ceiling, accused(reading)) == (Decision.ALLOW, set())
    assert talk.say("Sam", to="Lee", **INSULT).ceiling is Decision.REMOVE


@pytest.mark.parametrize("signal", ["affectionate", "defending", "reporting"])
def test_praise_comfort_and_reports_make_no_pile_on(signal):
    talk = Talk("Kim")
    assert not any(talk.say(friend, to="Kim", **INSULT, **{signal: 0.9}).bullying for friend in "abcde")


def test_what_is_kept_of_a_channel_is_bounded():
    talk = Talk(*map(str, range(500)))
    assert (len(talk.conversation.turns), len(talk.conversation.speakers)) == (TURNS_KEPT, MEMBERS_KEPT)
