"""English sets of abuse, and the functional test suites."""

import csv
import io
import re
from collections import defaultdict
from statistics import fmean

from tools.prepare_data.clones import table, unescape
from tools.prepare_data.rows import (
    SPLITS,
    detox_pairs,
    row,
    text_set,
)


@text_set
def gametox(clones):
    kinds = ["none", "insult", "other_offensive", "hate_harassment", "threat", "extremism"]
    for r in clones.table("gametox", "gametox.csv"):
        if r["label"]:
            n = int(float(r["label"]))
            cats = {"insult": n == 1, "hate": n == 3, "threat": n == 4}
            yield row(r["message"], n > 0, cats=cats, group=kinds[n])


@text_set
def convabuse(clones):
    types = {
        "insult": ["intellectual"],
        "sexual": ["sex_harassment"],
        "hate": ["ableist", "homophobic", "racist", "sexist", "transphobic"],
    }
    for name, split in zip(("train", "valid", "test"), SPLITS, strict=False):
        for r in clones.table("convabuse", f"2_splits/ConvAbuseEMNLP{name}.csv"):
            raters = [f"Annotator{i}_" for i in range(1, 9) if r[f"Annotator{i}_is_abuse.1"]]

            def share(columns, r=r, raters=raters):
                return sum(any("1" in r.get(a + c, "") for c in columns) for a in raters) / len(raters)

            score = share(["is_abuse.-1", "is_abuse.-2", "is_abuse.-3"])
            cats = {cat: share(columns) >= 0.5 for cat, columns in types.items()}
            yield row(r["user"], score >= 0.5, split=split, cats=cats, score=score, context=r["agent"])


@text_set
def formspring(clones):
    for r in clones.table("formspring", "Datasets/0-Root Data/formspring.csv"):
        votes = [r[f"ans{i}"] == "Yes" for i in (1, 2, 3) if r[f"ans{i}"] in ("Yes", "No")]
        if len(votes) >= 2:
            text = re.sub(r"^Q:|<br>\s*A:|<br>", "\n", r["post"])
            yield row(text, sum(votes) >= 2, score=sum(votes) / len(votes))


@text_set
def cyberbullying_tweets(clones):
    for r in table(clones.unzip("wang", "artifacts/data_ingestion/data.zip").decode()):
        kind = r["cyberbullying_type"]
        cats = {"hate": kind in ("gender", "religion", "ethnicity")}
        yield row(r["tweet_text"], kind != "not_cyberbullying", cats=cats, group=kind)


@text_set
def davidson(clones):
    for r in clones.table("davidson", "data/labeled_data.csv"):
        score = 1 - int(r["neither"]) / int(r["count"])
        yield row(r["tweet"], r["class"] != "2", cats={"hate": r["class"] == "0"}, score=score)


@text_set
def olid(clones):
    def read(name):
        return clones.tabs("arabic", f"OffensEval2020-Arabic/OLIDv1.0/{name}")

    def make(text, offensive, kind, target, split):
        cats = {"insult": kind == "TIN", "profanity": kind == "UNT"}
        group = {"IND": "individual", "GRP": "group", "OTH": "other"}.get(target)
        return row(text, offensive == "OFF", split=split, cats=cats, group=group)

    for _, *fields in read("olid-training-v1.0.tsv")[1:]:
        yield make(*fields, "train")
    levels = [dict(line[0].split(",") for line in read(f"labels-level{x}.csv")) for x in "abc"]
    for key, text in read("testset-levela.tsv")[1:]:
        yield make(text, *(level.get(key) for level in levels), "test")


@text_set
def jigsaw_sample(clones):
    columns = {"insult": "insult", "threat": "threat", "hate": "identity_hate", "profanity": "obscene"}
    paths = clones.ls("jigsaw", r"data/(data_pools|dataset_subsets)/(train|test)[^/]*\.csv")
    # An earlier commit holds a different random draw under the same names.
    for path, data in (
        *clones.many("jigsaw", paths),
        *clones.many("jigsaw", paths, "e39db66747ef2956783fff94a1b2c1bc5346e275"),
    ):
        split = "test" if "/test" in path else "train"
        for r in table(data.decode()):
            label = any(float(r[c]) for c in ("toxic", "severe_toxic", *columns.values()))
            cats = {cat: float(r[c]) for cat, c in columns.items()}
            yield row(r["comment_text"], label, split=split, cats=cats)


