"""The commands that work on sentences: embed and search."""

import sys
from pathlib import Path
from typing import Any

import numpy as np

from glovec import _native
from glovec._cli.options import (
    Options,
    Parser,
    Settings,
    add_command,
    add_settings,
    add_vectors,
    given_settings,
    read_vectors,
)
from glovec._errors import printable
from glovec._files import read_lines
from glovec._machine import resolve_threads
from glovec._sentences.reading import NAMES, Spool
from glovec._sentences.sif import SIF
from glovec._sentences.weights import WEIGHTINGS
from glovec._storage import write_array
from glovec._writing import atomic_write, check_writable

SETTINGS: Settings = {
    "weighting": (WEIGHTINGS, "how words are weighted"),
    "a": (float, "the a in SIF's a / (a + frequency)"),
    "components": (int, "common directions to remove"),
    "whiten": (bool, "give every direction the same variance"),
    "tokenizer": (NAMES, "how sentences are split"),
    "threads": (int, "by default, the cores that this process may use"),
}


def add_sif(parser: Parser) -> None:
    add_vectors(parser, reads_text=True)
    add_settings(parser, SETTINGS, SIF._defaults())


def add_commands(commands: Any) -> None:
    parser = add_command(commands, "embed", embed)
    add_sif(parser)
    parser.add_argument("sentences", type=Path, metavar="SENTENCES", help="a file with one on each line")
    parser.add_argument("-o", "--output", required=True, metavar="OUT.npy")
    parser.add_argument(
        "--save-model", metavar="FILE", help="also save the fitted SIF, to give as VECTORS later"
    )

    parser = add_command(commands, "search", search)
    add_sif(parser)
    parser.add_argument("sentences", type=Path, metavar="SENTENCES", help="a file with one on each line")
    parser.add_argument("queries", nargs="+", metavar="QUERY", help="in quotes")
    parser.add_argument("-n", "--topn", type=int, default=10, help="how many to show (default: 10)")


def read_sif(options: Options) -> SIF:
    """A saved SIF, fitted, or a new one on word vectors."""
    settings = given_settings(options, SETTINGS) | {"encoding": options.encoding}
    if not _native.is_native_file(options.vectors) or _native.NativeFile(options.vectors).kind != "sif":
        return SIF(read_vectors(options, with_counts=False), counts=options.counts, **settings)
    sif = SIF.load(options.vectors, tokenizer=settings.pop("tokenizer", None))
    if options.counts or options.limit or set(settings) - {"threads", "encoding"}:
        raise ValueError(
            f"{options.vectors} is a fitted SIF, whose settings cannot be changed; give word vectors"
        )
    return sif.set_params(**settings)


def _note_rank(sif: SIF) -> None:
    if sif.frequency_source_ == "rank" and sif.weighting in ("sif", "usif"):
        print("glovec: the vectors have no counts, so frequencies are estimated from rank", file=sys.stderr)


def embed(options: Options) -> None:
    """write a vector for each line of a file, as .npy"""
    check_writable(options.output)
    if options.save_model:
        _native.check_path(options.save_model)
    options.sentences.stat()
    sif = read_sif(options)
    if sif.__sklearn_is_fitted__():
        spool = Spool(sif._read(sif._model.reader, options.sentences), options.sentences)
    else:
        spool = sif._fit_and_keep(options.sentences)
    _note_rank(sif)
    model, threads = sif._model, resolve_threads(sif.threads)
    with atomic_write(options.output) as file:
        header = {"descr": "<f4", "fortran_order": False, "shape": (spool.size, model.vectors.vector_size)}
        np.lib.format.write_array_header_1_0(file, header)
        for batch in spool:
            write_array(file, model.embed(batch, threads))
    if options.save_model:
        sif.save(options.save_model)


def search(options: Options) -> None:
    """list the lines of a file that are nearest in meaning to a query"""
    sentences = options.sentences
    sentences.stat()
    if not sentences.is_file():  # a pipe can be read only once
        sentences = list(read_lines(sentences, options.encoding))
    sif = read_sif(options)
    if not sif.__sklearn_is_fitted__():
        sif.fit(sentences)
    for query in options.queries:
        if not sif.explain(query):
            raise ValueError(f"no word of the query {query!r} has a vector; check it, and --tokenizer")
    _note_rank(sif)
    for query, matches in zip(
        options.queries, sif.search(options.queries, sentences, options.topn), strict=True
    ):
        if len(options.queries) > 1:
            print(f"# {printable(query)}")
        for match in matches:
            print(f"{match.score:.4f}\t{match.row + 1}\t{printable(match.sentence)}")
