"""The order of an epoch's tiles, and how threads and workers share it.

The order is a ring: strip s meets the blocks of words s, s + 1, ... and wraps around, so a block
of words meets the strips in falling order. Tiles that share no block commute, so any schedule that
keeps those two orders gives the same bits.

A symmetric matrix has two such sweeps in a pass, each half of the way round. The second takes the
same tiles as their own mirrors, with the sides exchanged.
"""

import math
from typing import NamedTuple

import numpy as np

from glovec._matrix.tiles import Layout
from glovec._runtime.batches import batches
from glovec._train.parameters import CONTEXT, WORD
from glovec._types import Array

CHAINS_PER_THREAD = 4
# A thread's group of blocks may fill CACHED_BYTES, or its share of SHARED_CACHE_BYTES if that is more.
CACHED_BYTES, SHARED_CACHE_BYTES = 4 << 20, 16 << 20


class Call(NamedTuple):
    """Chains of (strip, block of words). The core runs those that share no block side by side."""

    tiles: Array
    chain_bounds: Array


class CallSize(NamedTuple):
    cells: float
    strips: float


def sweeps_of(layout: Layout, mirrored: bool) -> dict[int, Array]:
    """For each sweep of a pass, the side whose rows go round, and which tiles [strip, block] it takes."""
    strips, blocks = np.indices((layout.blocks, layout.blocks))
    held = layout._replace(mirrored=mirrored).holds(strips, blocks)
    return {WORD: held, CONTEXT: held & (strips != blocks)} if mirrored else {WORD: held}


def ring_phases(group_of: Array) -> Array:
    """For groups of consecutive blocks, the phase of each tile [strip, block of words].

    In phase p, group g of strips meets group g + p of words. A group meets its own words in two
    triangles: in the first phase, and in one more at the end.
    """
    groups = int(group_of[-1]) + 1
    phases: Array = (group_of[None, :] - group_of[:, None]) % groups
    phases[np.tril(phases == 0, -1)] = groups
    return phases


def plan_calls(sizes: Array, wanted: Array, block_bytes: int, most: CallSize, threads: int) -> list[Call]:
    """Orders the `wanted` tiles, whose `sizes` are in cells, into calls to the core.

    A chain is a square of tiles, so that its group of words is used again while it is in cache.
    """
    strips, words = np.nonzero(wanted & (sizes > 0))
    if not len(strips):
        return []
    to_keep_threads_busy = wanted.any(axis=1).sum() / (CHAINS_PER_THREAD * threads)
    to_fit_cache = max(CACHED_BYTES, SHARED_CACHE_BYTES / threads) / block_bytes
    to_fit_call = min(math.sqrt(most.cells / threads / sizes[wanted].mean()), most.strips / threads)
    side = min(to_keep_threads_busy, to_fit_cache, to_fit_call)
    group = 2 ** math.floor(math.log2(max(side, 1)))  # blocks on each side of a chain's square
    phases = ring_phases(np.arange(len(sizes)) // group)[strips, words]
    order = np.lexsort((words, -strips, strips // group, phases))
    tiles = np.stack((strips, words), axis=1)[order].astype(np.int64)

    chain_of_tile = (phases * len(sizes) + strips // group)[order]
    bounds = np.flatnonzero(np.diff(chain_of_tile, prepend=-1, append=-1)).astype(np.int64)
    costs = np.add.reduceat(sizes[strips, words][order], bounds[:-1]) / most.cells
    if most.strips < len(sizes):
        costs = np.maximum(costs, group / most.strips)
    calls = []
    for chains in batches(costs, 1, threads):
        own = bounds[chains.start : chains.stop + 1]
        calls.append(Call(tiles[own[0] : own[-1]], own - own[0]))
    return calls
