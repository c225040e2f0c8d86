"""Finished word vectors, with the names and results of gensim's KeyedVectors."""

import functools
from collections.abc import Iterable, Iterator
from typing import Any, Self, TypeAlias, overload

import numpy as np

from glovec._aliases import exported
from glovec._errors import check_integer, import_extra
from glovec._io.pickles import Pickled, state_of
from glovec._text.tokenizers import for_pickle
from glovec._text.word_lists import (
    UnknownWordError,
    as_counts,
    as_words,
    check_distinct,
    index_of,
    is_made_up,
)
from glovec._types import Array, PathLike, Tokenizer
from glovec._vectors.contents import Contents, contents_parts, read_contents
from glovec._vectors.formats import write_vectors
from glovec._vectors.nearest import Best, cosines, inverse_norms, unit

Key: TypeAlias = "str | int | np.integer[Any]"
KEY_TYPES = (str, int, np.integer)
Neighbours = list[tuple[str, float]]


@exported
class WordVectors:
    """Words and a float32 vector for each.

    `counts` is a sequence or a mapping; 0 stands for a count that is not known. `tokenizer` is
    the one that the vectors were trained with. A float32 matrix is not copied: leave it unchanged.

    >>> vectors = WordVectors(["cat", "dog", "car"], [[1, 0], [4, 3], [0, 1]])
    >>> [(word, round(cosine, 2)) for word, cosine in vectors.most_similar("cat")]
    [('dog', 0.8), ('car', 0.0)]
    """

    def __init__(
        self, words: Iterable[str], vectors: Any, *, counts: Any = None, tokenizer: Tokenizer | None = None
    ) -> None:
        listed, matrix = as_words(words), np.ascontiguousarray(vectors, np.float32)
        if matrix.ndim != 2 or len(matrix) != len(listed) or not matrix.shape[1]:
            raise ValueError(
                f"expected a row of numbers for each of {len(listed):,} words, not shape {matrix.shape}"
            )
        if not np.isfinite([matrix.min(initial=0), matrix.max(initial=0)]).all():
            raise ValueError("the vectors hold nan or inf")
        self._hold(Contents(listed, matrix, as_counts(counts, listed), tokenizer))
        check_distinct(listed)

    def _hold(self, contents: Contents) -> None:
        self.index_to_key, self.counts, self.tokenizer = contents.words, contents.counts, contents.tokenizer
        self._vectors = contents.vectors.view()
        self._vectors.flags.writeable = False

    def __getstate__(self) -> dict[str, Any]:
        return state_of("vectors", contents_parts(contents_of(self)), tokenizer=for_pickle(self.tokenizer))

    def __setstate__(self, state: dict[str, Any]) -> None:
        form = Pickled("vectors", state)
        self._hold(read_contents(form)._replace(tokenizer=form.objects["tokenizer"]))

    def __sklearn_clone__(self) -> Self:
        """They are read-only, so a search over settings need not copy them."""
        return self

    @property
    def vectors(self) -> Array:
        """The read-only matrix, with a row for each word."""
        return self._vectors

    @property
    def vector_size(self) -> int:
        return int(self._vectors.shape[1])

    @functools.cached_property
    def key_to_index(self) -> dict[str, int]:
        return index_of(self.index_to_key)

    @functools.cached_property
    def _inverse_norms(self) -> Array:
        return inverse_norms(self._vectors)

    def __len__(self) -> int:
        return len(self.index_to_key)

    def __iter__(self) -> Iterator[str]:
        return iter(self.index_to_key)

    def __contains__(self, key: object) -> bool:
        return 0 <= int(key) < len(self) if isinstance(key, int | np.integer) else key in self.key_to_index

    def __repr__(self) -> str:
        first = ", ".join(map(repr, self.index_to_key[:3])) + (", ..." if len(self) > 3 else "")
        counts = "without" if self.counts is None else "with"
        return f"<WordVectors: {len(self):,} words x {self.vector_size}, {counts} counts: {first}>"

    def get_index(self, key: Key) -> int:
        """The row of a word. Here and elsewhere, a row's number can stand for its word."""
        if key not in self:
            raise UnknownWordError(key, self.index_to_key)
        return self.key_to_index[key] if isinstance(key, str) else int(key)

    def __getitem__(self, keys: "Key | Iterable[Key]") -> Array:
        if isinstance(keys, KEY_TYPES):
            return self.get_vector(keys)
        return self._vectors[np.array([self.get_index(key) for key in keys], np.intp)]

    def get_vector(self, key: Key, norm: bool = False) -> Array:
        vector: Array = self._vectors[self.get_index(key)]
        return unit(vector) if norm else vector

    def similarity(self, w1: Key, w2: Key) -> float:
        """The cosine of two words' vectors."""
        return float(cosines(self[w1], self[w2]))

    def n_similarity(self, ws1: Iterable[Key], ws2: Iterable[Key]) -> float:
        """The cosine of the mean vectors of two lists of words. Unknown words are left out."""
        left, right = _as_terms(ws1), _as_terms(ws2)
        if not left or not right:
            raise ValueError("n_similarity needs at least one word in each list")
        return float(cosines(self[self._known(left)].sum(axis=0), self[self._known(right)].sum(axis=0)))

    def doesnt_match(self, words: Iterable[str]) -> str:
        """The word furthest from the mean of them all. Unknown words are left out."""
        known: list[str] = self._known(_as_terms(words))
        if not known:
            raise ValueError("none of the words is in the vocabulary")
        units = unit(self[known])
        return min(zip((units @ unit(units.mean(axis=0))).tolist(), known, strict=True))[1]

    def _known(self, keys: list[Any]) -> list[Any]:
        return [key for key in keys if key in self]

    @overload
    def most_similar(
        self, positive: Any = ..., negative: Any = ..., topn: int = ..., *, restrict_vocab: int | None = ...
    ) -> Neighbours: ...
    @overload
    def most_similar(
        self, positive: Any = ..., negative: Any = ..., *, topn: None, restrict_vocab: int | None = ...
    ) -> Array: ...
    def most_similar(
        self,
        positive: Any = None,
        negative: Any = None,
        topn: int | None = 10,
        *,
        restrict_vocab: int | None = None,
    ) -> Neighbours | Array:
        """The words nearest by cosine to the sum of `positive` less the sum of `negative`.

        Each is a word, a vector, or a list of those or of (word, weight) pairs. The words asked
        about are not returned. `restrict_vocab` searches only that many of the first words.
        With `topn=None`, the result is the cosine with every word.
        """
        query, used = self._query(positive, negative)
        if topn is None:
            searched = _first(restrict_vocab)
            return self._vectors[searched] @ query * self._inverse_norms[searched]
        return self._neighbours([(query, used)], topn, restrict_vocab)[0]

    def similar_by_vector(self, vector: Any, topn: int = 10, restrict_vocab: int | None = None) -> Neighbours:
        return self.most_similar([np.asarray(vector)], topn=topn, restrict_vocab=restrict_vocab)

    def similar_by_word(self, word: Key, topn: int = 10, restrict_vocab: int | None = None) -> Neighbours:
        return self.most_similar([word], topn=topn, restrict_vocab=restrict_vocab)

    def most_similar_batch(
        self, queries: Iterable[Any], topn: int = 10, *, restrict_vocab: int | None = None
    ) -> list[Neighbours]:
        """`most_similar` for each query, such as a word or a row of a matrix, in one pass."""
        listed = [queries] if isinstance(queries, str) else queries
        return self._neighbours([self._query(query, None) for query in listed], topn, restrict_vocab)

    def _query(self, positive: Any, negative: Any) -> tuple[Array, list[int]]:
        """A unit vector, and the rows of the words in it."""
        terms = [(term, 1.0) for term in _as_terms(positive)] + [(term, -1.0) for term in _as_terms(negative)]
        if not terms:
            raise ValueError("give at least one word or vector to compare with")
        total, used = np.zeros(self.vector_size, np.float32), []
        for term, sign in terms:
            key, weight = (term, sign) if isinstance(term, (*KEY_TYPES, np.ndarray)) else term
            if not isinstance(key, np.ndarray):
                used.append(self.get_index(key))
                key = unit(self._vectors[used[-1]])
            elif key.shape != total.shape:
                raise ValueError(f"expected a vector of shape {total.shape}, not {key.shape}")
            total += weight * key
        return unit(total), used

    def _neighbours(
        self, queries: list[tuple[Array, list[int]]], topn: int, restrict_vocab: int | None
    ) -> list[Neighbours]:
        count, searched = min(check_integer("topn", topn, 0), len(self)), _first(restrict_vocab)
        best = Best(len(queries), count)
        if count and queries:
            skipped = [(number, row) for number, (_, used) in enumerate(queries) for row in used]
            best.search(
                np.array([query for query, _ in queries]),
                self._vectors[searched],
                self._inverse_norms[searched],
                skipped=np.array(skipped, np.intp).reshape(-1, 2),
            )
        return [[(self.index_to_key[row], score) for row, score in found] for found in best.as_lists()]

    def save(self, path: PathLike, format: str | None = None, *, digits: int | None = None) -> None:
        """Writes "glove", "word2vec", "word2vec-binary" or "native"; by default, as the suffix says.

        Text reads back as the same float32, unless `digits` limits its significant digits.
        """
        write_vectors(path, contents_of(self), format, digits)

    def to_gensim(self) -> Any:
        """A copy as gensim's KeyedVectors."""
        result = import_extra("gensim.models", "gensim").KeyedVectors(self.vector_size)
        result.index_to_key, result.key_to_index = list(self.index_to_key), dict(self.key_to_index)
        result.vectors, result.next_index = self._vectors.copy(), len(self)
        if self.counts is not None:
            result.expandos["count"] = self.counts.copy()
        return result

    @classmethod
    def from_gensim(cls, keyed_vectors: Any) -> Self:
        """A copy of gensim's KeyedVectors, with its counts unless gensim made them up."""
        counts = keyed_vectors.expandos.get("count")
        if counts is not None and is_made_up(counts):
            counts = None
        return cls(keyed_vectors.index_to_key, np.array(keyed_vectors.vectors), counts=counts)


def vectors_of(contents: Contents) -> WordVectors:
    """From contents that are already checked."""
    vectors = WordVectors.__new__(WordVectors)
    vectors._hold(contents)
    return vectors


def contents_of(vectors: WordVectors) -> Contents:
    return Contents(vectors.index_to_key, vectors.vectors, vectors.counts, vectors.tokenizer)


def inverse_norms_of(vectors: WordVectors) -> Array:
    return vectors._inverse_norms


def _as_terms(terms: Any) -> list[Any]:
    if terms is None:
        return []
    is_vector = isinstance(terms, np.ndarray) and terms.ndim == 1 and terms.dtype.kind in "fiu"
    return [terms] if is_vector or isinstance(terms, KEY_TYPES) else list(terms)


def _first(restrict_vocab: int | None) -> slice:
    return slice(
        None if restrict_vocab is None else check_integer("restrict_vocab", restrict_vocab, 0) or None
    )
