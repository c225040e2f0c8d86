"""The columns of a Parquet file, by pyarrow."""

import os
from collections.abc import Iterator
from typing import IO, Any

from glovec._errors import bad_file, import_extra
from glovec._io.limits import DECODED_SHARE
from glovec._text.documents.columns import COST_OF_A_ROW, choose_columns, column_rows, nested_columns
from glovec._text.documents.listing import File
from glovec._text.documents.options import Pass, Rows

BUFFER_BYTES = 1 << 20
COPIES_OF_A_PAGE = 3  # that pyarrow holds: as stored, unpacked, and decoded
SMALLER_PAGES = "write it again with smaller pages, as pyarrow's write_table does with row_group_size=1"
THRIFT_INTEGERS, THRIFT_BYTES, THRIFT_STRUCT = (4, 5, 6), 8, 12
UNPACKED_SIZE, STORED_SIZE = 2, 3  # the numbers of these fields in a page's header


def parquet_rows(stream: IO[bytes], file: File, reading: Pass) -> Iterator[Rows]:
    arrow, parquet = import_extra("pyarrow", "parquet"), import_extra("pyarrow.parquet", "parquet")
    checksums = {"page_checksum_verification": True} if int(arrow.__version__.split(".")[0]) >= 15 else {}
    try:
        # Without a buffer, pyarrow reads a whole row group's column at once.
        table = parquet.ParquetFile(stream, buffer_size=BUFFER_BYTES, pre_buffer=False, **checksums)
        yield from _rows(table, stream, file, reading)
    except (arrow.ArrowException, OSError, UnicodeError, OverflowError, LookupError, RecursionError) as error:
        if isinstance(error, MemoryError):
            raise MemoryError(f"{file} needs more memory than is left; {SMALLER_PAGES}") from None
        raise bad_file(file, f"cannot be read as Parquet ({error}); it is cut short or damaged") from None
    arrow.default_memory_pool().release_unused()


def _rows(table: Any, stream: IO[bytes], file: File, reading: Pass) -> Iterator[Rows]:
    names, options, size = table.schema_arrow.names, file.options, stream.seek(0, os.SEEK_END)
    if options.column is None:
        names = [name for name in names if not name.startswith("__index_level_")]  # pandas's
    outer = nested_columns(names, options)
    chosen = [names[position] for position in choose_columns(file.path, names, outer or options)]
    groups = [table.metadata.row_group(group) for group in range(table.num_row_groups)]
    done, total = 0, sum(group.num_rows for group in groups) or 1
    for number, group in enumerate(groups):
        # Its place goes by its rows, since pyarrow can abort the process on a damaged column's offset.
        if file.has(size * done // total):
            if not reading.limit.allows(COPIES_OF_A_PAGE * group.total_byte_size, DECODED_SHARE):
                needed = COPIES_OF_A_PAGE * _largest_page(stream, group, chosen)
                reading.limit.check_decoded(f"{file.path}, row {done + 1}", "a page", needed, SMALLER_PAGES)
            batches = _batches(table, number, chosen, reading.most)
            yield from column_rows(batches, file.path, options, outer, reading.most, done + 1)
            reading.advance(size * group.num_rows // total)
        done += group.num_rows


def _batches(table: Any, group: int, names: list[str], most: int) -> Iterator[list[list[Any]]]:
    """Of about `most` bytes. The stored size does not tell, since a repeated text is stored once."""
    for batch in table.iter_batches(1, [group], list(dict.fromkeys(names)), use_threads=False):
        yield [batch.column(name).to_pylist() for name in names]
        rows = most * len(batch) // (batch.nbytes + COST_OF_A_ROW * len(batch) + 1)
        table.reader.set_batch_size(max(1, min(rows, 4 * len(batch))))


def _largest_page(stream: IO[bytes], group: Any, names: list[str]) -> int:
    """Its unpacked bytes. pyarrow unpacks a page whole, and does not tell its size beforehand."""
    largest = 0
    for column in map(group.column, range(group.num_columns)):
        if any(f"{column.path_in_schema}.".startswith(f"{name}.") for name in names):
            start = stream.seek(column.dictionary_page_offset or column.data_page_offset)
            while stream.tell() < start + column.total_compressed_size:
                header = _thrift_integers(stream)
                largest = max(largest, header[UNPACKED_SIZE])
                stream.seek(header[STORED_SIZE], os.SEEK_CUR)
    return largest


def _thrift_integers(stream: IO[bytes]) -> dict[int, int]:
    """Reads a struct in Thrift's compact protocol, and gives its positive integers by field number."""
    found, number = {}, 0
    while byte := stream.read(1)[0]:
        number, kind = number + (byte >> 4), byte & 15
        if kind in THRIFT_INTEGERS:
            found[number] = _varint(stream) >> 1
        elif kind == THRIFT_BYTES:
            stream.seek(_varint(stream), os.SEEK_CUR)
        elif kind == THRIFT_STRUCT:
            _thrift_integers(stream)
    return found


def _varint(stream: IO[bytes]) -> int:
    value = 0
    for shift in range(0, 56, 7):
        value |= ((byte := stream.read(1)[0]) & 127) << shift
        if byte < 128:
            break
    return value
