"""The one row format, its splits, and the register of sets."""

import functools
import hashlib
import html
import json
import random
import re
from collections import Counter, defaultdict

SPLITS = ("train", "dev", "test")
TEXT_SETS, IMAGE_SETS = {}, {}

EMAIL = re.compile(
    r"\b[\w.+-]{2,64}@[a-z0-9-]+(\.[a-z0-9-]+)*\.(com|net|org|edu|gov|io|uk|de|ru|sg|my)\b", re.I
)
HANDLE = re.compile(r"(?<![A-Za-z0-9])@\w{2,}|<@[^>\s]+>|<user>|\[USER\]|\bUSER\b|(?<!\w)/?u/[\w-]{3,}")


def clean(text):
    text = HANDLE.sub("@user", EMAIL.sub("[email]", html.unescape(text or "")))
    text = re.sub(r"[\x00-\x08\ud800-\udfff]", "", text)
    return re.sub(r"\s*\n\s*", "\n", re.sub(r"[^\S\n]+", " ", text)).strip()


def hash_split(text):
    bucket = int(hashlib.sha1(clean(text).encode()).hexdigest(), 16) % 10
    return {8: "dev", 9: "test"}.get(bucket, "train")


def row(text, label=None, *, lang="en", split=None, cats=None, score=None, context=None, **more):
    """Build a row. `cats` maps each category the source labels to whether it applies."""
    out = {"text": clean(text)}
    if label is not None:
        out["label"] = int(label)
    if cats is not None:
        out["categories"] = [name for name, applies in cats.items() if applies and label]
    if score is not None:
        out["score"] = round(score, 3)
    out |= {"lang": lang, "split": split or hash_split(text)}
    if clean(context):
        out["context"] = clean(context)[:400]
    return out | {key: value for key, value in more.items() if value not in (None, "")}


def deduplicate(rows):
    """One row per text: the majority label wins, ties are dropped, test beats train."""
    by_text = defaultdict(list)
    for item in rows:
        if item["text"] and item["text"] not in ("[deleted]", "[removed]", "#NAME?", "#ERROR!"):
            by_text[item["text"]].append(item)

    def target(item):
        return tuple(item.get(key) for key in ("label", "sentiment", "spam", "rumour"))

    for copies in by_text.values():
        votes = Counter(map(target, copies)).most_common(2)
        if len(votes) == 1 or votes[0][1] > votes[1][1]:
            agreeing = [item for item in copies if target(item) == votes[0][0]]
            yield max(agreeing, key=lambda item: SPLITS.index(item["split"]))


def register(sets, function):
    sets[function.__name__] = function
    return function


text_set = functools.partial(register, TEXT_SETS)
image_set = functools.partial(register, IMAGE_SETS)


def detox_pairs(rows, toxic, neutral, lang, split=None):
    """A toxic sentence and its polite rewrite share a group and a split."""
    for r in rows:
        group = hashlib.sha1(r[toxic].encode()).hexdigest()[:8]
        for label, column in ((1, toxic), (0, neutral)):
            yield row(r[column], label, lang=lang, split=split or hash_split(r[toxic]), group=group)


def opaque(prefix):
    """Return a function that numbers names in order of appearance; unlike a hash it cannot be reversed."""
    seen = {}
    return lambda name: seen.setdefault(name, f"{prefix}{len(seen) + 1}")


def split_whole(keys, held_out=0.1):
    """Map each conversation to a split; dev and test get `held_out` of the conversations each."""
    keys = sorted(set(keys))
    random.Random(0).shuffle(keys)
    n = max(1, round(len(keys) * held_out))
    return {key: "test" if i < n else "dev" if i < 2 * n else "train" for i, key in enumerate(keys)}


def chat(messages, conversation, split, *, with_context=True):
    """Rows of one linear chat. A message is a dict of `text`, `name` and further arguments of row()."""
    author, previous = opaque("u"), None
    for turn, message in enumerate(item for item in messages if clean(item["text"])):
        fields = {key: value for key, value in message.items() if key != "name"}
        place = {"conversation": conversation, "turn": turn, "author": author(message["name"])}
        yield row(**fields, split=split, context=previous if with_context else None, **place)
        previous = message["text"]


def fingerprint(text):
    return re.sub(r"@user|\burl\b|https?://\S+|^rt\b|[\W_]", "", text.casefold())


def json_lines(rows):
    return "".join(json.dumps(item, ensure_ascii=False) + "\n" for item in rows).encode()
