"""Workers read their own parts of the corpus, then exchange sums by block.

Each worker has one long task at a time. That keeps it within its budget, and leaves Dask nothing
to steal, which would move spilled data. What a dead worker held, Dask computes again.
"""

import itertools
import warnings
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from glovec._cluster.parts import split_files
from glovec._cluster.tiles import ClusterTiles, Group, group_blocks
from glovec._cluster.workers import Cluster, Future, Limits
from glovec._errors import GlovecWarning, warn
from glovec._matrix.counting import Window, count_pairs
from glovec._matrix.merging import BYTES_PER_INPUT, MERGE_SHARE, merge
from glovec._matrix.summing import Sums
from glovec._matrix.tiles import Layout, Run, Strip, Tiles
from glovec._runtime.batches import batches
from glovec._runtime.progress import Bar
from glovec._runtime.resources import Resources
from glovec._runtime.storage import Shelf
from glovec._text.corpus import Corpus, total_size
from glovec._text.tallies import HASH_GROUPS, Frequent, WordChoice, frequent_words, in_order
from glovec._text.token_ids import Numbering, TokenIds
from glovec._text.vocabulary import Vocabulary
from glovec._types import Array

MAX_PART_BYTES = 1 << 30
MAX_FAN_IN = 8
MAX_MERGED_SUMS = 1 << 24


class Held:
    """Tallies or runs. Dask would look inside a bare list, and copy what it found."""

    def __init__(self, items: list[Any], warned: list[str] | None = None) -> None:
        self.items, self.warned = items, warned or []


def _on_parts(
    cluster: Cluster,
    corpus: Corpus,
    resources: Resources,
    stage: str,
    task: Callable[..., Held],
    *arguments: Any,
) -> list[Future]:
    workers, size = cluster.workers(), total_size(corpus.files)
    rounds = size // (MAX_PART_BYTES * len(workers)) + 1
    parts = split_files(corpus.files, rounds * len(workers), corpus.encoding)
    futures: list[Future] = []
    with resources.bar(stage, size, "B") as bar:
        while waiting := list(zip(cluster.workers(), parts[len(futures) :], strict=False)):
            started = [
                cluster.submit(
                    worker, task, Corpus(files, corpus.tokenizer, corpus.encoding), cluster.limits, *arguments
                )
                for worker, files in waiting
            ]
            for future, (_, files) in zip(started, waiting, strict=True):
                cluster.wait([future])
                bar.advance(total_size(files))
            futures += started
    return futures


def _tally(corpus: Corpus, limits: Limits) -> Held:
    resources = limits.here()
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", GlovecWarning)
        tallies = TokenIds(corpus, resources, keep=False).tallies()
    warned = [str(one.message) for one in caught if one.category is GlovecWarning]
    return Held(tallies, warned)


def _hash_groups(tallies: Held, groups: range) -> Held:
    return Held([tally.groups(groups) for tally in tallies.items], tallies.warned)


def _frequent(choice: WordChoice, limits: Limits, *parts: Held) -> tuple[Any, ...]:
    tallies = [tally for part in parts for tally in part.items]
    counted, highest = frequent_words(tallies, choice, limits.here())
    return *counted, highest, [message for part in parts for message in part.warned]


def _words_on_workers(cluster: Cluster, corpus: Corpus, choice: WordChoice, resources: Resources) -> Frequent:
    tallies = _on_parts(cluster, corpus, resources, "reading", _tally)
    ends = np.linspace(0, HASH_GROUPS, min(max(len(tallies), 1), 64) + 1).astype(int).tolist()
    ranges = [range(*pair) for pair in itertools.pairwise(ends)]
    found: list[Any] = []
    while waiting := list(zip(cluster.workers(), ranges[len(found) :], strict=False)):
        pieces = [
            [cluster.submit(None, _hash_groups, tally, groups) for tally in tallies] for _, groups in waiting
        ]
        cluster.wait(itertools.chain(*pieces))
        found += cluster.gather(
            [
                cluster.submit(worker, _frequent, choice, cluster.limits, *parts)
                for (worker, _), parts in zip(waiting, pieces, strict=True)
            ]
        )
    words, counts, highest, warned = zip(*found, strict=True)
    for message in dict.fromkeys(warned[0]):
        warn(message)
    return in_order((list(itertools.chain(*words)), np.concatenate(counts)), choice.max_size), max(highest)


