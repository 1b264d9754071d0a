"""Sets of abuse in other languages."""

import re

from tools.prepare_data.clones import unescape
from tools.prepare_data.rows import (
    SPLITS,
    detox_pairs,
    hash_split,
    row,
    text_set,
)


@text_set
def ms_hatem(clones):
    for r in clones.table("hatem", "HateMalay Dataset.csv"):
        if (answer := r["hate"].strip().lower()) in ("yes", "no"):
            yield row(r["messages"], answer == "yes", lang="ms", cats={"hate": True})


@text_set
def id_abusive(clones):
    for r in clones.table("indonesian", "re_dataset.csv", encoding="latin-1"):
        cats = {
            "hate": any(r[f"HS_{x}"] == "1" for x in ("Religion", "Race", "Physical", "Gender")),
            "insult": r["HS_Other"] == "1",
            "profanity": r["Abusive"] == "1",
        }
        yield row(unescape(r["Tweet"]).rstrip("'"), "1" in (r["HS"], r["Abusive"]), lang="id", cats=cats)


@text_set
def ru_detox(clones):
    for split in ("train", "dev"):
        rows = clones.table("russe", f"data/input/{split}.tsv", delimiter="\t")
        yield from detox_pairs(rows, "toxic_comment", "neutral_comment1", "ru", split)


@text_set
def es_offendes(clones):
    for name, split in zip(("training", "dev", "test"), SPLITS, strict=False):
        for r in clones.table("offendes", f"split_MeOffendES/{name}_set.tsv", delimiter="\t"):
            kind = r["label"]
            yield row(r["comment"], kind in ("OFP", "OFG"), lang="es", split=split, group=kind)


@text_set
def es_hateval(clones):
    for r in clones.table("rottger", "0_data/main/0_raw/bas19_es.csv"):
        yield row(r["text"], r["HS"] == "1", lang="es", cats={"hate": True})


@text_set
def pt_told(clones):
    for r in clones.table("told", "ToLD-BR.csv"):
        votes = {key: float(value) for key, value in r.items() if key != "text"}
        hate = any(votes[key] for key in ("homophobia", "racism", "misogyny", "xenophobia"))
        cats = {"insult": votes["insult"], "profanity": votes["obscene"], "hate": hate}
        most = max(votes.values())
        yield row(r["text"], most > 0, lang="pt", cats=cats, score=most / 3)


@text_set
def de_germeval18(clones):
    for name, split in (("training", "train"), ("test", "test")):
        for text, coarse, fine in clones.tabs("germeval18", f"germeval2018.{name}.txt"):
            cats = {"insult": fine == "INSULT", "profanity": fine == "PROFANITY", "hate": fine == "ABUSE"}
            yield row(text.replace("|LBR|", "\n"), coarse == "OFFENSE", lang="de", split=split, cats=cats)


@text_set
def tr_offenseval(clones):
    for _, text, label in clones.tabs("turkish", "offenseval-tr-training-v1.tsv"):
        yield row(text, label == "OFF", lang="tr", split="train")
    labels = dict(line.split(",") for line in clones.lines("turkish", "offenseval-tr-labela-v1.tsv"))
    for key, text in clones.tabs("turkish", "offenseval-tr-testset-v1.tsv"):
        yield row(text, labels[key] == "OFF", lang="tr", split="test")


@text_set
def hi_hasoc(clones):
    for year in (19, 20, 21):
        for r in clones.table("rottger", f"0_data/main/0_raw/has{year}_hi.csv"):
            if r["task_1"] in ("HOF", "NOT"):
                kind = r["task_2"]
                cats = {"hate": kind == "HATE", "insult": kind == "OFFN", "profanity": kind == "PRFN"}
                yield row(
                    r["text"], r["task_1"] == "HOF", lang="hi", split=r["split"], cats=cats, group=f"20{year}"
                )


@text_set
def ar_osact(clones):
    for split in ("train", "dev"):
        for *text, offensive, hate in clones.tabs("arabic", f"OSACT4/OSACT2020-sharedTask-{split}.txt"):
            text = " ".join(text).replace("<LF>", "\n")
            yield row(text, offensive == "OFF", lang="ar", split=split, cats={"hate": hate == "HS"})


