"""Fits on Dask data frames, and scores them, without gathering them."""

from .fitting import draw, train_members
from .mapping import LazyDistribution, map_rows

__all__ = ["LazyDistribution", "draw", "map_rows", "train_members"]
