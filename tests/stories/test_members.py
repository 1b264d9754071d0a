"""What any member can do: report, appeal, and see or erase what is kept about them."""

from tests.stories.club import number_of
from tests.stories.lines import DESPAIR, HARMLESS, INSULT, INSULTS

SLY = "Lovely to see that you still bring your mother to these things"


def test_a_report_is_hidden_from_the_accused_and_is_no_label_until_it_is_decided(club, sam, kim):
    club.enforce()
    remark = sam.say(SLY)

    thanks = kim.command("report", on=remark, reason="He says this every week")

    card = club.card
    assert not thanks.public
    for expected in ("reported message", SLY, "Reported by Kim", "He says this every week"):
        assert expected in card.text
    assert (remark.removed, club.labels, sam.inbox) == (False, [], [])
    assert SLY not in sam.command("record").text

    club.decide(card, "Abusive")

    assert (remark.removed, club.labels) == (True, [True])
    assert not any(word in sam.inbox[-1].text + sam.command("record").text for word in ("Kim", "report"))


def test_reports_of_one_message_share_its_case_and_are_rate_limited(club, sam, kim):
    insult = sam.say(INSULT)
    club.member("Lee").command("report", on=insult)
    answers = [kim.command("report", on=insult).text for _ in range(6)]

    assert ["Please wait" in answer for answer in answers] == [False] * 5 + [True]
    assert club.card.text.count("Reported by") == 2


def test_a_reported_moderator_cannot_read_who_reported_them(club, moderator, kim):
    kim.command("report", on=moderator.say(SLY))

    assert "Kim" not in club.card.text


def test_a_report_of_despair_is_a_concern(club, sam, kim):
    kim.command("report", on=sam.say(DESPAIR))

    assert list(club.card.buttons) == ["Dealt with", "Note", "History"]


def test_a_moderator_flags_what_the_bot_missed_and_a_repeat_is_caught(club, moderator, sam, kim):
    missed = sam.say(SLY)
    assert club.cards == []

    moderator.command("flag", on=missed)
    club.settle()
    kim.say(SLY)
    sam.say(SLY)

    assert (missed.removed, club.strikes(sam), club.labels) == (True, 1, [True])
    assert "a moderator has marked the same words as abusive" in club.card.text
    assert "Who: Sam" in club.card.text


def test_a_granted_appeal_takes_everything_back(club, sam):
    club.enforce()
    club.set("ladder", steps="1h")
    sam.say(INSULT)
    club.settle()
    [notice] = sam.inbox

    assert "with the moderators" in sam.press(notice, "Appeal", answer="We were quoting a film").text
    assert "only once" in sam.press(notice, "Appeal", answer="Please").text

    case, appeal = club.cards
    assert "We were quoting a film" in appeal.text
    assert INSULT in appeal.text
    club.decide(appeal, "Grant")

    assert (sam.muted_until, club.strikes(sam), club.labels) == (None, 0, [False])
    assert "(not abusive)" in case.text
    assert "taken back" in sam.inbox[-1].text


def test_a_refused_appeal_is_final_and_nobody_appeals_for_another(club, moderator, sam, kim):
    moderator.command("warn", member=sam)
    club.settle()

    assert "nothing against you" in kim.press(sam.inbox[0], "Appeal", answer="Let him off").text
    assert "nothing against you" in kim.command("appeal").text
    sam.command("appeal", reason="It was not me")
    club.decide(club.card, "Let it stand")

    assert "the decision stands" in sam.inbox[-1].text
    assert "It was refused" in sam.command("appeal").text
    assert club.strikes(sam) == 1


def test_a_muted_member_whom_the_bot_cannot_write_to_can_still_appeal(club, fake, sam):
    sam.accepts_private_messages = False
    sam.say(INSULT)
    card = club.card
    club.decide(card, "Time out")
    assert sam.muted_until and not sam.inbox

    if fake.platform == "telegram":
        pointer = club.general.shown[-1]
        assert INSULT not in pointer.text
        assert INSULT not in club.member("Lee").press(pointer, "Read why").text
        sam.press(sam.press(pointer, "Read why"), "Appeal", answer="It was a joke")
    else:
        assert "Could not tell the member" in card.text
        sam.command("appeal", place=fake.direct(sam), reason="It was a joke")

    assert "It was a joke" in club.cards[-1].text


