"""Options that several commands share, and the communities that they select."""

from typing import TYPE_CHECKING, Annotated

import typer

from upstander.errors import UpstanderError

if TYPE_CHECKING:
    from upstander.domain.community import Community
    from upstander.storage.store import Store


def _community(meaning: str) -> object:
    return typer.Option("--community", metavar="NAME", help=meaning)


OneCommunity = Annotated[str | None, _community("A community's name or id, if there are several.")]
AnyCommunity = Annotated[str | None, _community("A community's name or id. Without it, all.")]
JudgingCommunity = Annotated[str | None, _community("Judge by this community's settings and what it taught.")]


def chosen(store: Store, name: str | None) -> list[Community]:
    """Selects the community that is named, or else all of them."""
    return store.communities.all() if name is None else [store.communities.named(name)]


def at_least_one(store: Store, name: str | None) -> list[Community]:
    """Selects communities, or raises. Those that the bot has left count only if there is no other."""
    if communities := chosen(store, name):
        return [one for one in communities if one.left_at is None] or communities
    raise UpstanderError(
        "There is no community yet. Run the bot, or make a local one with `upstander labels import FILE`."
    )


def the_one(store: Store, name: str | None) -> Community:
    first, *others = at_least_one(store, name)
    if others:
        names = ", ".join(repr(str(one.chat)) for one in (first, *others[:19]))
        raise UpstanderError(f"Say which community, with --community NAME. There are: {names}.")
    return first
