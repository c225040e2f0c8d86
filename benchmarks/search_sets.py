"""Reads the collections that search is scored on.

Their folder holds banking77/ and cranfield/ as published, and search/NAME.json.xz for each of the others:
an object with "documents", "queries", and "relevant" pairs of a query's and a document's place.
"""

import collections
import csv
import json
import lzma
import re
from pathlib import Path
from typing import NamedTuple

import numpy as np

# With the language of each, as Snowball's stemmers name it. They have none for Thai.
LANGUAGES = dict.fromkeys(
    ["banking77", "cranfield", "scifact", "nfcorpus", "cacm", "npl", "stackfaq", "cosqa", "abt-buy"],
    "english",
) | {"xquad-de": "german", "xquad-th": None}
TOPN = 10


class Judged(NamedTuple):
    documents: list[str]
    queries: list[str]
    relevant: dict[int, set[int]]  # for each query that has any, its documents
    depth: int = TOPN

    def score(self, found: list[list[int]]) -> float:
        """nDCG at `depth`, x100. At a depth of 1 that is how often the first match is right."""
        discounts = 1 / np.log2(np.arange(self.depth) + 2)
        gains = [
            sum(discount for discount, row in zip(discounts, found[query], strict=False) if row in rows)
            / discounts[: len(rows)].sum()
            for query, rows in self.relevant.items()
        ]
        return 100 * float(np.mean(gains))


def read_tickets(path: Path) -> tuple[list[str], list[str]]:
    with open(path, encoding="utf-8", newline="") as file:
        records = list(csv.DictReader(file))
    return [record["text"] for record in records], [record["category"] for record in records]


def _grouped(pairs: list) -> dict:
    groups = collections.defaultdict(set)
    for key, row in pairs:
        groups[key].add(row)
    return dict(groups)


def _abstracts(path: Path) -> list[str]:
    records = re.split(r"(?m)^\.I \d+", path.read_text("utf-8"))[1:]
    parts = (re.findall(r"(?ms)^\.W *$(.*?)(?=^\.[A-Z] *$|\Z)", record) for record in records)
    return [" ".join(" ".join(some).split()) for some in parts]


def read_set(folder: Path, name: str) -> Judged:
    if name == "banking77":
        (documents, intents), (queries, wanted) = (
            read_tickets(folder / name / f"{n}.csv") for n in ("train", "test")
        )
        rows = _grouped([(intent, row) for row, intent in enumerate(intents)])
        return Judged(documents, queries, {query: rows[intent] for query, intent in enumerate(wanted)}, 1)
    if name == "cranfield":
        grades = np.loadtxt(folder / name / "cranqrel", int).tolist()
        relevant = _grouped([(query - 1, row - 1) for query, row, grade in grades if 1 <= grade <= 4])
        return Judged(
            _abstracts(folder / name / "cran.all.1400"), _abstracts(folder / name / "cran.qry"), relevant
        )
    stored = json.loads(lzma.decompress((folder / "search" / f"{name}.json.xz").read_bytes()))
    return Judged(stored["documents"], stored["queries"], _grouped(stored["relevant"]))


def read_strangers(folder: Path, count: int) -> list[str]:
    """Questions on all kinds of subject: the second column of pairs/quora.tsv.xz."""
    lines = lzma.decompress((folder / "pairs" / "quora.tsv.xz").read_bytes()).decode().split("\n")
    return [line.split("\t")[1] for line in lines[:count]]
