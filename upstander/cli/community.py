"""Which communities a command is about."""

from upstander.domain.community import Community
from upstander.storage.communities import UnknownCommunityError
from upstander.storage.store import Store


def chosen(store: Store, name: str | None) -> list[Community]:
    """The one that is named, or else all of them."""
    if name is not None:
        return [store.communities.named(name)]
    if communities := store.communities.all():
        return communities
    raise UnknownCommunityError(
        "There is no community yet. Run the bot, or make a local one with `upstander labels import FILE`."
    )


def the_one(store: Store, name: str | None) -> Community:
    first, *others = chosen(store, name)
    if others:
        names = ", ".join(repr(str(one.chat)) for one in (first, *others[:19]))
        raise UnknownCommunityError(f"Say which community, with --community NAME. There are: {names}.")
    return first
