"""How well a classifier names the intents of Banking77's tickets, clean and misspelt."""

import argparse
from pathlib import Path
from typing import Any

from search_quality import misspelt
from search_sets import read_tickets

import glovec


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
        clean, slipped = (100 * pipeline.score(texts, wanted) for texts in (tests, misspelt(tests)))
        print(f"  {name:<32} {clean:.1f} / {slipped:.1f}", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="it holds Banking77's train.csv and test.csv")
    classify_tickets(parser.parse_args().folder)
