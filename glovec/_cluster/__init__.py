"""Counting and training on Dask workers, with the same functions as in one process."""

from glovec._cluster.counting import count_on_workers, words_on_workers
from glovec._cluster.training import ClusterEngine
from glovec._cluster.workers import Cluster

__all__ = ["Cluster", "ClusterEngine", "count_on_workers", "words_on_workers"]
