"""Chooses the texts that the teacher is shown, in one pass over the documents."""

import hashlib
import heapq
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from glovec._runtime.resources import format_size

BYTES_PER_CHARACTER = 12  # that the fit holds for the sample


class Example(NamedTuple):
    row: int  # among all the documents
    document: str | list[str]

    @property
    def text(self) -> str:
        return self.document if isinstance(self.document, str) else " ".join(self.document)


def key_of(text: str, seed: int = 0) -> int:
    salt = seed.to_bytes(8, "little")
    return int.from_bytes(hashlib.blake2b(text.encode(), digest_size=8, salt=salt).digest(), "little")


class Sampler:
    """Keeps the distinct texts of the highest keys.

    So no text is paid for twice, the documents' order does not matter, and a larger sample holds a smaller.
    """

    def __init__(self, size: int, seed: int, memory: int) -> None:
        self.documents = 0
        self._size, self._seed, self._memory = size, seed, memory
        self._keys: list[int] = []  # a heap
        self._kept: dict[int, Example] = {}
        self._characters = 0

    def watch(self, documents: Iterable[str | list[str]]) -> Iterator[str | list[str]]:
        """Passes the documents on, so that the same reading can serve for training."""
        for document in documents:
            self._offer(Example(self.documents, document))
            self.documents += 1
            yield document

    def _offer(self, example: Example) -> None:
        text, is_full = example.text, len(self._keys) == self._size
        key = key_of(text, self._seed)
        if (is_full and key < self._keys[0]) or key in self._kept or not text.strip():
            return
        if is_full:
            self._characters -= len(self._kept.pop(heapq.heappop(self._keys)).text)
        heapq.heappush(self._keys, key)
        self._kept[key] = example
        self._characters += len(text)
        if self.bytes_held > self._memory:
            raise MemoryError(
                f"the fit to a sample of {len(self._keys):,} of these documents needs more than the budget "
                f"of {format_size(self._memory)}; lower sample= (--sample), or raise memory= (--memory)"
            )

    @property
    def bytes_held(self) -> int:
        return BYTES_PER_CHARACTER * self._characters

    def examples(self) -> list[Example]:
        """In an order that is as good as random."""
        return [self._kept[key] for key in sorted(self._kept)]
