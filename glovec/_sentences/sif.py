"""The SIF estimator."""

import os
import re
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, ClassVar, Literal, Self, overload

import numpy as np

from glovec._errors import check_choice, check_integer, check_number, shorten, warn
from glovec._estimator import Estimator
from glovec._io import native
from glovec._io.forms import Form
from glovec._io.pickles import Pickled, state_of
from glovec._public import exported
from glovec._runtime.machine import resolve_threads
from glovec._sentences.batches import Batch, Spool
from glovec._sentences.embedding import Model
from glovec._sentences.fitted import FittedModel, Settings
from glovec._sentences.frames import OUTPUTS, as_frame, global_output
from glovec._sentences.match import Match as Match  # old pickles look for it here
from glovec._sentences.model2vec import export_model2vec
from glovec._sentences.search import nearest_sentences
from glovec._sentences.vector_sources import given_vectors, needs_training, trained_vectors
from glovec._sentences.weights import LEARNED_WEIGHTINGS, WEIGHTINGS, counts_giving
from glovec._sentences.word_finder import NAMES
from glovec._text import tokenizers
from glovec._text.documents import Reader, as_tokens, sentences_of
from glovec._train.glove import GloVe
from glovec._types import Array, Document, PathLike, Tokenizer
from glovec._vectors.contents import read_contents
from glovec._vectors.loading import CountsLike, counts_by_word
from glovec._vectors.nearest import cosines
from glovec._vectors.word_vectors import WordVectors, vectors_of

Sentences = str | os.PathLike[str] | Iterable[Document]
SENTENCES_AT_ONCE = 4096
# A name with a suffix or a folder. Other sentences are spared a call to the file system.
MAY_NAME_A_FILE = re.compile(r"\.\w+\Z|[/\\]").search


