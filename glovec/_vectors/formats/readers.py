"""Chooses a file's reader from its first block, and refuses what would be misread as vectors."""

import codecs
import functools
import re
from collections.abc import Callable

from glovec._errors import shorten
from glovec._io import native
from glovec._io.opening import decompressed, plain_suffix
from glovec._io.signatures import SIGNATURE_BYTES, TAR, ZIP, format_name
from glovec._types import PathLike
from glovec._vectors.contents import Contents
from glovec._vectors.formats import MAX_DIM, binary, fasttext, table, text
from glovec._vectors.formats.fields import NUMBER, are_whole, split_row
from glovec._vectors.formats.source import ENCODING_REMEDY, HEADER, Source

READERS: dict[str, Callable[[Source], Contents]] = {
    "glove": functools.partial(text.read, has_header=False),
    "word2vec": functools.partial(text.read, has_header=True),
    "word2vec-binary": binary.read,
    "fasttext": fasttext.read,
    "table": table.read,
}
CONTROL_CHARACTER = re.compile("[\0-\x08\x0b\x0c\x0e-\x1a\x1c-\x1f]")
ENDS_IN_NUMBER = re.compile(rb"[ \t,;:=|](%b)\Z" % NUMBER.pattern, re.IGNORECASE)
# In quotes, printed as bytes, before a delimiter, or after a row number.
DECORATED_WORD = re.compile(rb"""b?(["']).+\1|.+[,;:=|]|\d+[ \t].+""")

# Of the first rows of a file: each word, and the numbers after it.
FirstRows = list[tuple[bytes, list[bytes]]]


def detect_format(source: Source) -> str:
    if native.is_native(source.head):
        if source.size is None:
            raise source.error("is a native file, which is mapped from disk; unpack it first")
        return "native"
    if source.head.startswith(fasttext.MAGIC):
        return "fasttext"

    lines = source.first_lines()
    header = HEADER.match(source.head)
    if header:
        dim = int(header[2])
        if not _is_text(source, header.end(), dim):
            return "word2vec-binary"
        format = "word2vec"
        doubt = _decorated_words([split_row(line, dim)[0] for line in lines[1:]])
        if dim != 1 and len(lines) > 2:  # the header may be the first line of a vocab.txt
            doubt = _counts([split_row(line, MAX_DIM) for line in lines]) or doubt
    else:
        if lines and not ENDS_IN_NUMBER.search(lines[0].rstrip()[-100:]):
            _refuse_other_files(source)
        columns = table.find_columns(source)
        if columns is None or columns.could_be_glove:
            format, rows = "glove", [split_row(line, MAX_DIM) for line in lines]
        else:
            format, rows = "table", columns.first_rows
        doubt = _numbers_alone(rows) or _counts(rows)
        if not (columns and columns.has_header):  # a header shows where the words end
            words = [word for word, numbers in rows if numbers]
            doubt = doubt or _mixed_delimiters(rows) or _decorated_words(words)
    if doubt:
        remedy = f"To read it as vectors all the same, give format={format!r} (--input-format)"
        raise source.error(f"seems to hold {doubt}. {remedy}")
    return format


def holds_vectors_alone(path: PathLike) -> bool:
    """An archive or a fastText model has more in it than a file of its vectors would keep."""
    with open(path, "rb") as file, decompressed(file, path) as stream:
        start = stream.read(SIGNATURE_BYTES)
    return not start.startswith(fasttext.MAGIC) and format_name(start) not in (ZIP, TAR)


def _is_text(source: Source, start: int, dim: int) -> bool:
    """Whether most lines after the header are a word and `dim` numbers, or else it has no raw bytes."""
    sample = source.head[start : start + max(1 << 14, 40 * dim)]
    lines = [line for line in sample.split(b"\n") if line.strip()]
    if len(lines) > 1 and start + len(sample) < len(source.head):
        lines.pop()
    whole_rows = sum(len(split_row(line, dim)[1]) == dim for line in lines)
    if 2 * whole_rows > len(lines):
        return True
    decoded = codecs.getincrementaldecoder(source.encoding)("replace").decode(sample)
    has_raw_bytes = CONTROL_CHARACTER.search(decoded) or "\ufffd" in decoded
    return not has_raw_bytes and plain_suffix(source.name) != ".bin"


def _refuse_other_files(source: Source) -> None:
    start = source.head[: 8 * SIGNATURE_BYTES]
    name = format_name(start)
    if name:
        what = f"{name}; unpack it, or load it and use WordVectors(words, matrix) or save_word2vec_format"
    elif re.match(rb"\s*<(!doctype|html|\?xml|head|body)", start, re.IGNORECASE):
        what = "an HTML or XML page, as a failed download leaves"
    elif CONTROL_CHARACTER.search(start.decode("latin-1")):
        what = (
            "binary with no header. For Stanford's vectors.bin, use its vectors.txt; for co-occurrence "
            "records, Cooccurrence.load; for a fastText model in the old layout, its .vec file; and for "
            f"UTF-16 text, {ENCODING_REMEDY}"
        )
    else:
        return
    raise source.error(f"is not a vector file: it is {what}")


# Each of these rules returns what the first rows seem to hold instead of vectors, and the remedy, or None.


def _numbers_alone(rows: FirstRows) -> str | None:
    """Ids serve as words, and so do codes such as 401.9, which are far larger than the numbers after them."""
    words = [word for word, _ in rows]
    if are_whole(words) or not all(NUMBER.fullmatch(word) and numbers for word, numbers in rows):
        return None
    if _is_far_larger(words, [numbers for _, numbers in rows]):
        return None
    return "numbers with no words, as in the Projector's vectors.tsv; use WordVectors(words, matrix)"


def _counts(rows: FirstRows) -> str | None:
    """A count is a whole number that stands alone after its word, or is far larger than the others."""
    if not rows or not all(numbers and numbers[0].isdigit() for _, numbers in rows):
        return None
    firsts, others = [numbers[0] for _, numbers in rows], [numbers[1:] for _, numbers in rows]
    if not any(others):
        return "words and their counts, as in a vocab.txt; use Vocabulary.load, or counts= (--counts)"
    if len(rows) > 1 and not any(map(are_whole, others)) and _is_far_larger(firsts, others):
        return "a count before each vector; remove that column"
    return None


def _mixed_delimiters(rows: FirstRows) -> str | None:
    """As in "tea:0.5 0.25". A whole number before fractions, as in "item:7 0.25", is part of the word."""
    glued = []
    for word, numbers in rows:
        ending = ENDS_IN_NUMBER.search(word)
        if ending and numbers and are_whole([ending[1]]) == are_whole(numbers):
            glued.append(word)
    if 2 * len(glued) <= len(rows):
        return None
    return f"words such as {shorten(glued[0])}, which end in their first number; use one delimiter throughout"


def _decorated_words(words: list[bytes]) -> str | None:
    if len(words) < 2 or not all(map(DECORATED_WORD.fullmatch, words)):
        return None
    example = shorten(words[0])
    return f"quotes, a delimiter or a row number in each word, as in {example}; write the words alone"


def _is_far_larger(column: list[bytes], others: list[list[bytes]]) -> bool:
    """Whether the column's median is over ten times the largest of the other numbers."""
    sizes = sorted(abs(float(number)) for number in column)
    largest = max(abs(float(number)) for numbers in others for number in numbers)
    return sizes[len(sizes) // 2] > 10 * largest
