"""What the real platforms do that a bot must allow for, and what they offer against bullying."""

from tests.fakes.platform import eventually
from tests.stories.lines import HARMLESS, INSULT, INSULTS


def test_a_reaction_or_pin_on_old_insults_punishes_nobody(club, sam, kim):
    club.enforce()
    posts = [sam.said_long_ago(insult) for insult in INSULTS[:2]]
    posts[0].react(kim, "👍")
    posts[1].touch()

    assert all("First posted" in card.text for card in club.cards)
    assert not (any(post.removed for post in posts) or sam.muted_until or sam.inbox or club.strikes(sam))


def test_a_ban_without_the_permission_is_refused_before_anyone_is_told(club, moderator, sam):
    club.allow(restrict=False)
    sam.say(INSULT)

    answers = [club.decide(club.card, "Ban"), moderator.command("ban", member=sam)]

    club.settle()
    assert all("The bot lacks" in answer.text for answer in answers)
    assert not (sam.inbox or sam.banned)


def test_a_ban_can_take_the_members_recent_messages_with_it(club, moderator, sam, kim):
    posts, other = [sam.say(f"{HARMLESS} {number}") for number in range(4)], kim.say(HARMLESS)
    club.settle()

    ordered = club.decide(moderator.command("ban", member=sam), "Remove their last")

    eventually(lambda: sam.banned, "the ban")
    assert all(post.removed for post in posts) and not other.removed
    assert "removed 4 messages" in club.decide(ordered, "See how").text


def test_a_banned_member_can_appeal_and_learn_the_result(club, moderator, sam):
    moderator.command("ban", member=sam)
    club.settle()
    eventually(lambda: sam.banned, "the ban")
    notice = sam.inbox[0]

    sam.press(notice, "Appeal", answer="It was my brother")
    assert "waiting" in sam.press(notice, "Result").text
    club.decide(club.card, "Grant")

    assert not sam.banned
    assert "granted" in sam.press(notice, "Result").text


def test_mocking_reactions_by_several_members_make_an_incident(club, kim):
    posts, guests = [kim.say(HARMLESS), kim.say("I drew this")], [club.member(f"Guest {n}") for n in range(3)]
    club.settle()
    for guest in guests:
        posts[0].react(guest, "😁")
        posts[1].react(guest, "👍")
    for _ in range(6):
        posts[0].react(guests[0], "🤡")
    assert not club.cards

    for guest in guests:
        posts[0].react(guest, "🤡")
        posts[1].react(guest, "💩")

    card = club.announced("pile-on")
    assert "Aimed at: Kim" in card.text and "reacted with 🤡" in card.text
    assert not any(post.removed for post in posts)
