"""Reads two corpora, once each, as ids of one vocabulary. They may be two groups of a table's rows."""

import collections
import itertools
from collections.abc import Iterator, Sequence

import numpy as np

from glovec._errors import warn
from glovec._matrix.pipeline import LocalSite
from glovec._runtime.resources import Resources
from glovec._text.corpus import Corpus
from glovec._text.documents import Reader
from glovec._text.documents.columns import listed
from glovec._text.tallies import Tally
from glovec._text.token_ids import Numbering, TokenIds
from glovec._types import Array, Document

ORDINALS = ("first", "second")
MOST_GROUPS_NAMED = 20


class CorpusPair(LocalSite):
    """Two corpora that training takes for one. `sides` has the ids of each, which are kept."""

    def __init__(self, corpora: Sequence[Corpus], resources: Resources) -> None:
        super().__init__(corpora[0], resources, keep=True)
        self._corpora = corpora
        self.sides = [TokenIds(corpus, resources, keep=True) for corpus in corpora]

    def tallies(self) -> list[Tally]:
        tallies = [self.sides[0].tallies()]
        self._corpora[1].tokenizer = self._corpora[0].tokenizer  # "auto" has now chosen, for both
        tallies.append(self.sides[1].tallies())
        for ordinal, own in zip(ORDINALS, tallies, strict=True):
            if not any(len(tally.counts) for tally in own):
                raise ValueError(f"the {ordinal} corpus is empty: it has no tokens")
        return tallies[0] + tallies[1]

    def numbered(self, numbering: Numbering, *, again: bool = True) -> Iterator[Array]:
        return itertools.chain.from_iterable(side.numbered(numbering, again=True) for side in self.sides)

    def counts(self, numbering: Numbering) -> Array:
        """How often each word occurs, with a column for each corpus."""
        counts = np.zeros((len(numbering.words), 2), np.int64)
        for column, side in zip(counts.T, self.sides, strict=True):
            for ids in side.numbered(numbering, again=True):
                column += np.bincount(ids[ids >= 0], minlength=len(column))
        return counts


def choose_groups(table: Reader, groups: Sequence[object] | None) -> list[str]:
    """The names of the two groups to compare. The table's ids are its rows' groups."""
    if not table.is_repeatable:
        raise ValueError("a table of groups is read more than once, so it cannot be an iterator or a pipe")
    if groups is not None and (
        isinstance(groups, str) or len(groups) != 2 or len(set(map(str, groups))) != 2
    ):
        raise ValueError(f"groups must be two different values of the column, not {groups!r}")
    wanted = [] if groups is None else list(map(str, groups))
    sizes = collections.Counter[str]()
    for name, _ in _named_rows(table):
        if len(sizes) < MOST_GROUPS_NAMED or name in sizes or name in wanted or not name:
            sizes[name] += 1
    unnamed = sizes.pop("", 0)
    names = wanted or list(sizes)
    if len(names) != 2 or not all(name in sizes for name in names):
        raise ValueError(
            f"the table's groups are {listed(list(sizes)) if sizes else 'all missing'}; it needs two to "
            "compare, which groups= (--groups) can choose among more"
        )
    if unnamed:
        warn(f"left out {unnamed:,} rows that have no group")
    return names


def rows_of_group(table: Reader, group: str) -> Iterator[Document]:
    return (document for name, document in _named_rows(table) if name == group)


def _named_rows(table: Reader) -> Iterator[tuple[str, Document]]:
    return (("" if group is None else str(group).strip(), document) for group, document in table.items())
