"""Nobody can turn the bot against the people whom it protects."""

from tests.pictures import encoded, photo
from tests.stories.club import number_of
from tests.stories.lines import HARMLESS, INSULT, INSULTS, THREAT

# These rules are the same everywhere, and `test_casework.py` presses the buttons on both platforms.
PLATFORMS = ("telegram",)


def test_clearing_a_threat_between_friends_clears_it_for_nobody_else(club, sam, kim):
    lee = club.member("Lee")
    sam.say(THREAT, reply_to=kim.say(HARMLESS))
    club.decide(club.card, "Not abusive")

    again = sam.say(THREAT, reply_to=kim.say(HARMLESS))
    others = [sam.say(THREAT, reply_to=lee.say(HARMLESS)), lee.say(THREAT, reply_to=kim.say(HARMLESS))]
    club.settle()

    accused = {message for (message,) in club.rows("message", "evidence")}
    assert again.id not in accused and all(post.id in accused for post in others)


def test_flagging_a_mocking_laugh_condemns_no_other(club, moderator, sam, kim):
    moderator.command("flag", on=sam.say("lol", reply_to=kim.say("I failed my exam")))
    club.settle()
    cat = kim.say("Look at my cat in this box")
    for name in ("Lee", "Ash", "Noor"):
        club.member(name).say("lol", reply_to=cat)
    sam.say("lol")

    assert (club.cards, club.labels) == ([], [True])


def test_one_members_threats_use_up_nobody_elses_card_or_ping(club, moderator, sam, kim):
    club.set("oncall", who=moderator)
    club.set("cards", number=1)
    for number in range(60):
        sam.say(f"{THREAT} on day {number}")
    before = len(club.cards)
    assert before <= 4

    club.member("Lee").say("I will find you and stab you to death")
    kim.command("report", on=club.member("Ash").say(HARMLESS))
    for number in range(3):
        club.member(f"Guest {number}").say(INSULTS[number], mention=[kim])

    pinging = [card.text for card in club.cards[before:] if card.pings == [moderator.id]]
    for words in ("stab you", "reported message", "pile-on"):
        assert any(words in text for text in pinging), words
    assert "stab you" in moderator.command("queue").text


def test_a_flagged_picture_is_still_caught_after_its_poster_is_forgotten(club, moderator, sam, kim):
    picture = encoded(photo(52))
    moderator.command("flag", on=sam.say(images=[picture]))
    club.settle()
    sam.press(sam.command("forget"), "Erase")

    kim.say(images=[picture])

    assert "marked the same picture as abusive" in club.card.text


def test_dismissing_in_bulk_is_previewed_spares_what_matters_and_is_undone_whole(club, moderator, sam, kim):
    club.set("cards", number=0)
    for number, insult in enumerate(INSULTS[:3]):
        club.member(f"Guest {number}").say(insult)
    sam.say(THREAT)
    kim.command("report", on=club.member("Lee").say(INSULTS[3]))
    assert len(club.cards) == 2

    preview = club.decide(moderator.command("queue"), "Dismiss 3")
    assert all(insult in preview.text for insult in INSULTS[:3]) and THREAT not in preview.text
    assert "5 open cases" in moderator.command("queue").text

    for undo in (lambda done: moderator.press(done, "Undo"), lambda done: moderator.command("undo")):
        done = club.decide(preview, "Confirm")
        assert "2 open cases" in moderator.command("queue").text
        assert "3 cases" in undo(done).text
        assert "5 open cases" in moderator.command("queue").text


def test_the_targets_report_reopens_what_was_taken_for_banter(club, sam, kim):
    insult = sam.say(INSULT, mention=[kim])
    club.member("Lee").command("report", on=insult)
    club.decide(club.card, "Not abusive")
    club.member("Ash").command("report", on=insult)
    assert "(not abusive)" in club.card.text

    kim.command("report", on=insult, reason="It is no joke to me")

    assert "It is no joke to me" in club.card.text and "Not abusive" in club.card.buttons
    assert club.labels == []


def test_undoing_one_of_two_bans_leaves_the_member_banned(club, moderator, sam):
    first, second = (moderator.command("ban", member=sam) for _ in range(2))
    club.settle()

    assert f"stays banned by case {number_of(first)}" in club.decide(second, "Undo").text
    assert sam.banned
    club.decide(first, "Undo")
    assert not sam.banned


def test_a_moderator_in_a_pile_on_cannot_close_it_or_spare_themselves(club, moderator, kim):
    for bully, insult in zip((moderator, club.member("Lee"), club.member("Ash")), INSULTS, strict=False):
        bully.say(insult, mention=[kim])
    [incident] = [card for card in club.cards if "Timeline" in card.text]

    assert all("about you" in club.decide(incident, label).text for label in ("Not abusive", "Close"))
    club.decide(club.decide(incident, "Slow"), "Confirm")

    assert "1 open case" in moderator.command("queue").text
