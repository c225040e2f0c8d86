"""Looks at the start of a source for what is probably not the text that was meant."""

import json
import os
import re
from contextlib import suppress
from typing import Any

from glovec._errors import bad_file, shorten
from glovec._io.reading import plain_suffix
from glovec._io.signatures import format_of
from glovec._io.tables import SAMPLE_LINES, DelimitedText
from glovec._text.documents.columns import listed
from glovec._text.documents.listing import TEXT_TABLES, File
from glovec._text.documents.options import Options, Pass, Rows

SAMPLE_BYTES, SAMPLE_DOCUMENTS = 1 << 16, 8
PRINTED_LIST = re.compile(r"""\[u?(['"]).+?\1(?:, ?u?['"]|\]$)""")
COLUMN_NAME = re.compile(r"(?:[^\W\d][\w.-]{0,30}(?: [\w.-]{1,15})?)?")


def refuse_other_formats(start: bytes, file: File) -> None:
    if name := format_of(start):
        remedy = "unpack or export its text to a file of its own, or load it and give the documents"
        if file.in_folder:
            remedy = "choose the files to read with Documents(..., pattern='*.txt') (--pattern)"
        raise bad_file(file, f"is {name}, not text; {remedy}")


def check_text(start: bytes, file: File, reading: Pass) -> None:
    """Warns if plain text looks like a table or printed lists. Only the first file of a suffix is checked."""
    suffix = plain_suffix(file.path)
    if file.start or not start or not reading.is_first(f"text in *{suffix}"):
        return
    lines = [line.decode(errors="ignore") for line in start[:SAMPLE_BYTES].splitlines(True)[:SAMPLE_LINES]]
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
    if sample.titles or sample.evenness < 0.9:
        return []
    names = sample.rows[0]
    # A header's names are single words, or nearly, and the rows under it hold longer text.
    is_header = f"{sample.separator} " not in lines[0] and all(map(COLUMN_NAME.fullmatch, names))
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
