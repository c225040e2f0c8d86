"""The GloVe estimator."""

import functools
import os
import time
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from glovec._errors import check_integer, check_number
from glovec._estimator import Estimator, defaults_of
from glovec._io.pickles import Pickled, state_of
from glovec._matrix.cooccurrence import Cooccurrence, matrix_of
from glovec._matrix.counting import Window
from glovec._matrix.matrix import Matrix
from glovec._matrix.pipeline import count_corpus
from glovec._plots.pictures import plot_loss
from glovec._public import exported
from glovec._runtime.resources import Resources
from glovec._text import tokenizers
from glovec._text.corpus import Corpus
from glovec._text.phrases import DEFAULT_THRESHOLD, PhraseChoice, threshold_of
from glovec._text.tallies import MinCount, WordChoice, check_min_count
from glovec._text.vocabulary import Vocabulary
from glovec._train.checkpoint import Checkpoint
from glovec._train.finetuning import Anchors
from glovec._train.finishing import finished_contents
from glovec._train.loop import Training, model_bytes, new_parameters
from glovec._train.next_items import NextItems
from glovec._train.objectives import check_sizes_differ
from glovec._train.parameters import CONTEXT, WORD
from glovec._train.solvers import solver_of
from glovec._train.state import State
from glovec._types import Array, CorpusLike, PathLike, Tokenizer
from glovec._vectors.contents import Contents
from glovec._vectors.loading import load_vectors
from glovec._vectors.word_vectors import WordVectors, contents_of, vectors_of

if TYPE_CHECKING:
    from matplotlib.figure import Figure

MACHINE_SETTINGS = ("threads", "memory", "temp_dir", "progress")  # they never change the result
RECOMMENDED: dict[str, Any] = {
    "objective": "contrastive",
    "subwords": True,
    "min_count": "auto",
    "tokenizer": "auto",
}
FOR_ITEMS: dict[str, Any] = {
    "objective": "contrastive",
    "window": 20,
    "symmetric": False,
    "min_count": 1,
    "tokenizer": "whitespace",
}
WORK_PER_SAVE = 20  # between two saves of a checkpoint, training runs this many times as long as one took

Callback = Callable[[int, float], object]


