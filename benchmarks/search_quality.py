"""How well an Index ranks clean and misspelt queries beside its peers, and how well it knows a stranger's."""

import argparse
import random
import re
from collections.abc import Callable
from pathlib import Path

import numpy as np
from search_sets import LANGUAGES, TOPN, read_set, read_strangers

import glovec

Search = Callable[[list[str]], list[list[int]]]
STRANGERS, MIN_CONFIDENCE = 500, 0.3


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


def with_index(index: glovec.Index) -> Search:
    return lambda queries: [[match.row for match in found] for found in index.search(queries, TOPN)]


def with_bm25s(documents: list[str], language: str | None) -> Search:
    """With a stemmer and English stop words, as its README advises."""
    import bm25s
    import Stemmer

    settings = {
        "stemmer": Stemmer.Stemmer(language) if language else None,
        "stopwords": "en" if language == "english" else None,
        "show_progress": False,
    }
    peer = bm25s.BM25()
    peer.index(bm25s.tokenize(documents, **settings), show_progress=False)

    def search(queries: list[str]) -> list[list[int]]:
        return peer.retrieve(
            bm25s.tokenize(queries, **settings), k=TOPN, show_progress=False
        ).documents.tolist()

    return search


def with_characters(documents: list[str]) -> Search:
    from sklearn.feature_extraction.text import TfidfVectorizer
    from sklearn.neighbors import NearestNeighbors

    tfidf = TfidfVectorizer(analyzer="char_wb", ngram_range=(3, 5), sublinear_tf=True)
    nearest = NearestNeighbors(n_neighbors=TOPN, metric="cosine").fit(tfidf.fit_transform(documents))
    return lambda queries: nearest.kneighbors(tfidf.transform(queries), return_distance=False).tolist()


def off_topic(index: glovec.Index, queries: list[str], strangers: list[str]) -> str:
    """The first match's confidence: its area under the ROC curve, and each kind's share that passes."""
    own, other = (
        np.array([found[0].confidence if found else 0 for found in index.search(texts, 1)])
        for texts in (queries[:STRANGERS], strangers)
    )
    area = np.mean(np.sign(own[:, None] - other) + 1) / 2
    return f"{100 * area:11.1f}{np.mean(own >= MIN_CONFIDENCE):7.0%}{np.mean(other >= MIN_CONFIDENCE):7.0%}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sets", type=Path, help="the folder that search_sets.py describes")
    parser.add_argument("--only", nargs="+", choices=LANGUAGES, default=list(LANGUAGES))
    parser.add_argument("--encoder", help="a model of sentence-transformers, in place of training")
    options, model, english = parser.parse_args(), None, []
    if options.encoder:
        from sentence_transformers import SentenceTransformer

        model = SentenceTransformer(options.encoder)
    print("Each score is x100, on clean / misspelt queries.")
    print(
        f"{'':12}{'stemmed BM25':>14}{'characters':>14}{'Index':>14}{'off topic':>11}{'own':>7}{'other':>7}"
    )
    for name in options.only:
        judged = read_set(options.sets, name)
        index = glovec.Index.build(judged.documents, model)
        systems = (
            with_bm25s(judged.documents, LANGUAGES[name]),
            with_characters(judged.documents),
            with_index(index),
        )
        scores = [
            [judged.score(search(some)) for some in (judged.queries, misspelt(judged.queries))]
            for search in systems
        ]
        line = f"{name:12}" + "".join(f"{clean:7.1f} / {slipped:4.1f}" for clean, slipped in scores)
        if LANGUAGES[name] == "english":
            english.append(scores)
            line += off_topic(index, judged.queries, read_strangers(options.sets, STRANGERS))
        print(line, flush=True)
    if english:
        print(
            "English mean"
            + "".join(f"{clean:7.1f} / {slipped:4.1f}" for clean, slipped in np.mean(english, axis=0))
        )


if __name__ == "__main__":
    main()
