"""The Index class."""

from collections.abc import Iterable
from typing import Any, Self, overload

from glovec._aliases import exported
from glovec._errors import check_integer, check_number
from glovec._io import native
from glovec._io.forms import Form, Parts
from glovec._io.pickles import Pickled, state_of
from glovec._runtime.machine import available_memory, resolve_threads
from glovec._runtime.resources import Resources
from glovec._search import ranking
from glovec._search.codes import Codes
from glovec._search.collection import Collection, Segment
from glovec._search.duplicates import THRESHOLD, find_duplicates
from glovec._search.meaning import Meaning
from glovec._search.postings import Postings
from glovec._search.queries import Interpreter
from glovec._search.reading import as_text, read_documents
from glovec._search.strings import Strings
from glovec._search.terms import Terms
from glovec._sentences.match import Match
from glovec._sentences.sif import Sentences
from glovec._text.documents import reader_of, sentences_of
from glovec._text.tokenizers import for_pickle
from glovec._types import Array, CorpusLike, PathLike, Tokenizer
from glovec._vectors.nearest import Best, unit

QUERIES_AT_ONCE = 1024
BYTES_OF_A_PAIR = 250  # as a tuple in a list, with the arrays that it is made from


@exported
class Index:
    """Documents that can be searched by meaning and by exact words, with typos forgiven.

    Make one with `Index.build` or `Index.load`. It holds the documents' text, and `len(index)` is
    their number. A document's row is its place among them, from 0. docs/search.md explains the scores.

    Examples
    --------
    >>> index = Index.build(["My card was stolen.", "Error E4012 at login", "Where is my refund?"])
    >>> index.search("stolen crad", topn=1)[0].sentence
    'My card was stolen.'
    >>> [match.row for match in index.search("e4012")]
    [1]
    """

    _terms: Terms
    _meaning: Meaning
    _collection: Collection
    _threads: int | None = None

    def __init__(self, documents: object = None) -> None:
        raise TypeError("make an index with Index.build(documents), or open one with Index.load(path)")

    @classmethod
    def build(
        cls,
        documents: CorpusLike,
        model: Any = None,
        *,
        ids: Iterable[Any] | None = None,
        seed: int = 0,
        threads: int | None = None,
        memory: int | str | None = None,
        temp_dir: PathLike | None = None,
        progress: bool | None = None,
    ) -> Self:
        """Indexes documents, and trains word vectors on them unless it is given a model.

        Parameters
        ----------
        documents : iterable of str, Documents, or path
            Whatever `GloVe.fit` takes as a corpus, in any language. It is read once. A list of
            tokens is joined with spaces.
        model : WordVectors, SIF, GloVe or path, optional
            Gives the documents their meaning. Word vectors, or the path of some, are weighted by a
            `SIF` at its defaults. A fitted SIF is used as it is, and a fitted GloVe for its vectors.
            Either, if it is not fitted, is copied and fitted on the documents.
        ids : iterable of str or int, optional
            One for each document, which its matches carry. Any other object is kept as its str. The
            default is the `id_column` of `Documents`, else a document's file and line, else its row.
        seed : int
            For training. One seed gives the same index on any number of threads.
        threads : int, optional
            For building and searching; by default, the cores that this process may use.
        memory, temp_dir, progress
            For training, as in `GloVe`. The index itself is held in memory, outside that budget.

        Raises
        ------
        ValueError
            If there are no documents, or not one id for each.
        """
        seed, resources = (
            check_integer("seed", seed, 0),
            Resources.resolve(threads, memory, temp_dir, progress),
        )
        texts, names = read_documents(reader_of(documents), ids)
        if not texts:
            raise ValueError("there are no documents to index; give at least one")
        index = cls.__new__(cls)
        index._terms, index._collection, index._threads = Terms(), Collection([]), threads
        postings = index._invert(texts)
        index._meaning = Meaning.learn(model, texts, postings, seed, resources)
        index._append(texts, names, postings)
        return index

    def add(self, documents: CorpusLike, *, ids: Iterable[Any] | None = None) -> Self:
        """Takes more `documents` and their `ids`, as `build` does, but does not train again.

        They get the next rows, and their new words match at once. It returns the index, whose file
        changes only with `save`. After an error the index has none of them.
        """
        texts, names = read_documents(reader_of(documents), ids)
        self._append(texts, names, self._invert(texts))
        return self

    def _invert(self, texts: list[Strings]) -> list[Postings]:
        threads = resolve_threads(self._threads)
        return [Postings.of(*self._terms.learn(part.tolist(), threads), len(part)) for part in texts]

    def _append(self, texts: list[Strings], ids: list[Strings], postings: list[Postings]) -> None:
        threads = resolve_threads(self._threads)
        rows = [Codes.of(self._meaning.rows(part.tolist(), threads)) for part in texts]
        self._collection = self._collection.plus(list(map(Segment, texts, ids, postings, rows)))

    @overload  # a str is also an iterable of them
    def search(self, queries: str, topn: int = 10) -> list[Match]: ...  # type: ignore[overload-overlap]
    @overload
    def search(self, queries: Sentences, topn: int = 10) -> list[list[Match]]: ...
    def search(self, queries: Sentences, topn: int = 10) -> list[Match] | list[list[Match]]:
        """The documents that best match a query.

        Parameters
        ----------
        queries : str, or iterable of str
            One query, or many. A Path or `Documents` gives the queries in a file.
        topn : int
            The most matches to give for each.

        Returns
        -------
        list of Match, or for many queries a list of those
            Best first, each with its `row`, `score`, `sentence` and `id`. Scores are above 0 and at
            most 1. A query none of whose words is known, even as a typo, has no matches.
        """
        topn, threads = check_integer("topn", topn, 1), resolve_threads(self._threads)
        collection, found = self._collection, []
        groups = [[queries]] if isinstance(queries, str) else sentences_of(queries).groups(QUERIES_AT_ONCE)
        for group in groups:
            interpreter = Interpreter(self._terms, collection, self._meaning)
            read = [interpreter.read(as_text(query)) for query in group]
            units = unit(self._meaning.rows([query.text for query in read], threads))
            for query, direction in zip(read, units, strict=True):
                found.append(
                    _matches(collection, ranking.scores(collection, query.clauses, direction, threads), topn)
                )
        return found[0] if isinstance(queries, str) else found

    def duplicates(self, threshold: float = THRESHOLD) -> list[tuple[int, int, float]]:
        """The pairs of documents that are the same or nearly so.

        Every pair is compared, a block at a time, so the time grows with the square of `len(index)`.

        Parameters
        ----------
        threshold : float
            The least score, above 0 and at most 1. A score is the mean of two cosines, one of meaning
            and one of spelling. Texts that differ only in case and punctuation score 1.

        Returns
        -------
        list of (row, later row, score)
            Best first. A document without words is in no pair.

        Raises
        ------
        ValueError
            If the pairs are too many for the memory that is free.

        Examples
        --------
        >>> Index.build(["Where is my refund?", "My card was stolen.", "where is my refund"]).duplicates()
        [(0, 2, 1.0)]
        """
        if check_number("threshold", threshold) > 1:
            raise ValueError(f"threshold must be at most 1, not {threshold}")
        return find_duplicates(self._collection, float(threshold), available_memory() // BYTES_OF_A_PAIR)

    def document(self, row: int) -> tuple[Any, str]:
        """The id and the text of the document in `row`. Raises ValueError if there is no such row."""
        return self._collection.document(check_integer("row", row, 0, len(self) - 1))

    def __len__(self) -> int:
        return len(self._collection)

    def __repr__(self) -> str:
        return f"<Index of {len(self):,} documents>"

    def save(self, path: PathLike) -> None:
        """Writes one native file at `path`, which holds the text, the ids and the vectors too."""
        native.write_native(path, "index", *self._parts())

    @classmethod
    def load(cls, path: PathLike, *, tokenizer: Tokenizer | None = None, threads: int | None = None) -> Self:
        """Opens the index that was saved at `path`, memory-mapped, so that a query reads only what it needs.

        `tokenizer` is for an index whose model had a callable one, which a file cannot hold. `threads` is
        as for `build`. Raises FormatError for a file of another kind, or a damaged one.
        """
        resolve_threads(threads)
        index = cls.__new__(cls)
        with native.read_native(path, "index") as file:
            index._read(file, tokenizer)
        index._threads = threads
        return index

    def _parts(self) -> Parts:
        settings, tensors = self._meaning.parts()
        return settings, tensors | self._terms.tensors() | self._collection.tensors()

    def _read(self, form: Form, tokenizer: Tokenizer | None) -> None:
        self._terms, self._meaning = Terms.read(form), Meaning.read(form, tokenizer)
        self._collection = Collection.read(form, len(self._terms), self._meaning.dim)

    def __getstate__(self) -> dict[str, Any]:
        return state_of(
            "index", self._parts(), threads=self._threads, tokenizer=for_pickle(self._meaning.tokenizer)
        )

    def __setstate__(self, state: dict[str, Any]) -> None:
        form = Pickled("index", state)
        self._read(form, form.objects["tokenizer"])
        self._threads = form.objects["threads"]


def _matches(collection: Collection, scores: Array, topn: int) -> list[Match]:
    best = Best(1, topn)
    best.offer(scores[None], 0)
    return [
        Match(row, min(score, 1.0), text, None if id_ == row else id_)
        for row, score in best.as_lists()[0]
        if score > 0
        for id_, text in [collection.document(row)]
    ]
