"""Which communities a command is about."""

from upstander.domain.community import Community
from upstander.storage.communities import UnknownCommunityError
from upstander.storage.store import Store


def chosen(store: Store, name: str | None) -> list[Community]:
    """The one that is named, or else all of them."""
    return store.communities.all() if name is None else [store.communities.named(name)]


def at_least_one(store: Store, name: str | None) -> list[Community]:
    """While the bot moderates any, not those that it has left, among which a moderators' group counts."""
    if communities := chosen(store, name):
        return [one for one in communities if one.left_at is None] or communities
    raise UnknownCommunityError(
        "There is no community yet. Run the bot, or make a local one with `upstander labels import FILE`."
    )


def the_one(store: Store, name: str | None) -> Community:
    first, *others = at_least_one(store, name)
    if others:
        names = ", ".join(repr(str(one.chat)) for one in (first, *others[:19]))
        raise UnknownCommunityError(f"Say which community, with --community NAME. There are: {names}.")
    return first
