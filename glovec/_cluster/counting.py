"""Workers read their own parts of the corpus, then exchange sums by block.

Each worker has one long task at a time. That keeps it within its budget, and leaves Dask nothing
to steal, which would move spilled data. What a dead worker held, Dask computes again.
"""

import itertools
import warnings
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from glovec import _tallies, _tokens
from glovec._batches import batches
from glovec._cluster.parts import split_files
from glovec._cluster.tiles import ClusterTiles, Group, group_blocks
from glovec._cluster.workers import Cluster, Future, Limits
from glovec._corpus import Corpus, total_size
from glovec._counting import Window, count_pairs
from glovec._errors import GlovecWarning, warn
from glovec._merging import BYTES_PER_INPUT, MERGE_SHARE, merge
from glovec._progress import Bar
from glovec._resources import Resources
from glovec._storage import Shelf
from glovec._tiles import Layout, Strip
from glovec._types import Array
from glovec._vocabulary import Vocabulary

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
        segments = _tokens.scan(corpus.chunks(resources), resources, keep_ids=False)
    warned = [str(one.message) for one in caught if one.category is GlovecWarning]
    return Held([segment.tally for segment in segments], warned)


def _hash_groups(tallies: Held, groups: range) -> Held:
    return Held([tally.groups(groups) for tally in tallies.items], tallies.warned)


def _frequent(min_count: int, max_size: int | None, limits: Limits, *parts: Held) -> tuple[Any, ...]:
    tallies = [tally for part in parts for tally in part.items]
    counted, highest = _tallies.frequent_words(tallies, min_count, max_size, limits.here())
    return *counted, highest, [message for part in parts for message in part.warned]


def words_on_workers(
    cluster: Cluster, corpus: Corpus, min_count: int, max_size: int | None, resources: Resources
) -> tuple[_tallies.Counted, int]:
    """As frequent_words does in one process."""
    tallies = _on_parts(cluster, corpus, resources, "reading", _tally)
    ends = np.linspace(0, _tallies.HASH_GROUPS, min(max(len(tallies), 1), 64) + 1).astype(int).tolist()
    ranges = [range(*pair) for pair in itertools.pairwise(ends)]
    found: list[Any] = []
    while waiting := list(zip(cluster.workers(), ranges[len(found) :], strict=False)):
        pieces = [
            [cluster.submit(None, _hash_groups, tally, groups) for tally in tallies] for _, groups in waiting
        ]
        cluster.wait(itertools.chain(*pieces))
        found += cluster.gather(
            [
                cluster.submit(worker, _frequent, min_count, max_size, cluster.limits, *parts)
                for (worker, _), parts in zip(waiting, pieces, strict=True)
            ]
        )
    words, counts, highest, warned = zip(*found, strict=True)
    for message in dict.fromkeys(warned[0]):
        warn(message)
    return _tallies.in_order((list(itertools.chain(*words)), np.concatenate(counts)), max_size), max(highest)


def _count(corpus: Corpus, limits: Limits, vocabulary: Vocabulary, window: Window) -> Held:
    resources = limits.here()
    ids = _tokens.looked_up(corpus.chunks(resources), _tokens.table_of(vocabulary.words), resources.threads)
    layout, tokens = Layout.for_words(len(vocabulary)), total_size(corpus.files) // 4
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", GlovecWarning)
        # The runs wait on disk, since a worker may have many parts.
        return Held(count_pairs(ids, layout, window, tokens, resources, resources.memory, finished=False))


def _lengths(runs: Held, limits: Limits) -> tuple[Array, int]:
    return np.array([len(run.cells) for run in runs.items]), limits.here().memory


def _blocks(runs: Held, blocks: range) -> Held:
    return Held(runs.items[blocks.start : blocks.stop])


def _merged(layout: Layout, limits: Limits, parts: tuple[Held, ...], shelf: Shelf | None) -> list[Strip]:
    resources = limits.here()
    return merge(
        layout,
        [part.items for part in parts],
        resources.memory * MERGE_SHARE,
        resources.threads,
        shelf or Shelf(0, resources.temp_dir),
        Bar.hidden(),
        real_sums=False,
        finished=shelf is not None,
    )


def _merge_runs(layout: Layout, limits: Limits, *parts: Held) -> Held:
    return Held(_merged(layout, limits, parts, None))


def _merge_into(group: Group, limits: Limits, *parts: Held) -> Group:
    return group.extended(_merged(group.tiles.layout, limits, parts, group.shelf))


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


def count_on_workers(
    cluster: Cluster, corpus: Corpus, vocabulary: Vocabulary, window: Window, resources: Resources
) -> ClusterTiles:
    layout = Layout.for_words(len(vocabulary))
    runs = _on_parts(cluster, corpus, resources, "counting", _count, Vocabulary(vocabulary.words), window)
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
