"""The documents of plain text: its lines, its paragraphs, or all of it."""

import functools
import itertools
from collections.abc import Iterator
from typing import NamedTuple

from glovec._io.reading import whole_lines
from glovec._text.documents.columns import Entry, gathered
from glovec._text.documents.listing import File
from glovec._text.documents.options import Pass, Rows


class Text(NamedTuple):
    """A file's text in UTF-8, to be read before the next piece of the source is asked for."""

    file: File
    blocks: Iterator[bytes]

    def line_blocks(self, reading: Pass, *, with_ends: bool = False) -> Iterator[list[str]]:
        for block in whole_lines(self.blocks, functools.partial(reading.check_length, self.file)):
            yield list(map(bytes.decode, block.splitlines(with_ends)))

    def lines(self, reading: Pass, *, with_ends: bool = False) -> Iterator[str]:
        return itertools.chain.from_iterable(self.line_blocks(reading, with_ends=with_ends))

    def rows(self, reading: Pass) -> Iterator[Rows]:
        file = self.file
        if file.options.unit == "file":
            yield Rows([self._joined(self.lines(reading), reading).strip()], name=file.path)
        elif file.options.unit == "paragraph":
            yield from gathered(self._paragraphs(reading), file.path, file.options, reading.most)
        else:
            first = 1
            for lines in self.line_blocks(reading):
                places = range(first, first := first + len(lines))
                if file.in_folder:  # no row stands for a line's number there, so a blank one holds no place
                    filled = [place for place, line in zip(places, lines, strict=True) if line.strip()]
                    yield Rows(list(filter(str.strip, lines)), None, file.path, filled)
                else:
                    yield Rows(lines, None, file.path, places)

    def _paragraphs(self, reading: Pass) -> Iterator[Entry]:
        numbered = enumerate(self.lines(reading), 1)
        for first, line in numbered:
            if line.strip():
                rest = itertools.takewhile(str.strip, (text for _, text in numbered))
                yield first, self._joined(itertools.chain([line], rest), reading), None

    def _joined(self, lines: Iterator[str], reading: Pass) -> str:
        held, size = [], 0
        for line in lines:
            held.append(line)
            reading.check_length(self.file, size := size + len(line) + 1)
        return "\n".join(held)
