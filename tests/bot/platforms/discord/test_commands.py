from dataclasses import replace

import pytest

from tests.fakes.platform import eventually
from upstander.domain.message import Member, Role
from upstander.domain.views.view import Button, File, View, say


@pytest.fixture
def invocations(adapter):
    adapter.notes.invocations.clear()
    return adapter.notes.invocations


def test_a_command_is_answered_to_its_caller_alone(adapter, club, invocations):
    adapter.notes.view = View("Help", buttons=(Button("More", 1, "help 2"),), files=(File("a.txt", b"a"),))

    shown = club.owner.command("help")

    assert (shown.text, list(shown.buttons), shown.files, shown.public) == (
        "Help",
        ["More"],
        {"a.txt": b"a"},
        False,
    )
    [given] = invocations
    assert (given.line, given.caller.id, given.chat, given.channel.id) == (
        "help",
        club.owner.id,
        club.chat,
        club.general.id,
    )


def test_options_arrive_as_members_roles_and_channels(club, invocations):
    ana = club.member("Ana")
    thread = club.thread("Openings", ana)

    club.owner.command("settings exempt", who=ana)
    club.owner.command("settings exempt", who=club.roles["moderator"])
    club.owner.command("settings channel", channel=thread)

    member, role, channel = invocations
    assert (member.line, member.options) == ("settings exempt", {"who": Member(ana.id, "Ana")})
    assert role.options == {"who": Role(club.roles["moderator"], "moderator")}
    assert channel.options["channel"].parent == club.general.id


def test_a_missing_option_is_left_for_the_bot_to_explain(club, invocations):
    club.owner.command("mode")

    assert [(each.line, each.options) for each in invocations] == [("mode", {})]


def test_what_is_registered(adapter):
    commands = {each["name"]: each for each in eventually(lambda: adapter.fake.commands)}

    assert set(commands) == {"help", "report", "Report to moderators", "case", "mode", "settings"}
    assert [choice["value"] for choice in commands["mode"]["options"][0]["choices"]] == ["a", "b"]
    assert [name for name, each in commands.items() if each["default_member_permissions"]] == [
        "mode",
        "settings",
    ]
    assert [name for name, each in commands.items() if 1 in each["contexts"]] == ["help"]


def test_suggestions_are_cut_to_what_discord_takes(club):
    assert list(club.owner.suggestions("case", "case", "1").values()) == [
        f"1{number}" for number in range(25)
    ]


def test_a_message_is_reported_by_its_menu_its_link_or_its_id(club, invocations):
    ana, post = club.member("Ana"), club.member("Ben").say("words")

    ana.command("report", on=post)
    ana.command("report", message=post.link, reason="rude", place=club.channel("other"))
    ana.command("report", message=post.id)

    assert [each.subject.id for each in invocations] == [post.id] * 3
    assert [each.options for each in invocations] == [{}, {"reason": "rude"}, {}]


def test_a_link_reaches_nothing_that_the_caller_cannot_read(adapter, club, invocations):
    ana = club.member("Ana")
    secret = club.owner.say("words", place=club.channel("staff", private=True))
    foreign = adapter.community("Elsewhere").owner.say("words")

    answers = {
        ana.command("report", message=link).text for link in (secret.link, foreign.link, "1", "nonsense")
    }

    assert len(answers) == 1
    assert "Copy Message Link" in answers.pop()
    assert "from Discord or from a bot" in ana.command("report", on=ana.say("words", type=24)).text
    assert not invocations


def test_a_button_in_a_direct_message_can_ask_for_words(adapter, club, invocations):
    ana = club.member("Ana")
    buttons = (Button("Appeal", 4, "appeal 12"), Button("Record", 4, "record"))
    adapter.send_notice(club.chat, Member(ana.id), say("Timed out", buttons=buttons), None)

    ana.press(ana.inbox[0], "Appeal", answer="It was a joke")
    ana.press(ana.inbox[0], "Record")

    assert [(each.line, each.community, each.chat, each.options) for each in invocations] == [
        ("appeal 12", 4, None, {"reason": "It was a joke"}),
        ("record", 4, None, {}),
    ]


def test_commands_are_registered_again_only_when_they_differ(fake, running):
    def start(notes=None):
        listed = fake.requests["list_commands"]
        with running(fake, notes) as adapter:
            eventually(lambda: fake.requests["list_commands"] > listed)
            adapter.community().owner.command("help")
            return adapter.notes

    notes = start(start())
    assert fake.requests["set_commands"] == 1

    notes.commands = (replace(notes.commands[0], summary="Reworded"), *notes.commands[1:])
    start(notes)
    assert fake.requests["set_commands"] == 2
