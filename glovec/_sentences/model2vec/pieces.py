"""Word pieces that give an export a tolerance of typos, in place of the n-grams that it cannot have.

The most harmful typos, which are those of short, frequent words, are tokens of their own. WordPiece cuts any
other unknown word into its longest known start, and then into the longest known pieces. With the starts and
the ends of the frequent words as pieces, a typo spoils little but itself. Their vectors are fitted so that
those of a misspelt word add up to the vector of the word that was meant.
"""

import heapq
import itertools
import random
import re
from collections import Counter
from collections.abc import Iterator

import numpy as np

from glovec._runtime.machine import resolve_threads
from glovec._runtime.ragged import bounds_of
from glovec._sentences.model2vec.tokenizer import CONTINUES
from glovec._text.tokenizers import UNSPACED
from glovec._types import Array
from glovec._vectors.ridge import RidgeProblem, visiting_order

MOST_WORDS = 5000  # whose starts and ends are pieces, which makes about five times as many
MOST_WORDS_WITH_TYPOS, MOST_TYPOS, TYPOS_FOR_EACH_WORD = 600, 10_000, 10
STRAY_LETTERS = 26
SHORTEST_WORD, LONGEST_WORD = 4, 20  # of those whose typos are learned
RIDGE, PASSES = 20.0, 5  # the ridge is that of a word which occurs once
COLUMNS_AT_ONCE = 64


def fit_pieces(ids: dict[str, int], table: Array, counts: dict[str, float]) -> tuple[list[str], Array]:
    """New tokens and their rows. The `ids` are those of the tokens so far, and their rows in the `table`."""
    words = _frequent_words(counts)
    letters = "".join(letter for letter, _ in Counter("".join(words)).most_common(STRAY_LETTERS))
    # A typo does the more harm the more its word occurs and weighs, and the less of the word it leaves whole.
    harms = {word: counts[word] * np.square(table[ids[word]]).sum() / len(word) ** 3 for word in words}
    typos = _common_typos(words, letters, ids, harms)
    typo_rows = table[[ids[word] for word in typos.values()]]
    ids = ids | {typo: id for id, typo in enumerate(typos, len(ids))}
    pieces = [piece for piece in dict.fromkeys(itertools.chain(*map(_pieces_of, words))) if piece not in ids]
    piece_rows = _fitted_rows(words, pieces, letters, ids, np.vstack([table, typo_rows]), counts)
    return [*typos, *pieces], np.vstack([typo_rows, piece_rows])


def _fitted_rows(
    words: list[str],
    pieces: list[str],
    letters: str,
    ids: dict[str, int],
    table: Array,
    counts: dict[str, float],
) -> Array:
    """Ridge regression from the pieces of made-up typos to the rows of the words that were meant."""
    all_ids = ids | {piece: id for id, piece in enumerate(pieces, len(ids))}
    rng = random.Random(0)
    meant, starts, fitted = list[str](), list[int](), list[list[int]]()
    for word in words:
        slips = (_typos(word, place, rng.choice(letters)) for place in range(len(word)))
        for typo, _ in itertools.chain(*slips):
            found = [] if typo in ids else _cut(typo, all_ids)
            own = sorted({id - len(ids) for id in found if id >= len(ids)})
            if own:
                meant.append(word)
                starts.append(found[0])
                fitted.append(own)
    rows = np.zeros((len(pieces), table.shape[1]), np.float32)
    if not meant:
        return rows

    # A typo may start with a whole word, whose vector is fixed. The pieces then make up the difference.
    meant_ids, start_ids = np.array([ids[word] for word in meant]), np.array(starts)
    starts_with_word = start_ids < len(ids)
    sizes = np.array(list(map(len, fitted)))
    piece_ids = np.concatenate(fitted, dtype=np.int32)
    scales = (1 / np.sqrt(sizes)).astype(np.float32)  # the solver divides a sum by the root of its size
    ridges = (RIDGE / sizes / np.maximum([counts[word] for word in meant], 1)).astype(np.float32)
    order = visiting_order(np.arange(len(meant)), PASSES)
    for first in range(0, table.shape[1], COLUMNS_AT_ONCE):
        columns = slice(first, first + COLUMNS_AT_ONCE)
        targets = table[meant_ids, columns]
        targets[starts_with_word] -= table[start_ids[starts_with_word], columns]
        some, origin = np.ascontiguousarray(rows[:, columns]), np.zeros(targets.shape[1], np.float32)
        problem = RidgeProblem(piece_ids, bounds_of(sizes), None, targets, scales, origin, ridges)
        problem.fit(some, order, resolve_threads(None))
        rows[:, columns] = some
    return rows


def _frequent_words(counts: dict[str, float]) -> list[str]:
    """Those whose typos are learned."""
    words = [
        word
        for word in counts
        if SHORTEST_WORD <= len(word) <= LONGEST_WORD and word.isalpha() and not re.search(UNSPACED, word)
    ]
    return heapq.nlargest(MOST_WORDS, words, key=counts.__getitem__)


def _pieces_of(word: str) -> Iterator[str]:
    """Its starts, its ends and its letters."""
    for cut, letter in enumerate(word):
        yield from (word[: cut + 1], CONTINUES + word[cut:], letter, CONTINUES + letter)


def _typos(word: str, place: int, strays: str) -> Iterator[tuple[str, float]]:
    """The slips at one place in the word, each with its likelihood beside that of dropping the letter."""
    before, letter, after = word[:place], word[place], word[place + 1 :]
    yield before + after, 1
    yield before + after[:1] + letter + after[1:], 1
    yield before + 2 * letter + after, 0.5
    for stray in strays:
        yield before + stray + after, 1 / len(strays)
        yield before + stray + letter + after, 0.5 / len(strays)


def _common_typos(
    words: list[str], letters: str, ids: dict[str, int], harms: dict[str, float]
) -> dict[str, str]:
    """The typos that are worth a token each, and the word that each stands for."""
    candidates = []
    for word in heapq.nlargest(MOST_WORDS_WITH_TYPOS, words, key=harms.__getitem__):
        for place in range(len(word)):
            candidates += [
                (harms[word] * chance, typo, word) for typo, chance in _typos(word, place, letters)
            ]
    meant: dict[str, str] = {}
    for _, typo, word in sorted(candidates, reverse=True):
        if typo not in ids and len(meant) < min(MOST_TYPOS, TYPOS_FOR_EACH_WORD * len(words)):
            meant.setdefault(typo, word)
    return meant


def _cut(word: str, ids: dict[str, int]) -> list[int]:
    """As WordPiece does. Each letter of the word must be a piece."""
    found, start = [], 0
    while start < len(word):
        mark, stop = CONTINUES if start else "", len(word)
        while mark + word[start:stop] not in ids:
            stop -= 1
        found.append(ids[mark + word[start:stop]])
        start = stop
    return found
