"""Sets of sentiment and rumours."""

import json
import re

from tools.prepare_data.english import tweeteval
from tools.prepare_data.rows import (
    SPLITS,
    row,
    text_set,
)

SENTIMENTS = ("negative", "neutral", "positive")


@text_set
def sentiment140(clones):
    for name in ("negative", "positive"):
        for line in clones.lines("sentiment140", f"data/tweets_100k/{name}.txt"):
            yield row(line, sentiment=name)


@text_set
def sentiment_tweeteval(clones):
    for text, label, split in tweeteval(clones, "sentiment", ("val", "test")):
        yield row(text, split=split, sentiment=SENTIMENTS[label])


@text_set
def sentiment_twitch(clones):
    for r in clones.table("twitch", "data/labeled_dataset.csv"):
        yield row(r["message"], sentiment=SENTIMENTS[int(r["sentiment"]) + 1])


@text_set
def sentiment_ms(clones):
    for name in ("supervised-twitter", "supervised-twitter-politics"):
        for r in clones.table("malaya", f"sentiment/{name}/data.csv", delimiter="\t"):
            if (sentiment := (r["sentiment"] or "").lower()) in SENTIMENTS:
                yield row(r["text"], lang="ms", sentiment=sentiment, group=name)


@text_set
def sentiment_ms_translated(clones):
    for name in ("negative", "positive"):
        for text in json.loads(clones.text("malaya", f"sentiment/translate/twitter-sentiment/{name}/2.json"))[
            :25000
        ]:
            yield row(re.sub(r"@ (?=\w)", "@", text), lang="ms", sentiment=name)


@text_set
def rumour_twitter1516(clones):
    for year in (15, 16):
        for split in SPLITS:
            for _, text, kind in clones.tabs("rumours", f"dataset/twitter{year}/twitter{year}.{split}"):
                yield row(text, rumour=int(kind != "non-rumor"), group=kind)
