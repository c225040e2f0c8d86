"""The flags of a vector file that is read or written."""

from glovec._cli.guard import Input
from glovec._cli.options import Options, Parser, paths_in
from glovec._vectors.formats import FORMATS
from glovec._vectors.loading import load_vectors
from glovec._vectors.word_vectors import WordVectors

VECTORS_ROLE = "the file of vectors"


def add_vectors(parser: Parser, *, reads_text: bool = False) -> None:
    """Where a command `reads_text` too, --encoding is that text's."""
    parser.add_input("vectors", role=VECTORS_ROLE, metavar="VECTORS", help="a vector file of any format")
    group = parser.add_argument_group("reading VECTORS")
    group.add_argument("--input-format", choices=FORMATS, help="instead of telling it from the content")
    group.add_argument("--limit", type=int, help="read only this many rows")
    group.add_argument("--member", help="the file to read in a .zip")
    group.add_argument("--counts", metavar="VOCAB", help="a vocab.txt with the words' counts")
    parser.add_files(
        lambda options: [Input(path, "the file of counts") for path in paths_in(options, "counts")]
    )
    group.add_argument("--errors", default="strict", help="'replace' loads words that cannot be decoded")
    names = ["--vectors-encoding"] + ([] if reads_text else ["--encoding"])
    group.add_argument(*names, default="utf-8-sig", metavar="ENCODING", help="of its words (default: UTF-8)")
    if reads_text:
        parser.add_argument("--encoding", default="utf-8-sig", help="of the other files (default: UTF-8)")


def read_vectors(options: Options, *, with_counts: bool = True) -> WordVectors:
    return load_vectors(
        options.vectors,
        format=options.input_format,
        limit=options.limit,
        member=options.member,
        counts=options.counts if with_counts else None,
        encoding=options.vectors_encoding,
        errors=options.errors,
    )


def add_format(parser: Parser) -> None:
    parser.add_argument("--format", choices=FORMATS, help="of the output; by default, as its suffix says")
    parser.add_argument("--digits", type=int, help="significant digits in text; by default, exact")
