"""Finds the pairs of documents that agree both in meaning and in spelling."""

from collections.abc import Iterator

import numpy as np

from glovec._search.codes import Codes
from glovec._search.collection import Collection
from glovec._search.segment import Segment
from glovec._text.tokenizers import tokens_of
from glovec._types import Array

THRESHOLD = 0.9
SKETCH_WIDTH = 256
NARROW_SKETCH_WIDTH = 128  # in an index without vectors
BLOCK_ROWS, PAIRS_AT_ONCE = 1024, 4096
DECIMALS = 5  # so that rounding cannot keep two equal documents from scoring 1


def sketches(texts: list[str], width: int) -> Array:
    """Rows whose cosine estimates the share of their character triples that two texts have in common.

    Each distinct triple adds 1 or -1 to a column that its hash picks. Case and punctuation are left out.
    """
    lines = [f" {' '.join(tokens_of(text, 'words'))} " for text in texts]
    letters = np.frombuffer("".join(lines).encode("utf-32-le"), np.uint32).astype(np.uint64)
    owners = np.repeat(np.arange(len(lines), dtype=np.uint64), list(map(len, lines)))
    hashes = letters[:-2] << 42 | letters[1:-1] << 21 | letters[2:]
    for _ in range(2):
        hashes = (hashes ^ hashes >> 32) * np.uint64(0x9E3779B97F4A7C15)
    keys = np.sort((owners[2:] << 32 | hashes >> 32)[owners[2:] == owners[:-2]]).astype(np.int64)
    keys = keys[np.diff(keys, prepend=-1) > 0]
    cells = (keys >> 32) * width + (keys >> 1 & 0x7FFFFFFF) % width
    return np.bincount(cells, (keys & 1) * 2 - 1, len(lines) * width).reshape(-1, width).astype(np.float32)


def _both_halves(collection: Collection) -> tuple[Codes, Codes]:
    """Where no word of a document has a vector, its spelling stands in for its meaning."""
    meanings, spellings = [], []
    for segment in map(Segment.compacted, collection.segments):
        done = 0
        for texts in segment.texts.groups():
            rows = segment.codes[done : (done := done + len(texts))]
            if not rows.shape[1]:
                rows = np.zeros((len(texts), NARROW_SKETCH_WIDTH), np.float32)
            lacking = np.flatnonzero(~rows.any(axis=1))
            rows[lacking] = sketches([texts[row] for row in lacking], rows.shape[1])
            meanings.append(Codes.of(rows))
            spellings.append(Codes.of(sketches(texts, SKETCH_WIDTH)))
    return Codes.joined(meanings), Codes.joined(spellings)


def _near_in_meaning(meanings: Codes, least: float) -> Iterator[tuple[Array, Array, Array]]:
    """Rows, later rows and their cosines, a bounded number at a time."""
    for top in range(0, len(meanings), BLOCK_ROWS):
        block = meanings[top : top + BLOCK_ROWS]
        for left in range(top, len(meanings), BLOCK_ROWS):
            cosines = block @ meanings[left : left + BLOCK_ROWS].T
            places = np.flatnonzero(cosines >= least)
            firsts, seconds = np.divmod(places, cosines.shape[1])
            kept = np.flatnonzero(firsts + top < seconds + left)
            for start in range(0, len(kept), PAIRS_AT_ONCE):
                some = kept[start : start + PAIRS_AT_ONCE]
                yield firsts[some] + top, seconds[some] + left, cosines.ravel()[places[some]]


def find_duplicates(collection: Collection, threshold: float, most: int) -> list[tuple[int, int, float]]:
    """A pair's score is the mean of two cosines, so neither can be under 2 * threshold - 1."""
    if not collection:
        return []
    meanings, spellings = _both_halves(collection)
    found, count = [(np.empty(0, np.intp), np.empty(0, np.intp), np.empty(0))], 0
    for firsts, seconds, cosines in _near_in_meaning(meanings, 2 * threshold - 1 - 10**-DECIMALS):
        overlaps = np.einsum("ij,ij->i", spellings[firsts], spellings[seconds])
        scores = np.round((cosines + overlaps).astype(np.float64) / 2, DECIMALS)
        kept = scores >= threshold
        found.append((firsts[kept], seconds[kept], scores[kept]))
        if (count := count + int(kept.sum())) > most:
            raise ValueError(
                f"over {most:,} pairs score {threshold} or more, which is too many to hold in memory; raise "
                "threshold (--threshold), or drop the exact copies of a text before indexing"
            )
    firsts, seconds, scores = map(np.concatenate, zip(*found, strict=True))
    order = np.lexsort((seconds, firsts, -scores))
    return list(zip(firsts[order].tolist(), seconds[order].tolist(), scores[order].tolist(), strict=True))
