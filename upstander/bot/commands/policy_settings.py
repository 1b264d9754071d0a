"""The settings for people, words, strikes, cards and the report."""

from dataclasses import replace
from functools import partial
from zoneinfo import available_timezones

from upstander.bot.cards.advice import HELPLINES
from upstander.bot.commands.policy import STATE, change_policy, setting
from upstander.bot.commands.settings import WEEKDAYS, ladder_of
from upstander.bot.routing.context import CommandContext, CommandError
from upstander.bot.routing.definition import Argument, Command, Kind, Permission
from upstander.classifiers.text.normalise import normalise
from upstander.config.policy import Person, Policy
from upstander.domain.message import Member, Role
from upstander.domain.views.text import count, parse_duration
from upstander.domain.views.view import View

MOST_PEOPLE = 200
MOST_WORDS, WORD_CHARACTERS = 500, 60
MOST_STEPS = 10
NOTICE_CHARACTERS = 500
WHO = Argument("who", "A member or a role", Kind.MEMBER_OR_ROLE)
WORDS = Argument("words", "A word or phrase, or several with commas between", Kind.TEXT)


async def name_people(
    field: str, heading: str, ctx: CommandContext, who: Member | Role, state: str = "on"
) -> View:
    if field == "moderators" and who.id == ctx.community.chat.id:
        raise CommandError("That would make everyone a moderator. Choose a role that only moderators have.")

    def change(policy: Policy) -> Policy:
        people = {id: person for id, person in getattr(policy, field).items() if id != who.id}
        if len(people) >= MOST_PEOPLE and state == "on":
            raise CommandError(f"The list is full at {MOST_PEOPLE}. Take someone off it first.")
        return policy.changed(**{field: people | ({who.id: _person(who)} if state == "on" else {})})

    return await change_policy(ctx, f"{heading} {who}: {state}.", change)


async def on_call(ctx: CommandContext, who: Member | Role | None = None) -> View:
    if who and who.id == ctx.community.chat.id:
        raise CommandError("The bot pings nobody as everyone. Choose a moderator, or their role.")
    what = f"On call for urgent cases and reports: {who or 'nobody'}."
    advice = [] if who else ["To have someone pinged, name them after /settings oncall."]
    if who and (
        problem := await ctx.platform.ping_problem(ctx.community.chat, ctx.community.mod_channel, who.id)
    ):
        advice.append(problem)
    return await change_policy(
        ctx, what, lambda policy: policy.changed(on_call=who and _person(who)), *advice
    )


async def on_call_me(ctx: CommandContext) -> View:
    return await on_call(ctx, ctx.caller.member)


async def list_words(field: str | None, heading: str, ctx: CommandContext, words: str) -> View:
    """Moves words to a list, or off both. A word goes by its normalised form."""
    given = {normalise(word): word.strip() for word in words.split(",") if word.strip()}
    if not given or "" in given or max(map(len, given.values())) > WORD_CHARACTERS:
        raise CommandError(
            f"Give words or phrases of up to {WORD_CHARACTERS} characters, and no links. "
            "For example: /settings block zorb, go home"
        )

    def change(policy: Policy) -> Policy:
        lists = {
            name: tuple(word for word in getattr(policy, name) if normalise(word) not in given)
            for name in ("blocked_words", "allowed_words")
        }
        if field:
            lists[field] += tuple(given.values())
            if len(lists[field]) > MOST_WORDS:
                raise CommandError(f"A list holds at most {MOST_WORDS} words. Use /settings unlist first.")
        elif policy.changed(**lists) == policy:
            raise CommandError("That is on neither list. /settings show has both.")
        return policy.changed(**lists)

    return await change_policy(ctx, f"{heading}: {', '.join(given.values())}.", change)


async def strikes(ctx: CommandContext, days: float) -> View:
    number = _whole(days, 1, 365, "/settings strikes 30")
    return await change_policy(
        ctx, f"New strikes last {count(number, 'day')}.", lambda policy: policy.changed(strike_days=number)
    )


async def ladder(ctx: CommandContext, steps: str) -> View:
    read = [0 if step.lower() == "warn" else parse_duration(step) for step in steps.replace(",", " ").split()]
    seconds = tuple(step for step in read if step is not None)
    if not 0 < len(seconds) == len(read) <= MOST_STEPS:
        raise CommandError(
            f"Give up to {MOST_STEPS} steps, each warn or a time from 1m to 28d; a ban always needs "
            "a person. For example: /settings ladder warn 1h 1d"
        )
    return await change_policy(
        ctx, f"Ladder: {ladder_of(seconds)}.", lambda policy: policy.changed(ladder=seconds)
    )


