"""The documents of a text file: its lines, its paragraphs, its sections, or all of it."""

import itertools
from collections.abc import Iterator
from typing import NamedTuple

from glovec._io.limits import ALWAYS_ALLOWED_BYTES, MAX_UNBROKEN_BYTES, check_unbroken, too_long_unbroken
from glovec._io.reading import whole_lines
from glovec._text.documents.columns import Entry, gathered
from glovec._text.documents.listing import HTML, MARKDOWN, File
from glovec._text.documents.options import Pass, Rows


class Text(NamedTuple):
    """A file's text in UTF-8, to be read before the next piece of the source is asked for."""

    file: File
    blocks: Iterator[bytes]

    def line_blocks(self, reading: Pass, *, with_ends: bool = False) -> Iterator[list[str]]:
        line = 1

        def check(start: bytearray) -> None:
            reading.limit.check(f"{self.file}, line {line}", len(start))
            if len(start) > MAX_UNBROKEN_BYTES and all(
                start.rfind(one, -MAX_UNBROKEN_BYTES) < 0 for one in b" \t"
            ):
                raise too_long_unbroken(f"{self.file}, line {line}")

        for block in whole_lines(self.blocks, check):
            lines = list(map(bytes.decode, block.splitlines(with_ends)))
            if len(block) > ALWAYS_ALLOWED_BYTES:  # the first line may have passed a limit in its last block
                reading.limit.check(f"{self.file}, line {line}", len(lines[0]))
                check_unbroken(f"{self.file}, line {line}", lines[0])
            line += len(lines)
            yield lines

    def lines(self, reading: Pass, *, with_ends: bool = False) -> Iterator[str]:
        return itertools.chain.from_iterable(self.line_blocks(reading, with_ends=with_ends))

    def rows(self, reading: Pass) -> Iterator[Rows]:
        file, unit = self.file, self.file.options.unit
        # Text with no suffix, as from a pipe, has no other way to show that it is Markdown.
        if file.suffix in HTML or (unit == "section" and (file.suffix in MARKDOWN or not file.in_folder)):
            yield from self._marked_up(reading)
        elif unit == "file":
            yield Rows([self._joined(self.lines(reading), 1, reading).strip()], name=file.path)
        elif unit in ("paragraph", "section"):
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

    def _marked_up(self, reading: Pass) -> Iterator[Rows]:
        from glovec._text.documents import markup  # whose parsers are slow to import

        file, unit, text = self.file, self.file.options.unit, self._joined(self.lines(reading), 1, reading)
        is_html = file.suffix in HTML
        blocks = (
            markup.html_blocks(text, with_menus=unit != "section")
            if is_html
            else markup.markdown_blocks(text)
        )
        if unit == "file":
            yield Rows(["\n".join(block.text for block in blocks)], name=file.path)
        else:
            entries = (
                markup.sections(blocks)
                if unit == "section"
                else ((one.line, one.text, None) for one in blocks)
            )
            yield from gathered(entries, file.path, file.options, reading.most)

    def _paragraphs(self, reading: Pass) -> Iterator[Entry]:
        numbered = enumerate(self.lines(reading), 1)
        for first, line in numbered:
            if line.strip():
                rest = itertools.takewhile(str.strip, (text for _, text in numbered))
                yield first, self._joined(itertools.chain([line], rest), first, reading), None

    def _joined(self, lines: Iterator[str], first: int, reading: Pass) -> str:
        held, size = [], 0
        for line in lines:
            held.append(line)
            if not reading.limit.allows(size := size + len(line) + 1):
                raise reading.limit.refusal(f"{self.file}, line {first}")
        return "\n".join(held)
