"""Fast GloVe word vectors and SIF sentence embeddings on an ordinary CPU."""

import importlib as _importlib
import os as _os
import pkgutil as _pkgutil
import typing as _typing

# Inside a checkout this folder hides the installed package, which has the compiled core.
if not any(_name.endswith((".so", ".pyd")) for _name in _os.listdir(__path__[0])):
    __path__ = _pkgutil.extend_path(__path__, __name__)

__version__ = "0.1.0"

_MODULES = {
    "Cooccurrence": "_cooccurrence",
    "FormatError": "_errors",
    "GloVe": "_glove",
    "GlovecWarning": "_errors",
    "SIF": "_sentences.sif",
    "Vocabulary": "_vocabulary",
    "WordVectors": "_vectors",
    "evaluate_analogies": "_evaluation.scores",
    "evaluate_sentence_pairs": "_evaluation.scores",
    "evaluate_word_pairs": "_evaluation.scores",
    "export_projector": "_projector",
    "load_vectors": "_loading",
    "plot_words": "_pictures",
}

if _typing.TYPE_CHECKING:
    from glovec._cooccurrence import Cooccurrence as Cooccurrence
    from glovec._errors import FormatError as FormatError
    from glovec._errors import GlovecWarning as GlovecWarning
    from glovec._evaluation.scores import evaluate_analogies as evaluate_analogies
    from glovec._evaluation.scores import evaluate_sentence_pairs as evaluate_sentence_pairs
    from glovec._evaluation.scores import evaluate_word_pairs as evaluate_word_pairs
    from glovec._glove import GloVe as GloVe
    from glovec._loading import load_vectors as load_vectors
    from glovec._pictures import plot_words as plot_words
    from glovec._projector import export_projector as export_projector
    from glovec._sentences.sif import SIF as SIF
    from glovec._vectors import WordVectors as WordVectors
    from glovec._vocabulary import Vocabulary as Vocabulary
else:
    __all__ = list(_MODULES)

    def __getattr__(name: str) -> object:
        """A program that only loads vectors need not import the trainer."""
        if name not in _MODULES:
            raise AttributeError(f"module 'glovec' has no attribute {name!r}")
        return getattr(_importlib.import_module(f"glovec.{_MODULES[name]}"), name)

    def __dir__() -> list[str]:
        return [*globals(), *_MODULES]