@text_set
def ar_lhsab(clones):
    for r in clones.table("arabic", "L-HSAB/L-HSAB", delimiter="\t"):
        yield row(r["Tweet"], r["Class"] != "normal", lang="ar", cats={"hate": r["Class"] == "hate"})


@text_set
def fr_mlma(clones):
    for r in clones.table("rottger", "0_data/main/0_raw/ous19_fr.csv"):
        kinds = r["sentiment"].split("_")
        if kinds == ["normal"] or "normal" not in kinds:  # otherwise the annotators were divided
            text = r["tweet"].replace("@url", "URL")
            yield row(text, kinds != ["normal"], lang="fr", cats={"hate": "hateful" in kinds})


@text_set
def it_haspeede(clones):
    for r in clones.table("rottger", "0_data/main/0_raw/san20_it.csv"):
        yield row(r["text"], r["hs"] == "1", lang="it", split=r["split"], cats={"hate": True})


@text_set
def zh_cold(clones):
    kinds = ["none", "attack_individual", "attack_group", "anti_bias"]
    for split in SPLITS:
        for r in clones.table("cold", f"COLDataset/{split}.csv"):
            group = kinds[int(r["fine-grained-label"])] if split == "test" else None
            yield row(r["TEXT"], r["label"] == "1", lang="zh", split=split, group=group)


@text_set
def pl_poleval(clones):
    for name, split in (("training", "train"), ("test", "test")):
        texts = clones.lines("poleval_text", f"data/{name}_set_clean_only_text.txt")
        tags = clones.lines("poleval", f"task 02/{name}_set_clean_only_tags.txt")
        for text, tag in zip(texts, tags, strict=True):
            text = re.sub(r"^RT @\w+:? ", "", unescape(text).replace('\\"', '"'))
            part = "dev" if split == "train" and hash_split(text) == "dev" else split
            group = ["none", "cyberbullying", "hate"][int(tag)]
            yield row(text, tag != "0", lang="pl", split=part, cats={"hate": tag == "2"}, group=group)


@text_set
def ko_beep(clones):
    for name in ("train", "dev"):  # The official test labels are not public, so the official dev is our test.
        for r in clones.table("beep", f"labeled/{name}.tsv", delimiter="\t"):
            split = "test" if name == "dev" else "dev" if hash_split(r["comments"]) == "dev" else "train"
            cats = {"hate": r["bias"] != "none"}
            yield row(r["comments"], r["hate"] != "none", lang="ko", split=split, cats=cats, group=r["hate"])


@text_set
def vi_vihos(clones):
    def without_names(text):
        """Facebook tags are bare full names: take any run of two or more capitalised words for one."""
        marked = re.sub(r"[^\W\d_]+", lambda word: "\0" + word[0] if word[0].istitle() else word[0], text)
        return re.sub(r"\0\w+(?: \0\w+)+", "@user", marked).replace("\0", "")

    folder = "data/Span_Extraction_based_version"
    for path, split in zip(
        (f"{folder}/train.csv", f"{folder}/dev.csv", "data/Test_data/test.csv"), SPLITS, strict=False
    ):
        for r in clones.table("vihos", path):
            yield row(without_names(r["content"]), r["index_spans"] != "[]", lang="vi", split=split)


@text_set
def id_netifier(clones):
    for name in ("train", "test"):
        for r in clones.table("netifier", f"data/raw/{name}.csv"):
            cats = {"insult": r["pencemaran_nama_baik"] == "1", "hate": r["sara"] == "1"}
            # Pornography is mostly adverts, and radicalism alone is not abuse of anybody.
            if r["pornografi"] == "1" or (r["radikalisme"] == "1" and not any(cats.values())):
                continue
            text = re.sub(r"@[\w.]*\w", "@user", unescape(r["original_text"]))
            *quoted, text = re.split(r"\[/quote\]", text, flags=re.I)
            text, quote = (
                re.sub(r"\[/?[a-z]+(=[^\]]*)?\]", " ", part, flags=re.I) for part in (text, " ".join(quoted))
            )
            split = "test" if name == "test" else "dev" if hash_split(text) == "dev" else "train"
            yield row(
                text, any(cats.values()), lang="id", split=split, cats=cats, context=quote, group=r["source"]
            )
