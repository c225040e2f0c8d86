"""The documents of an index, in a few segments, so that adding some does not copy them all."""

import bisect
import functools
import itertools
import json
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from glovec._errors import FormatError
from glovec._io.forms import Form, Tensors
from glovec._search.codes import Codes
from glovec._search.postings import Postings
from glovec._search.strings import Strings, string_tensors
from glovec._types import Array

# The large tensors are checked as they are read, so that opening a file need not read them.
DAMAGED = "the file of this index is damaged; save or copy it again"


@dataclass(frozen=True)
class Segment:
    """Consecutive documents. Each id is held as JSON."""

    texts: Strings
    ids: Strings
    postings: Postings
    rows: Codes

    def __len__(self) -> int:
        return len(self.texts)

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        if len(parts) == 1:
            return parts[0]
        return cls(
            Strings.joined([part.texts for part in parts]),
            Strings.joined([part.ids for part in parts]),
            Postings.joined([part.postings for part in parts]),
            Codes.joined([part.rows for part in parts]),
        )


class Collection:
    """An unchanging list of segments, each over twice as long as the next."""

    def __init__(self, segments: list[Segment]) -> None:
        self.segments = segments
        edges = list(itertools.accumulate(map(len, segments), initial=0))
        self.places = [slice(start, stop) for start, stop in itertools.pairwise(edges)]
        self.tokens = sum(float(segment.postings.lengths.sum(dtype=np.float64)) for segment in segments)

    def __len__(self) -> int:
        return self.places[-1].stop

    def plus(self, added: list[Segment]) -> "Collection":
        kept, size = list(self.segments), sum(map(len, added))
        while kept and len(kept[-1]) <= 2 * size:
            size += len(kept[-1])
            added = [kept.pop(), *added]
        return Collection([*kept, Segment.joined(added)]) if added else self

    @functools.cached_property
    def _frequencies(self) -> Array:
        size = max(segment.postings.terms.max(initial=0) for segment in self.segments) + 1
        counts = np.zeros(size + 1, np.int32)  # the last stands for any later term
        for segment in self.segments:
            counts[segment.postings.terms] += np.diff(segment.postings.bounds)
        return counts

    def document_frequencies(self, terms: Array | int) -> Any:
        """How many documents hold each term."""
        return self._frequencies.take(terms, mode="clip")

    def document(self, row: int) -> tuple[Any, str]:
        """The id and the text in a row. A document without an id goes by its row."""
        number = bisect.bisect(self.places, row, key=lambda place: place.stop)
        segment, own_row = self.segments[number], row - self.places[number].start
        try:
            id_ = json.loads(segment.ids[own_row])
        except ValueError:
            raise FormatError(DAMAGED) from None
        return row if id_ is None else id_, segment.texts[own_row]

    def tensors(self) -> Tensors:
        return (
            string_tensors("texts", [segment.texts for segment in self.segments])
            | string_tensors("ids", [segment.ids for segment in self.segments])
            | Postings.joined([segment.postings for segment in self.segments]).tensors()
            | Codes.joined([segment.rows for segment in self.segments]).tensors()
        )

    @classmethod
    def read(cls, form: Form, term_count: int, dim: int) -> Self:
        postings = Postings.read(form, term_count)
        if not (count := len(postings.lengths)):
            raise ValueError("no documents")
        texts, ids = Strings.read(form, "texts", count), Strings.read(form, "ids", count)
        return cls([Segment(texts, ids, postings, Codes.read(form, count, dim))])
