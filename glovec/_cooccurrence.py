"""The matrix that GloVe is fitted to."""

import dataclasses
from collections.abc import Iterable, Iterator
from typing import Any, Self

import numpy as np

from glovec import _native, _records, _tokens
from glovec._corpus import Corpus
from glovec._counting import Window, count_pairs
from glovec._errors import bad_file, check_choice, import_extra
from glovec._files import plain_suffix
from glovec._resources import Resources
from glovec._storage import write_array
from glovec._tiles import CELL, RECORD, Layout, Strip, Survey, Tiles
from glovec._types import Array, CorpusLike, PathLike, Tokenizer
from glovec._vocabulary import Vocabulary, memory_of, native_vocabulary, vocabulary_parts
from glovec._writing import atomic_write


class Cooccurrence:
    """X[word, context]: how often, and how near, each pair of words occurs.

    Make one with `count`, `load` or `from_scipy`.

    >>> corpus = ["ice is solid", "steam is gas"]
    >>> x = Cooccurrence.count(corpus, Vocabulary.build(corpus, min_count=1))
    >>> x["ice", "solid"], round(x.probability("solid", given="ice"), 3)
    (0.5, 0.333)
    """

    __module__ = "glovec"

    vocabulary: Vocabulary
    _tiles: Tiles
    _window: Window | None
    _surveyed: Survey | None = None
    _origin: dict[str, Any]  # for a checkpoint's counts, what they were made from

    def __init__(self) -> None:
        raise TypeError("make a Cooccurrence with count, load or from_scipy")

    @classmethod
    def _of(cls, vocabulary: Vocabulary, tiles: Tiles, window: Window | None = None) -> Self:
        if not tiles.nnz:
            raise ValueError(
                "no two words of the vocabulary share a document: the corpus has one token a line or is a "
                "flat list of tokens, has none of these words, or is a generator that was already used up"
            )
        counts = cls.__new__(cls)
        counts.vocabulary, counts._tiles, counts._window, counts._origin = vocabulary, tiles, window, {}
        return counts

    @classmethod
    def count(
        cls,
        corpus: CorpusLike,
        vocabulary: Vocabulary,
        *,
        window: int = 10,
        symmetric: bool = True,
        distance_weighting: bool = True,
        memory: int | str | None = None,
        temp_dir: PathLike | None = None,
        threads: int | None = None,
        client: Any = None,
        tokenizer: Tokenizer | None = None,
        encoding: str | None = None,
        progress: bool | None = None,
    ) -> Self:
        """Counts the pairs at most `window` apart, once other words have been dropped.

        A pair at distance d adds 1/d, or 1 without `distance_weighting`, to X[earlier, later], and
        if `symmetric` to X[later, earlier]. `tokenizer` and `encoding` default to the vocabulary's.
        With a Dask `client`, workers count the files and keep the result.
        """
        if not isinstance(vocabulary, Vocabulary):
            raise TypeError(f"vocabulary must be a Vocabulary, not {type(vocabulary).__name__}")
        pairs = Window(window, bool(symmetric), bool(distance_weighting))
        source = Corpus(corpus, tokenizer or vocabulary.tokenizer, encoding or vocabulary.encoding)
        resources = Resources.resolve(threads, memory, temp_dir, progress)
        if client is not None and source.is_on_disk:
            from glovec._cluster import Cluster, count_on_workers

            cluster = Cluster(client, threads, memory, temp_dir)
            return cls._of(vocabulary, count_on_workers(cluster, source, vocabulary, pairs, resources), pairs)
        chunks = source.chunks(resources)
        ids = _tokens.looked_up(chunks, _tokens.table_of(vocabulary.words), resources.threads)
        return cls._from_ids(ids, vocabulary, pairs, resources)

    @classmethod
    def _from_ids(
        cls,
        ids: Iterable[Array],
        vocabulary: Vocabulary,
        window: Window,
        resources: Resources,
        spare: int = 0,
    ) -> Self:
        layout = Layout.for_words(len(vocabulary))
        tokens = None if vocabulary.counts is None else int(vocabulary.counts.sum())
        strips = count_pairs(ids, layout, window, tokens, resources.without(memory_of(vocabulary)), spare)
        return cls._of(vocabulary, Tiles(layout, strips), window)

    @property
    def nnz(self) -> int:
        """The number of cells above 0."""
        return self._tiles.nnz

    def __getitem__(self, pair: tuple[str, str]) -> float:
        if not isinstance(pair, tuple) or len(pair) != 2:
            raise TypeError("index with a word and its context, as in x['ice', 'solid']")
        return self._tiles.value(self.vocabulary.index(pair[0]), self.vocabulary.index(pair[1]))

    def probability(self, word: str, given: str) -> float:
        """P(word | given): the share of row `given` that is in column `word`; 0 for an empty row."""
        count = self[given, word]
        return count / self._tiles.row_sum(self.vocabulary.index(given)) if count else 0.0

    def __repr__(self) -> str:
        return f"<Cooccurrence of {len(self.vocabulary):,} words, with {self.nnz:,} cells>"

    def _survey(self, threads: int = 1) -> Survey:
        self._surveyed = self._surveyed or self._tiles.survey(threads)
        return self._surveyed

    def to_scipy(self) -> Any:
        """A float32 `scipy.sparse.csr_array`, in the vocabulary's order."""
        sparse, size = import_extra("scipy.sparse", "scipy"), len(self.vocabulary)
        index_type = np.int32 if self.nnz < 2**31 else np.int64
        values, columns = np.empty(self.nnz, np.float32), np.empty(self.nnz, index_type)
        lengths, done = np.zeros(size + 1, np.int64), 0
        for records in self._tiles.local().records():
            values[done : done + len(records)] = records["value"]
            columns[done : done + len(records)] = records["context"] - 1
            lengths += np.bincount(records["word"], minlength=size + 1)
            done += len(records)
        return sparse.csr_array((values, columns, np.cumsum(lengths, dtype=index_type)), (size, size))

    @classmethod
    def from_scipy(
        cls,
        matrix: Any,
        vocabulary: Vocabulary | Iterable[str] | None = None,
        *,
        memory: int | str | None = None,
        temp_dir: PathLike | None = None,
        threads: int | None = None,
    ) -> Self:
        """Takes any square matrix of counts. Repeated cells are summed, and zeros ignored.

        `vocabulary` names the rows; by default they are "0", "1" and so on.
        """
        cells = import_extra("scipy.sparse", "scipy").coo_array(matrix)
        if not isinstance(vocabulary, Vocabulary):
            vocabulary = Vocabulary(map(str, range(cells.shape[0])) if vocabulary is None else vocabulary)
        size = len(vocabulary)
        if cells.shape != (size, size) or cells.dtype.kind not in "biuf":
            raise ValueError(
                f"expected a real matrix of shape {(size, size)}, a row and a column for each word, "
                f"not {cells.dtype} of shape {cells.shape}"
            )
        resources = Resources.resolve(threads, memory, temp_dir)

        def chunks(step: int) -> Iterator[Array]:
            for start in range(0, len(cells.data), step):
                part = slice(start, start + step)
                records = np.empty(len(cells.data[part]), RECORD)
                records["word"], records["context"] = cells.row[part] + 1, cells.col[part] + 1
                records["value"] = cells.data[part]
                yield records

        def reject(number: int, record: Array) -> Exception:
            place = int(cells.row[number]), int(cells.col[number])
            return ValueError(f"cell {place} is {record['value']}; counts must be finite and not negative")

        step = _records.records_at_once(resources)
        return cls._of(vocabulary, _records.tiles_of_records(chunks(step), size, resources, reject))

    def save(self, path: PathLike, format: str | None = None) -> None:
        """Writes a "native" file, or for the suffix .bin "stanford" records, which have no words."""
        format = format or ("stanford" if plain_suffix(path) == ".bin" else "native")
        if check_choice("format", format, ("native", "stanford")) == "native":
            self._save_native(path, durable=False)
            return
        with atomic_write(path) as file:
            for records in self._tiles.local().records():
                write_array(file, records)

    def _save_native(self, path: PathLike, *, durable: bool) -> None:
        strips = self._tiles.strips
        settings, tensors = vocabulary_parts(self.vocabulary)
        settings |= {"window": self._window and dataclasses.asdict(self._window), "origin": self._origin}
        tensors |= {
            "cells": _native.Pieces(np.uint64, (self.nnz,), (strip.cells.read() for strip in strips)),
            "bounds": np.array([strip.bounds for strip in strips]),
            "checksums": self._survey().checksums,
        }
        _native.write_native(path, "cooccurrence", settings, tensors, durable=durable)

    @classmethod
    def load(
        cls,
        path: PathLike,
        vocabulary: Vocabulary | PathLike | None = None,
        *,
        memory: int | str | None = None,
        temp_dir: PathLike | None = None,
        threads: int | None = None,
        progress: bool | None = None,
    ) -> Self:
        """Maps a native file, or reads Stanford's records, in any order, with their `vocabulary`."""
        resources = Resources.resolve(threads, memory, temp_dir, progress)
        if vocabulary is not None and not isinstance(vocabulary, Vocabulary):
            vocabulary = Vocabulary.load(vocabulary)
        if _native.is_native_file(path):
            counts = cls._load_native(path, resources.threads)
            if vocabulary is not None and vocabulary.words != counts.vocabulary.words:
                raise bad_file(path, "holds a vocabulary of its own, which is not the one given")
            return counts
        if vocabulary is None:
            raise bad_file(path, "is not a native file; for Stanford's records, give vocabulary=")
        return cls._of(vocabulary, _records.load_records(path, len(vocabulary), resources))

    @classmethod
    def _load_native(cls, path: PathLike, threads: int) -> Self:
        with _native.read_native(path, "cooccurrence") as file:
            vocabulary, settings = native_vocabulary(file), file.settings
            layout = Layout.for_words(len(vocabulary))
            bounds = file.array("bounds", np.int64, layout.blocks, layout.blocks + 1).copy()
            cells = file.stored("cells", np.uint64, CELL)
            ends = np.cumsum(bounds[:, -1]).tolist()
            if bounds[:, 0].any() or not 0 <= bounds.min() <= bounds.max() <= len(cells) == ends[-1]:
                raise ValueError("the bounds do not fit the cells")
            strips = [Strip(b, cells.part(end - bounds[b, -1], end), bounds[b]) for b, end in enumerate(ends)]
            window = settings["window"] and Window(**settings["window"])
            counts = cls._of(vocabulary, Tiles(layout, strips), window)
            counts._origin = dict(settings["origin"])
            if not np.array_equal(
                counts._survey(threads).checksums, file.array("checksums", np.uint64, None)
            ):
                raise ValueError("the cells do not match their checksums")
        return counts
