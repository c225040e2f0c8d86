"""Fits a vector to each shared n-gram of finished word vectors. docs/subwords.md has the method."""

import numpy as np

from glovec import _core
from glovec._runtime.resources import Resources
from glovec._types import Array
from glovec._vectors.contents import Contents, estimated_counts
from glovec._vectors.nearest import inverse_norms, unit
from glovec._vectors.subwords.keys import Ragged, bounds_of, keys_of, ngram_ids, slices_of
from glovec._vectors.subwords.tables import NGrams, predictions

PASSES = 8


def add_subwords(contents: Contents, resources: Resources) -> Contents:
    """The result does not depend on the resources."""
    words, vectors = contents.words, contents.vectors
    if contents.subwords is not None or not words:
        return contents
    keys, shared = np.unique(keys_of(words, _core.NGRAMS).values, return_counts=True)
    keys = keys[shared > 1]
    ids = ngram_ids(keys, words)
    counts, scales = estimated_counts(contents), inverse_norms(vectors)
    centre = unit(vectors).mean(axis=0, dtype=np.float64).astype(np.float32)
    random = np.random.default_rng(0)
    order = np.concatenate([random.permutation(len(words)) for _ in range(PASSES)]).astype(np.int32)
    rows = np.empty((len(keys), vectors.shape[1]), np.float32)
    ridges = 0.3 * (counts + 10) / counts
    _core.fit_ngrams(*ids, vectors, scales, centre, ridges, order, 0, resources.threads, rows)
    kept = np.where(ids.sizes > 0, 0.7 * counts / (counts + 50), 1)[:, None]
    blended = kept * (unit(vectors) - centre) + 1.5 * (1 - kept) * predictions(rows, ids, resources.threads)
    lengths = np.linalg.norm(vectors, axis=1, keepdims=True)
    return contents._replace(
        vectors=unit(blended + centre) * lengths,
        subwords=NGrams(rows, keys, centre, float(np.median(lengths))),
    )
