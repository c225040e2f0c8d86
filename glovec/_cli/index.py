"""The commands that work on an index: index and query."""

import io
import itertools
import json
import os
import sys
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np

from glovec._cli import file_kinds
from glovec._cli.options import Options, Parser, UsageError, add_command, note
from glovec._cli.streams import flush_output, tell
from glovec._cli.text_flags import add_text_flags, add_texts, read_texts
from glovec._cli.vector_flags import add_vectors_input
from glovec._errors import bad_file, printable, shorten
from glovec._io import native
from glovec._io.limits import MAX_QUERY_CHARACTERS
from glovec._io.signatures import format_name
from glovec._io.tables import read_table
from glovec._runtime.resources import Resources
from glovec._search.encoders import Encoder, Learns
from glovec._search.explanations import Explanation
from glovec._search.ids import keys_of
from glovec._search.index import Index, snapshot_of
from glovec._search.inputs import NewDocuments, as_text
from glovec._search.learning import opened
from glovec._search.queries import QueryParser
from glovec._search.snapshot import Snapshot
from glovec._search.updating import plan_update
from glovec._sentences.encoders import load_encoder
from glovec._sentences.match import Match
from glovec._sentences.sif import SIF
from glovec._text.documents import Reader, named_reader
from glovec._types import Array

QUERIES_BETWEEN_FLUSHES = 256


def add_commands(commands: Any) -> None:
    parser = add_command(commands, "index", index, prints=False, saves=True)
    where = "files or folders (- for standard input)"
    add_texts(parser, "documents", role="the documents", nargs="+", metavar="DOCUMENTS", help=where)
    parser.add_output(
        "-o", "--output", role="where the index goes", kind=file_kinds.INDEX, required=True, metavar="INDEX"
    )
    add_vectors_input(
        parser,
        "--vectors",
        role="the file of vectors",
        metavar="VECTORS",
        help="to use instead of training: word vectors, a saved SIF, or a name that glovec download lists",
    )
    _add_encoder(parser, "to use instead of training")
    parser.add_argument(
        "--update",
        action="store_true",
        help="if INDEX exists, add the new DOCUMENTS to it, and replace by id those that have changed",
    )
    parser.add_argument(
        "--prune", action="store_true", help="with --update, also remove the documents that DOCUMENTS lack"
    )
    parser.add_output(
        "--checkpoint",
        role="the checkpoint",
        kind=None,
        metavar="FILE",
        help="keep the embeddings of --encoder here as they come, and reuse them",
    )
    parser.add_argument("--seed", type=int, default=0, help="for training (default: 0)")
    parser.add_argument("--threads", type=int, help="by default, the cores that this process may use")
    parser.add_argument("--memory", help="a budget for training, such as 4GB")
    parser.add_argument("--temp-dir", help="where work past that budget goes")
    add_text_flags(parser, ids=True)

    parser = add_command(commands, "query", query)
    parser.add_input("index", role="the index", metavar="INDEX", help="a file that glovec index wrote")
    parser.add_argument("--json", action="store_true", help="print a line of JSON for each query")
    # With nargs="*", a flag between INDEX and the first QUERY would be an error before Python 3.13.
    parser.add_argument("typed", nargs="+", default=[], metavar="QUERY", help="in quotes").required = False
    add_texts(
        parser,
        "--queries",
        role="the queries",
        metavar="FILE",
        help="one on each line (- for standard input)",
    )
    parser.add_argument("-n", "--topn", type=int, default=10, help="how many to show (default: 10)")
    parser.add_input(
        "--among",
        role="the file of ids",
        metavar="FILE",
        help="the ids that may match, one on each line or in one column of a table",
    )
    parser.add_argument(
        "--min-confidence",
        type=float,
        default=0,
        metavar="X",
        help="leave out matches below this, such as 0.3",
    )
    parser.add_argument("--no-typos", action="store_true", help="take each word as it is typed")
    parser.add_argument("--explain", action="store_true", help="show each match's confidence, and its terms")
    _add_encoder(parser, "if the index was built with one")
    add_text_flags(parser)


def _add_encoder(parser: Parser, text: str) -> None:
    parser.add_argument(
        "--encoder", metavar="NAME", help=f"a model of sentence-transformers, or its folder, {text}"
    )


def index(options: Options) -> None:
    """make a file in which documents can be searched"""
    if options.vectors and options.encoder:
        raise UsageError("give --vectors or --encoder, not both; see glovec index --help")
    if options.prune and not options.update:
        raise UsageError("--prune goes with --update; see glovec index --help")
    native.check_path(options.output)
    documents = read_texts(options, options.documents)
    model = options.encoder and load_encoder(options.encoder)
    if options.update and os.path.exists(options.output):
        _update(options, documents, model)
        return
    names = ("seed", "threads", "memory", "temp_dir", "checkpoint")
    settings = {name: getattr(options, name) for name in names}
    built = Index.build(documents, options.vectors or model, **settings)
    built.save(options.output)
    tell(f"wrote an index of {len(built):,} documents to {printable(options.output)}")


def _update(options: Options, documents: Reader, model: Any) -> None:
    # Unmapped, all of it is checked, so that damage does not get a fresh checksum.
    snapshot = Snapshot.load(options.output, mmap=False, model=model)
    snapshot.check_model(options.output, model)
    if options.vectors:
        _check_same_vectors(options, snapshot.encoder)
    resources = Resources.resolve(options.threads, options.memory, options.temp_dir, progress=None)
    source = NewDocuments.read(documents, None, resources)
    update = plan_update(snapshot.collection, source, by_place=not options.id_column, prune=options.prune)
    snapshot = snapshot.without(update.is_removed, resources.threads)
    snapshot.plus(update.new, resources, options.checkpoint).save(options.output)
    tell(f"updated {printable(options.output)}: {update.summary}")