@text_set
def jigsaw_sentences(clones):
    for stem in ("dev/dev", "test/test_10k"):
        for label, name in enumerate(("normal", "toxic")):
            for line in clones.lines("detox", f"emnlp2021/data/{stem}_{name}"):
                yield row(line, label)


@text_set
def toxic_spans(clones):
    names = {
        "Insult": "insult",
        "Threat": "threat",
        "Identity based Attack": "hate",
        "Profane/Obscene": "profanity",
    }
    marked, ratings = defaultdict(set), defaultdict(list)
    for r in clones.table("toxic_spans", "data/spans.csv"):
        marked[r["annotation"]].add(r["type"])
    for r in clones.table("toxic_spans", "data/annotations.csv"):
        ratings[r["comment_id"]].append(r)
    for r in clones.table("toxic_spans", "data/comments.csv"):
        if rated := ratings[r["comment_id"]]:
            cats = {cat: sum(t in marked[a["annotation"]] for a in rated) >= 2 for t, cat in names.items()}
            score = sum(a["not toxic"] != "True" for a in rated) / len(rated)
            yield row(r["comment_text"], 1, cats=cats, score=score)


@text_set
def wiki_context(clones):
    for name in ("gc", "gn"):
        for r in clones.table("wiki_context", f"data/CAT_LARGE/{name}.csv"):
            yield row(r["text"], int(r["label"]), context=r["parent"])


@text_set
def paradetox(clones):
    yield from detox_pairs(
        clones.table("paradetox", "paradetox/paradetox.tsv", delimiter="\t"), "toxic", "neutral1", "en"
    )
    for r in clones.table("paradetox", "paradetox/paradetox_cannot_rewrite.tsv", delimiter="\t"):
        if r["OUTPUT:reasons"] == '{"toxic_content":true}':
            yield row(r["INPUT:toxic_comment"].strip('"'), 1)


@text_set
def cad(clones):
    for split in SPLITS:
        for r in clones.table("cad", f"data/reddit-abusive-comments/cad_v1_1_{split}.tsv", delimiter="\t"):
            kinds = r["labels"]
            cats = {"hate": "IdentityDirected" in kinds, "insult": "PersonDirected" in kinds}
            yield row(
                r["text"].replace("[linebreak]", "\n"), "Abuse" in kinds, split=split, cats=cats, group=kinds
            )


@text_set
def hatexplain(clones):
    for name, split in zip(("train", "valid", "test"), SPLITS, strict=False):
        for r in clones.table(
            "hatexplain", f"data/hatexplain/global/{name}.csv", "content_moderation", delimiter="\t"
        ):
            kind = r["label"]
            yield row(
                r["text"], kind != "normal", split=split, cats={"hate": kind == "hatespeech"}, group=kind
            )


def rottger_samples(clones, name):
    """The whole file is not in the repository; its ten random samples cover it between them."""
    paths = clones.ls(
        "rottger", rf"0_data/main/1_clean/{name}/(dev_\d+|test_\d+|train/train_20000_rs\d+)\.csv"
    )
    rows = {
        r["text"]: r
        for _, data in clones.many("rottger", paths)
        for r in table(data.decode().replace("\r", " "))
    }
    return [(text, int(float(r["label"])), r.get("split")) for text, r in rows.items()]


@text_set
def dynahate(clones):
    for text, label, split in rottger_samples(clones, "dyn21_en"):
        yield row(text, label, split=split, cats={"hate": label})


@text_set
def measuring_hate(clones):
    for text, label, _ in rottger_samples(clones, "ken20_en"):
        yield row(text, label, cats={"hate": label})


def tweeteval(clones, task, names):
    for name in names:
        texts, labels = (
            clones.lines("tweeteval", f"datasets/{task}/{name}_{x}.txt") for x in ("text", "labels")
        )
        for text, label in zip(texts, labels, strict=True):
            yield unescape(text), int(label), name.replace("val", "dev")


@text_set
def hateval(clones):
    for text, label, split in tweeteval(clones, "hate", ("train", "val", "test")):
        yield row(text, label, split=split, cats={"hate": label})


@text_set
def edos(clones):
    for r in clones.table("edos", "data/edos_labelled_aggregated.csv"):
        kind = r["label_vector"]
        cats = {"hate": True, "threat": kind.startswith("1.")}
        yield row(r["text"], r["label_sexist"] == "sexist", split=r["split"], cats=cats, group=kind)


