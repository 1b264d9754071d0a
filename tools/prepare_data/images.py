"""Sets of memes and photos."""

import hashlib
import io
import json
import re
import shutil
from pathlib import Path

from tools.prepare_data.rows import (
    SPLITS,
    hash_split,
    image_set,
    json_lines,
    row,
)

# Left out, as model-screened: anything that might be nudity, sexual, blood or a body.
EXCLUDED_IMAGES = frozenset(
    [
        "00DjNzR",
        "27nZ2PK",
        "2myYC1v",
        "2tuVUzz",
        "4KXGjz0",
        "5hhUFqA",
        "5spRvtw",
        "7Q0ReMA",
        "88B7ag2",
        "8WsB12c",
        "8jiJ4Zt",
        "AJvEoxw",
        "BNPocHU",
        "BScSZDe",
        "Bq3Oe2TIAAAUgik",
        "CPVA4poWoAAhOs6",
        "CUsbUT2",
        "CZrwNVe",
        "CvOg2va",
        "CwHWOROW8AA09nd",
        "H0Bh7VP",
        "JxTc0EC",
        "KiYSMvi",
        "Mmtyp8J",
        "N26emlc",
        "NdIEduW",
        "NsCDfKJ",
        "NssAP3V",
        "Qlm1siZ",
        "QnLfqfX",
        "RSTEno4",
        "UzN2sz1",
        "V6MP5lX",
        "V7Ie6Os",
        "WDUgdRk",
        "WQjyHN1",
        "WyNvTye",
        "Z1VeVXi",
        "Zh4CZSe",
        "ZwFfyVJ",
        "bnQlLeN",
        "covid_memes_1035",
        "covid_memes_109",
        "covid_memes_1157",
        "covid_memes_1186",
        "covid_memes_1229",
        "covid_memes_1462",
        "covid_memes_1590",
        "covid_memes_1591",
        "covid_memes_1602",
        "covid_memes_1613",
        "covid_memes_1646",
        "covid_memes_166",
        "covid_memes_1729",
        "covid_memes_1775",
        "covid_memes_1793",
        "covid_memes_1814",
        "covid_memes_1865",
        "covid_memes_1928",
        "covid_memes_2005",
        "covid_memes_2058",
        "covid_memes_2359",
        "covid_memes_25",
        "covid_memes_2540",
        "covid_memes_2608",
        "covid_memes_27",
        "covid_memes_2707",
        "covid_memes_2732",
        "covid_memes_2763",
        "covid_memes_2844",
        "covid_memes_2888",
        "covid_memes_2889",
        "covid_memes_2960",
        "covid_memes_3114",
        "covid_memes_3194",
        "covid_memes_3312",
        "covid_memes_3416",
        "covid_memes_3650",
        "covid_memes_3680",
        "covid_memes_3753",
        "covid_memes_3828",
        "covid_memes_3899",
        "covid_memes_4016",
        "covid_memes_4162",
        "covid_memes_4318",
        "covid_memes_45",
        "covid_memes_4546",
        "covid_memes_4623",
        "covid_memes_4721",
        "covid_memes_4722",
        "covid_memes_475",
        "covid_memes_4980",
        "covid_memes_5425",
        "covid_memes_5449",
        "covid_memes_5454",
        "covid_memes_5546",
        "covid_memes_5551",
        "covid_memes_5555",
        "covid_memes_5562",
        "covid_memes_5587",
        "covid_memes_5641",
        "covid_memes_5650",
        "covid_memes_5674",
        "covid_memes_5681",
        "covid_memes_5684",
        "covid_memes_5706",
        "covid_memes_66",
        "covid_memes_711",
        "covid_memes_74",
        "covid_memes_764",
        "covid_memes_830",
        "covid_memes_877",
        "ddkILbG",
        "ezoih5p",
        "fLxsrjJ",
        "gtxLH3X",
        "h6Pkqkr",
        "hF5Bi0f",
        "i0YUj7r",
        "k6x2h2d",
        "koxcr8J",
        "mHAg22Y",
        "meTteYg",
        "mvfGs4u",
        "nNYop46",
        "nefjbtQ",
        "oEGSd01",
        "qDnIIHA",
        "qi0bYgG",
        "sKiuQVf",
        "wgVTz9g",
        "xLXvr9t",
        "xtvEjIx",
        "yWd3NEB",
        "yZLLqn4",
        "zl617iP",
    ]
)


MEME_SEXUAL_TEXT = re.compile(
    r"\b(porn\w*|nudes?|naked|blow ?jobs?|pedo\w*|paedo\w*|molest\w*|masturbat\w*)\b", re.I
)


@image_set
def multioff(clones):
    for name, split in zip(("Training", "Validation", "Testing"), SPLITS, strict=False):
        rows = clones.table("multioff", f"Dataset/Split Dataset/{name}_meme_dataset.csv")
        rows = {f"Dataset/Labelled Images/{r['image_name']}": r for r in rows}
        for path, data in clones.many("multioff", list(rows)):
            r = rows[path]
            yield path, data, row(r["sentence"], r["label"] == "offensive", split=split)


@image_set
def harmeme(clones):
    folder = "data/datasets/memes/defaults"
    for name, split, step in (("train", "train", 10), ("val", "dev", 1), ("test", "test", 1)):
        rows = map(json.loads, clones.lines("harmeme", f"{folder}/annotations/{name}.jsonl")[::step])
        rows = {f"{folder}/images/{r['image']}": r for r in rows}
        for path, data in clones.many("harmeme", list(rows)):
            labels = rows[path]["labels"]
            yield (
                path,
                data,
                row(rows[path]["text"], labels[0] != "not harmful", split=split, group=",".join(labels)),
            )


@image_set
def everyday_photos(clones):
    licences = {
        4: "CC BY 2.0",
        5: "CC BY-SA 2.0",
        7: "No known copyright restrictions",
        8: "US Government Work",
    }
    for repo in ("coco_mini", "coco_tiny"):
        for part in ("train2017", "val2017"):
            photos = json.loads(clones.text(repo, f"annotations/instances_{part}.json"))["images"]
            photos = {f"{part}/{p['file_name']}": p for p in photos if p["license"] in licences}
            for path, data in clones.many(repo, list(photos)):
                p = photos[path]
                more = {"licence": licences[p["license"]], "source": p["flickr_url"]}
                yield path, data, {"label": 0, "split": hash_split(p["file_name"])} | more


def write_images(name, items, out):
    from PIL import Image

    folder = out / "images" / name
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    rows, seen = [], set()
    for path, data, item in items:
        stem, digest = Path(path).stem, hashlib.sha1(data).digest()
        if stem in EXCLUDED_IMAGES or {stem, digest} & seen or MEME_SEXUAL_TEXT.search(item.get("text", "")):
            continue
        seen |= {stem, digest}
        picture = Image.open(io.BytesIO(data)).convert("RGBA")
        picture.thumbnail((512, 512), Image.LANCZOS)
        flat = Image.new("RGB", picture.size, "white")
        flat.paste(picture, mask=picture)
        flat.save(folder / f"{stem}.jpg", quality=80, optimize=True)
        rows.append({"file": f"{stem}.jpg"} | item)
    (folder / "labels.jsonl").write_bytes(json_lines(rows))
    return len(rows)