def _check_same_vectors(options: Options, encoder: Encoder) -> None:
    """An update keeps the index's model, so other vectors would be ignored."""
    remedy = "leave out --vectors, or leave out --update"
    if encoder.learns == Learns.VECTORS:
        raise ValueError(f"{options.output} trains its own vectors; {remedy}")
    given = opened(options.vectors, options.temp_dir)
    vectors = given.vectors_ if isinstance(given, SIF) else given
    if not np.array_equal(vectors.vectors, encoder.model.vectors_.vectors):
        raise ValueError(f"{options.output} was built with other vectors than {options.vectors}; {remedy}")


def _is_pipe_of_lines(options: Options) -> bool:
    stream: Any = sys.stdin.buffer
    is_by_line = not options.column and options.unit in ("auto", "line")
    return is_by_line and not stream.seekable() and not format_name(stream.peek(8))


def _lines_as_they_come(options: Options) -> Iterator[str]:
    """The reader of documents would wait for a whole block of standard input."""
    stream = io.TextIOWrapper(sys.stdin.buffer, options.encoding, options.errors)
    try:
        while line := stream.readline(MAX_QUERY_CHARACTERS + 1):
            yield line.removesuffix("\n")
    except UnicodeError as error:
        raise bad_file(
            "standard input", f"cannot be decoded ({error}); name its encoding with --encoding"
        ) from None
    finally:
        stream.detach()


def _groups_of_queries(options: Options) -> Iterator[list[str]]:
    """Blank lines are no queries."""
    yield options.typed
    if not options.queries:
        return
    documents = read_texts(options, options.queries)
    if options.queries == "-" and _is_pipe_of_lines(options):
        yield from ([line] for line in _lines_as_they_come(options) if line.strip())
    else:
        for group in documents.groups(QUERIES_BETWEEN_FLUSHES):
            yield list(filter(str.strip, map(as_text, group)))


def _ids_in(path: str, searched: Index) -> list[str]:
    """The file's lines, unless none is an id of the index. Then the one column of a table that has ids."""
    collection = snapshot_of(searched).collection

    def are_held(ids: list[str]) -> Array:
        return collection.holds_ids(keys_of(ids))

    lines = [as_text(line) for line in named_reader([path], unit="line")]
    ids = _filled(lines)
    if ids and not are_held(ids).any():
        rows = (cells for _, cells in read_table((line + "\n" for line in lines), path).rows)
        columns = map(_filled, itertools.zip_longest(*rows, fillvalue=""))
        with_ids = [column for column in columns if column and are_held(column).any()]
        if len(with_ids) > 1:
            raise bad_file(path, f"has ids of the index in {len(with_ids)} columns; keep only one column")
        ids = with_ids[0] if with_ids else ids
    absent = list(itertools.compress(ids, ~are_held(ids))) if ids else []
    if absent:
        first = shorten(absent[0])
        note(f"the index lacks {len(absent):,} of the {len(ids):,} ids of --among, such as {first}")
    return ids


def _filled(cells: Iterable[str]) -> list[str]:
    return [cell.strip() for cell in cells if cell.strip()]


def print_scored(score: float, *cells: object) -> None:
    print(f"{score:.4f}", *(printable(str(cell)) for cell in cells), sep="\t")


def query(options: Options) -> None:
    """list the documents of an index that best match each query"""
    if not options.typed and not options.queries:
        raise UsageError("give a QUERY, or a file of them with --queries; see glovec query --help")
    searched = Index.load(options.index, model=options.encoder and load_encoder(options.encoder))
    among, typos = options.among and _ids_in(options.among, searched), not options.no_typos
    for group in _groups_of_queries(options):
        found = searched.search(
            group, options.topn, among=among, min_confidence=options.min_confidence, typos=typos
        )
        for text, matches in zip(group, found, strict=True):
            reasons = [searched.explain(text, match.row, typos=typos) for match in matches if options.explain]
            respelt = _respellings(searched, text) if typos else {}
            if options.json:
                _print_json(text, respelt, matches, reasons)
            else:
                if options.queries or len(options.typed) > 1:
                    print(f"# {printable(text)}")
                _print_text(text, respelt, matches, reasons)
        flush_output()


def _respellings(searched: Index, text: str) -> dict[str, str]:
    """What `Index.explain` gives as "respelt", without the cost of a search."""
    snapshot = snapshot_of(searched)
    return QueryParser(snapshot.collection, snapshot.encoder.knows, typos=True).parse(text).respelt


def _print_json(text: str, respelt: dict[str, str], matches: list[Match], reasons: list[Explanation]) -> None:
    records = [match.to_dict() for match in matches]
    for record, reason in zip(records, reasons, strict=False):
        record.update(matched=reason["matched"], unmatched=reason["unmatched"])
    print(json.dumps({"query": text, "matches": records} | ({"respelt": respelt} if respelt else {})))


def _print_text(text: str, respelt: dict[str, str], matches: list[Match], reasons: list[Explanation]) -> None:
    for typed, meant in respelt.items():
        note(f"took {shorten(typed)} for {shorten(meant)}; --no-typos searches for it as typed")
    for match, reason in itertools.zip_longest(matches, reasons):
        print_scored(match.score, match.id, match.sentence)
        if reason:
            words = [f"{word}={'|'.join(terms)}" for word, terms in reason["matched"].items()]
            words += [f"no {word}" for word in reason["unmatched"]]
            print(f"\tconfidence {match.confidence:.2f}: {printable(', '.join(words))}")
    if not matches:
        note(f"nothing matches {shorten(text)}")
