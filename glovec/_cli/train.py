"""glovec train."""

import os
import time
from contextlib import nullcontext
from typing import Any

from glovec._cli import file_kinds
from glovec._cli.guard import Files, Output
from glovec._cli.options import (
    Options,
    Settings,
    add_command,
    add_settings,
    given_settings,
    note,
    or_auto,
    output_path,
)
from glovec._cli.streams import tell
from glovec._cli.text_flags import add_text_flags, add_texts, read_texts
from glovec._cli.vector_flags import (
    add_format,
    add_vectors_input,
    output_format,
    save_vectors,
    vectors_output,
)
from glovec._errors import import_extra
from glovec._estimator import defaults_of
from glovec._io import native
from glovec._matrix.cooccurrence import Cooccurrence
from glovec._text.tokenizers import NAMES, is_jieba
from glovec._train.checkpoint import counts_path
from glovec._train.glove import GloVe
from glovec._train.solvers import OBJECTIVES, SOLVERS
from glovec._vectors.formats import check_words
from glovec._vectors.loading import load_vectors

INIT_ROLE = "the file of vectors to fine-tune"
FEWEST_TOKENS = 100_000  # below it, two samples share one neighbour in ten (benchmarks/small_corpora.py)


SETTINGS: Settings = {
    "dim": (int, "numbers in a vector"),
    "objective": (tuple(OBJECTIVES), "'contrastive' also learns from pairs that never occur"),
    "subwords": (bool, "learn from spelling, so as to answer for unknown words too"),
    "phrases": (bool, "join terms such as new_york"),
    "phrase_threshold": (float, "up to 1; a higher one joins fewer. It implies --phrases"),
    "window": (int, "words on each side that count as context"),
    "symmetric": (bool, "count context on both sides; without it, only the words that follow"),
    "min_count": (or_auto(int), "drop words that occur less often; 'auto' follows the corpus's size"),
    "max_vocab": (int, "keep only this many words"),
    "epochs": (int, "passes over the counts"),
    "x_max": (float, "the count from which a cell has full weight"),
    "alpha": (float, "the power of the weights below it"),
    "solver": (tuple(SOLVERS), "'reference' is Stanford's step"),
    "learning_rate": (float, "by default, the solver's own"),
    "hold": (float, "with --init, how firmly words stay near their start"),
    "seed": (int, "one seed gives one result"),
    "tokenizer": (NAMES, "by default 'raw' for raw text in any script, and 'whitespace' for tokenised text"),
    "threads": (int, "by default, the cores that this process may use"),
    "memory": (str, "such as 4GB; by default, three quarters of what is available"),
    "temp_dir": (str, "where work past that budget goes"),
    "progress": (bool, "draw bars; by default, only on a terminal"),
}


def add_commands(commands: Any) -> None:
    parser = add_command(commands, "train", train, prints=False, saves=True)
    add_texts(
        parser,
        "corpus",
        role="the corpus",
        nargs="+",
        metavar="CORPUS",
        help="text files, tables or folders (- for standard input), or saved counts",
    )
    parser.add_argument(
        "-o",
        "--output",
        type=output_path,
        required=True,
        metavar="VECTORS",
        help=".txt, .vec, .bin or .safetensors (- for standard output)",
    )
    parser.add_files(lambda options: [vectors_output(options.output, options.init, INIT_ROLE)])
    presets = parser.add_mutually_exclusive_group()
    presets.add_argument(
        "--recommended",
        action="store_true",
        help="the best settings for raw text in any script: --objective contrastive --subwords "
        "--min-count auto --tokenizer auto. Other flags override them",
    )
    presets.add_argument(
        "--items",
        action="store_true",
        help="the best settings for histories or baskets of ids, one on each line: --objective contrastive "
        "--window 20 --no-symmetric --min-count 1 --tokenizer whitespace",
    )
    add_settings(parser, SETTINGS, defaults_of(GloVe))
    add_format(parser)
    add_text_flags(parser)
    parser.add_output(
        "--save-vocab",
        role="where the vocabulary goes",
        kind=file_kinds.VOCABULARY,
        metavar="VOCAB",
        help="also write the words' counts, as vocab.txt",
    )
    parser.add_argument("--checkpoint", metavar="FILE", help="save the run here, and carry on from here")
    parser.add_files(_checkpoint_files)
    add_vectors_input(
        parser,
        "--init",
        role=INIT_ROLE,
        metavar="VECTORS",
        help="fine-tune these vectors: a file, or a name that glovec download lists",
    )
    parser.add_argument("--scheduler", metavar="ADDRESS", help="run on the workers of this Dask scheduler")


def _checkpoint_files(options: Options) -> Files:
    if options.checkpoint:
        yield Output(options.checkpoint, "the checkpoint", None)
        if not _is_counts(options.corpus):
            yield Output(counts_path(options.checkpoint), "where the checkpoint keeps its counts", None)


def train(options: Options) -> None:
    """train word vectors on a corpus"""
    started = time.perf_counter()
    format = output_format(options)
    settings = given_settings(options, SETTINGS) | {"encoding": options.encoding}
    if "phrase_threshold" in settings:
        settings.setdefault("phrases", True)
    is_counts = _is_counts(options.corpus)
    corpus = Cooccurrence.load(options.corpus[0]) if is_counts else read_texts(options, options.corpus)
    init = options.init and load_vectors(options.init, mmap=False, temp_dir=settings.get("temp_dir"))
    if init:
        settings.setdefault("dim", init.vector_size)
        if format != "native":
            check_words(init.index_to_key, format)
    with _client(options.scheduler) as client:
        model = _new_model(options, settings)
        model.fit(corpus, checkpoint=options.checkpoint, init=init, client=client)
    save_vectors(model.vectors_, options, format)
    if options.save_vocab:
        model.vocabulary_.save(options.save_vocab)
    tell(
        f"wrote {len(model.vectors_):,} vectors of {model.dim} numbers to {options.output} "
        f"in {time.perf_counter() - started:.1f} s; last loss {model.loss_history_[-1]:.4g}"
    )
    if not init and not options.items:
        _note_if_small(model)
    if format != "native":
        _note_unrecorded(model)


def _new_model(options: Options, settings: dict[str, Any]) -> GloVe:
    if options.recommended:
        return GloVe.recommended(**settings)
    if options.items:
        return GloVe.for_items(**settings)
    return GloVe(**settings)


def _note_if_small(model: GloVe) -> None:
    counts = model.vocabulary_.counts
    if counts is not None and counts.sum() < FEWEST_TOKENS:
        note(
            f"the corpus is small: it has {counts.sum():,} tokens of the vocabulary, and with under "
            f"{FEWEST_TOKENS:,} a word's neighbours are largely chance; for better ones, add text, or "
            "fine-tune other vectors with --init"
        )


def _note_unrecorded(model: GloVe) -> None:
    flags = ["--phrases"] if model.phrases else []
    tokenizer = "jieba" if is_jieba(model.vocabulary_.tokenizer) else model.vocabulary_.tokenizer
    if tokenizer in ("jieba", "unicode"):
        flags.append(f"--tokenizer {tokenizer}")
    if flags:
        note(f"only .safetensors records how text is split, so give {' '.join(flags)} to embed and search")


def _is_counts(names: list[str]) -> bool:
    return (
        len(names) == 1 and names[0] != "-" and os.path.isfile(names[0]) and native.is_native_file(names[0])
    )


def _client(address: str | None) -> Any:
    if address is None:
        return nullcontext()
    return import_extra("distributed", "distributed").Client(address, set_as_default=False)
