"""glove."""

import time
from collections.abc import Iterator
from typing import Any

import numpy as np

from glovec._cli import file_kinds
from glovec._cli.guard import FileKind, Files, Input, Output
from glovec._cli.options import Options, UsageError
from glovec._cli.stanford import flags, parameter_files
from glovec._cli.stanford.flags import whole
from glovec._cli.stanford.parameter_files import SQUARES, VALUES, Parts
from glovec._cli.streams import tell
from glovec._errors import check_number
from glovec._io.native import is_native_file
from glovec._matrix.cooccurrence import Cooccurrence, matrix_of
from glovec._matrix.matrix import Matrix
from glovec._matrix.records import load_records
from glovec._runtime.machine import usable_cores
from glovec._runtime.resources import Resources
from glovec._text.vocabulary import Vocabulary
from glovec._train.loop import Training, new_parameters
from glovec._train.solvers import solver_of
from glovec._vectors.formats import check_words

CONTENTS = {VALUES: "parameters", SQUARES: "squared gradients"}
PARAMETERS = FileKind(
    "a file of binary parameters",
    lambda path: parameter_files.are_parameters(np.frombuffer(file_kinds.first_bytes(path), "<f8")),
)
FLAGS: flags.Flags = {
    "write-header": (whole, 0, "1 starts the text with its rows and columns"),
    "vector-size": (whole, 50, "numbers in a vector"),
    "threads": (whole, 8, "at most"),
    "iter": (whole, 25, "epochs"),
    "eta": (float, None, "the learning rate; 0.05 for the reference solver"),
    "alpha": (float, 0.75, "the power of the weights"),
    "x-max": (float, 100.0, "the count from which a cell has full weight"),
    "grad-clip": (float, 100.0, "the limit on a gradient's components"),
    "binary": (whole, 0, "0 writes text, 1 binary, 2 both"),
    "model": (whole, 2, "text holds 0 everything, 1 word vectors, 2 word + context, 3 both side by side"),
    "input-file": (str, "cooccurrence.shuf.bin", "records in any order, or a native file"),
    "vocab-file": (str, "vocab.txt", "from vocab_count"),
    "save-file": (str, "vectors", "the output, less its suffix"),
    "gradsq-file": (str, None, "write squared gradients under this name"),
    "save-gradsq": (whole, 0, "1 writes them under the name gradsq"),
    "checkpoint-every": (whole, 0, "also write the output after every so many epochs"),
    "load-init-param": (whole, 0, "1 starts from -init-param-file"),
    "save-init-param": (whole, 0, "1 writes the output before training too"),
    "init-param-file": (str, "vectors.000.bin", "binary parameters"),
    "load-init-gradsq": (whole, 0, "1 starts from -init-gradsq-file"),
    "init-gradsq-file": (str, "gradsq.000.bin", "binary squared gradients"),
    "seed": (whole, 0, "0 takes one from the clock"),
    "solver": (str, "reference", "or glovec's 'fast'"),
    "encoding": (str, "latin-1", "of a vocabulary that is not UTF-8; the default keeps its bytes"),
}


def add_commands(commands: Any) -> None:
    parser = flags.add_program(commands, "glove", glove, FLAGS, filters=None)
    parser.add_files(flags.vocabulary_file)
    parser.add_files(_files)


def _initial_files(options: Options) -> dict[Parts, str]:
    values = {VALUES: options.init_param_file} if options.load_init_param else {}
    return values | ({SQUARES: options.init_gradsq_file} if options.load_init_gradsq else {})


def _prefixes(options: Options) -> dict[Parts, str]:
    wants_squares = options.gradsq_file or options.save_gradsq > 0
    return {VALUES: options.save_file} | ({SQUARES: options.gradsq_file or "gradsq"} if wants_squares else {})


def _saved_epochs(options: Options) -> range:
    """Those after which the output is written under a numbered name."""
    every = options.checkpoint_every
    return range(every, options.iter + 1, every) if every > 0 else range(0)


def _saved_files(options: Options, epoch: int | None) -> Iterator[tuple[str, Parts]]:
    for parts, prefix in _prefixes(options).items():
        name = prefix if epoch is None else f"{prefix}.{epoch:03d}"
        if options.binary > 0 or epoch == 0:
            yield f"{name}.bin", parts
        if options.binary != 1:
            yield f"{name}.txt", parts


def _files(options: Options) -> Files:
    roles = {parts: f"the file of initial {contents}" for parts, contents in CONTENTS.items()}
    yield Input(options.input_file, "the file of records")
    yield from (Input(path, roles[parts]) for parts, path in _initial_files(options).items())
    for epoch in (None, *([0] if options.save_init_param else []), *_saved_epochs(options)):
        for path, parts in _saved_files(options, epoch):
            role = f"where the {CONTENTS[parts]} go"
            if path.endswith(".bin"):
                yield Output(path, role, PARAMETERS, updates=roles[parts])
            else:
                yield Output(path, role, file_kinds.VECTORS)


def _read_counts(path: str, vocabulary: Vocabulary, resources: Resources) -> Matrix:
    if is_native_file(path):
        return matrix_of(Cooccurrence.load(path, vocabulary, threads=resources.threads))
    return Matrix(vocabulary, load_records(path, len(vocabulary), resources, lenient=True))


def glove(options: Options) -> None:
    """Stanford's glove: trains on records, and writes vectors.txt or vectors.bin"""
    solver = solver_of(
        {
            "solver": options.solver,
            "dim": options.vector_size,
            "epochs": max(options.iter, 1),
            "x_max": options.x_max,
            "alpha": options.alpha,
            "learning_rate": options.eta,
            "seed": flags.seed(options),
            "grad_clip": check_number("-grad-clip", options.grad_clip),
        }
    )
    if not solver.squares_by_component and SQUARES in _prefixes(options) | _initial_files(options):
        raise UsageError("only the reference solver has Stanford's squared gradients; drop the gradsq flags")
    resources = Resources.resolve(
        max(1, min(options.threads, usable_cores())), progress=flags.progress(options)
    )
    vocabulary = flags.read_vocabulary(options)
    if options.binary != 1:
        check_words(vocabulary.words, "glove")
    parameters = new_parameters(solver, vocabulary, resources)
    for parts, path in _initial_files(options).items():
        parameter_files.read_binary(path, parameters, parts)
    counts = _read_counts(options.input_file, vocabulary, resources)
    flags.report(options, f"Read {counts.tiles.nnz} lines.")
    # The line after each epoch stands in for a bar; scripts read the cost from it.
    training = Training(solver, parameters, counts, Resources.resolve(resources.threads))

    def save(epoch: int | None) -> None:
        training.settle()
        for path, parts in _saved_files(options, epoch):
            if path.endswith(".bin"):
                parameter_files.write_binary(path, parameters, parts)
            else:
                model, header = (options.model, options.write_header != 0) if parts == VALUES else (0, False)
                parameter_files.write_text(path, vocabulary, parameters, parts, model, header)

    if options.save_init_param:
        save(0)
    if options.iter > 0:
        for epoch, loss in enumerate(training.epochs(), 1):
            tell(f"{time.strftime('%x - %I:%M.%S%p')}, iter: {epoch:03d}, cost: {loss:f}")
            if epoch in _saved_epochs(options):
                save(epoch)
    save(None)
