"""Takes in documents and their ids, in the form that an index stores."""

import itertools
import json
import numbers
from collections.abc import Iterable, Iterator
from typing import Any

from glovec._search.strings import Strings
from glovec._text.documents import Reader

DOCUMENTS_AT_ONCE, LENGTH_AT_ONCE = 16_384, 1 << 22
_ENDED = object()


def as_text(document: str | list[str]) -> str:
    return document if isinstance(document, str) else " ".join(document)


def _as_json(id_: Any) -> str:
    """A file holds no pickle, so an id that is not a number or a str becomes its str."""
    if id_ is None:
        return "null"
    if isinstance(id_, numbers.Real):
        return json.dumps(int(id_) if isinstance(id_, numbers.Integral) else float(id_))
    return json.dumps(str(id_))


def _with_ids(reader: Reader, ids: Iterable[Any]) -> Iterator[tuple[Any, Any]]:
    if isinstance(ids, str | bytes):
        raise TypeError(
            "ids must be a list with an id for each document; to take them from a column, give "
            "glovec.Documents(table, column=, id_column=)"
        )
    for done, (id_, document) in enumerate(itertools.zip_longest(ids, reader, fillvalue=_ENDED)):
        if id_ is _ENDED or document is _ENDED:
            shorter = "ids" if id_ is _ENDED else "documents"
            raise ValueError(f"there must be one id for each document, but the {shorter} end after {done:,}")
        yield id_, document


def read_documents(reader: Reader, ids: Iterable[Any] | None) -> tuple[list[Strings], list[Strings]]:
    """Their texts and their ids, in groups of a bounded size."""
    items = reader.items() if ids is None else _with_ids(reader, ids)
    all_texts: list[Strings] = []
    all_ids: list[Strings] = []
    while True:
        texts, names, length = [], [], 0
        for id_, document in itertools.islice(items, DOCUMENTS_AT_ONCE):
            texts.append(as_text(document))
            names.append(_as_json(id_))
            if (length := length + len(texts[-1])) > LENGTH_AT_ONCE:
                break
        if not texts:
            return all_texts, all_ids
        all_texts.append(Strings.of(texts))
        all_ids.append(Strings.of(names))