def _count(corpus: Corpus, limits: Limits, layout: Layout, numbering: Numbering, window: Window) -> Held:
    resources = limits.here()
    ids, tokens = TokenIds(corpus, resources, keep=False).numbered(numbering), total_size(corpus.files) // 4
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", GlovecWarning)
        # The runs wait on disk, since a worker may have many parts.
        return Held(count_pairs(ids, layout, window, tokens, resources, resources.memory, Run))


def _lengths(runs: Held, limits: Limits) -> tuple[Array, int]:
    return np.array([len(run.entries) for run in runs.items]), limits.here().memory


def _blocks(runs: Held, blocks: range) -> Held:
    return Held(runs.items[blocks.start : blocks.stop])


def _merged(
    layout: Layout, limits: Limits, parts: tuple[Held, ...], shelf: Shelf | None, kind: type[Sums]
) -> list[Sums]:
    resources = limits.here()
    return merge(
        layout,
        [part.items for part in parts],
        resources.memory * MERGE_SHARE,
        resources.threads,
        shelf or Shelf(0, resources.temp_dir),
        Bar.hidden(),
        kind,
        real_sums=False,
    )


def _merge_runs(layout: Layout, limits: Limits, *parts: Held) -> Held:
    return Held(_merged(layout, limits, parts, None, Run))


def _merge_into(group: Group, limits: Limits, *parts: Held) -> Group:
    return group.extended(_merged(group.tiles.layout, limits, parts, group.shelf, Strip))


def _merging_steps(
    cluster: Cluster, worker: str, layout: Layout, runs: list[Future], work: list[range]
) -> Iterator[tuple[Future, range]]:
    """Builds one worker's group, a task at a time. Yields each with the blocks that it finishes."""
    group = cluster.submit(worker, Group.empty, layout, cluster.limits)
    for blocks in work:
        merged: list[Future] = []
        for first in range(0, len(runs), MAX_FAN_IN):
            merged += [
                cluster.submit(None, _blocks, part, blocks) for part in runs[first : first + MAX_FAN_IN]
            ]
            if first + MAX_FAN_IN < len(runs):
                merged = [cluster.submit(worker, _merge_runs, layout, cluster.limits, *merged)]
                yield merged[0], range(0)
        group = cluster.submit(worker, _merge_into, group, cluster.limits, *merged)
        yield group, blocks


def _count_on_workers(
    cluster: Cluster,
    corpus: Corpus,
    layout: Layout,
    numbering: Numbering,
    window: Window,
    resources: Resources,
) -> ClusterTiles:
    runs = _on_parts(cluster, corpus, resources, "counting", _count, layout, numbering, window)
    if not runs:
        raise ValueError("the corpus is empty: it has no tokens")
    by_part, budgets = zip(
        *cluster.gather([cluster.submit(None, _lengths, part, cluster.limits) for part in runs]), strict=True
    )
    lengths = np.sum(by_part, axis=0)
    limit = min(min(budgets) * MERGE_SHARE / BYTES_PER_INPUT, MAX_MERGED_SUMS) * max(
        len(runs) / MAX_FAN_IN / 2, 1
    )
    workers = cluster.workers()
    builders = [
        _merging_steps(
            cluster, worker, layout, runs, list(batches(lengths[blocks], limit, first=blocks.start))
        )
        for worker, blocks in zip(workers, group_blocks(layout, len(workers)), strict=False)
    ]
    latest: dict[int, Future] = {}
    with resources.bar("merging", int(lengths.sum()), " cells") as bar:
        for steps in itertools.zip_longest(*builders):
            latest |= {number: step[0] for number, step in enumerate(steps) if step}
            cluster.wait(latest.values())
            bar.advance(sum(lengths[step[1]].sum() for step in steps if step and step[1]))
    return ClusterTiles(cluster, layout, list(latest.values()))


class ClusterSite:
    """The Site of `_matrix.pipeline` for a corpus of files that the workers can read."""

    def __init__(self, client: Any, corpus: Corpus, resources: Resources) -> None:
        self._cluster, self._corpus, self._resources = Cluster(client, resources), corpus, resources

    def frequent_words(self, choice: WordChoice) -> Frequent:
        return _words_on_workers(self._cluster, self._corpus, choice, self._resources)

    def count(self, vocabulary: Vocabulary, numbering: Numbering, window: Window, spare: int) -> Tiles:
        layout = Layout.for_words(len(vocabulary))
        return _count_on_workers(self._cluster, self._corpus, layout, numbering, window, self._resources)
