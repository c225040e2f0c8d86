"""The scores, each with the coverage that it rests on."""

import copy
import itertools
import math
import operator
from dataclasses import dataclass, field

import numpy as np

from glovec._evaluation.analogies import read_analogies
from glovec._evaluation.matching import WordMatcher
from glovec._evaluation.pairs import read_sentence_pairs, read_word_pairs
from glovec._public import exported
from glovec._sentences.sif import SIF, model_of
from glovec._text.word_lists import index_of
from glovec._types import Array, PathLike
from glovec._vectors.nearest import Best, cosines, unit
from glovec._vectors.word_vectors import WordVectors, inverse_norms_of


@exported
@dataclass(frozen=True)
class Accuracy:
    """How many analogies were solved. `evaluate_analogies` returns one.

    Attributes
    ----------
    correct : int
        The questions that got the right answer.
    answered : int
        The questions that could be put, since all four words had a vector.
    total : int
        All the questions.
    sections : dict of str to Accuracy
        The same for each section of the file, in its order.

    Examples
    --------
    >>> result = Accuracy(correct=30, answered=40, total=80)
    >>> result.accuracy, result.coverage
    (0.75, 0.5)
    """

    correct: int
    answered: int
    total: int
    sections: dict[str, "Accuracy"] = field(default_factory=dict, repr=False)

    @property
    def accuracy(self) -> float:
        """The share of the answered questions that were right; nan if none was answered."""
        return self.correct / self.answered if self.answered else math.nan

    @property
    def coverage(self) -> float:
        """The share of all questions that were answered."""
        return self.answered / self.total


@exported
@dataclass(frozen=True)
class Correlation:
    """How well cosines agree with the scores that people gave to pairs of words or sentences.

    Attributes
    ----------
    pearson, spearman : float
        The correlation of the values, and of their ranks. Both are nan if there are fewer than
        two pairs, or if all the cosines or all the scores are equal.
    pairs : int
        The pairs that were compared.
    coverage : float
        The share of the scored word pairs, or of the sentences' tokens, that have vectors.
    unscored : int
        The rows that were skipped because their score is empty.

    Examples
    --------
    >>> result = Correlation(pearson=0.64, spearman=0.62, pairs=350, coverage=0.99)
    >>> f"{result.spearman:.0%} on {result.pairs} pairs"
    '62% on 350 pairs'
    """

    pearson: float
    spearman: float
    pairs: int
    coverage: float
    unscored: int = 0


@exported
def evaluate_analogies(
    vectors: WordVectors,
    path: PathLike,
    *,
    restrict_vocab: int | None = 300_000,
    case_insensitive: bool = True,
    encoding: str = "utf-8-sig",
) -> Accuracy:
    """For questions "a b c d": how often d is the nearest word to b - a + c, those three aside.

    Parameters
    ----------
    vectors : WordVectors
        A question with an unknown word is left out. With subwords, only d must be in the vocabulary.
    path : str or Path
        Four words on each line, under ": section" headings; or a CSV or TSV, whose header may
        name the columns word1 to word4, and category; or a file or folder of BATS's pairs.
    restrict_vocab : int or None
        Only this many of the first words are known, and can be answers.
    case_insensitive : bool
        Words that differ only in case count as one, with the vector of the first.
    encoding : str
        That of the file.

    Returns
    -------
    Accuracy

    Raises
    ------
    FormatError
        If a line is no question, heading or comment. The message names the line.

    Examples
    --------
    >>> from pathlib import Path
    >>> vectors = WordVectors(["man", "woman", "king", "queen"], [[1, 0], [1, 1], [3, 0], [3, 2]])
    >>> _ = Path("questions.txt").write_text("man woman king queen\\nman woman uncle aunt\\n")
    >>> evaluate_analogies(vectors, "questions.txt")
    Accuracy(correct=1, answered=1, total=2)
    """
    sections = read_analogies(path, encoding)
    matcher = WordMatcher(vectors, restrict_vocab, case_insensitive)
    questions = [question for section in sections.values() for question in section]
    distinct = list(dict.fromkeys(word for question in questions for word in question))
    index = index_of(distinct)
    places = np.array([[index[word] for word in question[:3]] for question in questions])
    rows = matcher.rows(distinct)
    matrix, found = matcher.vectors(distinct, rows)
    right_rows = [{rows[index[word]] for word in question[3:]} - {-1} for question in questions]
    answered = found[places].all(axis=1) & np.array(list(map(bool, right_rows)))
    correct = np.zeros(len(places), bool)
    if answered.any():
        a, b, c = places[answered].T
        units = unit(matrix)
        given = rows[places[answered]]
        nearest = _answers(vectors, matcher, units[b] - units[a] + units[c], given)
        correct[answered] = list(map(operator.contains, itertools.compress(right_rows, answered), nearest))
    ends = np.cumsum([len(section) for section in sections.values()])[:-1]
    by_section = {
        name: Accuracy(int(right.sum()), int(known.sum()), len(known))
        for name, right, known in zip(
            sections, np.split(correct, ends), np.split(answered, ends), strict=True
        )
    }
    return Accuracy(int(correct.sum()), int(answered.sum()), len(places), by_section)


