"""What holds for every policy, message and score."""

from dataclasses import replace

from hypothesis import given, settings
from hypothesis import strategies as st

from upstander.config.policy import LOWEST_THRESHOLD, ChannelPolicy, Mode, Person, Policy
from upstander.config.thresholds import Decision, Thresholds
from upstander.domain.assessment import SEVERITY, Assessment, Finding, worst_first
from upstander.domain.community import MemberRights, rules_for, rules_in, timeout_for
from upstander.domain.message import Channel, Chat, Member, Message, Sender, Source
from upstander.domain.verdict import CATEGORIES, SIGNALS, Verdict
from upstander.domain.views.text import LONGEST_TIMEOUT, parse_duration

seeded = settings(derandomize=True, deadline=None, database=None)
SAM, KIM, THREAD = Member("sam"), Member("kim"), Channel("thread", parent="channel")

scores = st.floats(0, 1)
thresholds = st.lists(st.floats(LOWEST_THRESHOLD, 1), min_size=2, max_size=2).map(
    lambda t: Thresholds(*sorted(t))
)
overrides = st.builds(
    ChannelPolicy,
    mode=st.none() | st.sampled_from(Mode),
    thresholds=st.none() | thresholds,
    exempt=st.none() | st.booleans(),
)
policies = st.builds(
    Policy,
    mode=st.sampled_from(Mode),
    thresholds=thresholds,
    channels=st.dictionaries(st.sampled_from(["channel", "thread", "other"]), overrides),
    ladder=st.lists(st.integers(0, LONGEST_TIMEOUT), min_size=1, max_size=5).map(tuple),
)
findings = st.lists(
    st.builds(
        Finding,
        st.sampled_from(Source),
        st.just(""),
        scores,
        st.just("insult"),
        concern=scores,
        doubtful=st.booleans(),
    ),
    max_size=4,
)
all_rights = st.builds(
    MemberRights, st.just(SAM), st.integers(0, 3), st.booleans(), st.booleans(), st.booleans()
)


def judged(policy, found, author=SAM):
    message = Message(Chat("1"), THREAD, "1", author, 0, targets=(KIM,))
    rules = rules_for(policy, message, 0)
    return Assessment(message, rules, worst_first(found, rules), "")


@seeded
@given(scores, scores, *(st.dictionaries(st.sampled_from(names), scores) for names in (CATEGORIES, SIGNALS)))
def test_a_verdict_decides_as_the_bot_does(score, concern, categories, signals):
    finding = Finding(Source.OWN, "", score, "", concern=concern, categories=categories, signals=signals)
    assessment = judged(Policy(), [finding])
    unaddressed = replace(assessment, message=replace(assessment.message, targets=()))
    assert unaddressed.decision is Verdict(score, categories, concern=concern, signals=signals).decision


def test_despair_does_not_shelter_a_picture_and_a_report_keeps_it_up():
    picture, caption = Finding(Source.PICTURE, "", 0.99, "insult"), Finding(Source.OWN, "", 0.1, "")
    assert judged(Policy(), [picture, caption]).decision is Decision.REMOVE
    assert judged(Policy(), [picture, replace(caption, concern=0.9)]).decision is Decision.REVIEW
    assert (
        judged(Policy(), [picture, replace(caption, signals={"reporting": 0.9})]).decision is Decision.REVIEW
    )


def test_warmth_holds_back_the_removal_of_an_insult_but_not_of_a_threat():
    warm = Finding(Source.OWN, "", 0.99, "", signals={"affectionate": 0.9})
    assert judged(Policy(), [replace(warm, categories={"insult": 0.9})]).decision is Decision.REVIEW
    assert judged(Policy(), [replace(warm, categories={"threat": 0.9})]).decision is Decision.REMOVE


@seeded
@given(policies)
def test_a_policy_is_stored_and_read_back_whole(policy):
    assert Policy.model_validate_json(policy.model_dump_json(exclude_defaults=True)) == policy


@seeded
@given(policies, findings)
def test_only_enforce_mode_removes_and_only_what_is_certain(policy, found):
    assessment = judged(policy, found)
    certain = any(one.score >= assessment.rules.thresholds.remove and not one.doubtful for one in found)
    assert assessment.removes == (
        certain
        and assessment.rules.mode is Mode.ENFORCE
        and not assessment.rules.exempt
        and not assessment.at_risk
    )


@seeded
@given(policies, findings)
def test_a_strike_needs_a_removal_for_the_members_own_words(policy, found):
    others_words = [one for one in found if one.source is not Source.OWN]
    assert not judged(policy, others_words).earns_strike
    assert not judged(policy, found, Member("hook", kind=Sender.WEBHOOK)).earns_strike
    assert judged(policy, found).removes or not judged(policy, found).earns_strike


@seeded
@given(policies, findings)
def test_the_exempt_are_left_alone(policy, found):
    by_role = policy.changed(exempt={"role": Person(id="role", is_role=True)})
    assert judged(by_role, found, replace(SAM, roles=("role",))).decision is Decision.ALLOW
    assert judged(policy, found, replace(SAM, kind=Sender.COMMUNITY)).decision is Decision.ALLOW


@seeded
@given(policies, findings)
def test_a_shield_never_makes_the_bot_more_lenient_and_ends(policy, found):
    plain = judged(policy, found)
    assert SEVERITY[judged(policy.changed(shields={KIM.id: 1}), found).decision] >= SEVERITY[plain.decision]
    assert judged(policy.changed(shields={KIM.id: 0, SAM.id: 1}), found).rules == plain.rules


@seeded
@given(policies)
def test_a_thread_with_no_setting_of_its_own_follows_its_channel(policy):
    assert rules_in(policy, Channel("new", parent="channel")) == rules_in(policy, Channel("channel"))


@seeded
@given(policies, st.integers(0, 20))
def test_the_ladders_last_step_repeats(policy, beyond):
    assert [timeout_for(policy, n + 1) for n in range(len(policy.ladder))] == list(policy.ladder)
    assert timeout_for(policy, len(policy.ladder) + beyond) == policy.ladder[-1]


@seeded
@given(all_rights, all_rights)
def test_no_two_members_outrank_each_other(one, other):
    assert not (one.outranks(other) and other.outranks(one))
    assert not one.outranks(one)


@seeded
@given(st.text() | st.from_regex(r"[0-9]{1,6} ?[mhdw]", fullmatch=True))
def test_a_duration_is_never_one_that_a_platform_takes_as_for_ever(text):
    seconds = parse_duration(text)
    assert seconds is None or 60 <= seconds <= LONGEST_TIMEOUT
