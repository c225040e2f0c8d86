"""The public `distill`."""

import collections
import itertools
from collections.abc import Iterator
from typing import Any

import numpy as np

from glovec import _core
from glovec._distill import constants
from glovec._distill.distilled import Distilled
from glovec._distill.features import Features
from glovec._distill.fitting import Prior, counts_of, fit_student, main_directions, shortened
from glovec._distill.lesson import check_memory
from glovec._distill.model import DistilledModel
from glovec._distill.sampling import Sampler
from glovec._distill.teachers import open_teacher
from glovec._distill.words import SampleTokens
from glovec._errors import check_integer
from glovec._public import exported
from glovec._runtime.resources import Resources
from glovec._sentences.components import Projection
from glovec._text import tokenizers
from glovec._text.inspection import auto_tokenizer
from glovec._train.glove import GloVe
from glovec._types import CorpusLike, PathLike, Tokenizer
from glovec._vectors.contents import Contents
from glovec._vectors.loading import optional_vectors
from glovec._vectors.word_vectors import WordVectors, look_up, vectors_of


@exported
def distill(
    documents: CorpusLike,
    teacher: Any,
    *,
    sample: int = 20_000,
    init: WordVectors | PathLike | None = None,
    dim: int | None = None,
    pairs: bool = True,
    checkpoint: PathLike | None = None,
    seed: int = 0,
    tokenizer: Tokenizer = "auto",
    threads: int | None = None,
    memory: int | str | None = None,
    temp_dir: PathLike | None = None,
    progress: bool | None = None,
) -> Distilled:
    """A small, fast model that imitates a slow or paid one, the teacher, on text like your documents.

    Its embeddings have length 1 and point where the teacher's would, so they can be compared with the
    teacher's own. Its `agreement_` says how well. It does not travel to other kinds of text, which its
    `coverage` shows. It holds no word that only one document has, unless `init` has it too. One seed
    gives the same bits whatever `threads` and `memory` are.

    Parameters
    ----------
    documents : path, list of Paths, Documents or iterable
        As for `GloVe.fit`. They are read once, as a stream.
    teacher : object with encode, callable, array, or path
        A model or function that gives an embedding for each of a list of texts; an array or .npy file with
        a row for each document; or a sentence-transformers model's name or folder (extra `transformers`).
        Rate limits are waited out. A text that it always fails on is left out, and a warning names it.
    sample : int
        The most documents whose embeddings are asked for or used. They are distinct, and chosen at random.
    init : WordVectors, or what `load_vectors` takes, optional
        Vectors for the words that the sample lacks, which also steady the others. By default they are
        trained on all the documents.
    dim : int, optional
        Gives shorter embeddings than the teacher's, which are then no longer in its space.
    pairs : bool
        Also fit vectors for frequent pairs of neighbouring words.
    checkpoint : path, optional
        A file that keeps the teacher's embeddings. A later call asks only for those that it lacks, and for
        one more to see that the teacher is the same. Without it, an error, Ctrl-C or SIGTERM leaves them
        in a temporary file, which the message names.
    seed : int
        Chooses the sample, and seeds the training.
    tokenizer : str or callable
        As for `GloVe`. The default suits raw text in any script.
    threads, memory, temp_dir, progress
        As for `GloVe`. The budget does not cover the teacher.

    Raises
    ------
    ValueError
        If the teacher's embeddings are of the wrong number or shape, if the model would do no better than
        one embedding for all texts, or for a bad setting.
    RuntimeError
        If the teacher stops answering.
    MemoryError
        If the sample or the model does not fit in `memory`.

    Examples
    --------
    >>> def teacher(texts):  # in earnest, SentenceTransformer("sentence-transformers/all-MiniLM-L6-v2")
    ...     return [[text.count("card"), text.count("refund")] for text in texts]
    >>> tickets = [f"my {topic} number {n}" for n in range(50) for topic in ("card", "refund")]
    >>> student = distill(tickets, teacher)
    >>> student.agreement_ > 0.95, student.transform(["My refund, please!"]).argmax(axis=1).tolist()
    (True, [1])
    """
    resources = Resources.resolve(threads, memory, temp_dir, progress)
    sampler = Sampler(sample, seed, resources)
    if dim is not None:
        check_integer("dim", dim, 1)
    tokenizers.check_tokenizer(tokenizer)
    init = optional_vectors("init", init, temp_dir)
    stream = sampler.watch(documents)

    with open_teacher(teacher, checkpoint, resources) as source:
        if tokenizer in ("auto", None):
            ahead, stream = itertools.tee(stream)
            tokenizer = auto_tokenizer(ahead)
            del ahead  # or it would hold every document that passes
        prior = _read_documents(stream, sampler, init, tokenizer, seed, resources)
        del init
        _core.trim_heap()  # what training has freed would still count against the budget
        resources = resources.without(sampler.bytes_held + prior.vectors.nbytes)
        pair_count = len(Features.of(prior.words, bool(pairs)).pair_words)

        def check_dim(teacher_dim: int) -> None:
            if dim is not None and dim > teacher_dim:
                raise ValueError(f"dim must be at most the teacher's {teacher_dim:,}, not {dim:,}")
            check_memory(prior.words, pair_count, dim or teacher_dim, teacher_dim, resources.memory)

        lesson = source.teach(sampler, prior.words, check_dim)
        if len(lesson.usable) < 2:
            raise ValueError("the teacher gave an embedding for only one document with words")
        directions = None
        if dim is not None and dim < lesson.targets.shape[1]:
            directions = main_directions(lesson.targets, dim, resources.threads)
            lesson = shortened(lesson, directions, resources.threads)
        student, agreement = fit_student(lesson, prior, bool(pairs), resources)

    contents = Contents(prior.words.kept, student.vectors, prior.counts, tokenizer, subwords=student.subwords)
    model = DistilledModel(
        vectors=vectors_of(contents),
        tokenizer=tokenizer,
        weights=student.weights,
        projection=Projection.identity(student.vectors.shape[1]),
        pairs=student.pairs,
        agreement=agreement.student,
        baseline=agreement.baseline,
        teacher=source.name,
        evidence=student.evidence,
        directions=directions,
    )
    return Distilled._from_model(model).set_params(threads=threads)  # noqa: SLF001