def _answers(vectors: WordVectors, matcher: WordMatcher, queries: Array, given: Array) -> Array:
    """The word nearest to each query, apart from all spellings of the rows `given` with it."""
    first_rows = matcher.rows(matcher.words)
    same_word: dict[int, list[int]] = {}
    for row in np.flatnonzero(np.isin(first_rows, given)).tolist():
        same_word.setdefault(first_rows[row], []).append(row)
    skipped = [
        (i, row)
        for i, three in enumerate(given.tolist())
        for word in three
        for row in same_word.get(word, ())
    ]
    best, searched = Best(len(queries), 1), slice(len(first_rows))
    best.search(
        queries,
        vectors.vectors[searched],
        inverse_norms_of(vectors)[searched],
        skipped=np.array(skipped, np.intp).reshape(-1, 2),
    )
    nearest = best.rows[:, 0]
    return np.where(nearest >= 0, first_rows[nearest], -1)


@exported
def evaluate_word_pairs(
    vectors: WordVectors,
    path: PathLike,
    *,
    restrict_vocab: int | None = 300_000,
    case_insensitive: bool = True,
    encoding: str = "utf-8-sig",
    score_column: str | int | None = None,
) -> Correlation:
    """How well the cosines of pairs of words agree with the scores in a file, such as WordSim-353.

    Parameters
    ----------
    vectors : WordVectors
        A pair with an unknown word is left out, unless subwords give the word a vector.
    path : str or Path
        Two words and a score on each line, set apart by tabs, commas, semicolons or spaces.
        If there is a header, the columns go by its names, such as word1, word2 and similarity.
    restrict_vocab : int or None
        Only this many of the first words are known, for vectors without subwords.
    case_insensitive : bool
        A word that the vectors lack as it is written takes the first that differs only in case.
    encoding : str
        That of the file.
    score_column : str, int or None
        The name of the score's column, or its number from 1, for a file that leaves it in doubt.

    Returns
    -------
    Correlation

    Raises
    ------
    FormatError
        If a line is no scored pair, or if several columns could be the score.

    Examples
    --------
    >>> from pathlib import Path
    >>> vectors = WordVectors(["cat", "dog", "car"], [[1, 0], [4, 3], [0, 1]])
    >>> _ = Path("pairs.csv").write_text("cat,dog,8\\ndog,car,3\\ncat,car,1\\ncat,yak,5\\n")
    >>> result = evaluate_word_pairs(vectors, "pairs.csv")
    >>> round(result.spearman, 2), result.coverage
    (1.0, 0.75)
    """
    pairs = read_word_pairs(path, encoding, score_column)
    matcher = WordMatcher(vectors, restrict_vocab, case_insensitive)
    words = pairs.lefts + pairs.rights
    matrix, has_vector = matcher.vectors(words, matcher.rows(words, exact_first=True))
    (left, right), known = np.split(matrix, 2), has_vector.reshape(2, -1).all(axis=0)
    found = cosines(left[known], right[known])
    return _correlation(found, np.array(pairs.scores)[known], float(known.mean()), pairs.unscored)


@exported
def evaluate_sentence_pairs(
    sif: SIF, path: PathLike, *, encoding: str = "utf-8-sig", score_column: str | int | None = None
) -> Correlation:
    """How well the cosines of pairs of sentences agree with the scores in a file, such as STS or SICK.

    Parameters
    ----------
    sif : SIF
        If it is not fitted, a copy is fitted on the scored sentences, as the SIF paper does.
    path : str or Path
        The STS Benchmark's own layout, or a CSV or TSV of two sentences and a score. If there is
        a header, the columns go by its names, such as sentence1, sentence2 and score.
    encoding : str
        That of the file.
    score_column : str, int or None
        The name of the score's column, or its number from 1, for a file that leaves it in doubt.

    Returns
    -------
    Correlation

    Raises
    ------
    FormatError
        If a line is no pair of sentences, or if the columns are in doubt.

    Examples
    --------
    >>> from pathlib import Path
    >>> vectors = WordVectors(["cat", "dog", "car"], [[1, 0], [4, 3], [0, 1]], counts=[5, 5, 5])
    >>> _ = Path("sts.csv").write_text("cat,cat dog,4\\ncat,dog car,1\\ncar,dog,\\n")
    >>> result = evaluate_sentence_pairs(SIF(vectors, components=0), "sts.csv")
    >>> round(result.spearman, 2), result.pairs, result.unscored
    (1.0, 2, 1)
    """
    left, right, scores, unscored = read_sentence_pairs(path, encoding, score_column)
    if not sif.__sklearn_is_fitted__():
        sif = copy.copy(sif).fit(left + right)
    coverage = model_of(sif).word_finder.read(left + right, 1).coverage
    return _correlation(sif.similarity(left, right), np.array(scores), coverage, unscored)


def _correlation(found: Array, given: Array, coverage: float, unscored: int) -> Correlation:
    pearson, spearman = _pearson(found, given), _pearson(_ranks(found), _ranks(given))
    return Correlation(pearson, spearman, len(found), coverage, unscored)


def _pearson(left: Array, right: Array) -> float:
    if len(left) < 2 or not np.ptp(left) or not np.ptp(right):
        return math.nan
    return float(np.corrcoef(left, right)[0, 1])


def _ranks(values: Array) -> Array:
    """The rank of each value. Ties share the mean of their ranks."""
    _, groups, sizes = np.unique(values, return_inverse=True, return_counts=True)
    return (np.cumsum(sizes) - (sizes - 1) / 2)[groups]