async def cards(ctx: CommandContext, number: float) -> View:
    budget = _whole(number, 0, 1000, "/settings cards 30")
    what = f"Lesser cases get {count(budget, 'card')} a day, and then go to a digest."
    return await change_policy(ctx, what, lambda policy: policy.changed(cards_per_day=budget))


async def notice(ctx: CommandContext, text: str) -> View:
    if len(text) > NOTICE_CHARACTERS:
        raise CommandError(
            f"Keep it to {NOTICE_CHARACTERS} characters. For example: /settings notice Be kind."
        )
    return await change_policy(
        ctx, f"Sanctioned members are told: {text}", lambda policy: policy.changed(notice=text)
    )


async def helpline(ctx: CommandContext, text: str = "") -> View:
    if len(text) > NOTICE_CHARACTERS:
        raise CommandError(
            f"Keep it to {NOTICE_CHARACTERS} characters. For example: /settings helpline Childline: 0800 1111"
        )
    what = f"Where to find help: {text or HELPLINES}"
    return await change_policy(ctx, what, lambda policy: policy.changed(helpline=text))


async def report(ctx: CommandContext, day: str, timezone: str = "") -> View:
    zones = {name.lower(): name for name in available_timezones()}
    if not (zone := zones.get((timezone or ctx.community.policy.timezone).lower())):
        raise CommandError(
            "Give the time zone as a region and a city. For example: /settings report monday Asia/Tokyo"
        )
    what = f"The weekly retraining and report: {day.title()} mornings, {zone}."
    return await change_policy(
        ctx, what, lambda policy: policy.changed(report_day=WEEKDAYS.index(day), timezone=zone)
    )


def _person(who: Member | Role) -> Person:
    return Person(id=who.id, name=who.name, is_role=isinstance(who, Role))


def _whole(number: float, least: int, most: int, example: str) -> int:
    if number != int(number) or not least <= number <= most:
        raise CommandError(f"Give a whole number from {least} to {most}. For example: {example}")
    return int(number)


_OFF = replace(STATE, description="Off takes them off the list", required=False)
COMMANDS = (
    setting(
        "exempt",
        "Leave a member or a role unjudged",
        partial(name_people, "exempt", "Exemption for"),
        "@sam",
        WHO,
        _OFF,
    ),
    setting(
        "moderator",
        "Let a member or a role moderate through the bot",
        partial(name_people, "moderators", "Moderator's rights for"),
        "@helpers",
        WHO,
        _OFF,
    ),
    setting(
        "oncall",
        "Whom to ping for urgent cases and reports; with no name, nobody",
        on_call,
        "@kim",
        replace(WHO, required=False),
    ),
    Command("oncall_me", "Put yourself on call", Permission.ADMIN, on_call_me, listed=False),
    setting(
        "helpline",
        "Where your members can find help, for cards about someone in danger; with no text, the default",
        helpline,
        "Childline: 0800 1111",
        Argument("text", "Names, numbers and addresses", Kind.TEXT, required=False),
    ),
    setting(
        "block",
        "Always flag a word, however it is disguised",
        partial(list_words, "blocked_words", "Blocked"),
        "zorb",
        WORDS,
    ),
    setting(
        "allow",
        "Never hold a word against a message",
        partial(list_words, "allowed_words", "Allowed"),
        "noob",
        WORDS,
    ),
    setting(
        "unlist", "Take a word off either list", partial(list_words, None, "No longer listed"), "zorb", WORDS
    ),
    setting(
        "strikes",
        "How many days a strike lasts",
        strikes,
        "30",
        Argument("days", "From 1 to 365", Kind.NUMBER),
    ),
    setting(
        "ladder",
        "What each live strike brings",
        ladder,
        "warn 1h 1d",
        Argument("steps", "As in: warn 1h 1d", Kind.TEXT),
    ),
    setting(
        "cards",
        "How many cards a day for lesser cases, before a digest",
        cards,
        "30",
        Argument("number", "From 0 to 1000", Kind.NUMBER),
    ),
    setting(
        "notice",
        "Your own words to a sanctioned member",
        notice,
        "Be kind.",
        Argument("text", "What to add to each notice", Kind.TEXT),
    ),
    setting(
        "report",
        "The day and time zone of the weekly retraining and report",
        report,
        "monday Europe/Berlin",
        Argument("day", "The day", Kind.WORD, choices=WEEKDAYS),
        Argument("timezone", "As in Europe/Berlin", Kind.WORD, required=False),
    ),
)
