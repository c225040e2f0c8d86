"""The duplicates command."""

import json
from typing import Any

from glovec._cli.index import add_index, print_row
from glovec._cli.options import Options, add_command
from glovec._errors import printable
from glovec._search.duplicates import THRESHOLD
from glovec._search.index import Index, open_without_model


def add_commands(commands: Any) -> None:
    parser = add_command(commands, "duplicates", duplicates)
    add_index(parser, "pair or group")
    parser.add_argument(
        "--threshold", type=float, default=THRESHOLD, help=f"the least score, up to 1 (default: {THRESHOLD})"
    )
    parser.add_argument("--groups", action="store_true", help="list groups, with the one to keep first")


def duplicates(options: Options) -> None:
    """list the documents of an index that are the same or nearly so"""
    (_print_groups if options.groups else _print_pairs)(open_without_model(options.index), options)


def _print_pairs(index: Index, options: Options) -> None:
    for first, second, score in index.duplicates(options.threshold):
        ids, texts = zip(index.document(first), index.document(second), strict=True)
        if options.json:
            print(json.dumps({"rows": [first, second], "score": score, "ids": ids, "sentences": texts}))
        else:
            print_row(score, *ids, *texts)


def _print_groups(index: Index, options: Options) -> None:
    for number, rows in enumerate(index.duplicate_groups(options.threshold), 1):
        ids, texts = zip(*map(index.document, rows), strict=True)
        if options.json:
            print(json.dumps({"rows": rows, "ids": ids, "sentences": texts}))
            continue
        for row, id_, text in zip(rows, ids, texts, strict=True):
            print(
                number, "keep" if row == rows[0] else "copy", printable(str(id_)), printable(text), sep="\t"
            )
