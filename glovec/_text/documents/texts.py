"""The documents of a file that is no table: its lines, paragraphs, sections or articles, or all of it."""

import html
import itertools
import re
from collections.abc import Iterable, Iterator

from glovec._io.limits import DocumentLimit
from glovec._io.opening import line_blocks
from glovec._text.documents.columns import batched
from glovec._text.documents.formats import MARKDOWN
from glovec._text.documents.options import Batch, Entry, File, Request

LABEL = re.compile(r"(?<!\S)__label__\S*[ \t]*")
ARTICLE_START = re.compile(r"\A\s*<doc .*")
CONLL_COMMENT = re.compile(r"# (?!#)|#\w+ ?=|-DOCSTART-")
NUMBERED_WORD = re.compile(r"(?P<number>\d+(?:[-.]\d+)?)\t(?P<word>[^\t]+)\t")


def read_text(blocks: Iterator[bytes], file: File, format: str, request: Request) -> Iterator[Batch]:
    unit = "file" if file.is_record else file.options.unit
    groups = line_blocks(blocks, file, request.limit)
    if format == "fasttext":
        groups = ([LABEL.sub("", line).strip() for line in lines] for lines in groups)
    if format in ("plain", "fasttext") and unit in ("auto", "line"):
        return _line_batches(groups, file)

    lines: Iterator[str] = itertools.chain.from_iterable(groups)
    if format == "conll":
        return batched(_conll_sentences(lines, file, request.limit), file, request.size)
    if format == "wikiextractor":
        return batched(_articles(lines, file, request.limit), file, request.size)
    # A file that was named, or a pipe, needs no suffix to be taken for Markdown.
    if format == "html" or (unit == "section" and (file.suffix in MARKDOWN or not file.in_folder)):
        from glovec._text.documents import markup  # whose parsers are slow to import

        page = _joined(lines, file, 1, request.limit)
        if format == "html":
            parts = markup.html_blocks(page, with_menus=unit != "section")
        else:
            parts = markup.markdown_blocks(page)
        if unit != "file":
            return batched(markup.sections(parts) if unit == "section" else iter(parts), file, request.size)
        lines = (text for _, text, _ in parts)
    if unit == "file":
        text = _joined(lines, file, 1, request.limit).strip()
        return iter([Batch([text], name=file.path)])
    return batched(_paragraphs(lines, file, request.limit), file, request.size)


def _line_batches(groups: Iterable[list[str]], file: File) -> Iterator[Batch]:
    """A blank line of a named file is a document, so that positions agree with line numbers."""
    first = 1
    for lines in groups:
        numbers = range(first, first + len(lines))
        first += len(lines)
        if file.in_folder:
            filled = list(itertools.compress(numbers, map(str.strip, lines)))
            yield Batch(list(filter(str.strip, lines)), None, file.path, filled)
        else:
            yield Batch(lines, None, file.path, numbers)


def _paragraphs(lines: Iterator[str], file: File, limit: DocumentLimit, end: str = "") -> Iterator[Entry]:
    """Each starts at a line that is not blank, and stops before the line `end`."""
    numbered = enumerate(lines, 1)
    for first, line in numbered:
        if line.strip():
            rest = itertools.takewhile(lambda text: text.strip() != end, (text for _, text in numbered))
            yield first, _joined(itertools.chain([line], rest), file, first, limit), None


def _articles(lines: Iterator[str], file: File, limit: DocumentLimit) -> Iterator[Entry]:
    """wikiextractor writes each between the lines <doc id=...> and </doc>, and escapes <, > and &."""
    for first, article, _ in _paragraphs(lines, file, limit, end="</doc>"):
        text = ARTICLE_START.sub("", article)
        yield first, html.unescape(text).strip(), None


def _conll_sentences(lines: Iterator[str], file: File, limit: DocumentLimit) -> Iterator[Entry]:
    """A sentence is a paragraph with a word on each line: after its number, or else first."""
    for first, paragraph, _ in _paragraphs(lines, file, limit):
        rows = [line.strip() for line in paragraph.split("\n") if not CONLL_COMMENT.match(line)]
        numbered = [found for found in map(NUMBERED_WORD.match, rows) if found]
        if len(numbered) == len(rows):  # 1-2 joins words that follow, and 1.1 is a word that was left out
            words = [found["word"] for found in numbered if found["number"].isdecimal()]
        else:
            words = [row.split()[0] for row in rows]
        if words:
            yield first, words, None


def _joined(lines: Iterator[str], file: File, first: int, limit: DocumentLimit) -> str:
    held, size = [], 0
    for line in lines:
        held.append(line)
        size += len(line) + 1
        if not limit.allows(size):
            raise limit.refusal(f"{file}, line {first}")
    return "\n".join(held)
