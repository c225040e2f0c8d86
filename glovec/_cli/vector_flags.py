"""The flags of a vector file that is read or written."""

import os
from pathlib import Path
from typing import Any

from glovec._cli import file_kinds
from glovec._cli.guard import Input, Output
from glovec._cli.options import Options, Parser, note, paths_in
from glovec._vectors.formats import FORMATS, READ_FORMATS, check_output
from glovec._vectors.loading import load_vectors
from glovec._vectors.precision import DTYPES
from glovec._vectors.word_vectors import WordVectors

VECTORS_ROLE = "the file of vectors"


def add_vectors_input(parser: Parser, *flags: str, role: str, **keywords: Any) -> None:
    """Like `parser.add_input`, for an argument that takes whatever `load_vectors` does."""
    name = parser.add_argument(*flags, **keywords).dest

    def files(options: Options) -> list[Input]:
        return [Input(path, role) for source in paths_in(options, name) for path in _files_of(source)]

    parser.add_files(files)


def _files_of(source: str) -> list[str]:
    from glovec._pretrained.catalogue import names_download, refuse_unknown_name
    from glovec._pretrained.folders import files_in_folder

    if names_download(source):
        return []
    if os.path.isdir(source):
        return [str(path) for path in files_in_folder(Path(source))]
    if not {"*", "?"} & set(source):  # on Windows, these are yet to be expanded
        refuse_unknown_name(source)
    return [source]


def add_vectors(parser: Parser, *, reads_text: bool = False) -> None:
    """Where a command `reads_text` too, --errors is among that text's flags."""
    add_vectors_input(
        parser,
        "vectors",
        role=VECTORS_ROLE,
        metavar="VECTORS",
        help="a vector file, a static model's folder, or a name that glovec download lists",
    )
    group = parser.add_argument_group("reading VECTORS")
    group.add_argument("--input-format", choices=READ_FORMATS, help="instead of telling it from the content")
    group.add_argument("--limit", type=int, help="read only this many rows")
    group.add_argument("--member", help="the file to read in a zip or tar archive")
    group.add_argument("--counts", metavar="VOCAB", help="a vocab.txt with the words' counts")
    parser.add_files(
        lambda options: [Input(path, "the file of counts") for path in paths_in(options, "counts")]
    )
    group.add_argument("--phrases", action="store_true", help="take words such as new_york for phrases")
    group.add_argument(
        "--vectors-encoding", default="utf-8-sig", metavar="ENCODING", help="of its words (default: UTF-8)"
    )
    if not reads_text:
        group.add_argument("--errors", default="strict", help="'replace' loads words that cannot be decoded")


def vectors_from_flags(options: Options, *, with_counts: bool = True, mmap: bool = True) -> WordVectors:
    return load_vectors(
        options.vectors,
        format=options.input_format,
        limit=options.limit,
        member=options.member,
        counts=options.counts if with_counts else None,
        encoding=options.vectors_encoding,
        errors=options.errors,
        phrases=options.phrases,
        mmap=mmap,
    )


def add_format(parser: Parser) -> None:
    parser.add_argument("--format", choices=FORMATS, help="of the output; by default, as its suffix says")
    parser.add_argument("--digits", type=int, help="significant digits in text; by default, exact")
    parser.add_argument(
        "--dtype",
        choices=DTYPES,
        default="float32",
        help="float16 halves a .safetensors file, and int8 quarters it (default: float32)",
    )


def vectors_output(path: str, source: str | None, source_role: str) -> Output:
    """New vectors may take the place of the file that they are made from."""
    output = Output(path, "where the vectors go", file_kinds.VECTORS)
    if source and os.path.isfile(path) and os.path.exists(source) and os.path.samefile(path, source):
        from glovec._vectors.formats.readers import holds_vectors_alone

        if holds_vectors_alone(path):
            return output._replace(updates=source_role)
    return output


def output_format(options: Options) -> str:
    """Fails as the writing would."""
    format, _ = check_output(options.output, options.format, options.digits, options.dtype)
    return format


def save_vectors(vectors: WordVectors, options: Options, format: str) -> None:
    vectors.save(options.output, format, digits=options.digits, dtype=options.dtype)
    if vectors.has_subwords and format != "native":
        note("only .safetensors keeps the subwords, so this file cannot answer for unknown words")
