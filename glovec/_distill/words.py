"""Cuts the sample into words, and finds those that a model may hold.

A *lone* word is one that only one document holds. It may be a name or a card number, so it must never
reach the model. Every other word is *shared*.
"""

import functools
import itertools
from array import array
from collections import defaultdict
from collections.abc import Container, Iterable
from typing import NamedTuple, Self

import numpy as np

from glovec._distill import constants
from glovec._distill.sampling import Sampler
from glovec._runtime.ragged import Ragged
from glovec._text.tokenizers import tokens_of
from glovec._types import Tokenizer

NO_WORD = -1  # the id of a token that the fit has no room for


class Words(NamedTuple):
    """The vocabulary of a fit: the model's words, and then lone ones. `texts` are the sample as ids."""

    kept: list[str]
    lone: list[str]
    texts: Ragged
    tokenizer: Tokenizer


class SampleTokens(NamedTuple):
    """The sample as ids of the `tokens`, which also has those of some unsampled documents."""

    tokens: list[str]
    texts: Ragged
    shared: set[str]
    tokenizer: Tokenizer

    @classmethod
    def of(cls, sampler: Sampler, tokenizer: Tokenizer) -> Self:
        sample = sampler.examples()
        examples = sample + sampler.take_unsampled()
        tokens, documents = _numbered((example.document for example in examples), tokenizer)
        is_by_file = sampler.files >= constants.FEWEST_FILES
        origins = [example.file if is_by_file else example.position for example in examples]
        bounds = documents.bounds[: len(sample) + 1]
        texts = Ragged(documents.values[: bounds[-1]].copy(), bounds)
        return cls(tokens, texts, {tokens[id] for id in _shared(documents, origins, len(tokens))}, tokenizer)

    def words(self, first: list[str], public: Container[str] = ()) -> Words:
        """Keeps the `first` words, and the sample's most frequent others that are shared or `public`."""
        counts = np.bincount(self.texts.values, minlength=len(self.tokens))
        by_count = np.argsort(-counts, kind="stable")[: np.count_nonzero(counts)]
        listed = set(first)
        others, lone = list[str](), list[str]()
        for token in map(self.tokens.__getitem__, by_count):
            if token not in listed:
                (others if token in self.shared or token in public else lone).append(token)
        kept, lone = first + others[: constants.MOST_OTHER_WORDS], lone[: constants.MOST_LONE_WORDS]
        ids = {word: id for id, word in enumerate(kept + lone)}
        new_ids = np.array([ids.get(token, NO_WORD) for token in self.tokens], np.int32)
        return Words(kept, lone, Ragged(new_ids[self.texts.values], self.texts.bounds), self.tokenizer)


def _numbered(documents: Iterable[str | list[str]], tokenizer: Tokenizer) -> tuple[list[str], Ragged]:
    numbers: dict[str, int] = defaultdict(itertools.count().__next__)
    ids, bounds = array("i"), [0]
    for document in documents:
        tokens = tokens_of(document, tokenizer) if isinstance(document, str) else document
        ids.extend(map(numbers.__getitem__, tokens))
        bounds.append(len(ids))
    return list(numbers), Ragged(np.array(ids, np.int32), np.array(bounds, np.int64))


def _shared(documents: Ragged, origins: list[int], size: int) -> set[int]:
    """The ids that two documents hold which are neither copies of each other nor of the same origin.

    A ticket that is sent again, with a new date or a greeting, is still one person's.
    """

    @functools.lru_cache(maxsize=64)  # the rare words of a long document mostly have the same first holder
    def words_of(number: int) -> frozenset[int]:
        return frozenset(documents.values[documents.bounds[number] : documents.bounds[number + 1]].tolist())

    shared: set[int] = set()
    first_holders, copies = [-1] * size, [0] * size
    seen: set[int] = set()
    for number in range(len(documents.sizes)):
        words = words_of(number)
        if hash(words) in seen:
            continue
        seen.add(hash(words))
        for word in words - shared:
            if first_holders[word] < 0:
                first_holders[word] = number
                continue
            first = words_of(first_holders[word])
            copies[word] += 1
            is_copy = len(words & first) >= constants.COPY_OVERLAP * max(len(words), len(first))
            is_same_origin = origins[number] == origins[first_holders[word]]
            if not (is_copy or is_same_origin) or copies[word] >= constants.MOST_COPIES:
                shared.add(word)
    return shared
