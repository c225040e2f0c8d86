"""A column of a Parquet file, by pyarrow."""

import os
from collections.abc import Iterator
from typing import IO, Any

from glovec._errors import bad_file, import_extra
from glovec._text.documents.columns import choose_columns
from glovec._text.documents.listing import File
from glovec._text.documents.options import Pass, Rows

BUFFER_BYTES = 1 << 20
FIRST_ROWS = 64


def parquet_rows(stream: IO[bytes], file: File, reading: Pass) -> Iterator[Rows]:
    arrow, parquet = import_extra("pyarrow", "parquet"), import_extra("pyarrow.parquet", "parquet")
    try:
        # Without a buffer, pyarrow reads a whole row group's column at once.
        table = parquet.ParquetFile(
            stream, buffer_size=BUFFER_BYTES, pre_buffer=False, page_checksum_verification=True
        )
        yield from _rows(table, stream.seek(0, os.SEEK_END), file, reading)
    except (arrow.ArrowException, OSError, UnicodeError, OverflowError) as error:
        raise bad_file(file, f"cannot be read as Parquet ({error}); it is cut short or damaged") from None
    arrow.default_memory_pool().release_unused()


def _rows(table: Any, size: int, file: File, reading: Pass) -> Iterator[Rows]:
    names, options = table.schema_arrow.names, file.options
    if options.column is None:
        names = [name for name in names if not name.startswith("__index_level_")]  # pandas's
    chosen = [names[position] for position in choose_columns(file.path, names, options)]
    counts = [table.metadata.row_group(group).num_rows for group in range(table.num_row_groups)]
    done, total = 0, sum(counts) or 1
    for group, count in enumerate(counts):
        # Its place goes by its rows, since pyarrow aborts the process on reading a damaged column's offset.
        if file.has(size * done // total):
            row = done + 1
            for batch in _batches(table, group, chosen, reading.most):
                texts, *ids = (batch.column(name).to_pylist() for name in chosen)
                yield Rows(texts, ids[0] if ids else None, file.path, range(row, row + len(texts)))
                row += len(texts)
            reading.advance(size * count // total)
        done += count


def _batches(table: Any, group: int, names: list[str], most: int) -> Iterator[Any]:
    """Of about `most` bytes. The stored size does not tell, since a repeated text is stored once."""
    for batch in table.iter_batches(FIRST_ROWS, [group], list(dict.fromkeys(names)), use_threads=False):
        yield batch
        rows = most * len(batch) // (batch.nbytes + 64 * len(batch) + 1)
        table.reader.set_batch_size(max(1, min(rows, 4 * len(batch))))
