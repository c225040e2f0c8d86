"""The commands that work on sentences: embed and search."""

import os
from collections.abc import Iterator
from typing import Any

import numpy as np

from glovec._cli import file_kinds
from glovec._cli.guard import Files, Output
from glovec._cli.options import (
    Options,
    Parser,
    Settings,
    add_command,
    add_settings,
    given_settings,
    note,
    or_auto,
    output_path,
)
from glovec._cli.row_files import check_rows_path, write_rows
from glovec._cli.streams import tell
from glovec._cli.text_flags import add_text_flags, add_texts, read_texts
from glovec._cli.vector_flags import VECTORS_ROLE, add_vectors, vectors_from_flags
from glovec._errors import printable, shorten
from glovec._estimator import defaults_of
from glovec._io import native
from glovec._runtime.machine import resolve_threads
from glovec._sentences.batches import Batch
from glovec._sentences.embedding import LOW_COVERAGE
from glovec._sentences.fitted import FittedModel
from glovec._sentences.sif import SIF, model_of, spooled
from glovec._sentences.weights import WEIGHTINGS
from glovec._sentences.word_finder import NAMES
from glovec._types import Array
from glovec._vectors.precision import DTYPES

SETTINGS: Settings = {
    "weighting": (WEIGHTINGS, "how words are weighted"),
    "a": (or_auto(float), "the a in SIF's a / (a + frequency); the paper has 0.001"),
    "components": (or_auto(int), "common directions to remove; auto is 1, or 0 for under 20 sentences"),
    "whiten": (bool, "give every direction the same variance"),
    "tokenizer": (NAMES, "how sentences are split"),
    "threads": (int, "by default, the cores that this process may use"),
}


def add_sif(parser: Parser) -> None:
    add_vectors(parser, reads_text=True)
    add_settings(parser, SETTINGS, defaults_of(SIF))


def _add_inputs(parser: Parser, *, ids: bool) -> None:
    add_sif(parser)
    add_texts(
        parser,
        "sentences",
        role="the file of sentences",
        metavar="SENTENCES",
        help="a text file with one on each line, a table or a folder (- for standard input)",
    )
    add_text_flags(parser, ids=ids)


def add_commands(commands: Any) -> None:
    parser = add_command(commands, "embed", embed, prints=False, saves=True)
    _add_inputs(parser, ids=False)
    parser.add_output(
        "-o",
        "--output",
        role="where the sentences' vectors go",
        kind=file_kinds.EMBEDDINGS,
        required=True,
        metavar="OUT",
        help=".npy, or .csv, .tsv or .txt for numbers as text (- for .npy on standard output)",
    )
    parser.add_argument(
        "--save-model",
        type=output_path,
        metavar="FILE",
        help="also save the fitted SIF, to give as VECTORS later",
    )
    parser.add_argument("--dtype", choices=DTYPES, default="float32", help="of the vectors in --save-model")
    parser.add_files(_model_file)

    parser = add_command(commands, "search", search)
    _add_inputs(parser, ids=True)
    parser.add_argument("queries", nargs="+", metavar="QUERY", help="in quotes")
    parser.add_argument("-n", "--topn", type=int, default=10, help="how many to show (default: 10)")


def _is_saved_sif(name: str) -> bool:
    return os.path.isfile(name) and native.kind_of(name) == "sif"


def _model_file(options: Options) -> Files:
    if options.save_model:
        is_model = _is_saved_sif(options.vectors)
        yield Output(
            options.save_model, "where the model goes", file_kinds.MODEL, VECTORS_ROLE if is_model else None
        )


def sif_from_flags(options: Options) -> SIF:
    """A saved SIF, fitted, or a new one on word vectors."""
    settings = given_settings(options, SETTINGS) | {"encoding": options.encoding}
    mmap = not getattr(options, "save_model", None)  # damage must not be saved under fresh checksums
    if not _is_saved_sif(options.vectors):
        vectors = vectors_from_flags(options, with_counts=False, mmap=mmap)
        return SIF(vectors, counts=options.counts, **settings)
    sif = SIF.load(options.vectors, tokenizer=settings.pop("tokenizer", None), mmap=mmap)
    if options.counts or options.limit or options.phrases or set(settings) - {"threads", "encoding"}:
        raise ValueError(
            f"{options.vectors} is a fitted SIF, whose settings cannot be changed; give word vectors"
        )
    return sif.set_params(**settings)


