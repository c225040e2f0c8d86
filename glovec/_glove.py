"""The GloVe estimator."""

import os
from collections.abc import Callable
from typing import Any, Self

from glovec import _tallies, _tokenizers, _tokens
from glovec._checkpoint import Checkpoint
from glovec._cooccurrence import Cooccurrence
from glovec._corpus import Corpus
from glovec._counting import Window
from glovec._epochs import Engine, LocalEngine
from glovec._errors import bad_file, check_integer, check_number, warn
from glovec._estimator import Estimator
from glovec._finetuning import Anchors
from glovec._formats import Contents
from glovec._loading import load_vectors
from glovec._parameters import CONTEXT, WORD, Parameters, check_model_fits
from glovec._pictures import plot_loss
from glovec._resources import Resources
from glovec._state import State, solver_of
from glovec._training import check_finite, run_epochs
from glovec._types import Array, CorpusLike, PathLike, Tokenizer
from glovec._vectors import WordVectors
from glovec._vocabulary import Vocabulary, memory_of, vocabulary_of

MACHINE_SETTINGS = ("threads", "memory", "temp_dir", "progress")  # they never change the result


class GloVe(Estimator):
    """Trains word vectors whose dot products fit the logarithms of co-occurrence counts.

    docs/training.md explains the settings. One seed gives the same bits whatever `threads`,
    `memory` and `client` are.

    >>> model = GloVe(dim=8, min_count=1).fit(["the cat sat", "the dog sat"])
    >>> model.vectors_["cat"].shape
    (8,)
    """

    __module__ = "glovec"

    _fitted: State | None = None
    _vectors: WordVectors | None = None

    def __init__(
        self,
        dim: int = 100,
        *,
        window: int = 10,
        min_count: int = 5,
        max_vocab: int | None = None,
        epochs: int = 15,
        x_max: float = 100,
        alpha: float = 0.75,
        solver: str = "fast",
        learning_rate: float | None = None,
        hold: float = 1.0,
        seed: int = 0,
        tokenizer: Tokenizer = "whitespace",
        encoding: str = "utf-8-sig",
        threads: int | None = None,
        memory: int | str | None = None,
        temp_dir: PathLike | None = None,
        progress: bool | None = None,
    ) -> None:
        self.dim = dim
        self.window = window
        self.min_count = min_count
        self.max_vocab = max_vocab
        self.epochs = epochs
        self.x_max = x_max
        self.alpha = alpha
        self.solver = solver
        self.learning_rate = learning_rate
        self.hold = hold
        self.seed = seed
        self.tokenizer = tokenizer
        self.encoding = encoding
        self.threads = threads
        self.memory = memory
        self.temp_dir = temp_dir
        self.progress = progress

    def fit(
        self,
        corpus_or_cooccurrence: CorpusLike | Cooccurrence,
        callback: Callable[[int, float], object] | None = None,
        checkpoint: PathLike | None = None,
        init: WordVectors | PathLike | None = None,
        client: Any = None,
    ) -> Self:
        """Counts a corpus, unless it is given counts, and trains.

        `callback(epoch, loss)` follows each epoch, counted from 1. It may read or save the model,
        and stops the run by returning True. `checkpoint` is a file that the run keeps up to date,
        and carries on from. `init` are vectors to fine-tune. `client` is a Dask client.
        """
        settings, resources = self._checked_settings(), self._resources()
        if callback is not None and not callable(callback):
            raise TypeError(f"callback must be callable, not {type(callback).__name__}")
        start = self._init_contents(init)
        saved = None if checkpoint is None else Checkpoint(checkpoint, settings, start)
        if isinstance(corpus_or_cooccurrence, Cooccurrence):
            counts = corpus_or_cooccurrence
        else:
            corpus = Corpus(corpus_or_cooccurrence, self.tokenizer, self.encoding)
            if saved is None:
                counts = self._count(corpus, resources, client)
            else:
                counts = saved.counts(corpus, lambda: self._count(corpus, resources, client), resources)
        self._check_fits(counts.vocabulary, resources)
        if saved is not None:
            saved.check(counts, resources)
        state = (saved and saved.state) or _new_state(settings, counts, start, resources)
        if not isinstance(corpus_or_cooccurrence, Cooccurrence):
            state.vocabulary.tokenizer = self.tokenizer  # a checkpoint cannot hold a callable
        try:
            self._train(state, counts, resources, callback, saved, client)
        except BaseException:
            if self._fitted is state:  # it may be half way through an epoch
                self._adopt(None)
            raise
        return self

    def _checked_settings(self) -> dict[str, Any]:
        settings = {k: v for k, v in self.get_params().items() if k not in MACHINE_SETTINGS}
        solver_of(settings)
        Window(self.window)
        check_integer("min_count", self.min_count, 1)
        if self.max_vocab is not None:
            check_integer("max_vocab", self.max_vocab, 1)
        check_number("hold", self.hold, zero_allowed=True)
        return settings | {"tokenizer": _tokenizers.name_of(self.tokenizer)}

    def _resources(self) -> Resources:
        return Resources.resolve(self.threads, self.memory, self.temp_dir, self.progress)

    def _init_contents(self, init: WordVectors | PathLike | None) -> Contents | None:
        if init is None:
            return None
        if isinstance(init, str | os.PathLike):
            init = load_vectors(init)
        if not isinstance(init, WordVectors):
            raise TypeError(f"init must be WordVectors or a path, not {type(init).__name__}")
        if init.vector_size != self.dim:
            raise ValueError(
                f"the init= vectors have {init.vector_size} dimensions; set dim={init.vector_size}"
            )
        return init._contents()

    def _check_fits(self, vocabulary: Vocabulary, resources: Resources) -> int:
        """Returns the bytes that the model will take."""
        shape = solver_of(self.get_params()).shape
        return check_model_fits(len(vocabulary), shape, memory_of(vocabulary), resources.memory)

    def _count(self, corpus: Corpus, resources: Resources, client: Any) -> Cooccurrence:
        window = Window(self.window)
        if client is not None and corpus.is_on_disk:
            from glovec._cluster import Cluster, count_on_workers, words_on_workers

            cluster = Cluster(client, self.threads, self.memory, self.temp_dir)
            found = words_on_workers(cluster, corpus, self.min_count, self.max_vocab, resources)
            vocabulary = vocabulary_of(corpus, *found, self.min_count)
            self._check_fits(vocabulary, resources)
            return Cooccurrence._of(
                vocabulary, count_on_workers(cluster, corpus, vocabulary, window, resources), window
            )
        segments = _tokens.scan(corpus.chunks(resources), resources, keep_ids=True)
        tallies = [segment.tally for segment in segments]
        found = _tallies.frequent_words(tallies, self.min_count, self.max_vocab, resources)
        vocabulary = vocabulary_of(corpus, *found, self.min_count)
        del tallies, found
        spare = self._check_fits(vocabulary, resources) + resources.memory // 4
        ids = _tokens.renumbered(segments, _tokens.table_of(vocabulary.words))
        return Cooccurrence._from_ids(ids, vocabulary, window, resources, spare)

    def _engine(
        self, counts: Cooccurrence, parameters: Parameters, resources: Resources, client: Any
    ) -> Engine:
        if client is None and counts._tiles.is_local:
            return LocalEngine(counts._tiles, parameters, resources)
        from glovec._cluster import Cluster, ClusterEngine

        cluster = None if client is None else Cluster(client, self.threads, self.memory, self.temp_dir)
        return ClusterEngine(cluster, counts._tiles, parameters)

    def _train(
        self,
        state: State,
        counts: Cooccurrence,
        resources: Resources,
        callback: Callable[[int, float], object] | None,
        saved: Checkpoint | None,
        client: Any,
    ) -> None:
        solver, survey = solver_of(state.settings), counts._survey(resources.threads)
        anchors = None if state.init is None else Anchors(state.init, state.vocabulary)
        engine = self._engine(counts, state.parameters, resources, client)
        done = len(state.losses)
        for loss in run_epochs(engine, state.parameters, solver, survey, resources, done, anchors, self.hold):
            state.losses.append(loss)
            if saved is not None or callback is not None:
                engine.fetch()
                self._adopt(state)
            if saved is not None:
                check_finite(state.parameters, solver)
                saved.save(state)
            if callback is not None and callback(len(state.losses), loss):
                break
        engine.fetch()
        check_finite(state.parameters, solver)
        self._adopt(state)

    def _adopt(self, state: State | None) -> None:
        self._fitted, self._vectors = state, None

    @property
    def _state(self) -> State:
        if self._fitted is None:
            raise self._not_fitted()
        return self._fitted

    def __sklearn_is_fitted__(self) -> bool:
        return self._fitted is not None

    @property
    def vectors_(self) -> WordVectors:
        """Word plus context vectors. After fine-tuning, also the given words that were not trained."""
        if self._vectors is None:
            state = self._state
            vocabulary, summed = state.vocabulary, state.parameters.summed_vectors()
            contents = Contents(list(vocabulary.words), summed, vocabulary.counts)
            if state.init is not None:
                contents = Anchors(state.init, vocabulary).joined(summed)
            self._vectors = WordVectors._from_checked(contents._replace(tokenizer=vocabulary.tokenizer))
        return self._vectors

    @property
    def vocabulary_(self) -> Vocabulary:
        """The words that were trained, in the order of the four arrays below."""
        return self._state.vocabulary

    @property
    def word_vectors_(self) -> Array:
        return self._state.parameters.get(WORD, "vectors")

    @property
    def context_vectors_(self) -> Array:
        return self._state.parameters.get(CONTEXT, "vectors")

    @property
    def word_biases_(self) -> Array:
        return self._state.parameters.get(WORD, "biases").ravel()

    @property
    def context_biases_(self) -> Array:
        return self._state.parameters.get(CONTEXT, "biases").ravel()

    @property
    def loss_history_(self) -> list[float]:
        """For each epoch, J as it was met along the way; the fast solver estimates it from its sample."""
        return list(self._state.losses)

    def loss(self, cooccurrence: Cooccurrence) -> float:
        """J: the mean over the cells of f(x) (w.c + b + b' - log x)^2 / 2."""
        state, resources = self._state, self._resources()
        if (
            not isinstance(cooccurrence, Cooccurrence)
            or cooccurrence.vocabulary.words != state.vocabulary.words
        ):
            raise ValueError("loss takes a Cooccurrence that was counted with this model's vocabulary_")
        engine = self._engine(cooccurrence, state.parameters, resources, None)
        losses = engine.run_epoch(solver_of(state.settings).measuring_step(), lambda cells: None)
        return float(losses.sum()) / cooccurrence.nnz

    def plot_loss(self, path: PathLike | None = None) -> Any:
        """Draws `loss_history_`. Returns the matplotlib figure, and saves it if `path` is given."""
        return plot_loss(self.loss_history_, path)

    def save(self, path: PathLike) -> None:
        """Writes the whole training state, as a native file that also serves as a checkpoint."""
        self._state.save(path)

    @classmethod
    def load(cls, path: PathLike) -> Self:
        state = State.load(path)
        if set(state.settings) != set(cls._defaults()) - set(MACHINE_SETTINGS):
            raise bad_file(path, "is damaged (its settings are not GloVe's); save or copy it again")
        model = cls(**state.settings)
        model._adopt(state)
        return model


def _new_state(
    settings: dict[str, Any], counts: Cooccurrence, init: Contents | None, resources: Resources
) -> State:
    solver = solver_of(settings)
    parameters = Parameters(counts._tiles.layout, solver.shape)
    parameters.randomize(solver.seed, solver.initial_scale)
    if init is not None:
        anchors = Anchors(init, counts.vocabulary)
        if not anchors:
            warn("the init= vectors share no word with the corpus; check the tokenizer")
        anchors.start(parameters)
    return State(settings, counts.vocabulary, parameters, counts._survey(resources.threads).digest(), init)
