"""The scores, each with the coverage that it rests on."""

import copy
import math
from dataclasses import dataclass, field

import numpy as np

from glovec._aliases import exported
from glovec._errors import check_integer
from glovec._evaluation.files import read_analogies, read_sentence_pairs, read_word_pairs
from glovec._sentences.reading import Reader
from glovec._sentences.sif import SIF, model_of
from glovec._types import Array, PathLike
from glovec._vectors.nearest import Best, cosines, unit
from glovec._vectors.word_vectors import WordVectors, inverse_norms_of


@exported
@dataclass(frozen=True)
class Accuracy:
    """Of `total` questions, `answered` had all four words, and `correct` were got right."""

    correct: int
    answered: int
    total: int
    sections: dict[str, "Accuracy"] = field(default_factory=dict, repr=False)

    @property
    def accuracy(self) -> float:
        return self.correct / self.answered if self.answered else math.nan

    @property
    def coverage(self) -> float:
        return self.answered / self.total


@exported
@dataclass(frozen=True)
class Correlation:
    """Of cosines with the given scores, over `pairs` pairs; nan where there is none to measure.

    `coverage` is the share of word pairs, or of sentences' tokens, that have vectors.
    """

    pearson: float
    spearman: float
    pairs: int
    coverage: float


class _Spellings:
    """The first words of the vectors, by their spelling with or without case."""

    def __init__(self, vectors: WordVectors, restrict_vocab: int | None, case_insensitive: bool) -> None:
        if restrict_vocab is not None:
            check_integer("restrict_vocab", restrict_vocab, 1)
        self.fold = str.upper if case_insensitive else str
        self.words = list(map(self.fold, vectors.index_to_key[:restrict_vocab]))
        self._first = dict(zip(reversed(self.words), reversed(range(len(self.words))), strict=True))

    def rows(self, groups: list[list[str]]) -> Array:
        """The first row of each word, or -1."""
        return np.array([[self._first.get(self.fold(word), -1) for word in group] for group in groups])


@exported
def evaluate_analogies(
    vectors: WordVectors,
    path: PathLike,
    *,
    restrict_vocab: int | None = 300_000,
    case_insensitive: bool = True,
    encoding: str = "utf-8-sig",
) -> Accuracy:
    """For lines "a b c d": how often d is the nearest word to b - a + c, those three aside."""
    sections = read_analogies(path, encoding)
    spellings = _Spellings(vectors, restrict_vocab, case_insensitive)
    questions = spellings.rows([question for section in sections.values() for question in section])
    answered = (questions >= 0).all(axis=1)
    correct = np.zeros(len(questions), bool)
    if answered.any():
        correct[answered] = _answers(vectors, spellings, questions[answered]) == questions[answered, 3]
    ends = np.cumsum([len(section) for section in sections.values()])[:-1]
    by_section = {
        name: Accuracy(int(right.sum()), int(known.sum()), len(known))
        for name, right, known in zip(
            sections, np.split(correct, ends), np.split(answered, ends), strict=True
        )
    }
    return Accuracy(int(correct.sum()), int(answered.sum()), len(questions), by_section)


def _answers(vectors: WordVectors, spellings: _Spellings, questions: Array) -> Array:
    first_rows = spellings.rows([spellings.words])[0]
    same_word: dict[int, list[int]] = {}
    for row in np.flatnonzero(np.isin(first_rows, questions)).tolist():
        same_word.setdefault(first_rows[row], []).append(row)
    skipped = [
        (i, row)
        for i, given in enumerate(questions[:, :3].tolist())
        for word in given
        for row in same_word[word]
    ]
    a, b, c = (unit(vectors.vectors[questions[:, column]]) for column in range(3))
    best, searched = Best(len(questions), 1), slice(len(first_rows))
    best.search(
        b - a + c, vectors.vectors[searched], inverse_norms_of(vectors)[searched], skipped=np.array(skipped)
    )
    return np.where(best.rows[:, 0] >= 0, first_rows[best.rows[:, 0]], -1)


@exported
def evaluate_word_pairs(
    vectors: WordVectors,
    path: PathLike,
    *,
    restrict_vocab: int | None = 300_000,
    case_insensitive: bool = True,
    encoding: str = "utf-8-sig",
) -> Correlation:
    """For lines of two words and a score. Pairs with an unknown word are left out."""
    pairs = read_word_pairs(path, encoding)
    rows = _Spellings(vectors, restrict_vocab, case_insensitive).rows([[p.left, p.right] for p in pairs])
    known = (rows >= 0).all(axis=1)
    found = cosines(vectors.vectors[rows[known, 0]], vectors.vectors[rows[known, 1]])
    return _correlation(found, np.array([pair.score for pair in pairs])[known], float(known.mean()))


@exported
def evaluate_sentence_pairs(sif: SIF, path: PathLike, *, encoding: str = "utf-8-sig") -> Correlation:
    """For the STS Benchmark, or a CSV or TSV of two sentences and a score.

    If `sif` is not fitted, a copy is fitted on the file's sentences, as the SIF paper does.
    """
    left, right, scores = map(list, zip(*read_sentence_pairs(path, encoding), strict=True))
    if not sif.__sklearn_is_fitted__():
        sif = copy.copy(sif).fit(left + right)
    model = model_of(sif)
    reader = Reader(model.vectors, model.settings["tokenizer"])
    reader.read(left + right, 1)
    return _correlation(
        sif.similarity(left, right), np.array(scores), reader.known / max(reader.known + reader.unknown, 1)
    )


def _correlation(found: Array, given: Array, coverage: float) -> Correlation:
    return Correlation(_pearson(found, given), _pearson(_ranks(found), _ranks(given)), len(found), coverage)


def _pearson(left: Array, right: Array) -> float:
    if len(left) < 2 or not np.ptp(left) or not np.ptp(right):
        return math.nan
    return float(np.corrcoef(left, right)[0, 1])


def _ranks(values: Array) -> Array:
    """Ties share the mean of their ranks."""
    _, groups, sizes = np.unique(values, return_inverse=True, return_counts=True)
    return (np.cumsum(sizes) - (sizes - 1) / 2)[groups]
