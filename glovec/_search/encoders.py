"""What gives an index's texts their embeddings: a SIF, an outside model, or nothing."""

import enum
from collections.abc import Callable
from typing import Any, Protocol

import numpy as np

from glovec._distill.distilled import Distilled
from glovec._io.forms import Form, Parts
from glovec._runtime.resources import Resources
from glovec._search import tuning
from glovec._search.codes import Codes
from glovec._search.learning import TOKENIZER, opened, own_copy, sif_of_vectors, trained_sif
from glovec._search.postings import Postings
from glovec._search.strings import Strings
from glovec._sentences.checkpoint import Checkpoint
from glovec._sentences.encoders import OutsideModel, is_outside_model
from glovec._sentences.fitted import FittedModel
from glovec._sentences.sif import SIF, model_of, read_sif
from glovec._text.tokenizers import for_pickle
from glovec._types import Array, PathLike, Tokenizer
from glovec._vectors.nearest import unit
from glovec._vectors.word_vectors import contents_of

Holds = Callable[[list[str]], Array]  # says of each word whether a document of the index has it

# An outside model's embeddings of these are stored, to recognise it by. They are short, so a prompt shows.
PROBE_QUERIES = ["text", "Where is the station?"]
# The same model may run at another precision. It may move an embedding of length 1 by this share of the
# distance between the probes, within these limits, since some models put all texts close together.
TOLERANCE_SHARE, LEAST_TOLERANCE, MOST_TOLERANCE = 0.25, 0.03, 0.32


class Learns(enum.StrEnum):
    """What an index's model takes from the documents, and so takes again when they have changed."""

    NOTHING = "nothing"  # the user's own SIF, or an outside model
    WEIGHTS = "weights"  # a SIF of the user's word vectors
    VECTORS = "vectors"  # word vectors, and a SIF of them


class Encoder(Protocol):
    """All that an index asks of its model. Nothing in it changes, so threads may share it."""

    model: Any  # as users see it
    dim: int
    learns: Learns
    # An outside model reads any word, so it gets a query as typed, and counts towards confidence.
    is_outside: bool

    def weight(self, mean_length: float) -> float:
        """That of its cosines against 1 for BM25, among documents of so many terms."""

    def codes(self, texts: list[Strings], resources: Resources, checkpoint: PathLike | None = None) -> Codes:
        """The documents' embeddings."""

    def encode_queries(self, texts: list[str]) -> Array: ...

    def knows(self, text: str) -> bool:
        """Whether it has a word of the text from elsewhere than the documents."""

    def parts(self, holds: Holds) -> Parts: ...

    def objects(self) -> dict[str, Any]:
        """What a pickle holds beside the parts, and a file cannot: arguments of `read_encoder`."""


class NoEncoder:
    """For a collection that is too small to train on."""

    model, dim, learns, is_outside = None, 0, Learns.VECTORS, False

    def weight(self, mean_length: float) -> float:
        return 0

    def codes(self, texts: list[Strings], resources: Resources, checkpoint: PathLike | None = None) -> Codes:
        return Codes.of(np.zeros((sum(map(len, texts)), 0), np.float32))

    def encode_queries(self, texts: list[str]) -> Array:
        return np.zeros((len(texts), 0), np.float32)

    def knows(self, text: str) -> bool:
        return False

    def parts(self, holds: Holds) -> Parts:
        return {}, {}

    def objects(self) -> dict[str, Any]:
        return {}


class SIFEncoder:
    """`trained_tokens` is the length of the text that its word vectors were trained on, if that is known."""

    is_outside = False

    def __init__(self, sif: SIF, learns: Learns, trained_tokens: float | None) -> None:
        self.model, self.learns, self._trained_tokens = sif, learns, trained_tokens
        self._fitted = model_of(sif)
        self.dim = self._fitted.vectors.vector_size

    def weight(self, mean_length: float) -> float:
        if isinstance(self.model, Distilled):
            return tuning.DISTILLED_WEIGHT
        if self._trained_tokens is None:
            return tuning.SIF_WEIGHT
        documents = self._trained_tokens / mean_length
        return tuning.SIF_WEIGHT * documents / (documents + tuning.HALF_WEIGHT_DOCUMENTS)

    def codes(self, texts: list[Strings], resources: Resources, checkpoint: PathLike | None = None) -> Codes:
        embeddings = (self._fitted.encode(batch.tolist(), resources.threads) for batch in texts)
        return Codes.joined(list(map(Codes.of, embeddings)))

    def encode_queries(self, texts: list[str]) -> Array:
        return self._fitted.encode(texts, 1)

    def knows(self, text: str) -> bool:
        return self.learns != Learns.VECTORS and self._fitted.knows(text)

    def parts(self, holds: Holds) -> Parts:
        fitted = self._fitted
        if self.learns == Learns.VECTORS and isinstance(fitted, FittedModel):
            # The words that only removed documents had must not stay in the file.
            kept = holds(fitted.vectors.index_to_key)
            kept[0] |= not kept.any()  # a SIF needs a word, and the commonest tells nothing of any document
            if not kept.all():
                fitted = fitted.with_words(kept)
        settings, tensors = fitted.whole_parts()
        return settings | {"learns": self.learns.value, "trained_tokens": self._trained_tokens}, tensors

    def objects(self) -> dict[str, Any]:
        own, of_vectors = self._fitted.tokenizer, self._fitted.vectors.tokenizer
        return {"tokenizer": for_pickle(of_vectors if own == "auto" and callable(of_vectors) else own)}


