"""What a person sees of a message that the bot sent, and the limits that Discord sets on one."""

import re
from dataclasses import dataclass, field

from tests.fakes.discord.wire import InvalidError, Permission, RefusalError
from tests.fakes.platform import Shown

_MARKDOWN = re.compile(
    r"""\\(?P<escaped>[^0-9A-Za-z\s])
    | ```(?:[a-z0-9_+.-]*\n)?(?P<block>.+?)\n*```
    | (?P<ticks>`+)(?P<code>.+?)(?P=ticks)
    | \[(?P<label>(?:\\.|[^\]\\])+)\]\((?P<address>https?://[^\s)]+)\)
    | (?P<bare>https?://[^\s<]+|discord\.gg/\w+)
    | <(?P<mention>(?:@[!&]?|\#|t:|a?:\w+:)[0-9]+)>
    | (?P<mark>\*\*|__|~~|\|\||\*|\b_)(?P<marked>(?:\\.|[^\\])+?)(?P=mark)
    | ^(?:\#{1,3}|-\#|>>>|>)\ """,
    re.VERBOSE | re.DOTALL | re.MULTILINE,
)


@dataclass
class Screen(Shown):
    links: list[str] = field(default_factory=list)
    """The addresses that can be clicked."""
    room: object = field(default=None, repr=False, compare=False)
    payload: dict = field(default_factory=dict, repr=False)
    earlier_buttons: dict[str, str] = field(default_factory=dict, repr=False)
    """What a phone that has not caught up may still show."""

    def update(self, changes, uploads):
        payload = self.payload | changes
        _check(payload, uploads)
        if not self.payload:
            self.pings = [each for each in _pings(payload) if self._can_ping(each)]
        self.payload, links = payload, []
        self.earlier_buttons |= self.buttons
        self.buttons = {each["label"]: each.get("custom_id") or each["url"] for each in _buttons(payload)}
        if "attachments" in changes:
            self.files = uploads
        texts = [payload.get("content"), *_embed_texts(payload)]
        self.text, self.links = "\n".join(_resolve(text, links) for text in texts if text), links

    def _can_ping(self, target):
        """Whatever `allowed_mentions` says, a role must be mentionable, or the bot able to mention any."""
        server = self.room.server
        ranks = [rank for rank, role in server.roles.items() if role == target] if server else []
        return (
            not ranks
            or ranks[0] in server.mentionable
            or self.room.permissions("bot") & Permission.MENTION_EVERYONE
        )


def _resolve(markdown, links):
    def seen(match):
        if address := match["address"] or match["bare"]:
            links.append(address)
            return f"{_resolve(match['label'], links)} ({address})" if match["label"] else address
        if match["marked"]:
            return _resolve(match["marked"], links)
        return match["escaped"] or match["block"] or match["code"] or match["mention"] or ""

    return _MARKDOWN.sub(seen, markdown).replace("\u200b", "")


def _pings(payload):
    content, allowed = payload.get("content") or "", payload.get("allowed_mentions")
    parse = ("users", "roles", "everyone") if allowed is None else allowed.get("parse", ())
    pings = ["everyone"] if "everyone" in parse and re.search("@everyone|@here", content) else []
    for kind, pattern in (("users", r"<@!?([0-9]+)>"), ("roles", r"<@&([0-9]+)>")):
        named = map(str, (allowed or {}).get(kind, ()))
        mentioned = re.findall(pattern, content)
        pings += mentioned if kind in parse else [each for each in named if each in mentioned]
    return pings


def _embed_texts(payload):
    for embed in payload.get("embeds") or ():
        yield from (embed.get("title") or "", embed.get("description") or "")
        for each in embed.get("fields", ()):
            yield from (each["name"], each["value"])
        yield embed.get("footer", {}).get("text", "")


def _buttons(payload):
    return [button for row in payload.get("components") or () for button in row["components"]]


def _check(payload, uploads):
    embeds, buttons = payload.get("embeds") or (), _buttons(payload)
    codes = [button["custom_id"] for button in buttons if "custom_id" in button]
    rules = {
        "an empty message": payload.get("content") or embeds or buttons or uploads,
        "content over 2,000": len(payload.get("content") or "") <= 2000,
        "a title over 256": all(len(embed.get("title") or "") <= 256 for embed in embeds),
        "a description over 4,096": all(len(embed.get("description") or "") <= 4096 for embed in embeds),
        "embeds over 6,000": sum(map(len, _embed_texts(payload))) <= 6000,
        "a label over 80": all(0 < len(button["label"]) <= 80 for button in buttons),
        "a repeated custom_id": len(codes) == len(set(codes)),
    }
    for fault, kept in rules.items():
        if not kept:
            raise InvalidError(fault)
    if sum(map(len, uploads.values())) > 10 * 2**20:
        raise RefusalError(413, 40005, "Request entity too large")
