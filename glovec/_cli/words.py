"""The commands that work on word vectors: similar, convert and plot."""

import os
from typing import Any

from glovec._cli import file_kinds
from glovec._cli.guard import FileKind, Files, Output
from glovec._cli.options import Options, add_command, note, output_path
from glovec._cli.vector_flags import (
    VECTORS_ROLE,
    add_format,
    add_vectors,
    output_format,
    save_vectors,
    vectors_from_flags,
    vectors_output,
)
from glovec._errors import printable
from glovec._plots.pictures import plot_words
from glovec._plots.projector import PROJECTOR_FILES, export_projector
from glovec._vectors.word_vectors import row_of


def add_commands(commands: Any) -> None:
    parser = add_command(commands, "similar", similar)
    add_vectors(parser)
    parser.add_argument(
        "words", nargs="+", metavar="WORD", help="their vectors are added; put a phrase in quotes"
    )
    parser.add_argument(
        "--minus", action="append", default=[], metavar="WORD", help="subtract this word; may be repeated"
    )
    parser.add_argument("-n", "--topn", type=int, default=10, help="how many to show (default: 10)")
    parser.add_argument("--restrict-vocab", type=int, metavar="N", help="search only the first N words")

    parser = add_command(commands, "convert", convert, prints=False, saves=True)
    add_vectors(parser)
    parser.add_argument(
        "output",
        type=output_path,
        metavar="OUT",
        help=".txt, .vec, .bin or .safetensors (- for standard output)",
    )
    parser.add_files(_converted_files)
    add_format(parser)
    parser.add_argument(
        "--subwords", action="store_true", help="learn from spelling, so as to answer for unknown words too"
    )
    parser.add_argument(
        "--projector", action="store_true", help="OUT is a folder for the Embedding Projector's TSV files"
    )

    parser = add_command(commands, "plot", plot, prints=False, saves=True)
    add_vectors(parser)
    parser.add_argument("words", nargs="+", metavar="WORD")
    parser.add_output(
        "-o",
        "--output",
        role="where the picture goes",
        kind=file_kinds.PICTURE,
        required=True,
        metavar="OUT",
        help=".png, .svg or .pdf",
    )
    parser.add_argument("-n", "--topn", type=int, default=8, help="neighbours of each word (default: 8)")


def similar(options: Options) -> None:
    """list the words nearest to a word, or to a sum of words"""
    vectors = vectors_from_flags(options)
    found = vectors.most_similar(
        options.words, options.minus, options.topn, restrict_vocab=options.restrict_vocab
    )
    spelt = [word for word in options.words + options.minus if row_of(vectors, word) is None]
    if spelt:
        note(f"not in the vocabulary, so built from spelling: {', '.join(spelt)}")
    for word, cosine in found:
        print(f"{printable(word)}\t{cosine:.4f}")


def _converted_files(options: Options) -> Files:
    if options.projector:
        numbers, names = (os.path.join(options.output, name) for name in PROJECTOR_FILES)
        role = "one of the Projector's files"
        # Any text could be a list of names, so only the numbers beside it tell.
        names_kind = FileKind("the Projector's list of words", lambda _: file_kinds.EMBEDDINGS.test(numbers))
        return [
            Output(numbers, role, file_kinds.EMBEDDINGS, makes_folder=True),
            Output(names, role, names_kind, makes_folder=True),
        ]
    return [vectors_output(options.output, options.vectors, VECTORS_ROLE)]


def convert(options: Options) -> None:
    """write a vector file in another format"""
    format = None if options.projector else output_format(options)
    vectors = vectors_from_flags(options, mmap=False)  # so that damage is found, and gets no fresh checksum
    if options.subwords and not vectors.has_subwords:
        vectors = vectors.with_subwords()
    if format is None:
        export_projector(vectors, options.output)
    else:
        save_vectors(vectors, options, format)


def plot(options: Options) -> None:
    """draw words and their neighbours in two dimensions"""
    plot_words(vectors_from_flags(options), options.words, options.output, topn=options.topn)
