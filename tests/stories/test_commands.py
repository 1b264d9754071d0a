"""Every command and button in the table, so that a new one cannot be left out."""

import pytest

from tests.pictures import captioned, encoded, photo
from tests.stories.hand import Hand
from tests.stories.lines import HARMLESS, INSULT
from upstander.bot.commands import COMMANDS
from upstander.bot.routing.definition import Kind, Permission

# Discord cannot offer a group of commands as a command too.
LISTED = [one for one in COMMANDS if one.listed and one.name != "settings"]
GUARDED = [one for one in COMMANDS if one.permission is not Permission.ANYONE]
WRONG = {Kind.NUMBER: "plenty", Kind.CASE: "latest", Kind.DURATION: "29d", Kind.MEMBER: "@nobody"}


@pytest.fixture
def hand(club):
    return Hand(club)


def is_refusal(answer):
    return answer.text.startswith(("Only a moderator", "Only an admin"))


def test_no_two_commands_share_a_name():
    assert len({command.name for command in COMMANDS}) == len(COMMANDS)


@pytest.mark.parametrize(
    "who", ["a member", "a moderator elsewhere", "an owner elsewhere", "a former moderator"]
)
def test_whoever_is_no_moderator_here_is_refused_everything_and_changes_nothing(club, found, hand, who):
    elsewhere = found("Choir")
    people = {"a member": club.member("Kim"), "a moderator elsewhere": elsewhere.moderator}
    person = (people | {"an owner elsewhere": elsewhere.owner, "a former moderator": club.moderator})[who]
    assert not is_refusal(club.moderator.command("queue"))
    club.moderator.set_rank("member")
    before = hand.footprint()

    typed = {one.name: hand.type(person, one) for one in GUARDED if one in LISTED}
    pressed = {one.name: hand.press(person, one) for one in GUARDED}

    assert {name: one.text for name, one in [*typed.items(), *pressed.items()] if not is_refusal(one)} == {}
    assert hand.footprint() == before


def test_a_moderator_may_do_all_but_what_is_for_admins_and_no_answer_tells_members_anything(club, hand):
    for command in (one for one in COMMANDS if one.name not in ("settings", "retrain", "stats")):
        answer = (hand.type if command.listed else hand.press)(club.moderator, command)

        assert is_refusal(answer) == (command.permission is Permission.ADMIN), command.name
        assert "fault of its own" not in answer.text, command.name
        assert not (answer.public and any(word in answer.text for word in ("Sam", "Case ", INSULT))), (
            command.name
        )
    club.settle()


def test_an_admin_may_change_every_setting(club, hand):
    admin = club.member("Ada", "admin")
    for command in (one for one in LISTED if one.permission is Permission.ADMIN):
        answer = hand.type(admin, command)

        assert not is_refusal(answer) and "For example" not in answer.text, answer.text


def test_a_member_may_use_what_is_for_everyone_and_is_shown_only_that(club, hand, kim):
    for command in (one for one in COMMANDS if one.permission is Permission.ANYONE):
        answer = (hand.type if command.listed else hand.press)(kim, command)

        assert not is_refusal(answer) and INSULT not in answer.text, command.name

    offered = kim.command("help").text
    assert "/report" in offered and "/queue" not in offered
    assert all(f"/{one.name.split()[0]}" in club.owner.command("help").text for one in LISTED[::7])


def test_a_wrong_argument_gets_one_line_with_an_example(club, hand):
    before = hand.footprint()
    for command in LISTED:
        for argument in command.arguments:
            wrong = "whatever" if argument.choices else WRONG.get(argument.kind)
            # Discord's client lets nothing but a member be picked as one.
            if wrong and not (argument.kind is Kind.MEMBER and club.fake.platform == "discord"):
                answer = hand.type(club.owner, command, **{argument.name: wrong}).text

                assert "\n" not in answer and f"For example: /{command.name}" in answer, answer
        if any(argument.required for argument in command.arguments):
            assert f"For example: /{command.name}" in club.owner.command(command.name).text

    for name, options in (
        ("settings thresholds", {"review": 0.9, "remove": 0.4}),
        ("settings ladder", {"steps": "warn ban"}),
        ("settings strikes", {"days": 0}),
        ("settings cards", {"number": 2.5}),
        ("settings report", {"day": "monday", "timezone": "Mars/Olympus"}),
        ("settings block", {"words": ",,"}),
    ):
        assert f"For example: /{name}" in club.owner.command(name, **options).text
    assert hand.footprint() == before


def test_commands_are_answered_while_the_models_are_busy(club, found):
    busy = found("Choir")
    member = busy.member("Lee")
    for number in range(4):
        member.say(images=[encoded(captioned(HARMLESS, photo(100 + number)))])
    for number in range(300):
        member.say(f"{HARMLESS} {number}. " * 20)

    assert "No case is open" in club.moderator.command("queue").text
    assert len(busy.rows("id", "verdicts")) < 304
    busy.settle()