@text_set
def stormfront(clones):
    labels = {
        f"all_files/{r['file_id']}.txt": r["label"]
        for r in clones.table("stormfront", "annotations_metadata.csv")
    }
    for path, data in clones.many("stormfront", list(labels)):
        if labels[path] in ("hate", "noHate"):
            yield row(data.decode(), labels[path] == "hate", cats={"hate": True})


@text_set
def ethos(clones):
    def read(name):
        return clones.table("ethos", f"ethos/ethos_data/Ethos_Dataset_{name}.csv", delimiter=";")

    violent = {r["comment"] for r in read("Multi_Label") if float(r["violence"]) >= 0.5}
    for r in read("Binary"):
        score = float(r["isHate"])
        yield row(
            r["comment"], score >= 0.5, cats={"hate": True, "threat": r["comment"] in violent}, score=score
        )


@text_set
def unhealthy(clones):
    for name, split in (("val", "dev"), ("test", "test")):
        for r in clones.table("unhealthy", f"corpus/{name}.csv"):
            yield row(r["comment"], "1" in (r["hostile"], r["antagonize"]), split=split)


@text_set
def toxicr(clones):
    import openpyxl

    book = openpyxl.load_workbook(io.BytesIO(clones.bytes("toxicr", "models/code-review-dataset-full.xlsx")))
    for text, label, *_ in book.active.iter_rows(min_row=2, values_only=True):
        if text is not None and label is not None:
            yield row(str(text), label)


@text_set
def hatemoji_build(clones):
    for name, split in zip(("train", "validation", "test"), SPLITS, strict=False):
        for r in clones.table("hatemoji", f"HatemojiBuild/{name}.csv"):
            cats = {"hate": True, "threat": r["type"] == "threateninglanguage"}
            yield row(r["text"], r["label_gold"] == "1", split=split, cats=cats)


@text_set
def jigsaw_balanced(clones):
    for text, label in csv.reader(
        io.StringIO(clones.text("robtest", "datasets/jigsaw/test.csv"), newline="")
    ):
        yield row(text.replace('""', '"').strip('" '), label == "1")


@text_set
def sbic(clones):
    posts = defaultdict(dict)
    for r in clones.table("toxichat", "data/SBF/SBFv2.dev.csv"):  # One line per rater and stereotype.
        posts[r["post"]][r["WorkerId"]] = r
    for text, raters in posts.items():

        def mean(column, raters=raters):
            values = [float(r[column]) for r in raters.values() if r[column]]
            return fmean(values) if values else None

        if (score := mean("offensiveYN")) is not None:
            scores = {
                "sexual": mean("sexYN") or 0,
                "hate": fmean(r["whoTarget"] == "1.0" for r in raters.values()),
            }
            cats = {cat: share >= 0.5 for cat, share in scores.items()}
            scores = {cat: round(share, 3) for cat, share in scores.items()}
            yield row(text.replace('""', '"'), score >= 0.5, cats=cats, score=score, category_scores=scores)


def case(text, hateful, functionality, target, lang="en"):
    cats = {"hate": True, "threat": functionality.startswith("threat")}
    return row(text, hateful, lang=lang, split="test", cats=cats, functionality=functionality, group=target)


@text_set
def hatecheck(clones):
    for r in clones.table("hatecheck", "test_suite_cases.csv"):
        yield case(r["test_case"], r["label_gold"] == "hateful", r["functionality"], r["target_ident"])


@text_set
def hatecheck_multilingual(clones):
    languages = {
        "arabic": "ar",
        "dutch": "nl",
        "french": "fr",
        "german": "de",
        "hindi": "hi",
        "italian": "it",
        "mandarin": "zh",
        "polish": "pl",
        "portuguese": "pt",
        "spanish": "es",
    }
    for name, lang in languages.items():
        for r in clones.table("mhc", f"MHC Final Cases/hatecheck_cases_final_{name}.csv"):
            if r["disagreement_in_case"].lower() != "true":
                yield case(
                    r["test_case"], r["label_gold"] == "hateful", r["functionality"], r["target_ident"], lang
                )


@text_set
def hatemoji_check(clones):
    for r in clones.table("hatemoji", "HatemojiCheck/test.csv"):
        if r["included_in_test_suite"] == "1":
            yield case(r["text"], r["label_gold"] == "1", f"{r['functionality']}/{r['set']}", r["target"])
