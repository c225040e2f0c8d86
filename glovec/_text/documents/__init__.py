"""Text as users have it: in files, folders, archives, tables, data frames and iterables.

source ──▶ files ──▶ bytes ──▶ entries ──────────────────────▶ batches, or plain bytes for the core
          listing    files     texts, columns, records,         reader
                               parquet, workbooks
"""

import codecs
import dataclasses
import os
import sys
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np

from glovec._errors import check_integer
from glovec._public import exported
from glovec._text.documents.listing import files_at
from glovec._text.documents.options import ERRORS, TABLE_SETTINGS, UNITS, Arguments, Batch, File, Options
from glovec._text.documents.reader import Once, Reader
from glovec._text.documents.values import as_tokens
from glovec._types import PathLike

__all__ = ["Batch", "Documents", "Reader", "as_tokens", "named_reader", "reader_of", "sentences_of"]

DEFAULTS, AS_IT_STANDS = Options(), Options(unit="line")


@exported
@dataclasses.dataclass(eq=False)
class Documents(Arguments):
    """Texts from files, folders, tables and data frames. It goes wherever a corpus or sentences go.

    It holds no text of its own. Each pass reads the source again, a little at a time.

    Parameters
    ----------
    source : path, list of Paths, table or iterable
        A file of plain text, HTML, CoNLL-U, CSV, TSV or JSON, which may be compressed with gzip, bzip2, xz
        or zstd; a Parquet file (extra `parquet`) or a workbook (extra `excel`); a folder, zip or tar of
        such files, which are read in the order of their names; a pandas, Polars or Arrow table or column;
        or any iterable of records or documents. In a list a str is a document, unless `column` or
        `pattern` is given.
    column : str, int or list of them, optional
        The name of the column or field that holds the text, or its position from 0. Several are joined
        by spaces, in the order given. "post.text" reaches into nested records. A data frame or Parquet
        file with one column needs none. A missing value is an empty document.
    id_column : str or int, optional
        The column whose values `items` gives as ids, and an `Index` returns with its matches.
    pattern : str or list of str, optional
        Which files of a folder or archive to read, at any depth, such as "*.md" or "2024/*.csv".
    unit : {"auto", "line", "paragraph", "section", "file"}
        What a document of a text file is. A paragraph ends at a blank line. A section is the text under a
        heading of Markdown (extra `markdown`) or HTML. "auto" is a line, but a file in a folder whose files
        mostly hold one line, and it refuses what looks like a table; "line" takes any text as it stands.
    header : bool
        False if the first row of a CSV file or a sheet is data. The columns then go by position.
    encoding : str
        That of the files. The default is UTF-8, with or without a byte-order mark.
    errors : {"strict", "replace", "ignore", "backslashreplace"}
        What becomes of bytes that do not fit the encoding, as in `bytes.decode`.
    separator : str, optional
        The delimiter of a CSV file, or "" for one column. By default it is a tab, ";", "," or "|".
    escape : str, optional
        The character, such as a backslash, that marks a quote or a separator inside a cell.
    quoted : bool, optional
        False if quotes are plain text. By default they enclose cells, unless a TSV file shows otherwise.
        True also says that a short row is no part of a cell with a line break.
    sheet : str, optional
        The sheet of a workbook to read. By default, each visible one that has the columns is read.

    Attributes
    ----------
    source, column, id_column, pattern, unit, header, encoding, errors, separator, escape, quoted, sheet
        The arguments.

    Raises
    ------
    FormatError
        If a column is absent, or a folder has no file to read; and, while reading, if a file is
        damaged, or of another format or encoding. The message names the place and the remedy.
    MemoryError
        While reading, if a document in a file takes over an eighth of the memory budget.

    Examples
    --------
    >>> tickets = [{"id": 7, "text": "my card was stolen"}, {"id": 9, "text": "where is my refund"}]
    >>> documents = Documents(tickets, column="text", id_column="id")
    >>> list(documents)
    ['my card was stolen', 'where is my refund']
    """

    source: Any

    def __post_init__(self) -> None:
        if isinstance(self.source, Iterator):
            self.source = Once(self.source)
        reader_of(self)  # refuses now what it can

    def __iter__(self) -> Iterator[str | list[str]]:
        """Each document is a str, or a list of tokens where the source holds one."""
        return iter(reader_of(self))

    def items(self) -> Iterator[tuple[str | int | None, str | list[str]]]:
        """Each document with its id.

        Yields
        ------
        id : str, int or None
            The value in `id_column`. Without one, it is the file and the line where the document starts
            (for Parquet, a sheet or a JSON array, its row from 1), such as "notes/may.txt:12", or for a
            whole file its name alone. A document that is not from a file has None.
        document : str or list of str

        Examples
        --------
        >>> list(Documents([{"id": 7, "text": "lost card"}], column="text", id_column="id").items())
        [(7, 'lost card')]
        """
        return reader_of(self).items()

    def __repr__(self) -> str:
        is_path = isinstance(self.source, str | os.PathLike)
        source = repr(os.fspath(self.source)) if is_path else f"<{type(self.source).__name__}>"
        shown = [source]
        for name, default in vars(DEFAULTS).items():
            if getattr(self, name) != default:
                shown.append(f"{name}={getattr(self, name)!r}")
        return f"Documents({', '.join(shown)})"


