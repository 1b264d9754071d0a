"""`upstander member`: the operator's side of a privacy request, for someone who cannot ask in chat."""

import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from datetime import UTC, datetime
from typing import TYPE_CHECKING, Annotated, Any

import typer

from upstander.cli.options import AnyCommunity
from upstander.errors import UpstanderError

if TYPE_CHECKING:
    from upstander.domain.community import Community
    from upstander.storage.database import Database
    from upstander.storage.queries.privacy import MemberData

member = typer.Typer(name="member", help="Show or erase what is stored about a member.", no_args_is_help=True)

# The id of someone's Telegram channel is negative, and would pass for an option.
_MINUS_ALLOWED = {"ignore_unknown_options": True}
MemberId = Annotated[str, typer.Argument(metavar="ID", help="Their numeric id on Discord or Telegram.")]


@member.command(context_settings=_MINUS_ALLOWED)
def record(
    member_id: MemberId,
    community: AnyCommunity = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print a line of JSON for each community.")] = False,
) -> None:
    """Show everything that is stored about a member. It shows nothing of anyone else's."""
    from upstander.cli.output import console, member_text, print_json, stderr

    with _stored_data(member_id, community) as (_database, held):
        records = [_record(where, data) for where, data in held]
    if not records:
        stderr.print(f"Nothing is stored about {member_id}.")
    for one in records:
        if as_json:
            print_json(one)
            continue
        console.print(member_text(f"{one['community']} ({one['platform']})", "bold"))
        console.print("  Verdicts: {verdicts}. Labels: {labels}. Pictures: {pictures}.".format_map(one))
        for case in one["cases"]:
            strike = f", a strike until {case['strike_until']}" if case["strike_until"] else ""
            console.print("  {opened}  case {id}: {kind}, {state}".format_map(case) + strike, soft_wrap=True)
        for words in one["words"]:
            console.print("  {at}  {kept_as}:".format_map(words), member_text(words["text"]), soft_wrap=True)


@member.command(context_settings=_MINUS_ALLOWED)
def forget(
    member_id: MemberId,
    community: AnyCommunity = None,
    yes: Annotated[bool, typer.Option("--yes", help="Do not ask first.")] = False,
) -> None:
    """Erase a member's words, pictures and name. What was learnt from them goes too, and strikes stay."""
    from upstander.cli.output import console

    with _stored_data(member_id, community, everywhere=True) as (database, held):
        if not yes:
            items = sum(len(data.words) for _, data in held)
            typer.confirm(f"Erase the content of {member_id} for good? Pieces stored: {items}.", abort=True)
        erased = waiting = 0
        for where, _ in held:
            with database.writing() as store:
                store.communities.lock(where.id)
                erased += store.erasure.forget(where.id, member_id, time.time())
                waiting += len(store.erasure.awaiting(where.id, member_id))
    if waiting:
        console.print(f"Open cases against them, whose evidence is erased once they are decided: {waiting}.")
    console.print(
        f"Pieces erased: {erased}. The bot will redraw the cards that quoted them, and refit any model that "
        "learnt from them. Backups made before now still hold them, until you delete those.",
        soft_wrap=True,
    )


@contextmanager
def _stored_data(
    member_id: str, name: str | None, *, everywhere: bool = False
) -> Iterator[tuple[Database, list[tuple[Community, MemberData]]]]:
    """Yields a member's data by community. `everywhere` adds those where they are at most a target."""
    from upstander.cli.options import chosen
    from upstander.config.settings import load_settings
    from upstander.storage.database import Database

    if not (member_id.isascii() and member_id.removeprefix("-").isdecimal()):
        raise UpstanderError("Give the member's numeric id, which is on their cards. Names are not unique.")
    with closing(Database.open(load_settings())) as database:
        with database.reading() as store:
            held = [
                (one, store.member_export.of(one.id, member_id, time.time())) for one in chosen(store, name)
            ]
        yield database, [(one, data) for one, data in held if data or everywhere]


def _record(community: Community, data: MemberData) -> dict[str, Any]:
    return {
        "community": str(community.chat),
        "platform": community.chat.platform,
        "verdicts": data.verdicts,
        "labels": data.labels,
        "pictures": data.pictures,
        "cases": [
            {
                "id": case.id,
                "opened": _when(case.opened_at),
                "kind": case.kind,
                "category": case.category,
                "state": case.state,
                "strike_until": _when(data.strikes[case.id]) if case.id in data.strikes else None,
            }
            for case in data.cases
        ],
        "words": [{"at": _when(one.at), "kept_as": one.kept_as, "text": one.text} for one in data.words],
    }


def _when(moment: float) -> str:
    return f"{datetime.fromtimestamp(moment, UTC):%Y-%m-%dT%H:%MZ}"
