"""How often the right word is among the ten nearest to a misspelling that the corpus lacks.

Usage: misspellings.py CORPUS VECTORS...

Each file is opened with `glovec.load_vectors`, which reads fastText's .bin with its n-grams. Vectors
without subwords are given them. All are asked about the same misspellings.
"""

import random
import string
import sys
from collections.abc import Callable, Collection, Iterable
from pathlib import Path

import glovec

CASES, NEAREST, SHORTEST = 2000, 10, 5
Misspellings = list[tuple[str, str]]  # as typed, and as meant


def slip(word: str, rng: random.Random) -> str:
    """Drops, doubles, replaces or adds a letter, or swaps two, at any place."""
    i, letter = rng.randrange(len(word)), rng.choice(string.ascii_lowercase)
    before, this, after = word[:i], word[i], word[i + 1 :]
    edits = [after, this + this + after, letter + after, letter + this + after, after[:1] + this + after[1:]]
    return before + rng.choice(edits)


def misspellings(words: Iterable[str], seen: Collection[str], slips: int = 1) -> Misspellings:
    """Of `words` drawn evenly, so that most are rare. None of the misspellings is among the `seen`."""
    rng = random.Random(0)
    meant = sorted(word for word in words if len(word) >= SHORTEST and word.isascii() and word.isalpha())
    cases: dict[str, str] = {}
    for word in rng.sample(meant, len(meant)):
        typed = word
        for _ in range(slips):
            typed = slip(typed, rng)
        if typed not in seen and len(cases) < CASES:
            cases.setdefault(typed, word)
    return list(cases.items())


def share_found(vectors: glovec.WordVectors, cases: Misspellings) -> float:
    """In per cent. A misspelling that gets no vector is a miss."""
    rows = vectors.matrix([typed for typed, _ in cases])
    answers = vectors.most_similar_batch(rows, NEAREST)
    found = [
        row.any() and meant in dict(near) for (_, meant), row, near in zip(cases, rows, answers, strict=True)
    ]
    return 100 * sum(found) / len(cases)


def scorer(corpus: Path, min_count: int = 5) -> Callable[[glovec.WordVectors], dict[str, float]]:
    """Scores any vectors of the corpus: on all words and on its 10,000 commonest, and with two slips."""
    vocabulary = glovec.Vocabulary.build(corpus, min_count=1)
    seen, counts = set(vocabulary.words), vocabulary.counts.tolist()
    kept = [word for word, count in zip(vocabulary.words, counts, strict=True) if count >= min_count]
    sets = {
        "one slip": misspellings(kept, seen),
        "common words": misspellings(kept[:10_000], seen),
        "two slips": misspellings(kept, seen, slips=2),
    }
    return lambda vectors: {name: share_found(vectors, cases) for name, cases in sets.items()}


if __name__ == "__main__":
    if len(sys.argv) < 3:
        sys.exit(__doc__)
    score = scorer(Path(sys.argv[1]))
    for path in sys.argv[2:]:
        scores = score(glovec.load_vectors(path).with_subwords())
        print(Path(path).name, *(f"{name} {share:.1f}" for name, share in scores.items()), sep="  ")