@exported
class GloVe(Estimator):
    """Trains word vectors on how often, and how near, words occur together.

    At its defaults it is GloVe (Pennington et al. 2014). For the best vectors, use
    `GloVe.recommended()`. One seed gives the same bits whatever `threads`, `memory` and the cluster are.

    Parameters
    ----------
    dim : int
        The numbers in a vector.
    objective : "glove" or "contrastive"
        GloVe fits the logarithms of the counts. The contrastive objective tells the pairs that were
        seen from other pairs, as skip-gram does; it ignores `x_max`, `alpha` and `solver`.
    subwords : bool
        Also learn from spelling, so that the vectors answer for words that the corpus lacks.
    phrases : bool
        Learn terms of several words, and give each a vector under a name such as "new_york".
    phrase_threshold : float
        The least normalised PMI of a phrase, above 0 and at most 1. A lower one finds more.
    window : int
        The words on each side that count as context. A pair at distance d counts 1/d.
    symmetric : bool
        If false, only the words that follow a word are its context, so the model learns their order.
    min_count : int or "auto"
        Rarer words are dropped. "auto" is 1 for each million tokens of the corpus, from 1 up to 5.
    max_vocab : int or None
        Keep only this many of the most frequent words.
    epochs : int
        The rounds of training. The rate falls to 0 over them.
    x_max, alpha : float
        GloVe weighs a count x by min(1, (x / x_max) ** alpha).
    solver : "fast" or "reference"
        How GloVe's objective is minimised. "reference" takes the step of Stanford's program.
    learning_rate : float or None
        None is the solver's own, which needs no tuning.
    hold : float
        With `fit(init=...)`, how firmly words stay near their given vectors. 0 lets them go.
    seed : int
        One seed gives one result.
    tokenizer : None, "auto", "raw", "whitespace", "words", "unicode", "jieba" or a callable
        How a document is split. "raw" finds the words of raw text in any mix of scripts, in lower case.
        None takes it if a sample of the corpus is raw, and else "whitespace", which changes nothing.
        "auto" takes it unless the corpus is already segmented, as Chinese may be, and then "words".
    encoding : str
        Of the corpus's files.
    threads : int or None
        None is every core that this process may use.
    memory : int, str or None
        A budget such as "4GB", past which work goes to disk. None is three quarters of what is free.
    temp_dir : path or None
        Where that work goes.
    progress : bool or None
        Whether to draw bars. None draws them on a terminal or in a notebook.

    Attributes
    ----------
    vectors_ : WordVectors
        The result.
    vocabulary_ : Vocabulary
        The words that were trained.
    word_vectors_, context_vectors_, word_biases_, context_biases_ : ndarray
        The model's parameters, with a row for each word of `vocabulary_`.
    loss_history_ : list of float
        The loss of each epoch.

    Before `fit`, these raise NotFittedError.

    Examples
    --------
    >>> model = GloVe(dim=8, min_count=1).fit(["the cat sat", "the dog sat"])
    >>> model.vectors_["cat"].shape
    (8,)
    """

    _fitted: State | None = None
    _vectors: WordVectors | None = None
    _next_items: NextItems | None = None

    def __init__(
        self,
        dim: int = 100,
        *,
        objective: str = "glove",
        subwords: bool = False,
        phrases: bool = False,
        phrase_threshold: float = DEFAULT_THRESHOLD,
        window: int = 10,
        symmetric: bool = True,
        min_count: MinCount = 5,
        max_vocab: int | None = None,
        epochs: int = 15,
        x_max: float = 100,
        alpha: float = 0.75,
        solver: str = "fast",
        learning_rate: float | None = None,
        hold: float = 1.0,
        seed: int = 0,
        tokenizer: Tokenizer | None = None,
        encoding: str = "utf-8-sig",
        threads: int | None = None,
        memory: int | str | None = None,
        temp_dir: PathLike | None = None,
        progress: bool | None = None,
    ) -> None:
        self.dim = dim
        self.objective = objective
        self.subwords = subwords
        self.phrases = phrases
        self.phrase_threshold = phrase_threshold
        self.window = window
        self.symmetric = symmetric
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

    @classmethod
    def recommended(cls, **settings: Any) -> Self:
        """A model with the best settings for raw text in any script, which `settings` override.

        They are `objective="contrastive"`, `subwords=True`, `min_count="auto"` and `tokenizer="auto"`.
        Text without spaces between its words, such as Chinese, Japanese or Thai, needs the extra `icu`.

        Examples
        --------
        >>> GloVe.recommended(dim=200).objective
        'contrastive'
        """
        return cls(**RECOMMENDED | settings)

    @classmethod
    def for_items(cls, **settings: Any) -> Self:
        """A model with the best settings for histories and baskets of ids, which `settings` override.

        They are `objective="contrastive"`, `window=20`, `symmetric=False`, `min_count=1` and
        `tokenizer="whitespace"`. Fit it on lists of ids, oldest first, or on a file with a list on each
        line. `predict_next` then suggests what comes next, and `vectors_.most_similar` what is alike.

        Examples
        --------
        >>> model = GloVe.for_items().fit([[1, 2, 3], [4, 5, 6], [7, 8, 9]] * 20)
        >>> [item for item, score in model.predict_next([4, 5], topn=1)]
        [6]
        """
        return cls(**FOR_ITEMS | settings)

    def fit(
        self,
        corpus_or_cooccurrence: CorpusLike | Cooccurrence,
        y: Any = None,
        checkpoint: PathLike | None = None,
        init: WordVectors | PathLike | None = None,
        client: Any = None,
        *,
        callback: Callback | None = None,
    ) -> Self:
        """Counts a corpus, unless it is given counts, trains, and returns this model.

        Parameters
        ----------
        corpus_or_cooccurrence : path, list of Paths, Documents, iterable or Cooccurrence
            A file has a document on each line. In an iterable, a document is a str or a list of tokens.
        y : optional
            Labels, as a scikit-learn pipeline passes them, are ignored. A callable here is the `callback`.
        checkpoint : path or None
            A file that the run keeps up to date. After a crash, the same call carries on from it.
        init : WordVectors, path or None
            Vectors to fine-tune. The words that the corpus lacks keep their vectors, and subwords stay.
        client : distributed.Client or None
            Counts and trains on this Dask cluster.
        callback : callable or None
            Is called after each epoch with its number, counted from 1, and its loss. It may read or
            save the model. Returning True, and nothing else, stops the run.

        Raises
        ------
        ValueError, TypeError
            For a bad setting, a corpus with no words to train, `init` with none of its words, or a rate
            at which training diverges.
        FormatError
            For a file that cannot be read, or the checkpoint of another run.
        MemoryError
            If the model does not fit in `memory`.
        """
        settings, resources = self._checked_settings(), self._resources()
        callback = _callback_of(y, callback)
        start = self._init_contents(init)
        saved = None if checkpoint is None else Checkpoint(checkpoint, settings, start)
        state = None if saved is None else saved.state
        if state is None:
            self._check_new_run(settings, corpus_or_cooccurrence)

        if isinstance(corpus_or_cooccurrence, Cooccurrence):
            counts = matrix_of(corpus_or_cooccurrence)
        else:
            begun = None if saved is None else saved.open_counts(resources.threads)
            settings = settings if saved is None else saved.settings
            tokenizer = self._tokenizer_to_use(begun, start)
            corpus = Corpus(corpus_or_cooccurrence, tokenizer, self.encoding, self.temp_dir)
            resources = corpus.budget_left(resources)
            count = functools.partial(_count, corpus, settings, start, resources, client)
            counts = count() if saved is None else saved.counts(corpus, count, resources)
            if callable(corpus.tokenizer):  # which a checkpoint cannot hold
                counts.vocabulary.tokenizer = corpus.tokenizer

        model_bytes(solver_of(settings), counts.vocabulary, resources)
        if saved is not None:
            saved.check(counts, resources)
        if state is None:
            state = _new_state(settings, counts, start, resources)
        state.vocabulary.tokenizer = counts.vocabulary.tokenizer

        try:
            training = Training(solver_of(settings), state.parameters, counts, resources, client)
            self._train(state, training, callback, saved)
        except BaseException:
            if self._fitted is state:  # it may be half way through an epoch
                self._adopt(None)
            raise
        return self

    @classmethod
    def _stored_names(cls) -> set[str]:
        return defaults_of(cls).keys() - MACHINE_SETTINGS

    def _checked_settings(self) -> dict[str, Any]:
        settings = {k: v for k, v in self.get_params().items() if k not in MACHINE_SETTINGS}
        solver_of(settings)
        Window(self.window)
        check_min_count(self.min_count)
        if self.max_vocab is not None:
            check_integer("max_vocab", self.max_vocab, 1)
        threshold_of(self.phrases, self.phrase_threshold)
        for name in ("subwords", "symmetric"):
            if not isinstance(settings[name], bool | np.bool_):
                raise TypeError(f"{name} must be True or False, not {settings[name]!r}")
        check_number("hold", self.hold, zero_allowed=True)
        return settings | {"tokenizer": tokenizers.name_of(self.tokenizer)}

    def _check_new_run(self, settings: dict[str, Any], source: CorpusLike | Cooccurrence) -> None:
        """Refuses what would give a wrong result. A run that a checkpoint has begun goes on as it was."""
        solver_of(settings).check_rate_is_sound()
        if not isinstance(source, Cooccurrence):
            return
        if self.phrases and not source.vocabulary.phrases:
            raise ValueError(
                "phrases are joined as a corpus is counted, and these counts have none; count with "
                "Vocabulary.build(corpus, phrases=True), or leave out phrases=True (--phrases)"
            )
        if self.objective == "glove":
            check_sizes_differ(matrix_of(source), self._resources().threads)

    def _resources(self) -> Resources:
        return Resources.resolve(self.threads, self.memory, self.temp_dir, self.progress)

    def _init_contents(self, init: WordVectors | PathLike | None) -> Contents | None:
        if init is None:
            return None
        if isinstance(init, str | os.PathLike):
            init = load_vectors(init, mmap=False, temp_dir=self.temp_dir)
        if not isinstance(init, WordVectors):
            raise TypeError(f"init must be WordVectors or a path, not {type(init).__name__}")
        if init.vector_size != self.dim:
            raise ValueError(
                f"the init= vectors have {init.vector_size} dimensions; set dim={init.vector_size}"
            )
        return contents_of(init)

    def _tokenizer_to_use(self, begun: Vocabulary | None, init: Contents | None) -> Tokenizer | None:
        """Unless the user names one, text is cut as in the run that was `begun`, or as it was for `init`."""
        if self.tokenizer not in (None, "auto"):
            return self.tokenizer
        if begun is not None and begun.tokenizer != tokenizers.CUSTOM:
            return begun.tokenizer
        if init is None or init.tokenizer in (None, "whitespace", tokenizers.CUSTOM):
            return self.tokenizer
        # "auto" gives the words of "words", and also cuts scripts that the earlier text did not have.
        return "auto" if init.tokenizer == "words" else init.tokenizer

    def _train(
        self,
        state: State,
        training: Training,
        callback: Callback | None,
        saved: Checkpoint | None,
    ) -> None:
        anchors = holds = None
        if state.init is not None:
            anchors = Anchors(state.init, state.vocabulary)
            evidence = anchors.evidence() if state.holds_by_evidence else np.ones(len(anchors))
            holds = self.hold * state.hold_scale * evidence
        next_save = 0.0
        for loss in training.epochs(len(state.losses), anchors, holds):
            state.losses.append(loss)
            epoch, started = len(state.losses), time.monotonic()
            is_save_due = saved is not None and (started >= next_save or epoch == self.epochs)
            # A callback may look at the model and at its checkpoint, so it finds both up to date.
            if is_save_due or callback is not None:
                training.settle()
                self._adopt(state)
                if saved is not None:
                    saved.save(state)
                    ended = time.monotonic()
                    next_save = ended + WORK_PER_SAVE * (ended - started)
            if callback is not None and _is_true(callback(epoch, loss)):
                break
        training.settle()
        self._adopt(state)

    def _adopt(self, state: State | None) -> None:
        self._fitted, self._vectors, self._next_items = state, None, None

    @property
    def _state(self) -> State:
        if self._fitted is None:
            raise self._not_fitted()
        return self._fitted

    def __sklearn_is_fitted__(self) -> bool:
        return self._fitted is not None

    @property
    def vectors_(self) -> WordVectors:
        """Each word's two vectors, joined. After fine-tuning, also the given words that were not trained.

        A word that never had a neighbour has zeros, unless subwords give it a vector.
        """
        if self._vectors is None:
            self._vectors = vectors_of(finished_contents(self._state, self._resources()))
        return self._vectors

    @property
    def vocabulary_(self) -> Vocabulary:
        """The words that were trained, in the order of the model's arrays."""
        return self._state.vocabulary

    @property
    def word_vectors_(self) -> Array:
        """A copy of w, each word's vector as the word of a pair."""
        return self._state.parameters.get(WORD, "vectors")

    @property
    def context_vectors_(self) -> Array:
        """A copy of c, each word's vector as the context of a pair."""
        return self._state.parameters.get(CONTEXT, "vectors")

    @property
    def word_biases_(self) -> Array:
        """A copy of b, which a word adds to the score of its pairs."""
        return self._state.parameters.get(WORD, "biases").ravel()

    @property
    def context_biases_(self) -> Array:
        """A copy of b', which a context adds to the score of its pairs."""
        return self._state.parameters.get(CONTEXT, "biases").ravel()

    @property
    def loss_history_(self) -> list[float]:
        """For each epoch, the loss as it was met along the way, on the cells that the epoch visited."""
        return list(self._state.losses)

    def predict_next(
        self, items: Iterable[str | int], topn: int = 10, *, exclude: Iterable[str | int] = ()
    ) -> list[tuple[Any, float]]:
        """What is likely to follow `items`, as (item, score) pairs, the likeliest first.

        It works best on a model from `for_items`. Scores only rank the answers to one call.

        Parameters
        ----------
        items : list of ids
            A history, with the most recent last, which weighs most. Unknown items are passed over, and
            known ones are not suggested again. Integers are answered with integers, and str with str.
        topn : int
            How many to suggest. There are none after items that never had a neighbour in training.
        exclude : list of ids
            Further items not to suggest, such as all that a user already has.

        Raises
        ------
        UnknownWordError
            If the model knows none of `items`.

        Examples
        --------
        >>> model = GloVe.for_items().fit(["tent stove fuel", "flour yeast tin", "ink pen paper"] * 20)
        >>> [item for item, score in model.predict_next(["flour"], topn=1, exclude=["yeast"])]
        ['tin']
        """
        if self._next_items is None:
            self._next_items = NextItems(self._state)
        return self._next_items.predict(items, topn, exclude)

    def loss(self, cooccurrence: Cooccurrence) -> float:
        """This model's objective on a `cooccurrence` of the same words; of others, a ValueError.

        For GloVe it is J, the mean over the cells of f(x) (w.c + b + b' - log x)^2 / 2. The contrastive
        loss is that of a seen pair and its seven negatives, on a sample that the seed fixes.
        """
        state, resources = self._state, self._resources()
        if (
            not isinstance(cooccurrence, Cooccurrence)
            or cooccurrence.vocabulary.words != state.vocabulary.words
        ):
            raise ValueError("loss takes a Cooccurrence that was counted with this model's vocabulary_")
        return Training(
            solver_of(state.settings), state.parameters, matrix_of(cooccurrence), resources
        ).loss()

    def plot_loss(self, path: PathLike | None = None) -> "Figure":
        """Draws `loss_history_`. Returns the matplotlib figure, and saves it if `path` is given."""
        return plot_loss(self.loss_history_, path)

    def save(self, path: PathLike) -> None:
        """Writes the whole training state to `path`, as a native file that also serves as a checkpoint."""
        self._state.save(path)

    @classmethod
    def load(cls, path: PathLike) -> Self:
        """Opens the saved model or checkpoint at `path`. Any other file is a FormatError."""
        state = State.load(path, cls._stored_names())
        model = cls(**state.settings)
        model._adopt(state)
        return model

    def __getstate__(self) -> dict[str, Any]:
        attributes = self._attributes("_fitted", "_vectors", "_next_items")
        if self._fitted is None:
            return state_of("glove", None, attributes=attributes)
        tokenizer = self._fitted.vocabulary.tokenizer
        return state_of("glove", self._fitted.parts(), attributes=attributes, tokenizer=tokenizer)

    def __setstate__(self, state: dict[str, Any]) -> None:
        form = Pickled("glove", state)
        vars(self).update(form.objects["attributes"])
        if not form.is_empty:
            self._adopt(State.read(form, self._stored_names()))
            self.vocabulary_.tokenizer = form.objects["tokenizer"]