@exported
class SIF(Estimator):
    """Sentence embeddings: weighted means of word vectors, less the directions that all share.

    This is Smooth Inverse Frequency (Arora, Liang and Ma 2017), as a scikit-learn transformer. The
    paper's settings are `a=1e-3, components=1`.

    Wherever a method takes sentences, they are strings or lists of tokens in any iterable, a data
    frame of one column, `Documents`, or the `Path` of a file or folder with a sentence on each line.
    A bare `str` is one sentence, and is refused if it names a file. A missing value is an empty
    sentence, which keeps its row. A call gives a `GlovecWarning` if under half of its tokens are in
    the vocabulary.

    Parameters
    ----------
    vectors : WordVectors, path, name, gensim KeyedVectors or GloVe
        The word vectors. Their phrases are found in the sentences, and their subwords answer for
        unknown words. Given a `GloVe` that is not trained yet, `fit` trains a copy of it on the sentences.
    weighting : {"sif", "usif", "tfidf", "mean"}
        The weight of a word of frequency p. "sif" is a / (a + p). "usif" derives `a` from the fitted
        sentences (Ethayarajh 2018), but omits its author's normalisation of each dimension. "tfidf"
        is the inverse document frequency among the fitted sentences, and "mean" is 1.
    a : float or "auto"
        The smaller it is, the less frequent words weigh under "sif". "auto" follows the frequencies: it
        is about 0.001 for a general corpus, and more for a narrow one, whose frequent words carry its
        meaning. A static model's words keep the weights that it gave them.
    components : int or "auto"
        How many of the fitted sentences' main directions are removed. "auto" is 1, or 0 with under 20
        different sentences. "usif" takes 1 to mean 5. With 0, and "sif" or "mean", no `fit` is needed.
    whiten : bool
        Then centre the embeddings, and give every remaining direction variance 1.
    counts : path, mapping, pandas Series or Vocabulary, optional
        Word counts from any corpus. Without them, frequencies come from the vectors' own counts, or
        else from the words' rank.
    tokenizer : {"auto", "raw", "whitespace", "words", "unicode", "jieba", "bigrams"} or callable
        How a string is cut. "auto" uses the segmenter that the vectors were trained with, if any.
        Otherwise it reads each stretch between spaces as the longest forms that the vectors know,
        giving up punctuation first and then capitals. "bigrams" is "words", but with each character and
        each pair of characters where a script has no spaces.
    encoding : str
        The encoding of files of sentences.
    threads : int, optional
        By default, the cores that this process may use.

    Attributes
    ----------
    vectors_ : WordVectors
        The word vectors in use.
    a_ : float or None
        The `a` in use, if any is.
    weights_ : ndarray of shape (words,)
        The weight of each word.
    components_ : ndarray of shape (components, dim)
        The directions that are removed.
    frequency_source_ : {"counts", "vectors", "rank"}
        Where the words' frequencies came from.

    Examples
    --------
    >>> vectors = WordVectors(["the", "cat", "dog"], [[1, 1], [0, 4], [2, 0]])
    >>> SIF(vectors, weighting="mean", components=0).transform(["The cat.", "Dog!"]).tolist()
    [[0.5, 2.5], [2.0, 0.0]]

    Training the word vectors too:

    >>> texts = ["The cat sat on the mat.", "The dog sat on the rug.", "A cat and a dog played."] * 20
    >>> SIF(GloVe.recommended(dim=8)).fit_transform(texts).shape
    (60, 8)
    """

    _model_type: ClassVar[type[Model]] = FittedModel
    _sklearn_output_config: Mapping[str, str] = {}  # scikit-learn reads an attribute of this name
    _fitted: Model | None = None
    _stateless: tuple[dict[str, Any], Model] | None = None  # with the settings that gave it

    def __init__(
        self,
        vectors: WordVectors | PathLike | GloVe,
        *,
        weighting: str = "sif",
        a: float | Literal["auto"] = "auto",
        components: int | Literal["auto"] = "auto",
        whiten: bool = False,
        counts: CountsLike | None = None,
        tokenizer: Tokenizer = "auto",
        encoding: str = "utf-8-sig",
        threads: int | None = None,
    ) -> None:
        self.vectors = vectors
        self.weighting = weighting
        self.a = a
        self.components = components
        self.whiten = whiten
        self.counts = counts
        self.tokenizer = tokenizer
        self.encoding = encoding
        self.threads = threads

    def fit(self, sentences: Sentences, y: Any = None) -> Self:
        """Learns the components, in memory that does not grow with the number of sentences.

        Parameters
        ----------
        sentences
            If a `GloVe` is to be trained, those of a generator are held in memory.
        y
            Ignored.

        Raises
        ------
        TypeError, ValueError
            If a setting is of the wrong type or out of range, or the sentences are too few for the
            number of `components` that was given, or for `whiten`.
        """
        self._fitted = _complete(self._first_model(sentences))
        return self

    def partial_fit(self, sentences: Sentences, y: Any = None) -> Self:
        """Adds `sentences` to those fitted. The first call fixes the vectors and weights. `y` is ignored."""
        if isinstance(self._fitted, FittedModel):
            _refuse_name_of_collection(sentences)
            batches = self._read(self._fitted, sentences_of(sentences, self.encoding))
            self._fitted = model = self._fitted.extended(batches, resolve_threads(self.threads))
        else:
            self._fitted = model = self._first_model(sentences)
        shortage = model.shortage()
        if shortage is not None:
            warn(f"{shortage}, so that step waits until partial_fit has been given more")
        return self

    def transform(self, sentences: Sentences) -> Array:
        """The embeddings of `sentences`. A sentence has the same one alone and in a batch.

        Returns
        -------
        ndarray of float32, of shape (sentences, dim)
            A row of zeros stands for a sentence in which no token has a vector.

        Raises
        ------
        NotFittedError
            If the settings leave something to learn, and `fit` has not been called.
        """
        return self._as_output(self._embed(sentences), sentences)

    def fit_transform(self, sentences: Sentences, y: Any = None) -> Array:
        """`fit` and then `transform`, cutting the `sentences` into words only once. `y` is ignored."""
        spool = self._fit_and_keep(sentences)
        embeddings = self._model.embed_all(spool, resolve_threads(self.threads), spool.size)
        return self._as_output(embeddings, sentences)

    @overload  # a str is also an iterable of them
    def similarity(self, left: str, right: str) -> float: ...  # type: ignore[overload-overlap]
    @overload
    def similarity(self, left: Sentences, right: Sentences) -> Array: ...
    def similarity(self, left: Sentences, right: Sentences) -> float | Array:
        """The cosine of each sentence of `left` with the one at its place in `right`.

        Returns
        -------
        float or ndarray
            A float for two strings. One string is compared with every sentence of the other side.
            A sentence in which no token has a vector gives 0.

        Raises
        ------
        ValueError
            If the sides differ in length.
        """
        first, second = self._embed(left), self._embed(right)
        if len(first) != len(second) and not isinstance(left, str) and not isinstance(right, str):
            raise ValueError(f"cannot pair {len(first):,} sentences with {len(second):,}")
        scores = cosines(first, second)
        return float(scores[0]) if isinstance(left, str) and isinstance(right, str) else scores

    @overload
    def search(self, queries: str, sentences: Sentences, topn: int = 10) -> list[Match]: ...  # type: ignore[overload-overlap]
    @overload
    def search(self, queries: Sentences, sentences: Sentences, topn: int = 10) -> list[list[Match]]: ...
    def search(
        self, queries: Sentences, sentences: Sentences, topn: int = 10
    ) -> list[Match] | list[list[Match]]:
        """The sentences that are nearest by cosine. To search the same ones again, build an `Index`.

        Parameters
        ----------
        queries
            One string, or many sentences. A query in which no token has a vector gets no matches,
            and a warning.
        sentences
            They are read once, as a stream.
        topn : int
            The most matches for each query.

        Returns
        -------
        list of Match
            Best first. Unless `queries` is one string, a list of those for each query.
        """
        _refuse_name_of_collection(sentences)
        model, topn = self._model, check_integer("topn", topn, 1)
        asked = list(sentences_of(_unwrapped(queries), self.encoding))
        groups = sentences_of(sentences, self.encoding).groups(SENTENCES_AT_ONCE)
        found = nearest_sentences(model, asked, groups, topn, resolve_threads(self.threads))
        return found[0] if isinstance(queries, str) else found

    def coverage(self, texts: Sentences) -> Array:
        """For each of the `texts`, the share of its tokens that are in the vocabulary, from 0 to 1.

        A low share marks a text that is foreign to the model. A word that gets a vector only from its
        spelling is not in the vocabulary, and a text without tokens has 0.

        Examples
        --------
        >>> vectors = WordVectors(["my", "card", "lost"], [[1, 1], [0, 4], [2, 0]])
        >>> SIF(vectors, components=0).coverage(["I lost my card.", "Wo ist meine Karte?"]).tolist()
        [0.75, 0.0]
        """
        _refuse_name_of_file(texts)
        finder, threads = self._model.word_finder, resolve_threads(self.threads)
        groups = sentences_of(_unwrapped(texts), self.encoding).groups(SENTENCES_AT_ONCE)
        shares = [finder.coverage(group, threads) for group in groups]
        return np.concatenate([np.zeros(0), *shares])

    def explain(self, sentence: Document) -> list[tuple[str, float]]:
        """The words that stand for the tokens of one `sentence`, in order, each with its weight.

        Examples
        --------
        >>> vectors = WordVectors(["wo", "n't", "Paris"], [[1, 1], [0, 4], [2, 0]])
        >>> SIF(vectors, weighting="mean", components=0).explain("Paris? I won't.")
        [('Paris', 1.0), ('wo', 1.0), ("n't", 1.0)]
        """
        model = self._model
        group = list(sentences_of(sentence)) if isinstance(sentence, str) else [as_tokens(sentence)]
        batch, size = model.word_finder.read(group, 1), len(model.vectors)
        used = []
        for id in batch.ids.tolist():
            if id < size:
                used.append((model.vectors.index_to_key[id], float(model.weights[id])))
            else:
                used.append((batch.spelt_words[id - size], model.spelt_weight))
        return used

    @property
    def vectors_(self) -> WordVectors:
        """The word vectors in use: those that were given, loaded or trained."""
        return self._model.vectors

    @property
    def components_(self) -> Array:
        """The directions that are removed, as rows of length 1."""
        return self._model.projection.components.copy()

    @property
    def weights_(self) -> Array:
        """The weight of each word, in the order of the vectors. An unknown word has the greatest."""
        return self._model.weights.copy()

    @property
    def frequency_source_(self) -> str:
        """Where word frequencies came from: "counts", "vectors" or "rank"."""
        return self._fitted_model("frequency_source_").frequency_source

    @property
    def a_(self) -> float | None:
        """The `a` in use. It is None under another weighting than "sif", and for a static model's weights."""
        return self._fitted_model("a_").a

    def get_feature_names_out(self, input_features: Any = None) -> Array:
        """The columns' names: "sif0", "sif1" and so on. `input_features` is ignored."""
        return np.array([f"sif{i}" for i in range(self._model.vectors.vector_size)], object)

    def set_output(self, *, transform: str | None = None) -> Self:
        """Chooses what `transform` and `fit_transform` return, as in scikit-learn.

        Parameters
        ----------
        transform : {"default", "pandas", "polars"}, optional
            An array, or a data frame of that library. None changes nothing. Until one is chosen,
            scikit-learn's `set_config(transform_output=)` decides.
        """
        if transform is not None:
            self._sklearn_output_config = {"transform": check_choice("transform", transform, OUTPUTS)}
        return self

    def save(self, path: PathLike, *, dtype: str = "float32") -> None:
        """Writes the fitted model and its vectors as one native (safetensors) file.

        Parameters
        ----------
        path : str or Path
            It is replaced only once the new file is whole.
        dtype : {"float32", "float16", "int8"}
            How the vectors are stored. "float16" halves them, and "int8" quarters them.
        """
        native.write_native(path, "sif", *self._model.whole_parts(dtype))

    @classmethod
    def load(cls, path: PathLike, *, tokenizer: Tokenizer | None = None, mmap: bool = True) -> "SIF":
        """Opens what `save` wrote. A distilled model opens as a `Distilled`.

        Parameters
        ----------
        path : str or Path
            The native file.
        tokenizer : str or callable, optional
            Replaces the saved one. A file cannot hold a callable, so give that again.
        mmap : bool
            False reads and checks the whole file now, so that nothing depends on it afterwards.

        Raises
        ------
        FormatError
            If the file is damaged, or holds something else.
        """
        if tokenizer is not None:
            tokenizers.check_tokenizer(tokenizer, NAMES)
        with native.read_native(path, "sif", mmap=mmap) as file:
            return read_sif(file, tokenizer, cls)

    def export_model2vec(self, folder: PathLike, *, dtype: str = "float32", force: bool = False) -> None:
        """Writes the fitted model for model2vec's `StaticModel` and for sentence-transformers.

        The weights, the removal of components, whitening and phrases carry over. Subwords become word
        pieces, which keep most of the tolerance of typos. Neither library is needed to export.

        Parameters
        ----------
        folder : str or Path
            It is made if need be, and gets model.safetensors, tokenizer.json, config.json and modules.json.
        dtype : "float32", "float16" or "int8"
            Only model2vec loads "int8", which keeps the embeddings' directions but not their lengths.
        force : bool
            Replaces files of those names even if they are not an earlier export's.

        Raises
        ------
        FileExistsError
            If the folder holds another program's files of those names.
        ValueError
            If sentences are cut by "bigrams" or a callable, which those libraries lack.
        """
        export_model2vec(self._model, folder, dtype, force)

    def __getstate__(self) -> dict[str, Any]:
        attributes, model = self._attributes("_fitted", "_stateless"), self._fitted
        if model is None:
            return state_of("sif", None, attributes=attributes)
        objects = {"vectors": model.vectors, "tokenizer": model.tokenizer}
        return state_of("sif", model.parts_without_vectors(), attributes=attributes, **objects)

    def __setstate__(self, state: dict[str, Any]) -> None:
        form = Pickled("sif", state)
        vars(self).update(form.objects["attributes"])
        if not form.is_empty:
            self.__class__ = _stored_class(form, type(self))
            self._fitted = self._model_type.restored(form, form.objects["vectors"], form.objects["tokenizer"])

    def __sklearn_clone__(self) -> Self:
        """As scikit-learn's own `clone`, but a trained GloVe gives its vectors and is not trained again."""
        from sklearn.base import clone

        settings = self.get_params(deep=False)
        if isinstance(self.vectors, GloVe) and not needs_training(self.vectors):
            settings["vectors"] = self.vectors.vectors_
        twin = type(self)(**{name: clone(value, safe=False) for name, value in settings.items()})
        return twin.set_output(**self._sklearn_output_config)

    def __sklearn_is_fitted__(self) -> bool:
        if self._fitted is not None:
            return True
        learns = self.components or self.whiten or self.weighting in LEARNED_WEIGHTINGS
        return not (learns or needs_training(self.vectors))

    @classmethod
    def _from_model(cls, model: Any) -> Self:
        """The estimator of a stored model, with the settings that would fit it again."""
        sif = cls(model.vectors, tokenizer=model.tokenizer, **model.settings._asdict())
        sif._check_settings(model.vectors.vector_size)
        if model.frequency_source == "counts":
            sif.counts = counts_giving(model.frequencies, model.vectors)
        sif._fitted = model
        return sif

    @property
    def _model(self) -> Model:
        """The fitted model. Settings that leave nothing to learn give one without a fit."""
        if self._fitted is not None:
            return self._fitted
        if self._stateless is not None:
            settings, stateless = self._stateless
            if all(getattr(self, name) is value for name, value in settings.items()):
                return stateless
        if not self.__sklearn_is_fitted__():
            raise self._not_fitted()
        model = self._blank_model(given_vectors(self.vectors))
        self._stateless = self.get_params(deep=False), model
        return model

    def _fitted_model(self, attribute: str) -> FittedModel:
        model = self._model
        if not isinstance(model, FittedModel):
            raise AttributeError(f"a {type(self).__name__} has no {attribute}")
        return model

    def _check_settings(self, dim: int) -> None:
        check_choice("weighting", self.weighting, WEIGHTINGS)
        if self.a != "auto":
            check_number("a, unless it is 'auto',", self.a)
        if self.components != "auto":
            most = dim if self.weighting == "usif" else dim - 1
            check_integer("components, unless it is 'auto',", self.components, 0, most)

    def _blank_model(self, vectors: WordVectors) -> FittedModel:
        self._check_settings(vectors.vector_size)
        tokenizers.check_tokenizer(self.tokenizer, NAMES)
        settings = Settings(self.weighting, self.a, self.components, self.whiten)
        counts = None if self.counts is None else counts_by_word(self.counts)
        return FittedModel.blank(vectors, self.tokenizer, settings, counts)

    def _start_fit(self, sentences: Sentences) -> tuple[FittedModel, Reader]:
        _refuse_name_of_collection(sentences)
        source = sentences_of(sentences, self.encoding)
        if not needs_training(self.vectors):
            return self._blank_model(given_vectors(self.vectors)), source
        dim = check_integer("dim", self.get_params()["vectors__dim"], 1)
        self._check_settings(dim)  # before training takes its time
        if not source.is_repeatable:
            source = sentences_of(list(source), self.encoding)
        return self._blank_model(trained_vectors(self.vectors, source)), source

    def _first_model(self, sentences: Sentences) -> FittedModel:
        blank, source = self._start_fit(sentences)
        needs_two_passes = self.weighting in LEARNED_WEIGHTINGS
        batches = self._spool(blank, source) if needs_two_passes else self._read(blank, source)
        return blank.fitted(batches, resolve_threads(self.threads))

    def _fit_and_keep(self, sentences: Sentences) -> Spool:
        """Fits, and returns the sentences' words so that they need not be found again."""
        blank, source = self._start_fit(sentences)
        spool = self._spool(blank, source)
        self._fitted = _complete(blank.fitted(spool, resolve_threads(self.threads)))
        return spool

    def _read(self, model: Model, source: Reader) -> Iterator[Batch]:
        return model.batches(source.groups(SENTENCES_AT_ONCE), resolve_threads(self.threads))

    def _spool(self, model: Model, source: Reader) -> Spool:
        threads = resolve_threads(self.threads)
        return Spool(self._read(model, source), model.vectors, threads, in_memory=source.length is not None)

    def _embed(self, sentences: Sentences) -> Array:
        model = self._model
        _refuse_name_of_file(sentences)
        sentences = _unwrapped(sentences)
        embedding = model.embed_one(sentences) if isinstance(sentences, str) else None
        if embedding is not None:
            return embedding
        source, threads = sentences_of(sentences, self.encoding), resolve_threads(self.threads)
        # Large batches keep threads from waiting on the same fresh page of the result.
        batches = model.batches(source.groups(8 * SENTENCES_AT_ONCE), threads)
        return model.embed_all(batches, threads, source.length)

    def _as_output(self, embeddings: Array, sentences: Sentences) -> Any:
        output = self._sklearn_output_config.get("transform") or global_output()
        if output == "default":
            return embeddings
        return as_frame(embeddings, output, self.get_feature_names_out().tolist(), sentences)


