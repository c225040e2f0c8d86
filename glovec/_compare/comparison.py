"""`compare` and its result."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from glovec import _core
from glovec._compare.contexts import given_rows, trained_rows, weigh_and_whiten
from glovec._compare.corpora import ORDINALS, CorpusPair
from glovec._compare.dependence import deflated_distances, in_stretches, shows_dependence
from glovec._compare.evidence import evidence_of
from glovec._compare.sides import side_of, sides_of_table
from glovec._compare.significance import p_values, q_values
from glovec._compare.tuning import CONTEXT_MIN_COUNT, FEWEST_CLUSTERS, FINDING_LEVEL, STRETCHES, SURE_LEVEL
from glovec._errors import check_integer, warn
from glovec._public import exported
from glovec._runtime.resources import Resources
from glovec._text.corpus import Corpus
from glovec._text.phrases import NO_PHRASES
from glovec._text.tallies import WordChoice
from glovec._text.token_ids import SHELF_SHARE, Numbering
from glovec._text.vocabulary import learn_vocabulary, memory_of
from glovec._train.glove import RECOMMENDED
from glovec._types import Array, CorpusLike, PathLike, Tokenizer
from glovec._vectors.loading import optional_vectors
from glovec._vectors.word_vectors import WordVectors


@exported
class Shift(NamedTuple):
    """How differently two corpora use one word. `pandas.DataFrame` takes a list of these as it is.

    Attributes
    ----------
    word : str
    effect : float
        About the share of the variation among its single uses that lies between the corpora, up to 1. What
        chance adds is taken off, so an unchanged word gets 0 on average, however rare, and may get less.
    p_value : float
        The chance of so large a difference if the word's clusters were dealt to the corpora at random.
    q_value : float
        The share of false findings to expect among the words whose q-value is no higher.
    first_count, second_count : int
        How often it occurs in each corpus.
    first_contexts, second_contexts : tuple of str
        Up to five neighbouring words that most mark its use in each corpus, the strongest first.

    Examples
    --------
    >>> shift = Shift("mouse", 0.31, 1e-9, 2e-6, 210, 180, ("cat", "trap"), ("click", "button"))
    >>> shift.word, shift.q_value <= 0.05
    ('mouse', True)
    """

    word: str
    effect: float
    p_value: float
    q_value: float
    first_count: int
    second_count: int
    first_contexts: tuple[str, ...]
    second_contexts: tuple[str, ...]


@exported
def compare(
    first: CorpusLike,
    second: CorpusLike | None = None,
    *,
    by: str | int | None = None,
    groups: Sequence[str | int] | None = None,
    cluster: str | int | None = None,
    min_count: int = 20,
    vectors: WordVectors | PathLike | None = None,
    tokenizer: Tokenizer | None = None,
    seed: int = 0,
    threads: int | None = None,
    memory: int | str | None = None,
    temp_dir: PathLike | None = None,
    progress: bool | None = None,
) -> list[Shift]:
    """Finds the words that two corpora use differently, by the words that stand around them.

    Each cluster of documents is one piece of evidence: those that share a value of `cluster`, or a file of
    a folder, or else each document alone. Where the earlier and later halves of a corpus differ by more
    than chance, as they do if neighbouring documents are pieces of one text, the p-values allow for that.
    A passage that is repeated counts once.

    Parameters
    ----------
    first, second : path, Documents or iterable
        Text as `GloVe.fit` takes it. Each is read once. They may differ in size.
    by : str or int, optional
        In place of `second`, the column that gives the group of each row of `first`, which is then a
        table such as `Documents("speeches.csv", column="text")`.
    groups : two values, optional
        With `by`, the first and the second group. By default the column must have just two, and the
        first is that of the earliest row.
    cluster : str or int, optional
        The column, such as the speaker or the thread, whose value marks documents that depend on each
        other. The corpora are then tables. A row without a value stands alone. By default the files of a
        folder or archive are the clusters, if there are ten or more and none holds most of the documents.
    min_count : int
        A word is tested if it occurs this often in each corpus.
    vectors : WordVectors or path, optional
        Word vectors to measure contexts with. By default they are trained on both corpora together.
    tokenizer : str or callable, optional
        As for `GloVe`. The default is that of `vectors`, or else that of `GloVe.recommended()`.
    seed : int
        For training.
    threads, memory, temp_dir, progress
        As for `GloVe`. They never change the result.

    Returns
    -------
    list of Shift
        The strongest first. The sure findings go by falling effect: those with a q-value of 0.001 or less,
        or the surer half of those at 0.05 if they are more. The others follow by rising p-value. A word is
        left out if it is in fewer than 8 distinct clusters, or in fewer than 2 of one corpus.

    Raises
    ------
    ValueError
        If a corpus is empty, no word can be tested, or `by` does not give two groups.

    Warns
    -----
    GlovecWarning
        If a corpus has so few clusters that real changes will be missed.

    Examples
    --------
    >>> import random
    >>> def texts(others):
    ...     rng = random.Random(0)
    ...     return [" ".join(["mouse", *rng.sample(others.split(), 4)]) for _ in range(100)]
    >>> old, new = texts("cat trap cheese tail hole barn"), texts("click button screen pad cable desk")
    >>> [(shift.word, shift.q_value < 0.05) for shift in compare(old, new)]
    [('mouse', True)]
    """
    min_count, seed = check_integer("min_count", min_count, 1), check_integer("seed", seed, 0)
    resources = Resources.resolve(threads, memory, temp_dir, progress)
    vectors = optional_vectors("vectors", vectors, temp_dir)
    tokenizer = tokenizer or (vectors and vectors.tokenizer) or RECOMMENDED["tokenizer"]
    if second is not None and by is None and groups is None:
        sides = [side_of(first, cluster, temp_dir), side_of(second, cluster, temp_dir)]
    elif second is None and by is not None:
        sides = list(sides_of_table(first, by, groups, cluster, temp_dir).values())
    else:
        raise TypeError(
            "give two corpora, or one table and its column of groups, as in "
            "compare(glovec.Documents(table, column='text'), by='party')"
        )
    corpora = [Corpus(side.documents, tokenizer, "utf-8-sig") for side in sides]
    resources = min((corpus.budget_left(resources) for corpus in corpora), key=lambda left: left.memory)
    resources = resources.without(int(2 * SHELF_SHARE * resources.memory))  # for the ids, which are kept

    pair, choice = CorpusPair(corpora, resources), WordChoice(min(min_count, CONTEXT_MIN_COUNT), None)
    vocabulary = learn_vocabulary(corpora[0], pair, choice, NO_PHRASES, resources)
    numbering = Numbering(vocabulary.words)
    counts, have_words = pair.census(vocabulary.words)
    clusters = [side.clusters(mask) for side, mask in zip(sides, have_words, strict=True)]
    tested, totals = counts.min(axis=1) >= min_count, counts.sum(axis=1)
    if not tested.any():
        raise ValueError(
            f"no word occurs min_count={min_count} times in each corpus; give more text, or lower "
            "min_count (--min-count)"
        )
    if vectors is None:
        rows = trained_rows(pair, vocabulary, numbering, seed, resources)
    else:
        rows = given_rows(vectors, vocabulary.words, totals, resources)
    weigh_and_whiten(rows, totals, resources.threads)
    _core.trim_heap()

    left = resources.without(rows.nbytes + memory_of(vocabulary) + 2 * sum(own.nbytes for own in clusters))
    evidence = evidence_of(pair, numbering, rows, tested, clusters, left)
    if shows_dependence(evidence) and max(own.max(initial=0) for own in clusters) >= STRETCHES:
        stretches = [in_stretches(own) for own in clusters]
        evidence = evidence_of(pair, numbering, rows, tested, stretches, left)
    distances = deflated_distances(evidence) if shows_dependence(evidence) else evidence["distance"]
    p = p_values(distances, evidence["documents"][:, 0], evidence["documents"][:, 1], evidence)
    known = ~np.isnan(p)
    _check_enough_clusters(evidence, bool(known.any()))
    return _shifts(vocabulary.words, np.flatnonzero(tested)[known], counts, evidence[known], p[known])


def _check_enough_clusters(evidence: Array, has_tests: bool) -> None:
    most = evidence["documents"].max(axis=0)
    if has_tests and most.min() >= FEWEST_CLUSTERS:
        return
    problem = (
        f"the {ORDINALS[most.argmin()]} corpus has too few documents or clusters: no word is in more than "
        f"{most.min()} distinct ones"
    )
    remedy = (
        "Give more, or if a document holds many independent texts, part them with "
        "glovec.Documents(path, unit=) (--unit)"
    )
    if not has_tests:
        raise ValueError(f"{problem}, and a test needs 2 in each corpus and 8 in all. {remedy}")
    warn(f"{problem}, so real changes will be missed. {remedy}")


def _shifts(words: list[str], ids: Array, counts: Array, evidence: Array, p: Array) -> list[Shift]:
    def named(markers: Array) -> tuple[str, ...]:
        return tuple(words[marker] for marker in markers.tolist() if marker >= 0)

    q = q_values(p)
    shifts = []
    for place in _ranking(evidence["effect"], p, q):
        first_count, second_count = counts[ids[place]].tolist()
        first_markers, second_markers = evidence["markers"][place]
        shift = Shift(
            word=words[ids[place]],
            effect=float(evidence["effect"][place]),
            p_value=float(p[place]),
            q_value=float(q[place]),
            first_count=first_count,
            second_count=second_count,
            first_contexts=named(first_markers),
            second_contexts=named(second_markers),
        )
        shifts.append(shift)
    return shifts


def _ranking(effects: Array, p: Array, q: Array) -> Array:
    """Only sure findings go by effect, since a rare word that passes by luck has a large one."""
    findings = q[q <= FINDING_LEVEL]
    sure_level = max(SURE_LEVEL, np.median(findings)) if len(findings) else SURE_LEVEL
    return np.lexsort((p, np.where(q <= sure_level, -effects, np.inf)))
