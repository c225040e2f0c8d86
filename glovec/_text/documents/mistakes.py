"""Refuses what is plainly not the text that was meant. unit="line" takes any text as it stands."""

import json
import os
import re
from collections.abc import Iterable
from contextlib import suppress
from typing import Any

from glovec._errors import FormatError, bad_file, shorten
from glovec._text.documents.options import Batch, File, listed

AS_IT_STANDS = "or to take the text as it stands, give unit='line' to glovec.Documents (--unit line)"
NAME_THE_COLUMN = (
    "name the column of text with glovec.Documents(path, column=) (--column), and add header=False "
    "(--no-header) if the first row is data"
)
SAMPLE_BYTES, SAMPLE_LINES, SAMPLE_DOCUMENTS = 1 << 16, 50, 8
# Short names between delimiters.
HEADER = re.compile(rb'"?[\w.-]{0,30}(?: [\w.-]{1,15})?"?(?:[\t;,|]"?[A-Za-z_][\w.-]*(?: [\w.-]+)?"?)+[\r\n]')
# As Python, JSON or NumPy prints one: ['red', 'pie'], ['red' 'pie'] or [50, 172].
PRINTED_LIST = r"""\s*\[(?:u?(['"]).{1,200}?\1(?:(?:, ?| )u?['"]|\]\s*$)|\d+(?:, ?\d+)+\]\s*$)"""
PATH = re.compile(r"(?=.{2,999}$)(?=.*\w)(?!\w+://).*[./\\].*")  # but no URL
FILE_NAME = r"(?!https?://)\S{1,999}\.(?:txt|md|html?|csv|tsv|jsonl?|gz|parquet|pdf|docx)"
SENTENCE_END = r"\w ?[.!?](?:\s|$)|。"
WRAPPED_WIDTHS, FEWEST_WRAPPED_LINES = range(30, 133), 3
LISTS_OF_TEXTS = (
    "the documents are lists of sentences or a table's rows, but a list is read as tokens; give each as a "
    f"str, such as ' '.join(sentences), or choose one as in glovec.Documents(rows, column=0), {AS_IT_STANDS}"
)


def refuse_table(start: bytes, file: File, format: str) -> None:
    """Refuses a file that is to be read as text if it is a table, or holds printed lists."""
    if file.options.unit not in ("auto", "section") or file.start or not start:
        return
    is_table = format in ("csv", "json")
    may_have_header = HEADER.match(start)
    if not (is_table or may_have_header or start.startswith(b"[")):
        return
    from glovec._io.tables import read_table  # which plain text does without

    text = start[:SAMPLE_BYTES].decode(errors="ignore")
    lines = text.splitlines(True)[:SAMPLE_LINES]
    refuse_printed_lists(lines, f"the lines of {file}")
    names: list[str] = []
    with suppress(ValueError, RecursionError, StopIteration, TypeError):
        if format == "json":
            names = list(json.JSONDecoder().raw_decode(text.lstrip("[ \t\r\n"))[0])
        else:
            _, names = next(read_table(lines, file).rows)
    # With no suffix to go by, a table is a line of short names, above rows of its width that hold prose.
    prose = [line for line in lines[1:] if line.count(" ") > 2 * len(names)]
    if is_table or (may_have_header and len(names) > 1 and len(prose) > 1):
        columns = f" with the columns {listed(names)}" if names else ""
        raise bad_file(file, f"is a table{columns}; {NAME_THE_COLUMN}, {AS_IT_STANDS}")


def refuse_printed_lists(texts: list[Any], what: str) -> None:
    sample = [text for text in texts[:SAMPLE_DOCUMENTS] if isinstance(text, str) and text.strip()]
    if 2 * sum(bool(re.match(PRINTED_LIST, text)) for text in sample) > len(sample):
        remedy = "make lists of them with ast.literal_eval, or write each with ' '.join(tokens)"
        raise FormatError(f"{what} are printed lists, such as {shorten(sample[0])}; {remedy}, {AS_IT_STANDS}")


def refuse_file_names(texts: list[Any]) -> None:
    """They exist, or there are several with the suffix of a corpus, as from os.listdir of another folder."""
    for text in texts[:SAMPLE_DOCUMENTS]:
        if not isinstance(text, str) or not PATH.fullmatch(text):
            return
        if not os.path.exists(text) and not (len(texts) > 1 and re.fullmatch(FILE_NAME, text)):
            return
    raise ValueError(
        f"the documents, such as {shorten(texts[0])}, are the names of files, but a str in a list is "
        f"text; give Paths, as in [Path(name) for name in names], {AS_IT_STANDS}"
    )


def refuse_wrapped(batches: Iterable[Batch], name: str) -> None:
    """Lines of prose are wrapped if most come near one width, and their sentence goes on in the next."""
    pairs = []  # of a line and the one below it
    for batch in batches:
        numbered = zip(batch.numbers or (), batch.documents, strict=False)
        lines = {number: line.strip() for number, line in numbered if isinstance(line, str) and line.strip()}
        pairs += [(line, lines[number + 1]) for number, line in lines.items() if number + 1 in lines]
    if len(pairs) < FEWEST_WRAPPED_LINES:
        return
    lengths = sorted(len(line) for line, _ in pairs)
    width = lengths[len(lengths) * 9 // 10]
    wrapped = sentence_ends = 0
    for line, below in pairs:
        goes_on = line[-1] not in ".!?。" and not below[0].isupper()
        wrapped += goes_on and len(line) > 0.6 * width
        sentence_ends += bool(re.search(SENTENCE_END, below))
    is_prose = sentence_ends > len(pairs) / 10
    if is_prose and width in WRAPPED_WIDTHS and wrapped > len(pairs) / 2:
        remedy = "say what a document is, with unit='paragraph', 'section', 'file' or 'line' (--unit)"
        raise bad_file(name, f"has lines that are wrapped at about {width} characters; {remedy}")
