"""Chooses the texts that the teacher is shown, in one pass over the documents."""

import heapq
from collections.abc import Iterator
from typing import NamedTuple

from glovec._distill import constants
from glovec._errors import check_integer
from glovec._runtime.resources import Resources, format_size
from glovec._sentences.checkpoint import hash_of
from glovec._text.documents import Reader, reader_of
from glovec._types import CorpusLike

BYTES_PER_CHARACTER = 12  # that the fit holds for the sample


class Example(NamedTuple):
    position: int  # among all the documents
    document: str | list[str]
    file: int  # the number of the file that it is a part of, or 0

    @property
    def text(self) -> str:
        return self.document if isinstance(self.document, str) else " ".join(self.document)


class Sampler:
    """Keeps the distinct texts of the highest hashes.

    So no text is paid for twice, the documents' order does not matter, and a larger sample holds a smaller.
    """

    def __init__(self, size: int, seed: int, resources: Resources) -> None:
        self.documents = self.files = 0
        self._size = check_integer("sample", size, 2)
        self._seed = check_integer("seed", seed, 0, 2**64 - 1)
        self._memory, self._temp_dir = resources.memory, resources.temp_dir
        self._keys: list[int] = []  # a heap
        self._kept: dict[int, Example] = {}
        self._characters = 0
        self._unsampled: list[Example] = []
        self._room_for_unsampled = constants.UNSAMPLED_CHARACTERS

    def watch(self, documents: CorpusLike) -> Iterator[str | list[str]]:
        """Passes the documents on, so that the same reading can serve for training."""
        reader = reader_of(documents, temp_dir=self._temp_dir).within(self._memory)
        return self._watched(reader)  # so that a missing file is refused now, before a teacher is loaded

    def _watched(self, reader: Reader) -> Iterator[str | list[str]]:
        # The lines of a file may be one person's letter, unless they are records or were said to stand alone.
        are_parts = reader.options.column is None and reader.options.unit != "line"
        last_name = None
        for name, document in reader.items_by_file():
            if are_parts and name != last_name:
                self.files, last_name = self.files + 1, name
            self._offer(Example(self.documents, document, self.files))
            self.documents += 1
            yield document

    def _offer(self, example: Example) -> None:
        text = example.text
        key = hash_of(text, self._seed)
        if key in self._kept or not text.strip():
            return
        if len(self._keys) == self._size:
            if key < self._keys[0]:
                self._keep_unsampled(example)
                return
            dropped = self._kept.pop(heapq.heappop(self._keys))
            self._characters -= len(dropped.text)
            self._keep_unsampled(dropped)
        heapq.heappush(self._keys, key)
        self._kept[key] = example
        self._characters += len(text)
        if self.bytes_held > self._memory:
            raise MemoryError(
                f"the fit to a sample of {len(self._keys):,} of these documents needs more than the budget "
                f"of {format_size(self._memory)}; lower sample= (--sample), or raise memory= (--memory)"
            )

    def _keep_unsampled(self, example: Example) -> None:
        if self._room_for_unsampled > 0:
            self._room_for_unsampled -= len(example.text)
            self._unsampled.append(example)

    @property
    def bytes_held(self) -> int:
        return BYTES_PER_CHARACTER * self._characters

    def examples(self) -> list[Example]:
        """In an order that is as good as random."""
        return [self._kept[key] for key in sorted(self._kept)]

    def take_unsampled(self) -> list[Example]:
        """Some documents outside the sample. They can show that a word is not private to one document."""
        unsampled, self._unsampled = self._unsampled, []
        return unsampled
