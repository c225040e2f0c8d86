"""GloVe word vectors and SIF sentence vectors from your own text, in seconds on an ordinary CPU.

Quick start. A corpus is a list of documents, as here, or the path of a file with one on each line:

>>> import glovec
>>> corpus = ["The cat sat on the mat.", "The dog sat on the rug.", "A cat and a dog played."] * 20
>>> vectors = glovec.GloVe(dim=20, tokenizer="words").fit(corpus).vectors_
>>> len(vectors.most_similar("cat", topn=3))
3
>>> glovec.SIF(vectors).fit(corpus).transform(["The cat played."]).shape
(1, 20)

`vectors.save(path)` writes the vectors, and `glovec.load_vectors(path)` opens these or anyone's.
Read on with help(glovec.GloVe), help(glovec.WordVectors) and help(glovec.SIF). In a shell,
`glovec --help` lists the commands.
"""

import importlib as _importlib
import importlib.util as _importlib_util
import os as _os
import typing as _typing

from glovec._upgrades import unversioned as _unversioned

# Inside a checkout this folder hides the installed package, which has the compiled core.
if not any(_name.endswith((".so", ".pyd")) for _name in _os.listdir(__path__[0])):
    import pkgutil as _pkgutil

    __path__ = _pkgutil.extend_path(__path__, __name__)

# threadpoolctl can limit only an OpenMP runtime that is already loaded. This loads the core's library
# without running the module, which would import NumPy before the command has set its environment.
if _core_spec := _importlib_util.find_spec("glovec._core"):
    _importlib_util.module_from_spec(_core_spec)

__version__ = "0.3.0"

_unversioned.install_old_modules()

_MODULES = {
    "Accuracy": "_evaluation.scores",
    "Cooccurrence": "_matrix.cooccurrence",
    "Correlation": "_evaluation.scores",
    "Distilled": "_distill.distilled",
    "Documents": "_text.documents",
    "FormatError": "_errors",
    "GloVe": "_train.glove",
    "GlovecWarning": "_errors",
    "Index": "_search.index",
    "find_duplicates": "_search.duplicates",
    "Match": "_sentences.match",
    "NotFittedError": "_errors",
    "SIF": "_sentences.sif",
    "Shift": "_compare.comparison",
    "UnknownWordError": "_text.word_lists",
    "Vocabulary": "_text.vocabulary",
    "WordVectors": "_vectors.word_vectors",
    "compare": "_compare.comparison",
    "distill": "_distill.distill",
    "evaluate_analogies": "_evaluation.scores",
    "evaluate_sentence_pairs": "_evaluation.scores",
    "evaluate_word_pairs": "_evaluation.scores",
    "export_projector": "_plots.projector",
    "load_vectors": "_vectors.loading",
    "plot_words": "_plots.pictures",
}

if _typing.TYPE_CHECKING:
    from glovec._compare.comparison import Shift as Shift
    from glovec._compare.comparison import compare as compare
    from glovec._distill.distill import distill as distill
    from glovec._distill.distilled import Distilled as Distilled
    from glovec._errors import FormatError as FormatError
    from glovec._errors import GlovecWarning as GlovecWarning
    from glovec._errors import NotFittedError as NotFittedError
    from glovec._evaluation.scores import Accuracy as Accuracy
    from glovec._evaluation.scores import Correlation as Correlation
    from glovec._evaluation.scores import evaluate_analogies as evaluate_analogies
    from glovec._evaluation.scores import evaluate_sentence_pairs as evaluate_sentence_pairs
    from glovec._evaluation.scores import evaluate_word_pairs as evaluate_word_pairs
    from glovec._matrix.cooccurrence import Cooccurrence as Cooccurrence
    from glovec._plots.pictures import plot_words as plot_words
    from glovec._plots.projector import export_projector as export_projector
    from glovec._search.duplicates import find_duplicates as find_duplicates
    from glovec._search.index import Index as Index
    from glovec._sentences.match import Match as Match
    from glovec._sentences.sif import SIF as SIF
    from glovec._text.documents import Documents as Documents
    from glovec._text.vocabulary import Vocabulary as Vocabulary
    from glovec._text.word_lists import UnknownWordError as UnknownWordError
    from glovec._train.glove import GloVe as GloVe
    from glovec._vectors.loading import load_vectors as load_vectors
    from glovec._vectors.word_vectors import WordVectors as WordVectors
else:
    __all__ = list(_MODULES)

    def __getattr__(name: str) -> object:
        """A program that only loads vectors need not import the trainer."""
        if name not in _MODULES:
            raise AttributeError(f"module 'glovec' has no attribute {name!r}")
        return getattr(_importlib.import_module(f"glovec.{_MODULES[name]}"), name)

    def __dir__() -> list[str]:
        return [*globals(), *_MODULES]
