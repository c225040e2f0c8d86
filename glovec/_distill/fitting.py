"""Fits a vector to each word and pair, so that a text's weighted sum points the teacher's way.

The *table* has a row for each feature: the kept words, then the lone words, then the pairs. Lone words take
part in the fit, so that their meaning does not rub off on their neighbours, and are then left behind.
"""

import re
from collections import defaultdict
from typing import NamedTuple

import numpy as np

from glovec._distill import constants
from glovec._distill.features import Features
from glovec._distill.lesson import Agreement, Lesson, spelling_bytes
from glovec._distill.words import NO_WORD, Words
from glovec._errors import warn
from glovec._runtime.resources import Resources
from glovec._sentences.checkpoint import MEMORY_SHARE
from glovec._sentences.pairs import WordPairs
from glovec._text.tokenizers import UNSPACED
from glovec._types import Array
from glovec._vectors.contents import Contents
from glovec._vectors.nearest import unit
from glovec._vectors.products import cross_products, product
from glovec._vectors.subwords.fitting import add_subwords
from glovec._vectors.subwords.tables import Subwords


class Prior(NamedTuple):
    """What is known before the teacher is asked."""

    words: Words
    vectors: Array  # of the kept words, and then of the lone ones
    counts: Array  # of the kept words
    ridge: float  # of the map from these vectors to the teacher's space


class Student(NamedTuple):
    """What a fit leaves for the model."""

    vectors: Array
    weights: Array
    subwords: Subwords | None
    pairs: WordPairs | None
    evidence: Array


def fit_student(
    lesson: Lesson, prior: Prior, with_pairs: bool, resources: Resources
) -> tuple[Student, Agreement]:
    threads, features = resources.threads, Features.of(lesson.words, with_pairs)
    taught, _ = lesson.split()
    table = _mapped_prior(prior, features, lesson.targets, taught, threads)
    features.fit(table, lesson.targets, taught, constants.FIRST_PASSES, threads)
    agreement = lesson.agreement(features, table, threads)
    _check_agreement(agreement)

    # Rare words borrow from those that are spelt alike. The last fit starts there, and uses every text.
    table[: len(prior.counts)], subwords = fit_spelling(lesson, table, prior.counts, resources)
    features.fit(table, lesson.targets, lesson.usable, constants.LAST_PASSES, threads)
    return student_of(lesson.words, features, table, subwords, features.evidence()), agreement


def student_of(
    words: Words, features: Features, table: Array, subwords: Subwords | None, evidence: Array
) -> Student:
    kept, first_pair = len(words.kept), len(words.kept) + len(words.lone)
    pair_weights = features.weights[first_pair:].astype(np.float32)
    table[first_pair:] *= pair_weights[:, None]
    pairs = WordPairs(features.pair_words, table[first_pair:], pair_weights) if len(pair_weights) else None
    kept_evidence = np.r_[evidence[:kept], evidence[first_pair:]].astype(np.float32)
    return Student(table[:kept], features.weights[:kept].copy(), subwords, pairs, kept_evidence)


def fit_spelling(
    lesson: Lesson, table: Array, counts: Array, resources: Resources
) -> tuple[Array, Subwords | None]:
    """The kept words' vectors blended with what their spelling predicts, and the n-grams.

    Lone words give no n-gram, since a word could be pieced together from those.
    """
    characters, character_vectors = _shared_characters(lesson.words, table)
    # An n-gram gets a vector only if two entries have it, so each character is entered twice.
    extra = 2 * len(characters)
    vectors = table[: len(counts)]
    contents = Contents(
        2 * characters + lesson.words.kept,
        np.vstack([character_vectors, character_vectors, vectors]) if extra else vectors,
        np.r_[np.full(extra, constants.CHARACTER_COUNT), counts],
    )
    held = table.nbytes + lesson.targets.nbytes - (0 if extra else vectors.nbytes)
    held += spelling_bytes(*vectors.shape) + int(MEMORY_SHARE * resources.memory)
    contents = add_subwords(contents, resources.without(held), extra + constants.NGRAM_TRAINING_WORDS)
    return contents.vectors[extra:], contents.subwords


def main_directions(embeddings: Array, dim: int, threads: int) -> Array:
    """As columns. The embeddings are not centred, which would change their cosines."""
    _, directions = np.linalg.eigh(cross_products(embeddings, embeddings, threads))
    return np.ascontiguousarray(directions[:, ::-1][:, :dim], np.float32)


def shortened(lesson: Lesson, directions: Array, threads: int) -> Lesson:
    return lesson._replace(targets=unit(product(lesson.targets, directions, threads)))


def _mapped_prior(prior: Prior, features: Features, targets: Array, taught: Array, threads: int) -> Array:
    """The table's start: the linear map of the prior that best predicts the taught texts."""
    words, dim = prior.vectors.shape
    inputs = np.zeros((len(features.weights), dim + 1), np.float32)
    inputs[:words, :dim] = prior.vectors
    mean_length = np.sqrt(np.einsum("ij,ij->i", prior.vectors, prior.vectors)).mean(dtype=np.float64)
    inputs /= mean_length or 1
    inputs[:words, dim] = constants.PRIOR_BIAS
    sums = np.zeros((len(targets), dim + 1), np.float32)
    sums[taught] = features.predict(inputs, taught, threads)
    gram = cross_products(sums, sums, threads) + prior.ridge * np.eye(dim + 1)
    return product(inputs, np.linalg.solve(gram, cross_products(sums, targets, threads)), threads)


def _shared_characters(words: Words, table: Array) -> tuple[list[str], Array]:
    """The shared characters of scripts such as Chinese, each with the mean of its words' vectors.

    They are what most rare words in those scripts can be built from. A character is shared unless only
    the lone words of one text have it.
    """
    ids, first_places = np.unique(words.texts.values, return_index=True)
    owners = np.searchsorted(words.texts.bounds, first_places, "right")
    first_texts = dict(zip(ids.tolist(), owners.tolist(), strict=True))
    holders = defaultdict(list)
    for id, word in enumerate(words.kept + words.lone):
        if not word.isascii() and (id < len(words.kept) or id in first_texts):
            for character in dict.fromkeys("".join(re.findall(UNSPACED, word))):
                holders[character].append(id)
    shared = {
        character: ids
        for character, ids in holders.items()
        if ids[0] < len(words.kept) or len({first_texts[id] for id in ids}) > 1
    }
    vectors = np.array([table[ids].mean(axis=0) for ids in shared.values()], np.float32)
    return list(shared), vectors


def counts_of(words: Words, earlier: Array | None) -> Array:
    """How often the sample has each kept word, or the `earlier` count of the first words if that is more."""
    ids = words.texts.values
    counts = np.bincount(ids[ids != NO_WORD], minlength=len(words.kept))[: len(words.kept)]
    if earlier is not None:
        counts[: len(earlier)] = np.maximum(counts[: len(earlier)], earlier)
    return counts


def _check_agreement(agreement: Agreement) -> None:
    figures = (
        f"a mean cosine of {agreement.student:.2f} with the teacher on texts that were kept out of the fit, "
        f"where one embedding for all texts has {agreement.baseline:.2f}"
    )
    if agreement.gain < constants.LEAST_GAIN:
        raise ValueError(
            f"the model learned nothing: it has {figures}; check that given embeddings are in the documents' "
            "order, or show the teacher more documents"
        )
    if agreement.student < constants.LOW_AGREEMENT or agreement.gain < constants.LOW_GAIN:
        warn(f"the agreement is low: {figures}; show the teacher more documents, or give init= (--init)")