def checked_options(**settings: Any) -> Options:
    options = Options(**settings)
    for name, value, choices in ("unit", options.unit, UNITS), ("errors", options.errors, ERRORS):
        if value not in choices:
            raise ValueError(f"{name} must be one of {', '.join(map(repr, choices))}, not {value!r}")
    codecs.lookup(options.encoding)
    patterns = options.pattern if isinstance(options.pattern, list | tuple) else [options.pattern]
    if options.pattern is not None and set(map(type, patterns)) != {str}:
        raise TypeError(f"pattern must be a str such as '*.txt', or a list of them, not {options.pattern!r}")

    if options.column is None:
        given = [name for name in ("id_column", *TABLE_SETTINGS) if settings.get(name) is not None]
        if given or not options.header:
            raise ValueError("name the column of text too, with column= (--column)")
        return options
    if options.unit not in ("auto", "line"):
        raise ValueError(f"unit={options.unit!r} is for plain text; a table has a document in each row")
    columns = options.column if isinstance(options.column, list | tuple) else [options.column]
    if not columns:
        raise ValueError("column is an empty list; name the column of text")
    for column in columns if options.id_column is None else [*columns, options.id_column]:
        if not isinstance(column, str):
            check_integer("a column, unless it is a name,", column, 0)
        elif not options.header:
            raise ValueError(f"without a header, a column is a position from 0, not {column!r}")
    for name, mark in ("separator", options.separator), ("escape", options.escape):
        is_character = isinstance(mark, str) and len(mark) == 1 and mark not in '"\r\n\0'
        if not is_character and mark not in (None, ""):
            raise ValueError(f"{name} must be one character, and no quote or line end, not {mark!r}")
    return options


def reader_of(source: Any, encoding: str = "utf-8-sig", temp_dir: PathLike | None = None) -> Reader:
    """A corpus's reader. A str is a path, and `Documents` keep their encoding unless it is the default."""
    if isinstance(source, Reader):
        source.temp_dir = temp_dir or source.temp_dir
        return source
    if not isinstance(source, Documents):
        codecs.lookup(encoding)
        return Reader(source, Options(encoding=encoding), temp_dir)
    settings = {name: getattr(source, name) for name in vars(DEFAULTS)}
    if source.encoding == DEFAULTS.encoding:
        settings["encoding"] = encoding
    return Reader(source.source, checked_options(**settings), temp_dir)


def sentences_of(source: Any, encoding: str = "utf-8-sig") -> Reader:
    """The reader of sentences, where a str is one sentence. An array has one column, or integer tokens."""
    if isinstance(source, str):
        return Reader([source], AS_IT_STANDS)
    is_table = isinstance(source, np.ndarray) and source.ndim == 2 and source.dtype.kind not in "iu"
    if is_table and source.shape[1] != 1:
        remedy = "choose it with glovec.Documents(array, column=)"
        raise ValueError(f"expected one column of sentences, not {source.shape[1]}; {remedy}")
    return reader_of(source, encoding)


def named_reader(names: Iterable[str], **settings: Any) -> Reader:
    """A command's files, where "-" is standard input. It takes the settings of `Documents`."""
    options = checked_options(**settings)
    files: list[File] = []
    for name in names:
        if name != "-":
            os.stat(name)  # whose error has no advice that is meant for Python
            files += files_at(name, options)
        elif sys.stdin is None:
            raise OSError("standard input is closed")
        else:
            files.append(File("standard input", options, stream=sys.stdin.buffer))
    return Reader(files, options)
