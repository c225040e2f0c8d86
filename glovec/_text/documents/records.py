"""Records with named fields: those of JSON, of dicts in memory, and of nested columns."""

import codecs
import itertools
import json
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from glovec import _core
from glovec._errors import bad_file
from glovec._io.limits import ALWAYS_ALLOWED_BYTES, DocumentLimit
from glovec._io.opening import check_unfinished_line, lines_in, whole_lines
from glovec._io.tables import positions_of, split_columns
from glovec._text.documents.columns import choose_columns, no_such_column, wanted_columns
from glovec._text.documents.formats import SPANS_LINES
from glovec._text.documents.options import Batch, Cells, File, Lines, Request

RECORDS_TO_FIND_A_FIELD = 10_000
ABSENT = object()
DECODER = json.JSONDecoder(strict=False)
NEXT_MARK = re.compile(r"[^\s,]")
BYTES_OF_VALUES = {"[": 64, "{": 200, ",": 16}  # about what Python takes for the value that each starts
LONG_RECORD = 1 << 16  # from which it is worth counting them
LONGEST_CUT_TOKEN = 12  # an escaped surrogate pair
EXPECTED = "expected an object on each line, or one array of objects"
NOT_AN_OBJECT = f"is not a JSON object; {EXPECTED}"

Records = tuple[Sequence[int], list[Any]]  # some records, after the lines or rows where they start


def json_batches(start: bytes, blocks: Iterable[bytes], file: File, request: Request) -> Iterator[Any]:
    if SPANS_LINES.match(start) and not file.start:
        return field_batches(_json_array(blocks, file, request.limit), file)
    return field_batches(_json_lines(blocks, file, request), file, "line")


def _json_lines(blocks: Iterable[bytes], file: File, request: Request) -> Iterator[Records | Lines]:
    """Once Python's parser has met the wanted field, the core reads each block that holds nothing unusual."""
    field, *others = split_columns(wanted_columns(file.options), names=[])
    core_may_read = request.plain and isinstance(field, str) and not others
    field_for_core, first = None, 1

    def check(unfinished: bytearray) -> None:
        check_unfinished_line(unfinished, f"{file}, line {first}", request.limit)

    for block in whole_lines(blocks, check):
        found = field_for_core and _core.json_field(block, field_for_core, ALWAYS_ALLOWED_BYTES)
        if found:
            text, rows = found
            first += rows
            yield Lines(text, rows)
            continue

        lines = lines_in(block, f"{file}, line {first}", request.limit, with_ends=True)
        numbers, records = [], []
        for number, line in enumerate(map(str.strip, lines), first):
            if not line:
                continue
            if len(line) > LONG_RECORD:
                _check_size(line, f"{file}, line {number}", request.limit)
            try:
                record, end = DECODER.raw_decode(line)
            except (ValueError, RecursionError) as error:
                raise bad_file(file, _not_json(error), number) from None
            if end < len(line) or not isinstance(record, dict):
                raise bad_file(file, NOT_AN_OBJECT, number)
            numbers.append(number)
            records.append(record)
        first += len(lines)
        if core_may_read and records and field in records[-1]:
            field_for_core = field.encode(errors="surrogatepass")
        yield numbers, records


def _json_array(blocks: Iterable[bytes], file: File, limit: DocumentLimit) -> Iterator[Records]:
    """The objects of an array, or objects that span lines. ijson would refuse the NaN that Python writes."""
    rest = codecs.iterdecode(blocks, "utf-8")
    text, first, is_in_array, is_last = "", 1, False, False
    while not is_last:
        # What is held is the start of a record. Doubling it keeps the time linear, however long that is.
        held = len(text)
        limit.check(f"{file}, row {first}", held)
        for more in rest:
            text += more
            if len(text) > 2 * held:
                break
        is_last = len(text) == held
        if held > LONG_RECORD:
            _check_size(text, f"{file}, row {first}", limit)

        records, start = list[Any](), 0
        while mark := NEXT_MARK.search(text, start):
            start = mark.start()
            if mark[0] == ("]" if is_in_array else "["):
                start, is_in_array = start + 1, not is_in_array
                continue
            if mark[0] != "{":
                raise bad_file(f"{file}, row {first + len(records)}", NOT_AN_OBJECT)
            try:
                record, start = DECODER.raw_decode(text, start)
            except (ValueError, RecursionError) as error:
                is_near_end = getattr(error, "pos", 0) > len(text) - LONGEST_CUT_TOKEN
                if not is_last and (is_near_end or "Unterminated" in str(error)):
                    break
                raise bad_file(f"{file}, row {first + len(records)}", _not_json(error)) from None
            records.append(record)
        yield range(first, first + len(records)), records
        text = text[start:] if mark else ""
        first += len(records)
    if is_in_array:
        raise bad_file(f"{file}, row {first}", "the array is not closed, so the file is cut short")


