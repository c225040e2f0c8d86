"""The records of JSON Lines or of a JSON array, by the standard library's parser."""

import codecs
import json
import re
from collections.abc import Iterable, Iterator
from typing import Any

from glovec._errors import bad_file
from glovec._text.documents.listing import File
from glovec._text.documents.options import Pass

SPANS_LINES = re.compile(rb"\s*(?:\[|\{[ \t]*[\r\n])")  # an array, or an indented object
OUTSIDE_RECORDS = re.compile(r"[^\s,]")
# About how many bytes Python takes for the value that each of these starts.
COSTS = {"[": 64, "{": 200, ",": 16}
LONG_RECORD = 1 << 16  # from which it is worth counting them
LONGEST_CUT_TOKEN = 12  # an escaped surrogate pair
REMEDY = "expected an object on each line, or one array of objects"
DECODER = json.JSONDecoder(strict=False)


def line_records(lines: Iterable[str], file: File, reading: Pass) -> Iterator[tuple[int, Any]]:
    """Each after the number of its line."""
    for line, text in enumerate(lines, 1):
        if len(text) > LONG_RECORD:
            _check_decoded_size(text, f"{file}, line {line}", reading)
        try:
            record = DECODER.decode(text)
        except (ValueError, RecursionError) as error:
            if not text.strip():
                continue
            raise bad_file(file, _not_json(error), line) from None
        if not isinstance(record, dict):
            raise bad_file(file, f"is not a JSON object; {REMEDY}", line)
        yield line, record


def array_records(blocks: Iterable[bytes], file: File, reading: Pass) -> Iterator[tuple[int, Any]]:
    """Those of an array, or objects that span lines, each after its number from 1. One is held at a time."""
    rest = codecs.iterdecode(blocks, "utf-8")
    text, start, number, is_in_array = "", 0, 1, False
    while True:
        fault = "the array is not closed, so the file is cut short" if is_in_array else None
        if found := OUTSIDE_RECORDS.search(text, start):
            start = found.start()
            if found[0] == "[]"[is_in_array]:
                start, is_in_array = start + 1, not is_in_array
                continue
            if found[0] != "{":
                raise bad_file(f"{file}, row {number}", f"is not a JSON object; {REMEDY}")
            try:
                record, start = DECODER.raw_decode(text, start)
            except (ValueError, RecursionError) as error:
                fault = _not_json(error)
                is_cut = "Unterminated" in fault or getattr(error, "pos", 0) > len(text) - LONGEST_CUT_TOKEN
                if not is_cut:
                    raise bad_file(f"{file}, row {number}", fault) from None
            else:
                yield number, record
                number += 1
                continue
        # Doubling what is held keeps the time linear, however long a record is.
        parts, size = [text[start:] if found else ""], 0
        while size <= len(parts[0]) and (more := next(rest, "")):
            parts.append(more)
            size += len(more)
        if not size:
            if fault:
                raise bad_file(f"{file}, row {number}", fault)
            return
        text, start = "".join(parts), 0
        reading.limit.check(f"{file}, row {number}", len(parts[0]))
        if len(parts[0]) > LONG_RECORD:
            _check_decoded_size(text, f"{file}, row {number}", reading)


def _not_json(error: Exception) -> str:
    return f"is not JSON ({getattr(error, 'msg', 'too large')}); {REMEDY}"


def _check_decoded_size(text: str, place: str, reading: Pass) -> None:
    size = len(text) + sum(text.count(mark) * cost for mark, cost in COSTS.items())
    reading.limit.check_decoded(place, "a record", size, "drop the fields that are not text")
