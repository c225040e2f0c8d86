"""Pickles without a version, which the first release wrote.

They name private classes. Those open as the stand-ins here, which `as_version_1` turns into version 1 of
the stored form, so the real classes are free to move and change.
"""

import sys
from collections import namedtuple
from types import ModuleType
from typing import Any

PACKAGE = "glovec"


class _Fields:
    """Takes whatever attributes a pickle gives it."""

    _names: tuple[str, ...] = ()

    def __init__(self, *arguments: Any) -> None:
        self.__dict__.update(zip(self._names, arguments, strict=False))


class _InMemory(_Fields):
    _names = ("_array",)


class _Tiles(_Fields):
    _names = ("layout", "strips")


# A str is the fields of a named tuple, and None stands for the public object of that name. Old pickles
# also look in _sentences.sif, _evaluation.scores and _estimator, which still have their classes.
_OLD_MODULES: dict[str, dict[str, type | str | None]] = {
    "_tiles": {
        "Tiles": _Tiles,
        "Layout": "words shift",
        "Strip": "block cells bounds",
        "Survey": "checksums histogram",
    },
    "_storage": {"InMemory": _InMemory},
    "_counting": {"Window": _Fields},
    "_state": {"State": _Fields},
    "_parameters": {"Parameters": _Fields, "RowShape": "dim solver"},
    "_formats": {},
    "_formats.rows": {"Contents": "words vectors counts tokenizer"},
    "_sentences.model": {"Model": _Fields},
    "_sentences.projection": {"Moments": _Fields, "Projection": "components shares centre whitening"},
    "_words": {"UnknownWordError": None},
    "_loading": {"load_vectors": None},
    "_pictures": {"plot_words": None},
    "_projector": {"export_projector": None},
}


class _OldModule(ModuleType):
    def __getattr__(self, name: str) -> Any:
        known = _OLD_MODULES[self.__name__.removeprefix(f"{PACKAGE}.")]
        if name not in known:
            raise AttributeError(f"module {self.__name__!r} has no attribute {name!r}")
        found = known[name]
        if isinstance(found, str):
            return namedtuple(name, found)
        return found or getattr(sys.modules[PACKAGE], name)


def install_old_modules() -> None:
    for name in _OLD_MODULES:
        sys.modules[f"{PACKAGE}.{name}"] = _OldModule(f"{PACKAGE}.{name}")


def as_version_1(kind: str, old: dict[str, Any]) -> dict[str, Any]:
    """The state of a pickle without a version, as `_io.pickles.state_of` gave it at version 1."""
    settings, tensors, objects = _UPGRADES[kind](dict(old))
    tensors = {name: tensor for name, tensor in tensors.items() if tensor is not None}
    return {"version": 1, "settings": settings, "tensors": tensors, "objects": objects}


_Upgrade = tuple[dict[str, Any], dict[str, Any], dict[str, Any]]


def _vocabulary(old: dict[str, Any]) -> _Upgrade:
    return (
        {"tokenizer": "custom", "encoding": old["encoding"]},
        {"words": old["words"], "counts": old["counts"]},
        {"tokenizer": old["tokenizer"]},
    )


def _vectors(old: dict[str, Any]) -> _Upgrade:
    tokenizer = old.pop("tokenizer")
    return {"vectors_tokenizer": None}, old, {"tokenizer": tokenizer}


def _cooccurrence(old: dict[str, Any]) -> _Upgrade:
    import numpy as np

    settings, tensors, objects = _vocabulary(vars(old["vocabulary"]))
    settings |= {"window": old["_window"] and vars(old["_window"]), "origin": old["_origin"]}
    strips = old["_tiles"].strips
    tensors["cells"] = np.concatenate([strip.cells._array.view(np.uint64) for strip in strips])
    tensors["bounds"] = np.array([strip.bounds for strip in strips])
    return settings, tensors, objects


def _glove(old: dict[str, Any]) -> _Upgrade:
    import numpy as np

    state = old.pop("_fitted", None)
    old.pop("_vectors", None)
    if state is None:
        return {}, {}, {"attributes": old}
    settings, tensors, objects = _vocabulary(vars(state.vocabulary))
    settings |= {"glove": state.settings, "counts_digest": state.counts_digest, "vectors_tokenizer": None}
    tensors["losses"] = np.array(state.losses, np.float64)
    if state.init is not None:
        tensors |= {f"init_{name}": getattr(state.init, name) for name in ("words", "vectors", "counts")}
    dim, solver = state.parameters.shape
    width = dim + -dim % 8
    extras = 2 * width if solver == "reference" else width
    columns = {
        "vectors": slice(dim),
        "biases": slice(extras, extras + 1),
        "bias_squares": slice(extras + 1, extras + 2),
        "vector_squares": slice(width, width + dim) if solver == "reference" else slice(width + 2, width + 3),
    }
    for side, blocks in zip(("word", "context"), state.parameters.blocks, strict=True):
        rows = blocks.transpose(1, 0, 2).reshape(-1, blocks.shape[2])[: len(tensors["words"])]
        tensors |= {f"{side}_{part}": rows[:, where] for part, where in columns.items()}
    return settings, tensors, objects | {"attributes": old}


def _sif(old: dict[str, Any]) -> _Upgrade:
    model = old.pop("_fitted", None)
    old.pop("_stateless", None)
    if model is None:
        return {}, {}, {"attributes": old}
    moments = model.moments
    return (
        {"sif": model.settings, "frequency_source": model.source, "sentences": moments.count},
        {"frequencies": model.shares, "weights": model.weights, "total": moments.total, "gram": moments.gram}
        | model.projection._asdict(),
        {"attributes": old, "vectors": model.vectors, "tokenizer": model.settings["tokenizer"]},
    )


_UPGRADES = {
    "vocabulary": _vocabulary,
    "vectors": _vectors,
    "cooccurrence": _cooccurrence,
    "glove": _glove,
    "sif": _sif,
}