def _note_rank(sif: SIF) -> None:
    model = model_of(sif)
    if not isinstance(model, FittedModel) or model.frequency_source != "rank":
        return
    if model.a is not None or model.settings.weighting == "usif":
        note("the vectors have no counts, so frequencies are estimated from rank")


class _Coverage:
    """Sums up `SIF.coverage` over the batches, and puts it into a line for the user."""

    def __init__(self) -> None:
        self.texts = self.tokens = self.known = self.foreign_texts = self.first_foreign = 0

    def add(self, batch: Batch) -> None:
        foreign = np.flatnonzero((batch.known_shares < LOW_COVERAGE) & (batch.unknown > 0))
        if len(foreign) and not self.foreign_texts:
            self.first_foreign = self.texts + int(foreign[0]) + 1
        self.foreign_texts += len(foreign)
        self.texts += batch.size
        self.tokens += batch.tokens
        self.known += int(batch.known.sum())

    def __str__(self) -> str:
        line = f"coverage: {self.known / self.tokens:.1%} of the tokens are in the vocabulary"
        if not self.foreign_texts:
            return line
        return (
            f"{line}, but under half in {self.foreign_texts:,} of the {self.texts:,} texts, "
            f"starting with text {self.first_foreign:,}"
        )


def embed(options: Options) -> None:
    """write a vector for each line of a file, or row of a table"""
    check_rows_path(options.output)
    if options.save_model:
        native.check_path(options.save_model)
    elif options.dtype != "float32":
        raise ValueError("--dtype is for --save-model; the embeddings are always float32")
    sentences = read_texts(options, options.sentences)
    sif = sif_from_flags(options)
    spool = spooled(sif, sentences)
    _note_rank(sif)
    model, threads, coverage = model_of(sif), resolve_threads(sif.threads), _Coverage()

    def embeddings() -> Iterator[Array]:
        for batch in spool:
            coverage.add(batch)
            yield model.embed(batch, threads)

    dim = model.vectors.vector_size
    write_rows(options.output, (spool.size, dim), embeddings())
    if options.save_model:
        sif.save(options.save_model, dtype=options.dtype)
    tell(f"wrote {spool.size:,} vectors of {dim} numbers to {options.output}")
    if coverage.tokens:
        tell(str(coverage))


def search(options: Options) -> None:
    """list the lines of a file that are nearest in meaning to a query"""
    for query in options.queries:
        if os.path.isfile(query) and not query.endswith(" "):  # which Windows disregards in a name
            raise ValueError(
                f"the query {shorten(query)} is a file, but SENTENCES is one name; to search several files, "
                "give their folder and --pattern, and to search for that name, put a space after it"
            )
    reader = read_texts(options, options.sentences)
    kept = None if reader.is_repeatable else list(reader.items())  # a pipe can be read only once
    sentences = reader if kept is None else [sentence for _, sentence in kept]
    sif = sif_from_flags(options)
    if not sif.__sklearn_is_fitted__():
        sif.fit(sentences)
    for query in options.queries:
        if not sif.explain(query):
            raise ValueError(f"no word of the query {query!r} has a vector; check it, and --tokenizer")
        unknown = [token for token in query.split() if not sif.explain(token)]
        if unknown:
            note(f"left out of the query, for want of a vector: {' '.join(unknown)}")
    _note_rank(sif)
    found = sif.search(options.queries, sentences, options.topn)
    names = {match.row: match.row + 1 for matches in found for match in matches}
    if options.id_column is not None or os.path.isdir(options.sentences):
        names = {row: name for row, (name, _) in enumerate(kept or reader.items()) if row in names}
    for query, matches in zip(options.queries, found, strict=True):
        if len(options.queries) > 1:
            print(f"# {printable(query)}")
        for match in matches:
            text = match.sentence if isinstance(match.sentence, str) else " ".join(match.sentence)
            print(f"{match.score:.4f}\t{printable(str(names[match.row]))}\t{printable(text)}")