def _complete(model: FittedModel) -> FittedModel:
    """The model, unless it had too few sentences to do all that its settings ask."""
    shortage = model.shortage()
    if shortage is not None:
        raise ValueError(f"{shortage}; fit on more, or leave that setting out")
    return model


def _unwrapped(sentences: Sentences) -> Sentences:
    """A list of one str as that str, which is read as text whatever it looks like."""
    if isinstance(sentences, list) and len(sentences) == 1 and isinstance(sentences[0], str):
        return sentences[0]
    return sentences


def _refuse_name_of_file(sentences: Sentences) -> None:
    if isinstance(sentences, str) and MAY_NAME_A_FILE(sentences) and os.path.isfile(sentences):
        raise _file_name_error(sentences)


def _refuse_name_of_collection(sentences: Sentences) -> None:
    """Where many sentences are expected, a str that is or looks like a path is surely meant as one."""
    if isinstance(sentences, str) and (os.path.exists(sentences) or re.fullmatch(r"\S+\.\w+", sentences)):
        raise _file_name_error(sentences)


def _file_name_error(text: str) -> ValueError:
    """The file is not simply read, since the text may be a stranger's query."""
    return ValueError(
        f"{shorten(text)} is the name of a file or folder, but a str is one sentence; to read the sentences "
        f"in it, give Path({text!r}), and to embed the name itself, put it in a list"
    )


def _stored_class(form: Form, asked: type[SIF]) -> type[SIF]:
    """The class that a stored model opens as. That is the one `asked` for, unless it is of another kind."""
    stored: type[SIF] = SIF
    if check_choice("class", form.settings["class"], ("SIF", "Distilled")) == "Distilled":
        from glovec._distill.distilled import Distilled

        stored = Distilled
    return asked if asked._model_type is stored._model_type else stored


def read_sif(form: Form, tokenizer: Tokenizer | None, cls: type[SIF] = SIF) -> SIF:
    """A fitted SIF or Distilled, with its vectors. A `tokenizer` replaces the stored one."""
    cls = _stored_class(form, cls)
    vectors = vectors_of(read_contents(form))
    return cls._from_model(cls._model_type.restored(form, vectors, tokenizer))


def model_of(sif: SIF) -> Model:
    return sif._model


def spooled(sif: SIF, sentences: Sentences) -> Spool:
    """The words of the sentences, to embed a batch at a time. Fits `sif` on them if need be."""
    if sif.__sklearn_is_fitted__():
        return sif._spool(sif._model, sentences_of(sentences, sif.encoding))
    return sif._fit_and_keep(sentences)
