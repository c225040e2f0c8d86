"""glove."""

import sys
import time
from typing import Any

from glovec._cli.options import Options, UsageError
from glovec._cli.stanford import flags, parameter_files
from glovec._cli.stanford.flags import whole
from glovec._cli.stanford.parameter_files import SQUARES, VALUES, Parts
from glovec._errors import check_number
from glovec._io.writing import check_writable
from glovec._matrix.cooccurrence import Cooccurrence, matrix_of
from glovec._runtime.machine import usable_cores
from glovec._runtime.resources import Resources
from glovec._text.vocabulary import Vocabulary
from glovec._train.loop import Training, new_parameters
from glovec._train.parameters import Parameters
from glovec._train.solvers import Solver, solver_of
from glovec._vectors.formats import check_words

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
}


def add_commands(commands: Any) -> None:
    flags.add_program(commands, "glove", glove, FLAGS)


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
    outputs = _outputs(options, solver)
    resources = Resources.resolve(
        max(1, min(options.threads, usable_cores())), progress=flags.progress(options)
    )
    vocabulary = Vocabulary.load(options.vocab_file)
    if options.binary != 1:
        check_words(vocabulary.words, "glove")
    parameters = new_parameters(solver, vocabulary, resources)
    _read_initial(options, parameters)
    counts = Cooccurrence.load(
        options.input_file, vocabulary, threads=resources.threads, progress=resources.progress
    )
    flags.report(options, f"Read {counts.nnz} lines.")
    # The line after each epoch stands in for a bar; scripts read the cost from it.
    training = Training(solver, parameters, matrix_of(counts), Resources.resolve(resources.threads))

    def save(epoch: int | None) -> None:
        training.settle()
        for prefix, parts in outputs:
            name = prefix if epoch is None else f"{prefix}.{epoch:03d}"
            if options.binary > 0 or epoch == 0:
                parameter_files.write_binary(f"{name}.bin", parameters, parts)
            if options.binary != 1:
                model, header = (options.model, options.write_header != 0) if parts == VALUES else (0, False)
                parameter_files.write_text(f"{name}.txt", vocabulary.words, parameters, parts, model, header)

    if options.save_init_param:
        save(0)
    if options.iter > 0:
        for epoch, loss in enumerate(training.epochs(), 1):
            print(f"{time.strftime('%x - %I:%M.%S%p')}, iter: {epoch:03d}, cost: {loss:f}", file=sys.stderr)
            if options.checkpoint_every > 0 and epoch % options.checkpoint_every == 0:
                save(epoch)
    save(None)


def _outputs(options: Options, solver: Solver) -> list[tuple[str, Parts]]:
    outputs = [(options.save_file, VALUES)]
    if options.gradsq_file or options.save_gradsq > 0:
        outputs.append((options.gradsq_file or "gradsq", SQUARES))
    if not solver.squares_by_component and (len(outputs) > 1 or options.load_init_gradsq):
        raise UsageError("only the reference solver has Stanford's squared gradients; drop the gradsq flags")
    for prefix, _ in outputs:
        check_writable(f"{prefix}.txt")
    return outputs


def _read_initial(options: Options, parameters: Parameters) -> None:
    for wanted, path, parts in (
        (options.load_init_param, options.init_param_file, VALUES),
        (options.load_init_gradsq, options.init_gradsq_file, SQUARES),
    ):
        if wanted:
            parameter_files.read_binary(path, parameters, parts)
