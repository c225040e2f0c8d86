"""A field of a JSON Lines file, by the standard library's parser."""

import itertools
import json
from collections.abc import Iterable, Iterator
from typing import Any

from glovec._errors import bad_file
from glovec._text.documents.columns import Entry, no_such_column, positions_of
from glovec._text.documents.listing import File
from glovec._text.documents.options import Column, Options

RECORDS_TO_FIND_A_FIELD = 10_000
REMEDY = (
    "JSON Lines has one whole record on each line. Load any other JSON yourself, and give its list of "
    "records to glovec.Documents"
)


def records(lines: Iterable[str], file: File) -> Iterator[Entry]:
    for line, text, id in fields(_parsed(lines, file), file, file.options, check=not file.start):
        if isinstance(text, str) and not text.isascii():
            text = _encodable(text, file, line)
        yield line, text, id


def _parsed(lines: Iterable[str], file: File) -> Iterator[tuple[int, Any]]:
    decode = json.JSONDecoder(strict=False).decode
    for line, text in enumerate(lines, 1):
        try:
            record = decode(text)
        except (ValueError, RecursionError) as error:
            if not text.strip():
                continue
            raise bad_file(
                file, f"is not JSON ({getattr(error, 'msg', 'too large')}); {REMEDY}", line
            ) from None
        if not isinstance(record, dict):
            raise bad_file(file, f"is not a JSON object; {REMEDY}", line)
        yield line, record


def _encodable(text: str, file: File, line: int) -> str:
    """Refuses or replaces half a surrogate pair, which a JSON escape can hold but UTF-8 cannot."""
    try:
        text.encode()
    except UnicodeError:
        if file.options.errors == "strict":
            problem = "has half of a surrogate pair; read past it with errors='replace' (--errors replace)"
            raise bad_file(file, problem, line) from None
        return text.encode("utf-16", "surrogatepass").decode("utf-16", file.options.errors)
    return text


def fields(
    numbered: Iterable[tuple[int, Any]], source: object, options: Options, *, check: bool = True
) -> Iterator[Entry]:
    """The text and id of each mapping. A record may lack a field, but with `check` an early one has it."""
    unseen = [one for one in (options.column, options.id_column) if one is not None and check]
    names: dict[Any, None] = {}
    rest = iter(numbered)
    for part in itertools.islice(rest, RECORDS_TO_FIND_A_FIELD), rest:
        for number, record in part:
            if unseen:
                names |= dict.fromkeys(record)
                unseen = [column for column in unseen if not positions_of(column, list(record))]
            yield number, _field(record, options.column), _field(record, options.id_column)
        if unseen and names:
            raise no_such_column(source, unseen[0], names)


def _field(record: Any, column: Column | None) -> Any:
    if column is None:
        return None
    if column in record:
        return record[column]
    found = positions_of(column, names := list(record))
    return record[names[found[0]]] if found else None
