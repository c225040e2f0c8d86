"""Takes in documents with their ids, and queries."""

import itertools
import os
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from glovec._errors import shorten
from glovec._io.limits import MAX_QUERY_CHARACTERS
from glovec._runtime.resources import Resources
from glovec._search import permissions
from glovec._search.ids import Id, as_id, as_list
from glovec._search.strings import Strings
from glovec._text.documents import Reader, reader_of, sentences_of
from glovec._types import CorpusLike, PathLike

DOCUMENTS_AT_ONCE, LENGTH_AT_ONCE = 16_384, 1 << 22
QUERIES_AT_ONCE = 1024
_ENDED = object()


def as_text(document: str | list[str]) -> str:
    return document if isinstance(document, str) else " ".join(document)


def checked_query(query: str | list[str]) -> str:
    text = as_text(query)
    if len(text) > MAX_QUERY_CHARACTERS:
        raise ValueError(
            f"the query {shorten(text)} has {len(text):,} characters; the most is {MAX_QUERY_CHARACTERS:,}"
        )
    try:
        text.encode()
    except UnicodeEncodeError as error:
        raise ValueError(
            f"the query {shorten(text)} has half a surrogate pair at character {error.start}"
        ) from None
    return text


def query_batches(queries: Any) -> Iterable[list[Any]]:
    if isinstance(queries, str):
        return [[queries]]
    reader = sentences_of(queries)
    if not reader.files and reader.options.unit == "auto":
        reader = reader.with_options(unit="line")  # a query may well look like a file's name or a list
    return reader.groups(QUERIES_AT_ONCE)


def _reader_of(documents: CorpusLike, temp_dir: PathLike | None = None) -> Reader:
    if isinstance(documents, str) and not os.path.exists(documents):
        raise FileNotFoundError(
            f"no such file or folder: {shorten(documents)}; a str is a path, so put a single text in a list"
        )
    reader = reader_of(documents, temp_dir=temp_dir)
    reader.refuse_wrapped_lines()
    return reader


def _with_ids(reader: Reader, ids: Iterable[Any]) -> Iterator[tuple[Any, Any]]:
    if isinstance(ids, str | bytes):
        raise TypeError(
            "ids must be a list with an id for each document; to take them from a column, give "
            "glovec.Documents(table, column=, id_column=)"
        )
    pairs = itertools.zip_longest(as_list(ids), reader, fillvalue=_ENDED)
    for done, (id_, document) in enumerate(pairs):
        if id_ is _ENDED or document is _ENDED:
            shorter = "ids" if id_ is _ENDED else "documents"
            raise ValueError(f"there must be one id for each document, but the {shorter} end after {done:,}")
        yield id_, document


class NewDocuments(NamedTuple):
    texts: list[Strings]  # in batches of a bounded size
    ids: list[Id | None]
    limits: permissions.Limits

    @classmethod
    def read(cls, documents: CorpusLike, ids: Iterable[Any] | None, resources: Resources) -> "NewDocuments":
        reader = _reader_of(documents, resources.temp_dir).within(resources.memory)
        items = reader.items() if ids is None else _with_ids(reader, ids)
        return cls.of(items, permissions.limits_of(reader.paths))

    @classmethod
    def of(cls, items: Iterable[tuple[Any, Any]], limits: permissions.Limits) -> "NewDocuments":
        """From each document after its id. An empty id, as from an empty cell, is a missing one."""
        batches, ids = [], []
        texts: list[str] = []
        length = 0
        for id_, document in items:
            id_ = as_id(id_)
            ids.append(None if id_ == "" else id_)
            texts.append(as_text(document))
            length += len(texts[-1])
            if len(texts) == DOCUMENTS_AT_ONCE or length > LENGTH_AT_ONCE:
                batches.append(Strings.of(texts))
                texts, length = [], 0
        if texts:
            batches.append(Strings.of(texts))
        return cls(batches, ids, limits)


def text_batches(documents: CorpusLike) -> Iterator[list[str]]:
    """Their texts alone, some at a time."""
    for group in _reader_of(documents).groups(DOCUMENTS_AT_ONCE):
        yield list(map(as_text, group))
