"""The commands that work on an index: index, query and duplicates."""

import itertools
import json
from collections.abc import Iterator
from typing import Any

from glovec._cli.options import Options, Parser, UsageError, add_command, note
from glovec._cli.streams import tell
from glovec._cli.text_flags import add_text_flags, add_texts, read_texts
from glovec._errors import printable, shorten
from glovec._io import native
from glovec._search.duplicates import THRESHOLD
from glovec._search.index import Index
from glovec._search.reading import as_text
from glovec._sentences.sif import SIF

QUERIES_AT_ONCE = 256


def add_commands(commands: Any) -> None:
    parser = add_command(commands, "index", index, prints=False)
    where = "files or folders (- for standard input)"
    add_texts(parser, "documents", role="the documents", nargs="+", metavar="DOCUMENTS", help=where)
    parser.add_output("-o", "--output", role="where the index goes", required=True, metavar="INDEX")
    parser.add_input(
        "--vectors",
        role="the file of vectors",
        metavar="FILE",
        help="word vectors or a saved SIF, to use instead of training on the documents",
    )
    parser.add_argument("--seed", type=int, default=0, help="for training (default: 0)")
    parser.add_argument("--threads", type=int, help="by default, the cores that this process may use")
    parser.add_argument("--memory", help="a budget for training, such as 4GB")
    add_text_flags(parser, ids=True)

    parser = add_command(commands, "query", query)
    add_index(parser, "query")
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
    add_text_flags(parser)

    parser = add_command(commands, "duplicates", duplicates)
    add_index(parser, "pair")
    parser.add_argument(
        "--threshold", type=float, default=THRESHOLD, help=f"the least score, up to 1 (default: {THRESHOLD})"
    )


def add_index(parser: Parser, result: str) -> None:
    parser.add_input("index", role="the index", metavar="INDEX", help="a file that glovec index wrote")
    parser.add_argument("--json", action="store_true", help=f"print a line of JSON for each {result}")


def index(options: Options) -> None:
    """make a file in which documents can be searched"""
    native.check_path(options.output)
    documents, model = read_texts(options, options.documents), options.vectors
    if model and native.kind_of(model) == "sif":
        model = SIF.load(model)
    built = Index.build(documents, model, seed=options.seed, threads=options.threads, memory=options.memory)
    built.save(options.output)
    tell(f"wrote an index of {len(built):,} documents to {printable(options.output)}")


def _groups_of_queries(options: Options) -> Iterator[list[str]]:
    """Blank lines are no queries."""
    queries = iter(options.typed)
    if options.queries:
        queries = itertools.chain(
            queries, filter(str.strip, map(as_text, read_texts(options, options.queries)))
        )
    while group := list(itertools.islice(queries, QUERIES_AT_ONCE)):
        yield group


def print_row(score: float, *cells: object) -> None:
    print(f"{score:.4f}", *(printable(str(cell)) for cell in cells), sep="\t")


def query(options: Options) -> None:
    """list the documents of an index that best match each query"""
    if not options.typed and not options.queries:
        raise UsageError("give a QUERY, or a file of them with --queries; see glovec query --help")
    opened = Index.load(options.index)
    for group in _groups_of_queries(options):
        for text, matches in zip(group, opened.search(group, options.topn), strict=True):
            if options.json:
                print(json.dumps({"query": text, "matches": [m._asdict() | {"id": m.id} for m in matches]}))
                continue
            if options.queries or len(options.typed) > 1:
                print(f"# {printable(text)}")
            for match in matches:
                print_row(match.score, match.id, match.sentence)
            if not matches:
                note(f"nothing matches {shorten(text)}")


def duplicates(options: Options) -> None:
    """list the pairs of documents in an index that are the same or nearly so"""
    opened = Index.load(options.index)
    for *rows, score in opened.duplicates(options.threshold):
        ids, texts = zip(*map(opened.document, rows), strict=True)
        if options.json:
            print(json.dumps({"rows": rows, "score": score, "ids": ids, "sentences": texts}))
        else:
            print_row(score, *ids, *texts)