def test_a_member_sees_their_record_and_has_their_content_erased_but_not_their_strike(club, sam, kim):
    sam.say(INSULT)
    kim.say(INSULTS[1])
    sams, kims = club.cards
    club.decide(sams, "Abusive")
    assert "30 days" in sam.command("privacy").text

    record = sam.command("record")
    assert INSULT in record.text and INSULTS[1] not in record.text and not record.public
    confirmation = sam.press(record, "Erase")
    assert club.labels == [True]
    sam.press(confirmation, "Erase")
    club.settle()

    assert not any(words in card.text for words in (INSULT, "Sam") for card in (sams, kims))
    assert INSULTS[1] in kims.text
    assert INSULT not in sam.command("record").text
    assert (club.labels, club.strikes(sam)) == ([], 1)


def test_no_content_is_readable_in_the_database_or_the_log(club, bot, sam):
    sam.say(f"{INSULT} of Quibbleton")
    sam.say(f"{HARMLESS} in Quibbleton")
    club.decide(club.card, "Abusive")

    assert not [
        file.name for file in bot.home.iterdir() if file.is_file() and b"uibbleton" in file.read_bytes()
    ]


def test_erasure_is_no_escape_from_an_open_case(club, sam, kim):
    alone, *aimed = [sam.say(INSULT), *(sam.say(insult, mention=[kim]) for insult in INSULTS[1:4])]
    club.settle()
    alone.edit(HARMLESS)
    assert "kept until that is decided" in sam.press(sam.command("forget"), "Erase").text
    [incident] = [card for card in club.cards if "Timeline" in card.text]
    assert INSULT in club.cards[0].text and INSULTS[1] in incident.text

    club.decide(club.cards[0], "Abusive")
    club.decide(club.decide(incident, "Remove all"), "Confirm")

    assert all(post.removed for post in (alone, *aimed))
    assert (club.strikes(sam), club.labels) == (2, [])
    assert not any(words in card.text for words in (*INSULTS, "Sam") for card in club.cards)


def test_an_appeal_ends_when_its_case_is_taken_back_another_way(club, moderator, sam):
    club.enforce()
    sam.say(INSULT)
    case = club.card
    sam.command("appeal")
    appeal = club.cards[1]

    club.decide(case, "Not abusive")

    assert "(granted)" in appeal.text
    assert "already decided" in club.decide(appeal, "Let it stand").text
    assert "No case is open" in moderator.command("queue").text


def test_an_appeal_against_an_incident_clears_only_the_appellant(club, sam, kim):
    traffic = [sam, club.member("Lee"), club.member("Ash")]
    for member, insult in zip(traffic, INSULTS, strict=False):
        member.say(insult, mention=[kim])
    club.decide(club.decide(club.cards[-1], "Time out all"), "Confirm")

    sam.press(sam.inbox[-1], "Appeal", answer="I was quoting Lee")
    assert f"Who: Sam ({sam.id}), 1 live strike\n" in club.cards[-1].text
    club.decide(club.cards[-1], "Grant")

    assert [bool(member.muted_until) for member in traffic] == [False, True, True]
    assert [club.strikes(member) for member in traffic] == [0, 1, 1]


def test_undoing_a_granted_appeal_reopens_the_case_and_not_the_appeal(club, moderator, sam):
    sam.say(INSULT)
    club.decide(club.card, "Abusive")
    sam.command("appeal")
    case, appeal = club.cards
    club.decide(appeal, "Grant")

    answer = moderator.command("undo", case=number_of(appeal))
    club.decide(case, "Abusive")

    assert f"Case {number_of(case)} is open again" in answer.text
    assert "(granted)" in appeal.text
    assert (club.strikes(sam), club.labels) == (1, [True])


def test_erasure_reaches_the_card_of_someone_elses_appeal(club, sam, kim):
    kim.command("report", on=sam.say(INSULT), reason="He follows me home")
    club.decide(club.card, "Abusive")
    sam.command("appeal")
    assert "follows me home" in club.cards[-1].text

    kim.press(kim.command("forget"), "Erase")

    assert ["follows me home" in card.text for card in club.cards] == [False, False]


def test_a_notice_does_not_show_which_of_those_mentioned_made_the_report(club, sam, kim):
    lee = club.member("Lee")
    kim.command("report", on=sam.say(INSULT, mention=[lee, kim]))
    club.decide(club.card, "Abusive")

    assert INSULT in sam.inbox[-1].text and "Kim" not in sam.inbox[-1].text
