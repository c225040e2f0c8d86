"""The duplicates command."""

import json
import os
from collections.abc import Callable, Iterable
from typing import Any

from glovec._cli.index import print_scored
from glovec._cli.options import Options, UsageError, add_command
from glovec._cli.text_flags import add_text_flags, add_texts, read_texts
from glovec._errors import printable
from glovec._io import native
from glovec._runtime.resources import Resources
from glovec._search.duplicates import THRESHOLD, groups_in, pairs_in
from glovec._search.ids import Id, completed
from glovec._search.inputs import NewDocuments
from glovec._search.snapshot import Snapshot
from glovec._search.strings import Strings

DocumentAt = Callable[[int], tuple[Id, str]]  # the id and the text at a position


def add_commands(commands: Any) -> None:
    parser = add_command(commands, "duplicates", duplicates)
    where = "files or folders (- for standard input), or a file that glovec index wrote"
    add_texts(parser, "documents", role="the documents", nargs="+", metavar="DOCUMENTS", help=where)
    parser.add_argument("--json", action="store_true", help="print a line of JSON for each group or pair")
    parser.add_argument(
        "--threshold",
        type=float,
        default=THRESHOLD,
        help=f"the least score, up to 1; 0.85 lets short texts differ in a word (default: {THRESHOLD})",
    )
    parser.add_argument("--groups", action="store_true", help="list groups for an index too, and not pairs")
    add_text_flags(parser, ids=True)


def duplicates(options: Options) -> None:
    """list the groups of documents that are copies of each other, with the one to keep first"""
    resources = Resources.resolve()
    is_index = any(os.path.isfile(name) and native.is_native_file(name) for name in options.documents)
    if is_index and len(options.documents) > 1:
        raise UsageError("give an index alone, without other DOCUMENTS; see glovec duplicates --help")
    batches, document_at = _of_index(options) if is_index else _of_files(options, resources)
    if is_index and not options.groups:
        _print_pairs(pairs_in(batches, options.threshold, resources.threads), document_at, options.json)
    else:
        _print_groups(groups_in(batches, options.threshold, resources.threads), document_at, options.json)


def _of_index(options: Options) -> tuple[Iterable[list[str]], DocumentAt]:
    collection = Snapshot.load(options.documents[0]).collection
    return collection.texts(), collection.document


def _of_files(options: Options, resources: Resources) -> tuple[Iterable[list[str]], DocumentAt]:
    documents = NewDocuments.read(read_texts(options, options.documents), None, resources)
    texts, (ids, _) = Strings.joined(documents.texts or [Strings.of([])]), completed(documents.ids, 0)
    return texts.groups(), lambda position: (ids[position], texts[position])


def _print_pairs(pairs: list[tuple[int, int, float]], document_at: DocumentAt, as_json: bool) -> None:
    for first, second, score in pairs:
        ids, texts = zip(document_at(first), document_at(second), strict=True)
        if as_json:
            print(json.dumps({"rows": [first, second], "score": score, "ids": ids, "sentences": texts}))
        else:
            print_scored(score, *ids, *texts)


def _print_groups(groups: list[list[int]], document_at: DocumentAt, as_json: bool) -> None:
    for number, rows in enumerate(groups, 1):
        ids, texts = zip(*map(document_at, rows), strict=True)
        if as_json:
            print(json.dumps({"rows": rows, "ids": ids, "sentences": texts}))
            continue
        for row, id_, text in zip(rows, ids, texts, strict=True):
            role = "keep" if row == rows[0] else "copy"
            print(number, role, printable(str(id_)), printable(text), sep="\t")
