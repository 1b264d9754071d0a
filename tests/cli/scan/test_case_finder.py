import json
from pathlib import Path

import pytest

from tests.cli.scan.histories import FRIENDLY, HOUR, INSULT, NOON, found_at, found_in, history
from tests.stories.lines import DESPAIR, INSULTS
from upstander.cli.scan.run import run_scan


def attack(author, at, victim="vic", **more):
    return {"author": author, "sent_at": at, "text": f"@{victim} {INSULT}"} | more


def test_a_pile_on_is_one_incident_however_the_batches_fall():
    chatter = [{"author": "vic", "sent_at": NOON, "text": FRIENDLY}] * 1000
    rows = [*chatter[2:], *(attack(name, NOON + 60) for name in "abc"), *chatter]
    rows += [{"id": "v", "author": "vic", "sent_at": NOON + 70, "text": "stop"}]
    rows += [attack("d", NOON + 80, text=INSULT, reply_to="v")]
    incidents = found_in(rows).incidents
    assert incidents.tally == "1 pile-on"
    assert incidents.worst[0].caption.startswith("4 members piled on vic · 4 messages")


@pytest.mark.parametrize("step", [24 * HOUR, -24 * HOUR], ids=["oldest first", "newest first"])
def test_a_campaign_adds_up_over_days_and_not_over_months(step):
    hello = {"author": "vic", "sent_at": NOON, "text": FRIENDLY}
    scattered = [attack(name, NOON + day * 20 * step) for day, name in enumerate("abcde", 1)]
    campaign = [attack("z", NOON + day * step) for day in (200, 201, 202)]
    assert found_in([hello, *scattered, *campaign]).incidents.tally == "1 campaign"


def test_rows_without_a_time_make_no_incident_with_dated_ones():
    hello = {"author": "vic", "sent_at": NOON, "text": FRIENDLY}
    assert found_in([hello, attack("a", NOON), attack("b", None), attack("c", None)]).incidents.tally == ""


def test_cases_are_written_with_the_files_own_ids_and_names():
    def row(number, author, text, minute):
        return {"id": number, "author": author, "text": text, "sent_at": NOON + 60 * minute}

    rows = [row(1, "Priya N", FRIENDLY, 0), *(row(n, f"b{n}", f"priya {INSULTS[n]}", n) for n in (2, 3, 4))]
    rows += [row(f"r{n}", f"raider {n}", f"{INSULT} {n}", 30_000) for n in range(3)]
    rows += [row(9.5, "Kim", DESPAIR, 60_000), {"id": "", "text": INSULTS[1]}]
    run_scan(
        history(rows), as_json=False, page=None, sheet=None, community=None, split=None, cases=Path("out")
    )

    written = [json.loads(line) for line in Path("out").read_text().splitlines()]
    assert [tuple(case.values()) for case in written] == [
        ("incident", "pile-on", "Priya N", ["b2", "b3", "b4"], [2, 3, 4]),
        ("message", "insult", None, ["raider 0", "raider 1", "raider 2"], ["r0", "r1", "r2"]),
        ("concern", "", "Kim", [], [9.5]),
        ("message", "insult", None, [], [9]),
    ]
    assert list(written[0]) == ["kind", "category", "target", "accused", "messages"]


def export(channel, *messages, guild="1", **about):
    """Each message is an author, a time, a text and whom it mentions."""
    written = [
        {"id": f"{channel}{n}", "type": "Default", "timestamp": str(at), "content": text}
        | {"author": author, "mentions": mentions}
        for n, (author, at, text, mentions) in enumerate(messages)
    ]
    whole = {"guild": {"id": guild}, "channel": {"id": channel, "name": channel} | about, "messages": written}
    Path(f"{channel}.json").write_text(json.dumps(whole))


def user(number, name, **more):
    return {"id": str(number), "name": name} | more


@pytest.mark.parametrize(
    ("guilds", "target", "tally"),
    [("111", {}, "1 pile-on"), ("112", {}, ""), ("111", {"isBot": True}, "1 raid")],
    ids=["one server", "two servers", "at a bot"],
)
def test_a_pile_on_is_found_across_the_files_of_a_server(guilds, target, tally):
    vic = user(9, "vic", **target)
    for n, guild in enumerate(guilds):
        later = [(vic, NOON + 24 * HOUR + second, FRIENDLY, []) for second in range(1001)]
        export(f"c{n}", (user(n, f"m{n}"), NOON - 60 * n, f"@vic {INSULT}", [vic]), *later, guild=guild)
    incidents = found_at(Path()).incidents
    assert incidents.tally == tally
    for incident in incidents.worst if not target else ():
        assert incident.caption.endswith("c0 and 2 other channels")
        assert incident.remarks == [(f"m{n}", f"@vic {INSULT}") for n in (2, 1, 0)]


def test_newest_first_a_reply_or_a_name_reaches_someone_who_writes_further_down():
    rows = [attack("a", NOON + 3), attack("b", NOON + 2), attack("c", NOON + 1, text=INSULT, reply_to="v")]
    rows += [attack(name, NOON, victim="everyone") for name in "abc"]
    rows += [{"text": FRIENDLY}] * 1000 + [{"id": "v", "author": "Vic", "sent_at": NOON, "text": FRIENDLY}]
    incidents = found_in(rows).incidents
    assert incidents.tally == "1 raid, 1 pile-on"
    incident = incidents.worst[0]
    assert incident.caption.startswith("3 members piled on Vic")


def test_abusive_names_are_listed_once_and_not_held_against_those_who_mention_them():
    rude, title = user(5, INSULT), f"{INSULT}, vic"
    greeting = (user(6, "Priya"), NOON, f"@{INSULT} {FRIENDLY}", [rude])
    export(
        "a", *[(rude, NOON, FRIENDLY, [])] * 2, greeting, type="GuildPublicThread", categoryId="2", name=title
    )
    findings = found_at(Path("a.json"))
    assert (findings.flagged, findings.abusive_names) == (0, 2)
    assert {(one.text, one.origin) for one in findings.names} == {
        (INSULT, "member 5"),
        (title, "a thread or topic"),
    }
