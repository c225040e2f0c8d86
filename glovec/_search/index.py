"""The Index class: it checks arguments and lets one thread change it at a time. `Snapshot` does the work."""

import copy
import os
import threading
from collections.abc import Iterable
from typing import Any, Self, overload

import numpy as np

from glovec._errors import check_integer, check_number, shorten, warn
from glovec._io.pickles import Pickled, state_of
from glovec._public import exported
from glovec._runtime.machine import resolve_threads
from glovec._runtime.resources import Resources
from glovec._search.duplicates import THRESHOLD, groups_in, pairs_in
from glovec._search.explanations import Explanation, explanation
from glovec._search.ids import Id, key_of, keys_of
from glovec._search.inputs import NewDocuments, query_batches
from glovec._search.ranking import rankings
from glovec._search.snapshot import Snapshot
from glovec._sentences.match import Match
from glovec._sentences.sif import Sentences
from glovec._types import Array, CorpusLike, PathLike, Tokenizer

Ids = Id | Iterable[Any]


@exported
class Index:
    """Documents that can be searched by their words and by their meaning, with typos forgiven.

    Make one with `Index.build` or `Index.load`. It holds the documents' text, and `len(index)` is their
    number. A document's row is its place among them, from 0, so it falls when an earlier one is removed.
    Its id never changes, and 7 and "7" are one id. Threads may search, change and save one index at once:
    each call sees the index as it was before another's change or after it. docs/search.md has the method.

    Examples
    --------
    >>> index = Index.build(["My card was stolen.", "Error E4012 at login", "Where is my refund?"])
    >>> index.search("stolen crad", topn=1)[0].sentence
    'My card was stolen.'
    >>> [match.row for match in index.search("e4012")]
    [1]
    """

    def __init__(self, documents: object = None) -> None:
        raise TypeError("make an index with Index.build(documents), or open one with Index.load(path)")

    @classmethod
    def _of(cls, snapshot: Snapshot, threads: int | None, **budget: Any) -> Self:
        index = cls.__new__(cls)
        index._start(snapshot, threads, budget)
        return index

    def _start(self, snapshot: Snapshot, threads: int | None, budget: dict[str, Any]) -> None:
        # A change swaps the snapshot for a new one. So a call that reads it just once needs no lock.
        self._snapshot, self._threads, self._budget = snapshot, threads, budget
        self._locks: dict[int, threading.Lock] = {}

    def _writing(self) -> threading.Lock:
        """A forked child gets a lock of its own, since its copy of the parent's may be held for ever."""
        return self._locks.setdefault(os.getpid(), threading.Lock())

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
        checkpoint: PathLike | None = None,
    ) -> Self:
        """Indexes documents, and trains word vectors on them unless it is given a model.

        Parameters
        ----------
        documents : iterable of str, Documents, or path
            Whatever `GloVe.fit` takes as a corpus, in any language. It is read once. A list of
            tokens is joined with spaces.
        model : WordVectors, SIF, GloVe, path, name, function or object with `encode`, optional
            Gives the documents their meaning. Word vectors, or whatever `load_vectors` takes, are weighted
            by a `SIF` at its defaults. A fitted or saved SIF is used as it is, and a fitted GloVe for its
            vectors. Either, if it is not fitted, is copied and fitted on the documents. An outside model,
            such as one of sentence-transformers, must give an embedding for each of a list of texts when it
            is called, or from `encode`, or from `encode_document` and `encode_query` if it has those.
        ids : iterable of str or int, optional
            One for each document, and several may share one. Any other object is kept as a string. The
            default is the `id_column` of `Documents`, else a document's file and line. A document with
            none gets its place among all that were ever added, or the next number that is free.
        seed : int
            For training. One seed gives the same index on any number of threads.
        threads : int, optional
            For building and searching; by default, the cores that this process may use.
        memory, temp_dir, progress
            For training, as in `GloVe`. The index itself is held in memory, outside that budget.
        checkpoint : path, optional
            A file that keeps an outside model's embeddings as they come, so that a second call asks only for
            the rest. Without one, a call that fails keeps them in a temporary file, which its error names.

        Raises
        ------
        ValueError
            If there are no documents, or not one id for each.
        """
        seed = check_integer("seed", seed, 0)
        resources = Resources.resolve(threads, memory, temp_dir, progress)
        new = NewDocuments.read(documents, ids, resources)
        snapshot = Snapshot.build(new, model, seed, resources, checkpoint)
        return cls._of(snapshot, threads, memory=memory, temp_dir=temp_dir, progress=progress)

    def add(
        self,
        documents: CorpusLike,
        *,
        ids: Iterable[Any] | None = None,
        replace: bool = False,
        append: bool = False,
        checkpoint: PathLike | None = None,
    ) -> Self:
        """Takes more `documents`, with `ids` and `checkpoint` as for `build`, and returns the index.

        They get the last rows, and their words match at once. Once a quarter of the text is new, or less
        if its words are, the index learns again as `build` would, which changes `model` and `vectors()`.
        A SIF or an outside model that was given never changes. After an error the index is as it was.

        An id that the index already has is a ValueError, unless `replace` removes the documents that have
        it, or `append` keeps them beside the new ones. The index's file changes only with `save`.

        Examples
        --------
        >>> Index.build(["old price"], ids=["a"]).add(["new price"], ids=["a"], replace=True).get("a")
        ['new price']
        """
        if replace and append:
            raise ValueError("give replace=True or append=True, not both")
        resources = Resources.resolve(self._threads, **self._budget)
        new = NewDocuments.read(documents, ids, resources)
        keys = [key_of(id_) for id_ in new.ids if id_ is not None]
        if replace and new.ids and not keys:
            raise ValueError("replace=True goes by id, and these documents have none; give ids=")
        with self._writing():
            snapshot = self._snapshot
            if replace:
                snapshot = snapshot.without(snapshot.collection.has_id(keys), resources.threads)
            elif keys and not append:
                taken = np.flatnonzero(snapshot.collection.holds_ids(keys))
                if len(taken):
                    raise ValueError(
                        f"the index already has the id {shorten(keys[taken[0]])}; give replace=True to "
                        "replace the documents that have it, or append=True to keep them too"
                    )
            self._snapshot = snapshot.plus(new, resources, checkpoint)
        return self

    def remove(self, ids: Ids) -> Self:
        """Removes the documents that have these `ids`, or this one id, and returns the index.

        Later documents move up to fill the rows. The next `save` writes no trace of the removed texts.
        An id that the index lacks gives a warning.

        Examples
        --------
        >>> Index.build(["red", "green", "blue"], ids=["a", "b", "c"]).remove(["a", "b"]).document(0)
        ('c', 'blue')
        """
        keys = keys_of(ids)
        with self._writing():
            snapshot = self._snapshot
            absent = np.flatnonzero(~snapshot.collection.holds_ids(keys))
            if len(absent):
                first = shorten(keys[absent[0]])
                warn(f"the index lacks {len(absent):,} of the ids to remove, the first being {first}")
            is_removed = snapshot.collection.has_id(keys)
            self._snapshot = snapshot.without(is_removed, resolve_threads(self._threads))
        return self

    def drop_duplicates(self, threshold: float = THRESHOLD) -> list[tuple[Id, str]]:
        """Keeps the first document of each of the `duplicate_groups`, and removes the others.

        `threshold` is as for `find_duplicates`. It goes by row, so a document that only shares a copy's id
        stays. It returns the id and the text of each one that it removed, in their order.

        Examples
        --------
        >>> index = Index.build(["Lost card", "Late refund", "lost card!"], ids=["T1", "T2", "T1"])
        >>> index.drop_duplicates(), index.get("T1")
        ([('T1', 'lost card!')], ['Lost card'])
        """
        with self._writing():
            snapshot = self._snapshot
            is_copy = np.zeros(len(snapshot.collection), bool)
            for _, *copies in self.duplicate_groups(threshold):
                is_copy[copies] = True
            removed = list(map(snapshot.collection.document, np.flatnonzero(is_copy).tolist()))
            self._snapshot = snapshot.without(is_copy, resolve_threads(self._threads))
        return removed

    def get(self, id: object) -> list[str]:
        """The texts of the documents that have this `id`, in the order of their rows; there may be none."""
        collection = self._snapshot.collection
        rows = np.flatnonzero(collection.has_id(keys_of([id])))
        return [collection.document(row)[1] for row in rows.tolist()]

    def document(self, row: int) -> tuple[Id, str]:
        """The id and the text of the document in `row`. Raises ValueError if there is no such row."""
        collection = self._snapshot.collection
        return collection.document(check_integer("row", row, 0, len(collection) - 1))

    @property
    def model(self) -> Any:
        """The index's fitted `SIF`, or the outside model that it was given.

        Give it to `Index.build` to index other documents without training. It is None if the documents
        were too few to train on.
        """
        encoder = self._snapshot.encoder
        return encoder.model if encoder.is_outside else copy.copy(encoder.model)

    def vectors(self) -> Array:
        """Each document's embedding, in float32: of length 1, or zeros if the model knows no word of it.

        The index keeps a byte for each number, so cosines are within about 0.005 of the model's own.
        Raises ValueError if it has no `model`.
        """
        snapshot = self._snapshot
        dim = snapshot.encoder.dim
        if not dim:
            raise ValueError("this index had too little text to train vectors on; build it with a model")
        return snapshot.collection.by_row(lambda segment: segment.codes[:][:, :dim].copy())

    @overload  # a str is also an iterable of them
    def search(  # type: ignore[overload-overlap]
        self,
        queries: str,
        topn: int = 10,
        *,
        among: Ids | None = None,
        min_confidence: float = 0,
        typos: bool = True,
    ) -> list[Match]: ...
    @overload
    def search(
        self,
        queries: Sentences,
        topn: int = 10,
        *,
        among: Ids | None = None,
        min_confidence: float = 0,
        typos: bool = True,
    ) -> list[list[Match]]: ...
    def search(
        self,
        queries: Sentences,
        topn: int = 10,
        *,
        among: Ids | None = None,
        min_confidence: float = 0,
        typos: bool = True,
    ) -> list[Match] | list[list[Match]]:
        """The documents that best match a query.

        Parameters
        ----------
        queries : str, or iterable of str
            One query, or many, of up to 100,000 characters each. A Path or `Documents` gives those in a file.
        topn : int
            The most matches to give for each.
        among : iterable of ids, optional
            Only documents with these ids can match. Choose them from your own table of their attributes.
        min_confidence : float
            From 0 to 1. Matches whose `confidence` is lower are left out. Start from 0.3 to turn away
            queries on subjects that the documents do not cover.
        typos : bool
            False takes each word as it is typed. Its other forms, with or without accents, still match.

        Returns
        -------
        list of Match, or for many queries a list of those
            Best first, each with its `row`, `score`, `sentence`, `id` and `confidence`. Scores are above 0
            and at most 1, and order one query's matches. A query with no known word has no matches.
        """
        topn = check_integer("topn", topn, 1)
        if check_number("min_confidence", min_confidence, zero_allowed=True) > 1:
            raise ValueError(f"min_confidence must be at most 1, not {min_confidence}")
        snapshot, threads = self._snapshot, resolve_threads(self._threads)
        allowed = None if among is None else snapshot.collection.has_id(keys_of(among))
        found = [
            ranking.matches(topn, min_confidence)
            for batch in query_batches(queries)
            for ranking in rankings(snapshot, batch, allowed, typos, threads)
        ]
        return found[0] if isinstance(queries, str) else found

    def explain(self, query: str, row: int, *, typos: bool = True) -> Explanation:
        """Why the document in `row` matches the `query`, or does not. `typos` is as for `search`.

        Returns
        -------
        dict
            "score" and "confidence" are those of its match. "matched" maps each word of the query to the
            document's terms that it found, and "unmatched" lists the other words. "respelt" maps each word
            that was taken for a typo to what was searched for instead.

        Examples
        --------
        >>> index = Index.build(["My cards were stolen.", "Where is my refund?"])
        >>> found = index.explain("card stoeln today", 0)
        >>> found["matched"], found["unmatched"], found["respelt"]
        ({'card': ['cards'], 'stoeln': ['stolen']}, ['today'], {'stoeln': 'stolen'})
        """
        snapshot = self._snapshot
        row = check_integer("row", row, 0, len(snapshot.collection) - 1)
        (ranking,) = rankings(snapshot, [query], None, typos, resolve_threads(self._threads))
        return explanation(ranking, row, snapshot.collection.document(row)[1])

    def duplicate_groups(self, threshold: float = THRESHOLD) -> list[list[int]]:
        """The rows of the documents that are copies at this `threshold`, as `find_duplicates` groups them.

        Examples
        --------
        >>> texts = ["Error E4012", "Error E4013", "error e4012!", "ERROR: E4012"]
        >>> Index.build(texts).duplicate_groups()
        [[0, 2, 3]]
        """
        return groups_in(self._snapshot.collection.texts(), threshold, resolve_threads(self._threads))

    def duplicates(self, threshold: float = THRESHOLD) -> list[tuple[int, int, float]]:
        """The pairs of documents that are the same or nearly so.

        Past a few thousand short documents, only likely pairs are scored. That misses under one pair in a
        hundred, and more among hundreds of near copies of one text.

        Parameters
        ----------
        threshold : float
            The least score, as for `find_duplicates`. A score says how much of their spelling two texts
            share. It is at most 0.89 if short texts differ in a word, and 0.8 if their numbers differ.

        Returns
        -------
        list of (row, later row, score)
            Best first. A blank document is in no pair.

        Raises
        ------
        ValueError
            If the pairs are too many for the memory that is free.

        Examples
        --------
        >>> Index.build(["Where is my refund?", "My card was stolen.", "where is my refund"]).duplicates()
        [(0, 2, 1.0)]
        """
        return pairs_in(self._snapshot.collection.texts(), threshold, resolve_threads(self._threads))

    def __len__(self) -> int:
        return len(self._snapshot.collection)

    def __repr__(self) -> str:
        return f"<Index of {len(self):,} documents>"

    def save(self, path: PathLike) -> None:
        """Writes one native file at `path`, with the text, the ids and the model, if that is a `SIF`.

        Only those who may read the files that the documents came from may read it.
        """
        with self._writing():  # or a slow save could land on top of a later one
            self._snapshot.save(path)

    @classmethod
    def load(
        cls,
        path: PathLike,
        *,
        model: Any = None,
        mmap: bool = True,
        tokenizer: Tokenizer | None = None,
        threads: int | None = None,
    ) -> Self:
        """Opens the index that was saved at `path`.

        Parameters
        ----------
        path : str or Path
            The native file.
        model : function or object with `encode`, optional
            The outside model that the index was built with, if any. A file cannot hold it.
        mmap : bool
            True maps the file, so that a query reads only what it needs. False reads and checks all of it,
            after which other programs may write over the file.
        tokenizer : callable, optional
            That of the index's SIF, if it was a callable, which a file cannot hold either.
        threads : int, optional
            As for `build`.

        Raises
        ------
        FormatError
            For a file of another kind, or a damaged one.
        ValueError
            If `model` is needed and not given, or is not the index's.
        """
        resolve_threads(threads)
        snapshot = Snapshot.load(path, mmap=mmap, tokenizer=tokenizer, model=model)
        snapshot.check_model(path, model)
        return cls._of(snapshot, threads)

    def __getstate__(self) -> dict[str, Any]:
        snapshot = self._snapshot
        objects = snapshot.encoder.objects() | {"limits": snapshot.limits, "threads": self._threads}
        return state_of("index", snapshot.parts(), **objects)

    def __setstate__(self, state: dict[str, Any]) -> None:
        form = Pickled("index", state)
        objects = dict(form.objects)
        threads = objects.pop("threads")
        self._start(Snapshot.read(form, **objects), threads, {})

    def __copy__(self) -> Self:
        return self._of(self._snapshot, self._threads, **self._budget)

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        """The two share only what never changes."""
        return self.__copy__()


def snapshot_of(index: Index) -> Snapshot:
    return index._snapshot
