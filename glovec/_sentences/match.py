"""What a search gives."""

from typing import Any, NamedTuple, Self

from glovec._aliases import exported


class _Unpacked(NamedTuple):
    row: int
    score: float
    sentence: Any


@exported
class Match(_Unpacked):
    """A text that `SIF.search` or `Index.search` found.

    It is the named tuple (row, score, sentence). `id` and `confidence` are attributes beside
    those three, so they take no part in unpacking or comparing.

    Attributes
    ----------
    row : int
        The text's place among those searched, from 0.
    score : float
        Higher is nearer. From `SIF.search` it is the cosine.
    sentence : str or list of str
        The text, as it was given.
    id : object
        What an `Index` calls the document, such as a column's value. By default it is the row.
    confidence : float or None
        From an `Index`, how well the text answers the query, from 0 to 1. Unlike scores, confidences
        can be compared across queries. From `SIF.search` it is None.

    Examples
    --------
    >>> match = Match(3, 0.5, "red apple pie", id="A-17")
    >>> row, score, sentence = match
    >>> row, match.id
    (3, 'A-17')
    >>> match.to_dict()
    {'row': 3, 'score': 0.5, 'sentence': 'red apple pie', 'id': 'A-17', 'confidence': None}
    """

    _id: Any = None
    confidence: float | None = None

    def __new__(
        cls, row: int, score: float, sentence: Any, id: Any = None, confidence: float | None = None
    ) -> Self:
        match = super().__new__(cls, row, score, sentence)
        if id is not None:
            match._id = id
        if confidence is not None:
            match.confidence = confidence
        return match

    @property
    def id(self) -> Any:
        """What an `Index` calls the document; by default, its row."""
        return self.row if self._id is None else self._id

    def to_dict(self) -> dict[str, Any]:
        """All five attributes by name, as for JSON or a data frame."""
        return self._asdict() | {"id": self.id, "confidence": self.confidence}

    def _replace(self, **changes: Any) -> Self:
        return type(self)(**{**self.to_dict(), "id": self._id, **changes})

    def __repr__(self) -> str:
        three = super().__repr__()
        return three if self._id is None else f"{three[:-1]}, id={self._id!r})"