def _is_true(answer: object) -> bool:
    """A callback that only logs may well return a count of characters, or the logger."""
    return isinstance(answer, bool | np.bool_) and bool(answer)


def _callback_of(y: Any, callback: Any) -> Callback | None:
    if isinstance(y, str | os.PathLike):
        raise TypeError(f"fit takes one corpus, and was also given {y!r:.60}; give files as a list of Paths")
    if callback is None and callable(y):
        callback = y
    if callback is not None and not callable(callback):
        raise TypeError(f"callback must be callable, not {type(callback).__name__}")
    return callback


def _count(
    corpus: Corpus, settings: dict[str, Any], init: Contents | None, resources: Resources, client: Any
) -> Matrix:
    def reserve(vocabulary: Vocabulary) -> int:
        return model_bytes(solver_of(settings), vocabulary, resources) + resources.memory // 4

    words = WordChoice(settings["min_count"], settings["max_vocab"])
    window = Window(settings["window"], bool(settings["symmetric"]))
    threshold = threshold_of(settings["phrases"], settings["phrase_threshold"])
    phrases = PhraseChoice(threshold, () if init is None else init.phrases)
    return count_corpus(corpus, words, window, resources, client, reserve, phrases)


def _new_state(
    settings: dict[str, Any], counts: Matrix, init: Contents | None, resources: Resources
) -> State:
    solver = solver_of(settings)
    parameters = new_parameters(solver, counts.vocabulary, resources)
    if init is not None:
        anchors = Anchors(init, counts.vocabulary)
        if not anchors:
            raise ValueError(
                f"the init= vectors share no word with the corpus: theirs begin {init.words[:3]}, and the "
                f"corpus's {counts.vocabulary.words[:3]}; choose the tokenizer= (--tokenizer) that they were "
                "trained with, or leave out init= (--init)"
            )
        anchors.start(parameters)
    digest = counts.survey(resources.threads).digest()
    return State(settings, counts.vocabulary, parameters, digest, init, solver.hold_scale)
