"""Counting and training on Dask workers, with the same functions as in one process."""

from glovec._cluster.site import ClusterSite
from glovec._cluster.training import ClusterEngine

__all__ = ["ClusterEngine", "ClusterSite"]