def _read_documents(
    stream: Iterator[Any],
    sampler: Sampler,
    init: WordVectors | None,
    tokenizer: Tokenizer,
    seed: int,
    resources: Resources,
) -> Prior:
    """Reads the stream that the sampler watches, and trains on it unless there is an `init`."""
    vectors = init
    if vectors is None:
        trainer = GloVe.recommended(
            min_count=1, max_vocab=constants.MOST_PRIOR_WORDS, tokenizer=tokenizer, seed=seed
        )
        trainer.set_params(progress=resources.progress, **resources.asked._asdict())
        vectors = trainer.fit(stream).vectors_
    collections.deque(stream, 0)  # what training did not read

    tokens = SampleTokens.of(sampler, tokenizer)
    rows = list(range(min(len(vectors), constants.MOST_PRIOR_WORDS)))
    if init is None:  # what was trained here has words that only one document holds
        rows = [row for row in rows if vectors.index_to_key[row] in tokens.shared]
    words = tokens.words([vectors.index_to_key[row] for row in rows], public=init or ())
    if np.count_nonzero(words.texts.sizes) < 2 or not words.kept:
        raise ValueError(
            "distilling needs two or more different documents that share words; aim for thousands"
        )
    counts = counts_of(words, None if vectors.counts is None else vectors.counts[rows])
    ridge = constants.TRAINED_RIDGE if init is None else constants.INIT_RIDGE
    return Prior(words, look_up(vectors, words.kept + words.lone)[0], counts, ridge)
