"""The two sides of a comparison: their documents, and the cluster that each document belongs to."""

import array
import collections
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from glovec._compare.tuning import FEWEST_FILES
from glovec._errors import shorten, warn
from glovec._text.documents import Documents, Reader, reader_of
from glovec._types import Array, Document, PathLike

MOST_GROUPS_NAMED = 20

Column = str | int


class ClusteredDocuments:
    """Documents that can be read once, after which `clusters` has the number of each one's cluster.

    Clusters are numbered from 0 as they appear. A document with no label is a cluster of its own.
    """

    def __init__(self, labelled: Iterable[tuple[Any, Document]]) -> None:
        self._labelled = labelled
        self.clusters = array.array("i")

    def read(self) -> Iterator[Document]:
        numbers: dict[str | int, int] = {}
        for position, (label, document) in enumerate(self._labelled):
            key = _as_text(label) or position
            self.clusters.append(numbers.setdefault(key, len(numbers)))
            yield document


class Side(NamedTuple):
    documents: Any  # a corpus
    clustered: ClusteredDocuments | None = None
    is_by_file: bool = False

    def clusters(self, has_words: Array) -> Array:
        """The cluster of each document that `has_words` marks, once they have all been read."""
        if self.clustered is not None:
            clusters = np.asarray(self.clustered.clusters, np.int32)
            sizes = np.bincount(clusters)
            are_shards = len(sizes) < FEWEST_FILES or 2 * sizes.max() > len(clusters)
            if not (self.is_by_file and are_shards):
                return clusters[has_words]
        return np.arange(np.count_nonzero(has_words), dtype=np.int32)


def side_of(corpus: Any, cluster: Column | None, temp_dir: PathLike | None) -> Side:
    """The clusters are the values of the column `cluster`, or else the corpus's files."""
    if isinstance(corpus, Side):  # the command makes its own, since it needs their names
        return corpus
    reader = reader_of(corpus, temp_dir=temp_dir)
    if cluster is not None:
        clustered = ClusteredDocuments(_with_column(reader, cluster, "cluster"))
        return Side(_unchecked(clustered.read()), clustered)
    if not reader.has_many_files:
        return Side(reader)
    clustered = ClusteredDocuments(reader.items_by_file())
    return Side(_unchecked(clustered.read()), clustered, is_by_file=True)


def sides_of_table(
    table: Any, by: Column, groups: Sequence[object] | None, cluster: Column | None, temp_dir: PathLike | None
) -> dict[str, Side]:
    """Two groups of a table's rows, by their values in the column `by`."""
    reader = reader_of(table, temp_dir=temp_dir)
    if cluster == by:
        raise ValueError("cluster= (--cluster) must be another column than by= (--by), such as the speaker")
    return {name: _side_of_group(reader, by, name, cluster) for name in _choose_groups(reader, by, groups)}


def _side_of_group(reader: Reader, by: Column, name: str, cluster: Column | None) -> Side:
    grouped = _with_column(reader, by, "by")
    if cluster is None:
        return Side(_unchecked(document for group, document in grouped if _as_text(group) == name))
    rows = zip(grouped, _with_column(reader, cluster, "cluster"), strict=True)
    clustered = ClusteredDocuments(labelled for (group, _), labelled in rows if _as_text(group) == name)
    return Side(_unchecked(clustered.read()), clustered)


def _choose_groups(reader: Reader, by: Column, groups: Sequence[object] | None) -> list[str]:
    grouped = _with_column(reader, by, "by")
    if not reader.is_repeatable:
        raise ValueError("a table of groups is read more than once, so it cannot be an iterator or a pipe")
    wanted = [] if groups is None else [_as_text(group) for group in groups]
    if groups is not None and (isinstance(groups, str) or len(wanted) != 2 or wanted[0] == wanted[1]):
        raise ValueError(f"groups must be two different values of the column, not {groups!r}")

    sizes = collections.Counter[str]()
    for group, _ in grouped:
        name = _as_text(group)
        if len(sizes) < MOST_GROUPS_NAMED or name in sizes or name in wanted or not name:
            sizes[name] += 1
    ungrouped = sizes.pop("", 0)
    names = wanted or list(sizes)
    if len(names) != 2 or not all(name in sizes for name in names):
        raise ValueError(
            f"the table's groups are {', '.join(map(shorten, sizes)) or 'all missing'}; it needs two to "
            "compare, which groups= (--groups) can choose among more"
        )
    if ungrouped:
        warn(f"left out {ungrouped:,} rows that have no group")
    return names


def _with_column(reader: Reader, column: Column, argument: str) -> Iterator[tuple[Any, Document]]:
    """Each document after its value in this column."""
    if isinstance(column, bool) or not isinstance(column, str | int):
        raise TypeError(f"{argument} must be the name or the position of one column, not {column!r}")
    if reader.options.column is None:
        raise TypeError(
            f"{argument}= (--{argument}) names a column, so the text must be a table's: give it as "
            "glovec.Documents(table, column='text') (--column text)"
        )
    return reader.with_options(id_column=column).items()


def _unchecked(documents: Iterator[Document]) -> Documents:
    """Their first reader has already looked for mistakes, with the user's settings."""
    return Documents(documents, unit="line")


def _as_text(value: object) -> str:
    """1 and "1" are one label, and a missing one is empty."""
    return "" if value is None else str(value).strip()
