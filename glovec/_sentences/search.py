"""Finds the nearest of a stream of sentences."""

from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np

from glovec._errors import shorten, warn
from glovec._sentences.embedding import Model
from glovec._sentences.match import Match
from glovec._vectors.nearest import Best, inverse_norms, unit


def nearest_sentences(
    model: Model, queries: list[Any], groups: Iterable[list[Any]], topn: int, threads: int
) -> list[list[Match]]:
    """Each query's matches. Only the texts that may yet be among them are kept."""
    if not queries:
        return []
    asked = model.word_finder.read(queries, threads)
    answered = np.flatnonzero(asked.lengths)
    if len(answered) < len(queries):
        first = shorten(queries[int(asked.lengths.argmin())])
        others = len(queries) - len(answered) - 1
        more = f", and likewise {others:,} more" if others else ""
        warn(f"no word of the query {first} has a vector, so it has no matches{more}")
    directions = unit(model.embed(asked, threads)[answered])

    best = Best(len(answered), topn)
    texts: dict[int, Any] = {}
    done = kept = 0

    def remembered() -> Iterator[list[Any]]:
        for group in groups:
            texts.update(enumerate(group, done))
            yield group

    for batch in model.batches(remembered(), threads):
        embeddings = model.embed(batch, threads)
        best.search(directions, embeddings, inverse_norms(embeddings), done)
        done += batch.size
        if len(texts) > 2 * kept:
            texts = {position: texts[position] for position in np.unique(best.rows).tolist() if position >= 0}
            kept = len(texts)

    matches: list[list[Match]] = [[] for _ in queries]
    for query, found in zip(answered.tolist(), best.as_lists(), strict=True):
        matches[query] = [Match(position, score, texts[position]) for position, score in found]
    return matches
