"""Fast GloVe word vectors and SIF sentence embeddings on an ordinary CPU."""

import os as _os
import pkgutil as _pkgutil

# Inside a checkout this folder hides the installed package, which has the compiled core.
if not any(name.endswith((".so", ".pyd")) for name in _os.listdir(__path__[0])):
    __path__ = _pkgutil.extend_path(__path__, __name__)

from glovec._cooccurrence import Cooccurrence
from glovec._errors import FormatError, GlovecWarning
from glovec._evaluation.scores import evaluate_analogies, evaluate_sentence_pairs, evaluate_word_pairs
from glovec._glove import GloVe
from glovec._loading import load_vectors
from glovec._pictures import export_projector, plot_words
from glovec._sentences.sif import SIF
from glovec._vectors import WordVectors
from glovec._vocabulary import Vocabulary

__version__ = "0.1.0"

__all__ = [
    "SIF",
    "Cooccurrence",
    "FormatError",
    "GloVe",
    "GlovecWarning",
    "Vocabulary",
    "WordVectors",
    "evaluate_analogies",
    "evaluate_sentence_pairs",
    "evaluate_word_pairs",
    "export_projector",
    "load_vectors",
    "plot_words",
]
