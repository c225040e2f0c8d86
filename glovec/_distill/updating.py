"""Teaches a distilled model further texts, without the earlier ones and in the same space."""

import collections
from dataclasses import replace

import numpy as np

from glovec._distill import constants
from glovec._distill.features import NO_PAIRS, Features
from glovec._distill.fitting import counts_of, fit_spelling, shortened, student_of
from glovec._distill.lesson import Lesson, check_memory
from glovec._distill.model import DistilledModel
from glovec._distill.sampling import Sampler
from glovec._distill.teachers import Teacher
from glovec._distill.words import SampleTokens
from glovec._runtime.resources import Resources
from glovec._text import tokenizers
from glovec._types import Array, CorpusLike
from glovec._vectors.nearest import cosines
from glovec._vectors.word_vectors import contents_of, guess_rows, vectors_of


def updated(
    model: DistilledModel, documents: CorpusLike, teacher: Teacher, sampler: Sampler, resources: Resources
) -> DistilledModel:
    """The fit starts from the model, and a vector resists by as much as earlier texts said of it."""
    threads, old = resources.threads, contents_of(model.vectors)
    _check_name(model.teacher, teacher.name)
    tokenizer = model.tokenizer if callable(model.tokenizer) else old.tokenizer or "words"
    tokenizers.check_tokenizer(tokenizer)
    collections.deque(sampler.watch(documents), 0)
    words = SampleTokens.of(sampler, tokenizer).words(old.words)
    if not len(words.texts.values):
        return model
    resources = resources.without(sampler.bytes_held)
    old_pairs = NO_PAIRS if model.pairs is None else model.pairs.words
    dim = model.vectors.vector_size

    def check_dim(teacher_dim: int) -> None:
        expected = dim if model.directions is None else len(model.directions)
        if teacher_dim != expected:
            raise ValueError(
                f"the teacher's embeddings have {teacher_dim:,} numbers, but this model takes {expected:,}; "
                "give the teacher that it was distilled from, or distil anew"
            )
        check_memory(words, len(old_pairs), dim, teacher_dim, resources.memory)

    lesson = teacher.teach(sampler, words, check_dim)
    if not len(lesson.usable):
        return model
    if model.directions is not None:
        lesson = shortened(lesson, model.directions, threads)
    features = Features.of(lesson.words, model.pairs is not None, old_pairs)
    old_ids = _old_features(model, features)
    _keep_weights(model, features, old_ids)
    evidence = np.zeros(len(features.weights))
    evidence[old_ids] = model.evidence
    stiffness = 1 + constants.REMEMBERED * evidence / constants.RIDGE

    table = _start(model, lesson, features, old_ids, threads)
    _check_same_space(lesson, features, table, len(old.words), threads)
    if len(lesson.usable) >= 4 * constants.FEWEST_HELD_OUT:
        features.fit(table, lesson.targets, lesson.split()[0], constants.FIRST_PASSES, threads, stiffness)
        agreement = lesson.agreement(features, table, threads)
        if agreement.is_chance:
            raise ValueError(
                "the texts do not predict their embeddings; check that those are in the same order"
            )
        model = replace(model, agreement=agreement.student, baseline=agreement.baseline)
        del table
        table = _start(model, lesson, features, old_ids, threads)
    features.fit(table, lesson.targets, lesson.usable, constants.LAST_PASSES, threads, stiffness)

    counts = counts_of(lesson.words, old.counts)
    _, subwords = fit_spelling(lesson, table, counts, resources)
    student = student_of(lesson.words, features, table, subwords, evidence + features.evidence())
    contents = old._replace(words=words.kept, vectors=student.vectors, counts=counts, subwords=subwords)
    return replace(
        model,
        vectors=vectors_of(contents),
        weights=student.weights,
        pairs=student.pairs,
        evidence=student.evidence,
        teacher=model.teacher or teacher.name,
    )


def _old_features(model: DistilledModel, features: Features) -> Array:
    """The ids that the model's words and pairs have among the features."""
    old_words = np.arange(len(model.vectors))
    if model.pairs is None:
        return old_words
    first_pair = len(features.weights) - len(features.pair_words)
    as_key = np.array([first_pair, 1], np.int64)
    return np.r_[
        old_words, first_pair + np.searchsorted(features.pair_words @ as_key, model.pairs.words @ as_key)
    ]


def _keep_weights(model: DistilledModel, features: Features, old_ids: Array) -> None:
    """Old features keep their weights. New ones were rare in all that came before, and weigh as such."""
    first_pair = len(features.weights) - len(features.pair_words)
    features.weights[:first_pair] = model.spelt_weight
    features.weights[first_pair:] = model.spelt_weight * constants.PAIR_WEIGHT
    features.weights[old_ids] = (
        model.weights if model.pairs is None else np.r_[model.weights, model.pairs.weights]
    )


def _start(model: DistilledModel, lesson: Lesson, features: Features, old_ids: Array, threads: int) -> Array:
    """The table that embeds as the model does: a new word has its spelling's vector, and a new pair none."""
    size, dim = model.vectors.vectors.shape
    new_words = lesson.words.kept[size:] + lesson.words.lone
    table = np.zeros((len(features.weights), dim), np.float32)
    table[:size] = model.vectors.vectors
    table[size : size + len(new_words)] = guess_rows(model.vectors, new_words, threads)[0]
    if model.pairs is not None:
        table[old_ids[size:]] = model.pairs.vectors / model.pairs.weights[:, None]
    return table


def _check_name(old: str | None, new: str | None) -> None:
    """A model's name may be given with or without its owner's."""
    if old and new and old.rpartition("/")[2].lower() != new.rpartition("/")[2].lower():
        raise ValueError(f"this model was distilled from {old}, so {new} cannot update it; distil anew")


def _check_same_space(lesson: Lesson, features: Features, table: Array, old_words: int, threads: int) -> None:
    """Another teacher's embeddings are at right angles to the model's, even for texts that it knows well."""
    texts = lesson.words.texts
    is_known = (texts.values >= 0) & (texts.values < old_words)
    known = np.diff(np.r_[0, np.cumsum(is_known)][texts.bounds])
    is_familiar = known[lesson.usable] >= constants.KNOWN_COVERAGE * texts.sizes[lesson.usable]
    familiar = lesson.usable[is_familiar][: constants.MOST_HELD_OUT]
    if not len(familiar):
        return
    cosine = cosines(features.predict(table, familiar, threads), lesson.targets[familiar]).mean()
    if cosine < constants.SAME_SPACE_COSINE:
        raise ValueError(
            f"the teacher's embeddings have a mean cosine of {cosine:.2f} with this model's, so they are in "
            "another space, or in another order than the texts; give the teacher that it was distilled from"
        )
