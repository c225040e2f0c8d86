"""Looks at the start of a source for what is probably not the text that was meant."""

import codecs
import itertools
import json
import os
import re
from contextlib import suppress
from typing import Any

from glovec._errors import bad_file, shorten
from glovec._io.signatures import format_of
from glovec._io.tables import SAMPLE_RECORDS, DelimitedText
from glovec._text.documents.columns import listed
from glovec._text.documents.listing import HTML, MARKDOWN, TABLES, TEXT_TABLES, File
from glovec._text.documents.options import Options, Pass, Rows

SAMPLE_BYTES, SAMPLE_DOCUMENTS = 1 << 16, 8
PRINTED_LIST = re.compile(r"""\[u?(['"]).+?\1(?:, ?u?['"]|\]$)""")
SENTENCE = re.compile(r"""\w \S+[.!?]["')]?\s*$|\w{3}[。！？]$""")
COLUMN_NAME = re.compile(r"(?:[^\W\d][\w.-]{0,30}(?: [\w.-]{1,15})?)?")


def is_skipped(start: bytes, file: File, reading: Pass) -> bool:
    """Whether it is a file in a folder or zip that holds no text. One that the user named is refused."""
    name = format_of(start)
    if not name and file.in_folder and 0 in start and _should_be_binary(start, file):
        name = "binary"
    if name:
        skip(file, name, "unpack or export its text to a file of its own, or load it and give that", reading)
    return bool(name)


def _should_be_binary(start: bytes, file: File) -> bool:
    """NUL bytes are no sign of that in UTF-16 or UTF-32, and in a text file they are damage."""
    is_wide = 0 in " ".encode(file.options.encoding) or start.startswith(
        (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
    )
    return not is_wide and file.suffix not in (".txt", *MARKDOWN, *HTML, *TABLES)


def skip(file: File, format: str, remedy: str, reading: Pass) -> None:
    if not file.in_folder:
        raise bad_file(file, f"is {format}, not text; {remedy}")
    reading.skipped[file.path] = format


def report_skipped(reading: Pass, *, has_text: bool) -> None:
    for path, format in itertools.islice(reading.skipped.items(), 1):
        remedy = "choose the files to read with Documents(..., pattern='*.txt') (--pattern)"
        if not has_text:
            raise bad_file(path, f"is {format}, not text, and no other file holds any; {remedy}")
        problem = (
            f"skipped {len(reading.skipped):,} files that are not text, such as {path}, which is {format}"
        )
        reading.warn_once("skipped", f"{problem}; {remedy}")


def check_text(start: bytes, file: File, reading: Pass) -> None:
    """Warns if plain text looks like a table or printed lists. Only the first file of a suffix is checked."""
    suffix = file.suffix
    if file.start or suffix in HTML or not start or not reading.is_first(f"text in *{suffix}"):
        return
    lines = [line.decode(errors="ignore") for line in start[:SAMPLE_BYTES].splitlines(True)[:SAMPLE_RECORDS]]
    filled = list(filter(str.strip, lines))
    if _warn_of_printed_lists(filled[:SAMPLE_DOCUMENTS], f"the lines of {file}", reading):
        return
    names = _column_names(filled, by_suffix=suffix in TEXT_TABLES)
    if names or suffix in TEXT_TABLES:
        columns = f" with the columns {listed(names)}" if names else ""
        reading.warn_once(
            "table",
            f"{file} looks like a table{columns}, but is read as plain text, header and labels too; "
            "name the column of text with glovec.Documents(path, column=) (--column)",
        )


def _column_names(lines: list[str], *, by_suffix: bool) -> list[str]:
    if lines and lines[0].startswith("{"):
        with suppress(ValueError, RecursionError):
            return list(json.loads(lines[0]))
    sample = DelimitedText(lines, "").samples()[0]
    if sample.titles() or sample.evenness < 0.9:
        return []
    names = sample.rows[0]
    # A header's names are single words, or nearly, and the rows under it hold longer text.
    is_header = not sample.dialect.padded and all(map(COLUMN_NAME.fullmatch, names))
    has_prose = sum(line.count(" ") > 2 * len(names) for line in lines[1:]) >= 2
    return names if by_suffix or (is_header and has_prose) else []


def check_documents(rows: Rows, options: Options, reading: Pass) -> None:
    """Warns if the first documents look like printed lists, a table's rows or the names of files."""
    sample = [one for one in rows.documents[:SAMPLE_DOCUMENTS] if isinstance(one, str) and one]
    _warn_of_printed_lists(sample, "the documents", reading)
    if _are_rows(rows.documents[:SAMPLE_DOCUMENTS]):
        reading.warn_once(
            "rows",
            "the documents look like rows of a table, but a list is read as tokens, so a whole text is one "
            "word; give each text as a str, or its position as in glovec.Documents(rows, column=0)",
        )
    elif _are_sentences(rows.documents[:SAMPLE_DOCUMENTS]):
        reading.warn_once(
            "sentences",
            "the documents look like lists of sentences, but a list is read as tokens, so a whole sentence "
            "is one word; give each document as a str, such as ' '.join(sentences)",
        )
    if options.column is None and sample and all(map(_names_a_file, sample)):
        reading.warn_once(
            "file names",
            f"the documents, such as {shorten(sample[0])}, are the names of files, but a str in a list is "
            "text; give Paths, as in [Path(name) for name in names], or glovec.Documents(folder, pattern=)",
        )


def _are_rows(sample: list[Any]) -> bool:
    """Lists of one length, most of which hold something as long as a sentence."""
    if not all(isinstance(one, list) for one in sample) or len(set(map(len, sample))) != 1:
        return False
    with_prose = sum(any(str(token).count(" ") > 5 for token in one[:20]) for one in sample)
    return 2 * with_prose > len(sample)


def _are_sentences(sample: list[Any]) -> bool:
    """Lists, most of whose items end as sentences do. A phrase or a product's name does not."""
    items = [str(item)[-200:] for one in sample if isinstance(one, list) for item in one[:20]]
    return 2 * sum(bool(SENTENCE.search(item)) for item in items) > len(items)


def _names_a_file(text: str) -> bool:
    return len(text) < 1000 and ("." in text or os.sep in text) and os.path.isfile(text)


def _warn_of_printed_lists(sample: list[str], what: str, reading: Pass) -> bool:
    starts = [text[:200].strip() for text in sample]
    found = 2 * sum(bool(PRINTED_LIST.match(start)) for start in starts) > len(sample)
    if found:
        reading.warn_once(
            "printed lists",
            f"{what} look like printed lists, such as {shorten(starts[0])}, so brackets and quotes may join "
            "the words; make lists of them with ast.literal_eval, or write each with ' '.join(tokens)",
        )
    return found