class OutsideEncoder:
    """A function, or an object with `encode`. `description` is how the errors of a file name it.

    `probes` are its embeddings of the first PROBE_QUERIES, of length 1.
    """

    learns, is_outside = Learns.NOTHING, True

    def __init__(self, model: Any, probes: Array, description: str) -> None:
        self.model, self.dim, self.description = model, probes.shape[1], description
        self._probes, self._outside = probes, OutsideModel(model, dim=self.dim)

    @classmethod
    def of(cls, model: Any) -> "OutsideEncoder":
        outside = OutsideModel(model)
        description = f"a {type(model).__name__}" + (f" of {outside.name}" if outside.name else "")
        return cls(model, unit(outside.encode_queries(PROBE_QUERIES)), description)

    def weight(self, mean_length: float) -> float:
        return tuning.OUTSIDE_WEIGHT

    def codes(self, texts: list[Strings], resources: Resources, checkpoint: PathLike | None = None) -> Codes:
        # By this text, a later call with only new documents can tell that the checkpoint is this model's.
        probe = [] if checkpoint is None else PROBE_QUERIES[:1]
        with Checkpoint(self._outside, checkpoint, resources) as kept:
            embeddings = (kept.encode_documents(probe + batch.tolist())[len(probe) :] for batch in texts)
            return Codes.joined(list(map(Codes.of, embeddings)))

    def encode_queries(self, texts: list[str]) -> Array:
        return self._outside.encode_queries(texts)

    def what_differs(self, documents: list[str], embeddings: Array) -> str | None:
        """Whether "documents" or "queries" now get other embeddings than when the index was built."""
        tolerance = MOST_TOLERANCE
        if len(self._probes):
            distance = np.linalg.norm(self._probes[0] - self._probes[-1])
            tolerance = np.clip(TOLERANCE_SHARE * distance, LEAST_TOLERANCE, MOST_TOLERANCE)
        for name, now, before in (
            ("documents", self._outside.encode_documents(documents), embeddings),
            ("queries", self.encode_queries(PROBE_QUERIES[: len(self._probes)]), self._probes),
        ):
            if np.any(np.linalg.norm(unit(now) - before, axis=1) > tolerance):
                return name
        return None

    def knows(self, text: str) -> bool:
        return False

    def parts(self, holds: Holds) -> Parts:
        return {"encoder": {"description": self.description}}, {"probes": self._probes}

    def objects(self) -> dict[str, Any]:
        return {"model": self.model}


def new_encoder(
    model: Any, texts: list[Strings], postings: Postings, seed: int, resources: Resources
) -> Encoder:
    """`model` is as for `Index.build`."""
    if is_outside_model(model):
        return OutsideEncoder.of(model)
    model = opened(model, resources.temp_dir)
    if model is None:
        sif, learns = trained_sif(texts, postings, seed, resources), Learns.VECTORS
    elif isinstance(model, SIF):
        sif, learns = own_copy(model, texts), Learns.NOTHING
    else:
        sif, learns = sif_of_vectors(model, texts, resources.threads), Learns.WEIGHTS
    if sif is None:
        return NoEncoder()
    counts = contents_of(sif.vectors_).counts
    return SIFEncoder(sif, learns, None if counts is None else float(counts.sum()))


def read_encoder(form: Form, tokenizer: Tokenizer | None = None, model: Any = None) -> Encoder:
    if "encoder" in form.settings:
        probes = form.array("probes", np.float32, None, None).copy()
        return OutsideEncoder(model, probes, str(form.settings["encoder"]["description"]))
    if "learns" not in form.settings:
        return NoEncoder()
    learns = Learns(form.settings["learns"])
    sif = read_sif(form, TOKENIZER if learns == Learns.VECTORS else tokenizer)
    tokens = form.settings["trained_tokens"]
    return SIFEncoder(sif, learns, None if tokens is None else float(tokens))
