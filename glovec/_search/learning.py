"""Fits the SIF of an index, and trains word vectors for it if none are given."""

import copy
import os
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from glovec._io import native
from glovec._runtime.resources import Resources
from glovec._search import tuning
from glovec._search.postings import Postings
from glovec._search.strings import Strings
from glovec._sentences.sif import SIF
from glovec._text.documents import Documents
from glovec._text.tokenizers import with_bigrams
from glovec._train.glove import GloVe
from glovec._types import PathLike
from glovec._vectors.loading import load_vectors
from glovec._vectors.word_vectors import contents_of, vectors_of

TOKENIZER = "bigrams"  # of a SIF that is trained here, since it cuts any script as the index's terms do


class _StoredTexts:
    """An iterable that can be read as often as training and fitting want."""

    def __init__(self, batches: list[Strings], prepare: Callable[[str], str]) -> None:
        self._batches, self._prepare = batches, prepare

    def __len__(self) -> int:
        return sum(map(len, self._batches))

    def __iter__(self) -> Iterator[str]:
        for batch in self._batches:
            yield from map(self._prepare, batch.tolist())


def _stored(texts: list[Strings], prepare: Callable[[str], str] = str) -> Documents:
    """The reader has accepted them once, so unit="line" tells it to take them as they stand."""
    return Documents(_StoredTexts(texts, prepare), unit="line")


def opened(model: Any, temp_dir: PathLike | None) -> Any:
    """The SIF or the word vectors that a path or a name stands for. Any other model is returned as it is."""
    if not isinstance(model, str | os.PathLike):
        return model
    is_sif = os.path.isfile(model) and native.kind_of(model) == "sif"
    return SIF.load(model) if is_sif else load_vectors(model, temp_dir=temp_dir)


def own_copy(sif: SIF, texts: list[Strings]) -> SIF:
    """A fitted copy, which the user's later changes to theirs do not reach."""
    own = copy.copy(sif)
    return own if own.__sklearn_is_fitted__() else own.fit(_stored(texts))


def sif_of_vectors(vectors: Any, texts: list[Strings], threads: int) -> SIF:
    return SIF(vectors, threads=threads).fit(_stored(texts))


def min_count_for(tokens: float) -> int:
    return int(np.clip(tokens // tuning.TOKENS_PER_MIN_COUNT, *tuning.MIN_COUNTS))


def trained_sif(texts: list[Strings], postings: Postings, seed: int, resources: Resources) -> SIF | None:
    """None if there is too little to train on."""
    tokens = int(postings.occurrences.sum())
    min_count = min_count_for(tokens)
    kept = postings.occurrences[postings.occurrences >= min_count]
    is_language = len(kept) > 1 and kept.sum() >= tokens / 2  # and not mostly identifiers
    word_pairs = kept.sum() - np.count_nonzero(postings.lengths)
    if not is_language or word_pairs < tuning.FEWEST_WORD_PAIRS:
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
    contents = contents_of(trainer.fit(_stored(texts, with_bigrams)).vectors_)
    # The n-grams have improved the words' vectors. A word without a vector is left to its spelling.
    vectors = vectors_of(contents._replace(subwords=None))
    sif = SIF(vectors, a=tuning.SIF_A, tokenizer=TOKENIZER, threads=threads)
    return sif.fit(_stored(texts))
