"""Which format a file has, by its suffix or else by its first line, and what to do if it holds no text."""

import codecs
import re

from glovec._errors import bad_file
from glovec._io import signatures
from glovec._io.opening import plain_suffix
from glovec._text.documents.options import File, Request

DELIMITED, JSON = (".csv", ".tsv", ".tab"), (".jsonl", ".ndjson", ".json")
PARQUET, WORKBOOKS = (".parquet", ".pq"), (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
HTML, MARKDOWN = (".html", ".htm", ".xhtml"), (".md", ".markdown", ".mdx")
CODE_AND_PICTURES = """.py .pyc .ipynb .sh .r .sql .js .ts .css .scss .map .yml .yaml .toml .ini .cfg .lock
.png .jpg .jpeg .gif .webp .ico .svg .woff .woff2 .ttf .eot""".split()  # fmt: skip  # noqa: SIM905
# What a folder's listing leaves out, if a column is named, or for unit="section".
NOT_TABLES = {*CODE_AND_PICTURES, *HTML, *MARKDOWN, ".rst", ".pdf"}
NOT_PROSE = {*CODE_AND_PICTURES, *DELIMITED, *JSON, *PARQUET, *WORKBOOKS, ".xml"}

BY_SUFFIX = dict.fromkeys(DELIMITED, "csv") | dict.fromkeys(JSON, "json")
BY_SUFFIX |= {".conllu": "conll", ".conll": "conll"}
BY_FIRST_LINE = re.compile(
    rb"""\s*(?:
      (?P<json> (?:\[\s*)? \{\s*"[^\r\n]{0,200}?"\s*: )
    | (?P<wikiextractor> <doc\ id=" )
    | (?P<conll> \#\ (?:sent_id|newdoc|global\.columns)\b | -DOCSTART-\s | 1\t\S+\t\S+\t[A-Z]+(?:\t\S+){6}\s )
    | (?P<dump> (?:<\?xml[^>]*>\s*)? <mediawiki\b )
    | (?P<markup> <\?xml\ (?![^>]*>\s*<(?i:!doctype\ )?html) | WARC/\d | \{\\rtf )
    | (?P<vectors> (?:\d+\ \d+\s+)? (?: \S+ (?:[ \t]-?\d+\.\d+(?:e[-+]?\d+)?){2,} [ \t]*[\r\n]\s* ){2} )
    )""",
    re.VERBOSE,
)
SPANS_LINES = re.compile(rb"\s*(?:\[|\{[ \t]*[\r\n])")  # an array, or an indented object
LABELLED = re.compile(rb"__label__\S")
BASKETS = re.compile(rb"[\d,\s]+")
WORD_AND_COUNT = re.compile(rb"\S+[ \t](\d{1,18})(?![^\r\n])")
SAMPLE_BYTES = 1 << 14

VECTORS, WIKIPEDIA_DUMP, FORMATTED = "a file of vectors", "a Wikipedia dump", "a formatted document"
NOT_TEXT = {"dump": WIKIPEDIA_DUMP, "markup": "XML, WARC or RTF", "vectors": VECTORS, "vocab": "a vocabulary"}
NEVER_TABLES = {VECTORS, FORMATTED, signatures.NUMPY, signatures.SAFETENSORS}
NEVER_TABLES |= {signatures.PDF, signatures.PICTURE}
EXPORT = "export its text, or load it and give that"
# These may hold the corpus itself, so they are refused even in a folder.
REMEDIES = {
    WIKIPEDIA_DUMP: "run python -m wikiextractor.WikiExtractor DUMP -o text, and give the folder text",
    signatures.ARROW: "give the table that datasets.load_from_disk(folder) or pyarrow.ipc reads from it",
    signatures.LZ4: "unpack it with lz4 -d, or pipe it in with lz4 -dc",
    signatures.OTHER_ARCHIVE: "unpack it, and give the folder",
    signatures.OTHER_TABLE: "load it with pandas or Polars, and give the table",
    signatures.LFS_POINTER: "do that first",
}


def text_format(start: bytes, file: File) -> str:
    """The format of a text file that starts with this UTF-8: "plain", "html", or a name from above."""
    suffix = plain_suffix(file.path)
    if file.options.column is not None:
        return "json" if file.start else _table_format(start, suffix)
    if file.start:  # only plain text and JSON Lines are read from the middle
        return "plain"
    if suffix in HTML:
        return "html"
    if file.options.unit == "line":
        return "plain"

    if BASKETS.fullmatch(start, 0, SAMPLE_BYTES) and _are_baskets(start[:SAMPLE_BYTES], suffix):
        return "baskets"
    if suffix in BY_SUFFIX:
        return BY_SUFFIX[suffix]
    found = BY_FIRST_LINE.match(start)
    if found:
        return str(found.lastgroup)
    if LABELLED.search(start.lstrip().partition(b"\n")[0]):
        return "fasttext"
    if file.in_folder and WORD_AND_COUNT.match(start) and _is_vocabulary(start[:SAMPLE_BYTES]):
        return "vocab"
    return "markup" if suffix == ".xml" else "plain"


def _table_format(start: bytes, suffix: str) -> str:
    """That of a file whose column is named."""
    if suffix in DELIMITED + JSON:
        return BY_SUFFIX[suffix]
    found = BY_FIRST_LINE.match(start)
    if found and found.lastgroup in NOT_TEXT:
        return found.lastgroup
    return "json" if start.lstrip().startswith((b"{", b"[")) else "csv"


def _are_baskets(integers: bytes, suffix: str) -> bool:
    """Integers between commas are baskets. In a CSV file, lines of one length are a table's rows instead."""
    if suffix not in DELIMITED:
        return b"," in integers
    lengths = {len(re.findall(rb"\d+", line)) for line in integers.splitlines()[:-1]}
    return len(lengths - {0}) > 1


def _is_vocabulary(sample: bytes) -> bool:
    """Each line is a word and a count, and the counts fall."""
    lines = [WORD_AND_COUNT.fullmatch(line) for line in sample.splitlines()[:-1] if line]
    counts = [int(found[1]) for found in lines if found]
    return len(counts) == len(lines) and len(set(counts)) > 1 and counts == sorted(counts, reverse=True)


def is_binary(start: bytes, file: File) -> bool:
    """NUL bytes are no sign of that in UTF-16 or UTF-32, and in a .txt file or the like they are damage."""
    has_wide_mark = start.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    if 0 not in start or has_wide_mark or 0 in " ".encode(file.options.encoding):
        return False
    return file.suffix not in (".txt", *MARKDOWN, *HTML, *BY_SUFFIX)


def skip(file: File, request: Request, format: str, remedy: str = EXPORT) -> None:
    """Leaves out a folder's file that holds no text. One that was named or may hold the corpus is refused."""
    may_be_table = file.options.column is not None and format not in NEVER_TABLES
    if file.in_folder and format not in REMEDIES and not may_be_table:
        request.skipped.append((file.path, format))
        return
    remedy = REMEDIES.get(format, remedy)
    if format in NOT_TEXT.values():
        remedy += "; or take its lines as they stand, with unit='line' (--unit line)"
    raise bad_file(file, f"is {format}, not text; {remedy}")
