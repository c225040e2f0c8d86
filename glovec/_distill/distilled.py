"""The model that `distill` returns."""

import copy
from typing import Any, NoReturn, Self

from glovec._distill.model import DistilledModel
from glovec._distill.sampling import Sampler
from glovec._distill.teachers import open_teacher
from glovec._distill.updating import updated
from glovec._errors import NotFittedError
from glovec._public import exported
from glovec._runtime.resources import Resources
from glovec._sentences.sif import SIF, Sentences
from glovec._types import Array, CorpusLike, PathLike


@exported
class Distilled(SIF):
    """A `SIF` that imitates a teacher. `distill` makes one, and `SIF.load` opens a saved one.

    Its embeddings have length 1, so their inner product is their cosine. A text in which no token has a
    vector gets zeros. It lacks SIF's settings, which would undo what was taught: only `update` changes it.

    Parameters
    ----------
    encoding : str
        The encoding of files of sentences.
    threads : int, optional
        By default, the cores that this process may use.

    Attributes
    ----------
    agreement_ : float
        The mean cosine with the teacher on texts that were kept out of the fit.
    baseline_ : float or None
        The agreement that one embedding for all texts would reach. Models of glovec 0.2 have None.
    teacher_ : str or None
        The teacher's name, if it has one.

    Examples
    --------
    >>> def teacher(texts):
    ...     return [[text.count("card"), text.count("refund"), text.count("loan")] for text in texts]
    >>> tickets = [f"my {topic} number {n}" for n in range(50) for topic in ("card", "refund")]
    >>> student = distill(tickets, teacher)
    >>> student = student.update(["my loan is late", "a loan for a card", "my card", "my refund"], teacher)
    >>> student.transform(["loan", "card"]).argmax(axis=1).tolist()
    [2, 0]
    """

    _model_type = DistilledModel

    def __init__(self, *, encoding: str = "utf-8-sig", threads: int | None = None) -> None:
        self.encoding = encoding
        self.threads = threads

    @property
    def agreement_(self) -> float:
        """The mean cosine with the teacher on texts kept out of the fit, or of the last large update."""
        return self._model.agreement

    @property
    def baseline_(self) -> float | None:
        """The agreement that one embedding for all texts would reach. Judge `agreement_` against it."""
        return self._model.baseline

    @property
    def teacher_(self) -> str | None:
        """The teacher's name, if it has one. A function or an array has none."""
        return self._model.teacher

    def update(
        self,
        documents: CorpusLike,
        teacher: Any,
        *,
        sample: int = 20_000,
        checkpoint: PathLike | None = None,
        memory: int | str | None = None,
        progress: bool | None = None,
    ) -> Self:
        """Learns further texts and their words, and returns this model. The earlier texts are not needed.

        Embeddings stay in the same space, so those that you have stored remain comparable with new ones.
        A new word is learned if two of these documents hold it. After an error the model is as it was.

        Parameters
        ----------
        documents
            The new ones, as for `distill`.
        teacher
            The same teacher, in any of the forms that `distill` takes.
        sample, checkpoint, memory, progress
            As for `distill`.

        Raises
        ------
        ValueError
            If the teacher is another one, or given embeddings are not in the documents' order.
        """
        resources = Resources.resolve(self.threads, memory, None, progress)
        model, sampler = self._model, Sampler(sample, 0, resources)
        with open_teacher(teacher, checkpoint, resources) as source:
            self._fitted = updated(model, documents, source, sampler, resources)
        return self

    def fit(self, sentences: Sentences, y: Any = None) -> Self:
        """Changes nothing, so that the model can be a step of a pipeline. `sentences` and `y` are ignored."""
        return self

    def fit_transform(self, sentences: Sentences, y: Any = None) -> Array:
        """The same as `transform` of the `sentences`. `y` is ignored."""
        return self.transform(sentences)

    def partial_fit(self, sentences: Sentences, y: Any = None) -> NoReturn:
        """Raises TypeError, whatever `sentences` and `y` are. To learn further texts, call `update`."""
        raise TypeError("a distilled model learns only from its teacher; call update(documents, teacher)")

    def __sklearn_clone__(self) -> Self:
        """What a teacher taught cannot be fitted again, so a clone keeps it."""
        return copy.copy(self)

    def __sklearn_is_fitted__(self) -> bool:
        return self._fitted is not None

    @classmethod
    def _from_model(cls, model: Any) -> Self:
        distilled = cls()
        distilled._fitted = model
        return distilled

    @property
    def _model(self) -> DistilledModel:
        if not isinstance(self._fitted, DistilledModel):
            raise NotFittedError("this Distilled is empty; make one with distill, or open one with SIF.load")
        return self._fitted
