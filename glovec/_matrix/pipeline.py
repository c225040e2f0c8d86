"""The one way from a corpus to counts: choose the words, number the tokens, count the pairs."""

from collections.abc import Callable
from typing import Any, Protocol

from glovec._matrix.counting import Window, count_pairs
from glovec._matrix.matrix import Matrix
from glovec._matrix.tiles import Layout, Strip, Tiles
from glovec._runtime.resources import Resources
from glovec._text.corpus import Corpus
from glovec._text.phrases import PhraseChoice
from glovec._text.tallies import Frequent, WordChoice
from glovec._text.token_ids import Numbering, TokenIds
from glovec._text.vocabulary import Vocabulary, memory_of, vocabulary_of


class Site(Protocol):
    """Where a corpus is read and counted: in this process, or on a cluster's workers."""

    def frequent_words(self, choice: WordChoice) -> Frequent: ...
    def count(self, vocabulary: Vocabulary, numbering: Numbering, window: Window, spare: int) -> Tiles:
        """In this process, the tiles leave `spare` bytes of the budget free."""


class LocalSite:
    def __init__(self, corpus: Corpus, resources: Resources) -> None:
        self._ids, self._resources = TokenIds(corpus, resources, keep=True), resources

    def frequent_words(self, choice: WordChoice) -> Frequent:
        return self._ids.frequent_words(choice)

    def count(self, vocabulary: Vocabulary, numbering: Numbering, window: Window, spare: int) -> Tiles:
        layout, resources = Layout.for_words(len(vocabulary)), self._resources.without(memory_of(vocabulary))
        tokens = None if vocabulary.counts is None else int(vocabulary.counts.sum())
        ids = self._ids.numbered(numbering)
        return Tiles(layout, count_pairs(ids, layout, window, tokens, resources, spare, Strip))


def site_for(corpus: Corpus, resources: Resources, client: Any) -> Site:
    if client is None or not corpus.is_on_disk:
        return LocalSite(corpus, resources)
    from glovec._cluster import ClusterSite

    return ClusterSite(client, corpus, resources)


def count_corpus(
    corpus: Corpus,
    words: Vocabulary | WordChoice,
    window: Window,
    resources: Resources,
    client: Any = None,
    reserve: Callable[[Vocabulary], int] = lambda vocabulary: 0,
    phrases: PhraseChoice | None = None,
) -> Matrix:
    """`reserve` sees the vocabulary before the long work, and returns the bytes to leave free."""
    site = site_for(corpus, resources, client)
    if isinstance(words, WordChoice):
        words = vocabulary_of(corpus, site.frequent_words(words), words)
    return Matrix(words, site.count(words, Numbering(words.words), window, reserve(words)), window)
