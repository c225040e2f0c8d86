"""The fast solver beside the reference one, at the default settings."""

import argparse
import itertools
from pathlib import Path

import glovec


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path, help="plain text")
    parser.add_argument("analogies", help="such as questions-words.txt")
    options = parser.parse_args()
    print("| lines | tokens | solver | J | analogies |\n|--:|--:|---|--:|--:|")
    for lines in (30, 10_000, None):
        with open(options.corpus, encoding="utf-8") as file:
            corpus = list(itertools.islice(file, lines))
        counts = glovec.Cooccurrence.count(corpus, glovec.Vocabulary.build(corpus))
        tokens = sum(len(line.split()) for line in corpus)
        for solver in ("fast", "reference"):
            model = glovec.GloVe(solver=solver).fit(counts)
            accuracy = glovec.evaluate_analogies(model.vectors_, options.analogies).accuracy
            scores = f"{model.loss(counts):.5f} | {100 * accuracy:.1f}"
            print(f"| {len(corpus):,} | {tokens:,} | {solver} | {scores} |")


if __name__ == "__main__":
    main()
