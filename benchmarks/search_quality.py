"""How well an Index and a classifier do on clean and misspelt text, having seen only their own documents."""

import argparse
import collections
import csv
import random
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

import glovec

Rankings = list[list[int]]
Search = Callable[[list[str]], Rankings]
TOPN, COPIES = 10, 2000


def misspelt(texts: list[str]) -> list[str]:
    """Three in ten words of four letters or more lose, swap or double an inner letter."""
    rng = random.Random(0)

    def slip(found: re.Match[str]) -> str:
        letters = list(found[0])
        if rng.random() <= 0.3:
            at = rng.randrange(1, len(letters) - 1)
            this, following = letters[at : at + 2]
            letters[at : at + 2] = rng.choice([following, following + this, this + this + following])
        return "".join(letters)

    return [re.sub("[A-Za-z]{4,}", slip, text) for text in texts]


def with_index(documents: list[str]) -> Search:
    index = glovec.Index.build(documents)
    return lambda queries: [[match.row for match in found] for found in index.search(queries, TOPN)]


def with_bm25s(documents: list[str]) -> Search:
    import bm25s

    def tokens(texts: list[str]) -> list[list[str]]:
        return [re.findall(r"[^\W_]+", text.lower()) for text in texts]

    peer = bm25s.BM25()
    peer.index(tokens(documents), show_progress=False)
    return lambda queries: peer.retrieve(tokens(queries), k=TOPN, show_progress=False).documents.tolist()


def with_characters(documents: list[str]) -> Search:
    from sklearn.feature_extraction.text import TfidfVectorizer
    from sklearn.neighbors import NearestNeighbors

    tfidf = TfidfVectorizer(analyzer="char_wb", ngram_range=(3, 5), sublinear_tf=True)
    nearest = NearestNeighbors(n_neighbors=TOPN, metric="cosine").fit(tfidf.fit_transform(documents))
    return lambda queries: nearest.kneighbors(tfidf.transform(queries), return_distance=False).tolist()


SYSTEMS = {"BM25": with_bm25s, "character TF-IDF": with_characters, "Index": with_index}


def report(name: str, score: Callable[[list[str]], float], texts: list[str]) -> None:
    print(f"  {name:<32} {100 * score(texts):.1f} / {100 * score(misspelt(texts)):.1f}", flush=True)


def read_tickets(path: Path) -> tuple[list[str], list[str]]:
    with open(path, encoding="utf-8", newline="") as file:
        records = list(csv.DictReader(file))
    return [record["text"] for record in records], [record["category"] for record in records]


def search_tickets(folder: Path) -> None:
    (documents, intents), (queries, wanted) = (read_tickets(folder / f"{n}.csv") for n in ("train", "test"))
    searches = {name: system(documents) for name, system in SYSTEMS.items()}

    def share_right(search: Search, labels: list[str], right: list[str]) -> Callable[[list[str]], float]:
        return lambda texts: np.mean(
            [
                bool(rows) and labels[rows[0]] == label
                for rows, label in zip(search(texts), right, strict=True)
            ]
        )

    print("Banking77: the nearest ticket has the query's intent")
    for name, search in searches.items():
        report(name, share_right(search, intents, wanted), queries)
    print(f"Banking77: a copy of one of {COPIES:,} tickets finds its original")
    originals = random.Random(0).sample(documents, COPIES)
    for name, search in searches.items():
        report(name, share_right(search, documents, originals), originals)


def search_abstracts(folder: Path) -> None:
    def texts(name: str) -> list[str]:
        records = re.split(r"(?m)^\.I \d+", (folder / name).read_text("utf-8"))[1:]
        return [" ".join(re.findall(r"(?ms)^\.W *$(.*?)(?=^\.[A-Z] *$|\Z)", record)) for record in records]

    relevant = collections.defaultdict(set)
    for query, document, grade in np.loadtxt(folder / "cranqrel", int).tolist():
        if 1 <= grade <= 4:
            relevant[query - 1].add(document - 1)

    def gain(hits: list[bool]) -> float:
        return sum(hit / np.log2(rank) for rank, hit in enumerate(hits[:TOPN], 2))

    def ndcg(found: Rankings) -> float:
        pairs = ((found[query], rows) for query, rows in relevant.items())
        return np.mean(
            [gain([row in rows for row in ranked]) / gain([True] * len(rows)) for ranked, rows in pairs]
        )

    print("Cranfield: nDCG@10")
    for name, system in SYSTEMS.items():
        search = system(texts("cran.all.1400"))
        report(name, lambda queries, search=search: ndcg(search(queries)), texts("cran.qry"))


def classify_tickets(folder: Path) -> None:
    from sklearn.feature_extraction.text import TfidfVectorizer
    from sklearn.linear_model import LogisticRegression
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import StandardScaler

    (tickets, intents), (tests, wanted) = (read_tickets(folder / f"{n}.csv") for n in ("train", "test"))

    def embedding(weighting: str = "mean", components: int = 0, **settings: Any) -> glovec.SIF:
        vectors = glovec.GloVe(tokenizer="words", min_count=2, **settings).fit(tickets).vectors_
        return glovec.SIF(vectors, weighting=weighting, components=components)

    best = {"objective": "contrastive", "subwords": True}
    means, sif = embedding(**best), embedding("sif", 1, **best)
    features = {
        "plain means, scaled": [means, StandardScaler()],
        "plain means, not scaled": [means],
        "SIF, scaled": [sif, StandardScaler()],
        "SIF, not scaled": [sif],
        "plain means, scaled, no subwords": [embedding(objective="contrastive"), StandardScaler()],
        "the same, GloVe objective": [embedding(), StandardScaler()],
        "word TF-IDF": [TfidfVectorizer()],
    }
    print("Banking77: a logistic regression names the intent")
    for name, steps in features.items():
        # TF-IDF's rows have length 1, so they want a weaker penalty than scaled columns do.
        regression = LogisticRegression(C=10 if "TF-IDF" in name else 1, max_iter=1000)
        pipeline = make_pipeline(*steps, regression).fit(tickets, intents)
        report(name, lambda texts, pipeline=pipeline: pipeline.score(texts, wanted), tests)


def main() -> None:
    tasks = {"tickets": search_tickets, "abstracts": search_abstracts, "classifier": classify_tickets}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sets", type=Path, help="a folder that holds banking77/ and cranfield/")
    parser.add_argument("--only", nargs="+", choices=tasks, default=list(tasks))
    options = parser.parse_args()
    print("Each figure is x100, on clean / misspelt text.")
    for name in options.only:
        tasks[name](options.sets / ("cranfield" if name == "abstracts" else "banking77"))


if __name__ == "__main__":
    main()
