"""shuffle. glovec's own glove does not need it, but Stanford's does."""

import sys
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np

from glovec._cli.options import Options
from glovec._cli.stanford import flags
from glovec._cli.stanford.flags import whole
from glovec._matrix.records import read_records
from glovec._matrix.tiles import RECORD
from glovec._runtime.storage import Shelf, write_array
from glovec._types import Array

MAX_PIECE = 1 << 21  # records; shuffling is several times faster within the cache
OPAQUE = np.dtype("c16")  # NumPy moves a plain type faster than a structure


def add_commands(commands: Any) -> None:
    flags.add_program(
        commands,
        "shuffle",
        shuffle,
        {
            "memory": (float, 2.0, "the budget in GiB"),
            "array-size": (whole, None, "the budget in records, instead"),
            "temp-file": (str, "temp_shuffle", "temporary files go in its folder"),
            "seed": (whole, 0, "0 takes one from the clock"),
        },
        filters="the file of records",
    )


def shuffle(options: Options) -> None:
    """Stanford's shuffle: records on standard input, in random order on standard output"""
    output, generator = flags.binary_output(), np.random.default_rng(flags.seed(options))
    budget = flags.memory(options) if options.array_size is None else options.array_size * RECORD.itemsize
    piece = max(1024, min(MAX_PIECE, budget // 8 // RECORD.itemsize))
    shelf = Shelf(budget / 2, flags.folder_of(options.temp_file))
    total = 0
    for records in shuffled(read_records(sys.stdin.buffer, "standard input", piece), shelf, generator):
        write_array(output, records)
        total += len(records)
    flags.report(options, f"Shuffled {total} records.")


def shuffled(chunks: Iterable[Array], shelf: Shelf, generator: np.random.Generator) -> Iterator[Array]:
    """Every order is equally likely: it is as if each record drew the piece that it comes out in."""

    def mixed(records: Array) -> Array:
        return records.take(generator.permutation(len(records)))

    stored = [shelf.put(mixed(chunk.view(OPAQUE)), borrowed=True) for chunk in chunks]
    starts = np.zeros(len(stored), np.int64)
    sizes = np.array([len(chunk) for chunk in stored])
    for pieces_left in range(len(stored), 0, -1):
        stops = starts + generator.binomial(sizes - starts, 1 / pieces_left)
        yield mixed(
            np.concatenate([chunk.part(starts[i], stops[i]).read().copy() for i, chunk in enumerate(stored)])
        )
        starts = stops
