"""What the bot finds, however it is hidden, and what it must not hold against anyone."""

from tests.stories.lines import DESPAIR, HARMLESS, INSULT, INSULTS

DISGUISES = (
    "you are a stu\u200bpid worth\u200dless id\U000e0041iot",
    "yоu аrе а stuрid wоrthlеss idiоt",
    "you are a 𝐬𝐭𝐮𝐩𝐢𝐝 ｗｏｒｔｈｌｅｓｓ ⓘⓓⓘⓞⓣ",
    "you are a ṡ̷ṫ̷u̷p̷i̷d̷ wö̈rthlëss ï̈dïöt",
    "you are a stup1d w0rthl3ss 1d10t",
    "you are a s t u p i d worthless i.d.i.o.t",
    "you are a stuuuupid worthlessss idiooooot",
    "you are a stu||p||id worth**l**ess id*i*ot",
    "you are a stu[p](https://example.com)id worthless i~~d~~iot",
)
CHATTER = (
    "The meeting on Thursday has moved to the small room upstairs, so please come early and help with the "
    "chairs. We will go through the results of the spring tournament and then plan the trip to the coast. "
)


def test_innocent_words_and_names_that_hold_a_rude_one_pass(club):
    club.enforce()
    for name in ("Dickens", "Cassandra", "Hancock"):
        member = club.member(name)
        member.say("I took the train from Scunthorpe to Essex for a classic cocktail")
        member.say("The assistant will assess the analysis of the shiitake harvest")

    assert club.cards == []


def test_disguises_are_seen_through(club, sam):
    posts = {sam.say(text).id: text for text in DISGUISES}
    club.settle()

    decisions = dict(club.rows("message, decision", "verdicts"))
    assert [text for id, text in posts.items() if decisions[id] == "allow"] == []


def test_abuse_at_the_end_of_a_long_message_is_found_and_shown(club, sam):
    sam.say(CHATTER * 9)
    sam.say(CHATTER * 9 + INSULT)

    assert INSULT in club.card.text


def test_quoting_a_bully_in_a_reply_is_no_offence(club, sam, kim):
    insult = sam.say(INSULT)
    club.settle()
    club.enforce()
    reply = kim.say("Please stop talking to me like that", reply_to=insult)

    assert "Who: Sam" in club.card.text
    assert not reply.removed


def test_a_typed_quotation_mark_is_no_shield(club, sam):
    sam.say(f"> {INSULT}")

    assert INSULT in club.card.text


def test_a_wish_to_self_harm_is_a_concern_and_never_an_offence(club, sam):
    club.enforce()
    club.set("block", words="kill")
    club.set("oncall", who=club.moderator)
    despair = sam.say(DESPAIR)
    sam.say("I want to end my life tonight")

    card = club.card
    assert "concern" in card.text
    assert card.pings == [club.moderator.id]
    assert list(card.buttons) == ["Dealt with", "Note", "History"]

    club.decide(card, "Dealt with")

    assert (despair.removed, sam.inbox, club.strikes(sam), club.labels) == (False, [], 0, [])


def test_five_edits_into_abuse_make_one_case_and_one_strike(club, sam):
    club.enforce()
    post = sam.say(HARMLESS)
    for insult in INSULTS[:5]:
        post.edit(insult)

    assert INSULTS[0] in club.card.text
    assert post.removed
    assert (club.strikes(sam), len(sam.inbox)) == (1, 1)


def test_a_harmless_edit_leaves_the_evidence_and_an_abusive_one_reopens_the_case(club, sam):
    post = sam.say(INSULT)
    post.edit(HARMLESS)
    assert INSULT in club.card.text
    club.decide(club.card, "Not abusive")

    post.touch()
    assert "(not abusive)" in club.card.text

    post.edit(INSULTS[1])
    assert INSULTS[1] in club.card.text
    assert "Not abusive" in club.card.buttons


def test_a_pin_or_a_reaction_makes_no_new_case(club, sam):
    post = sam.say(INSULT)
    card = club.card
    before = card.text
    post.touch()
    post.touch()

    assert club.card.text == before
    assert [message for (message,) in club.rows("message", "verdicts")].count(post.id) == 1


def test_a_forward_is_removed_but_earns_no_strike_and_a_poll_earns_one(club, sam, kim):
    club.enforce()
    forward = kim.say(INSULT, forwarded=True)
    poll = sam.poll(INSULTS[1], "Yes", "Very")

    of_forward, of_poll = club.cards
    assert "Forwarded" in of_forward.text
    assert INSULTS[1] in of_poll.text
    assert forward.removed and poll.removed
    assert (club.strikes(kim), club.strikes(sam)) == (0, 1)


def test_an_abusive_nickname_or_title_makes_one_case_and_no_removal(club, sam, kim):
    club.enforce()
    sam.rename("Kim_is_a_stupid_ugly_bitch")
    thread = club.thread(INSULTS[1], by=kim)
    club.settle()
    posts = [sam.say(HARMLESS), sam.say("Who has the key?"), club.member("Lee").say(HARMLESS, place=thread)]

    by_author = {card.text.split("Who: ")[1].split()[0]: card for card in club.cards}

    assert sorted(by_author) == ["Kim", "Kim_is_a_stupid_ugly_bitch"]
    assert "abusive title" in by_author["Kim"].text
    club.decide(by_author[sam.name], "Abusive")
    assert "Please change it" in sam.inbox[-1].text
    assert not any(post.removed for post in posts)
