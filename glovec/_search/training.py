"""Fits the SIF of an index, and trains word vectors for it if none are given."""

import copy
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from glovec._runtime.resources import Resources
from glovec._search import tuning
from glovec._search.postings import Postings
from glovec._search.strings import Strings
from glovec._sentences.sif import SIF
from glovec._text.tokenizers import with_bigrams
from glovec._train.glove import GloVe
from glovec._vectors.word_vectors import contents_of, vectors_of

TOKENIZER = "bigrams"  # of a SIF that is trained here, since it cuts any script as the index's terms do


class _StoredTexts:
    """An iterable that can be read as often as training and fitting want."""

    def __init__(self, batches: list[Strings], prepare: Callable[[str], str] = str) -> None:
        self._batches, self._prepare = batches, prepare

    def __len__(self) -> int:
        return sum(map(len, self._batches))

    def __iter__(self) -> Iterator[str]:
        for batch in self._batches:
            yield from map(self._prepare, batch.tolist())


def _components(postings: Postings) -> int:
    return int(np.count_nonzero(postings.lengths) >= tuning.FEWEST_FOR_COMPONENT)


def fitted_sif(given: Any, texts: list[Strings], postings: Postings, threads: int | None) -> SIF:
    """A copy, which the user's later changes to a given SIF do not reach."""
    if isinstance(given, GloVe) and given.__sklearn_is_fitted__():
        given = given.vectors_
    sif = (
        copy.copy(given)
        if isinstance(given, SIF)
        else SIF(given, components=_components(postings), threads=threads)
    )
    return sif if sif.__sklearn_is_fitted__() else sif.fit(_StoredTexts(texts))


def trained_sif(texts: list[Strings], postings: Postings, seed: int, resources: Resources) -> SIF | None:
    """None if there is too little to train on."""
    tokens = int(postings.occurrences.sum())
    min_count = int(np.clip(tokens // tuning.TOKENS_PER_MIN_COUNT, *tuning.MIN_COUNTS))
    kept = postings.occurrences[postings.occurrences >= min_count]
    is_language = len(kept) > 1 and kept.sum() >= tokens / 2  # and not mostly identifiers
    if not is_language or kept.sum() - np.count_nonzero(postings.lengths) < tuning.FEWEST_WORD_PAIRS:
        return None
    threads, memory, temp_dir = resources.asked
    trainer = GloVe(
        objective="contrastive",
        subwords=tuning.SUBWORDS,
        tokenizer="words",
        min_count=min_count,
        max_vocab=tuning.MOST_WORDS,
        epochs=int(np.clip(tokens // tuning.TOKENS_PER_EPOCH, *tuning.EPOCHS)),
        seed=seed,
        threads=threads,
        memory=memory,
        temp_dir=temp_dir,
        progress=resources.progress,
    )
    contents = contents_of(trainer.fit(_StoredTexts(texts, with_bigrams)).vectors_)
    # The n-grams have improved the words' rows. Words without a row are left to their spelling.
    vectors = vectors_of(contents._replace(subwords=None))
    sif = SIF(vectors, a=tuning.SIF_A, components=_components(postings), tokenizer=TOKENIZER, threads=threads)
    return sif.fit(_StoredTexts(texts))