def _not_json(error: Exception) -> str:
    return f"is not JSON ({getattr(error, 'msg', 'too large')}); {EXPECTED}"


def _check_size(text: str, place: str, limit: DocumentLimit) -> None:
    size = len(text) + sum(cost * text.count(mark) for mark, cost in BYTES_OF_VALUES.items())
    limit.check_decoded(place, "a record", size, "drop the fields that are not text")


def field_batches(groups: Iterable[Records | Lines], file: File, counted: str = "row") -> Iterator[Any]:
    """Batches of the records' texts and ids, and any `Lines` as they are.

    A record may lack a field, if one of the first has it.
    """
    first_record, unseen, searched = None, [], 0
    for group in groups:
        if isinstance(group, Lines):
            yield group
            continue
        numbers, records = group
        if not records:
            continue
        if first_record is None:
            first_record = records[0]
            wanted = split_columns(wanted_columns(file.options), list(first_record))
            unseen = [] if file.start else wanted  # a stretch of a file cannot tell
        unseen = [one for one in unseen if all(field_of(record, one, ABSENT) is ABSENT for record in records)]
        searched += len(records)
        if unseen and searched >= RECORDS_TO_FIND_A_FIELD:
            break
        columns = [
            [record[column] if column in record else field_of(record, column) for record in records]
            for column in wanted
        ]
        yield _batch_of(columns, numbers, file, counted)

    if unseen:
        names = []
        for name, value in (first_record or {}).items():
            names += [f"{name}.{inner}" for inner in value] if isinstance(value, Mapping) else [name]
        raise no_such_column(unseen[0], names, file)


def _batch_of(columns: list[list[Any]], numbers: Sequence[int], file: File, counted: str) -> Batch:
    ids = None if file.options.id_column is None else columns.pop()
    texts = columns[0] if len(columns) == 1 else list(map(Cells, zip(*columns, strict=True)))
    return Batch(texts, ids, str(file), numbers, counted)


def field_of(record: Any, column: str | int, default: Any = None) -> Any:
    """A dot leads into a nested record. In a list, a number chooses an item, and a name that of each."""
    if isinstance(record, list) and not str(column).partition(".")[0].isdecimal():
        values = [field_of(item, column) for item in record]
        return [value for value in values if value is not None] or default
    if isinstance(record, list):
        record = {str(position): item for position, item in enumerate(record)}
    if not isinstance(record, Mapping):
        return default
    if column in record:
        return record[column]
    names = list(record)
    outer = _outer_name(column, names)
    found = positions_of(outer, names)
    if not found:
        return default
    value = record[names[found[0]]]
    return value if outer == column else field_of(value, str(column).removeprefix(f"{outer}."), default)


def _outer_name(column: str | int, names: Sequence[Any]) -> str | int:
    """The column if it is among the names, or else the start of it that is, as "post" of "post.text"."""
    starts = itertools.accumulate(str(column).split(".")[:-1], "{}.{}".format)
    return next((start for start in [column, *starts] if positions_of(start, names)), column)


def names_to_load(file: File, names: list[Any]) -> list[Any]:
    """The columns of a data frame or Parquet file that hold the wanted values."""
    outer = [_outer_name(column, names) for column in split_columns(wanted_columns(file.options), names)]
    return [names[position] for position in choose_columns(outer, names, file)]


def column_batches(slices: Iterable[Records], names: list[Any], file: File) -> Iterator[Batch]:
    """Each slice has some values of each column in `names`, which is from `names_to_load`."""
    wanted = split_columns(wanted_columns(file.options), names)
    if all(not isinstance(column, str) or positions_of(column, names) for column in wanted):
        return (_batch_of(columns, numbers, file, "row") for numbers, columns in slices)
    # A name reaches into the cells, so the rows are read as records.
    groups = (
        (numbers, [dict(zip(names, row, strict=True)) for row in zip(*columns, strict=True)])
        for numbers, columns in slices
    )
    return field_batches(groups, file)
