"""The sample as the rows that each text adds up: those of its words, and of its pairs of words."""

import itertools
from array import array
from collections import defaultdict
from typing import NamedTuple, Self

import numpy as np

from glovec._distill import constants
from glovec._distill.sampling import Example
from glovec._sentences.weights import inverse_document_frequencies
from glovec._text.tokenizers import tokens_of
from glovec._types import Array, Tokenizer
from glovec._vectors.subwords.keys import Ragged, bounds_of


def numbered_words(
    examples: list[Example], first: list[str], tokenizer: Tokenizer
) -> tuple[list[str], Ragged]:
    """A vocabulary of the `first` words and then the sample's most frequent others, and each text's ids."""
    numbers: dict[str, int] = defaultdict(itertools.count(len(first)).__next__, zip(first, itertools.count()))
    found, bounds = array("i"), [0]
    for _, document in examples:
        tokens = tokens_of(document, tokenizer) if isinstance(document, str) else document
        found.extend(map(numbers.__getitem__, tokens))
        bounds.append(len(found))
    words, ids = list(numbers), np.array(found, np.int32)
    counts = np.bincount(ids, minlength=len(words))[len(first) :]
    others = len(first) + np.argsort(-counts, kind="stable")[: constants.MOST_OTHER_WORDS]
    new_ids = np.full(len(words), -1, np.int32)
    new_ids[np.r_[: len(first), others]] = np.arange(len(first) + len(others))
    ids = new_ids[ids]
    return first + [words[id] for id in others], Ragged(ids[ids >= 0], bounds_of(ids >= 0)[bounds])


class Features(NamedTuple):
    """A feature is a word, or with an id past the words one of the `pair_words`."""

    occurrences: Ragged  # each text's features, with repeats
    distinct: Ragged
    values: Array  # for each of `distinct`, its count times its weight and its text's scale
    scales: Array  # which bring each text's values to length 1
    weights: Array
    pair_words: Array

    @classmethod
    def of(cls, texts: Ragged, words: int, with_pairs: bool) -> Self:
        count = len(texts.sizes)
        owners, ids = np.repeat(np.arange(count), texts.sizes), texts.values
        pair_words = np.empty((0, 2), np.int32)
        if with_pairs:
            pair_words, places, pair_ids = _frequent_pairs(owners, ids, words)
            owners, ids = np.r_[owners, owners[places]], np.r_[ids, words + pair_ids]
        size = words + len(pair_words)
        entries = np.sort(owners * size + ids)
        occurrences = _by_text(entries, size, count)
        firsts = np.flatnonzero(np.diff(entries, prepend=-1))
        distinct = _by_text(entries[firsts], size, count)
        weights = inverse_document_frequencies(np.bincount(distinct.values, minlength=size), count)
        weights[words:] *= constants.PAIR_WEIGHT
        values = np.diff(firsts, append=len(entries)) * weights[distinct.values]
        lengths = np.sqrt(np.bincount(entries[firsts] // size, values**2, count))
        scales = np.divide(1, lengths, out=np.zeros(count), where=lengths > 0)
        values *= np.repeat(scales, distinct.sizes)
        return cls(occurrences, distinct, values.astype(np.float32), scales, weights, pair_words)


def _by_text(entries: Array, size: int, texts: int) -> Ragged:
    """The entries are sorted, and each is its text's number times `size`, plus an id."""
    bounds = np.searchsorted(entries, np.arange(texts + 1) * size).astype(np.int64)
    return Ragged((entries % size).astype(np.int32), bounds)


def _frequent_pairs(owners: Array, ids: Array, words: int) -> tuple[Array, Array, Array]:
    """Their words, sorted; and the place and the pair of each occurrence."""
    places = np.flatnonzero(owners[1:] == owners[:-1])
    keys = ids[places].astype(np.int64) * words + ids[places + 1]
    order = np.argsort(keys, kind="stable")
    keys, places = keys[order], places[order]
    is_first = np.diff(keys, prepend=-1) > 0
    pairs = np.cumsum(is_first) - 1
    documents = np.bincount(pairs[is_first | (np.diff(owners[places], prepend=-1) != 0)])
    is_kept = documents >= constants.PAIR_DOCUMENTS
    is_kept[np.argsort(-documents, kind="stable")[constants.MOST_PAIRS :]] = False
    pair_words = np.column_stack(np.divmod(keys[is_first][is_kept], words)).astype(np.int32)
    return pair_words, places[is_kept[pairs]], (np.cumsum(is_kept) - 1)[pairs[is_kept[pairs]]]
