"""Writes frames to one Parquet file as they come."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from queue import Full, Queue
from typing import IO

import polars as pl
from polars.io.plugins import register_io_source


def write_parquet(frames: Iterator[pl.DataFrame], stream: IO[bytes]) -> None:
    """Polars can only pull its rows, so it gets a thread. Errors and Ctrl-C stay in this one."""
    first = next(frames)
    handed: Queue[pl.DataFrame | None] = Queue(1)
    handed.put(first)

    def pull(*_: object) -> Iterator[pl.DataFrame]:
        while (frame := handed.get()) is not None:
            yield frame

    def hand(frame: pl.DataFrame | None) -> None:
        while not sink.done():
            with suppress(Full):
                return handed.put(frame, timeout=0.1)

    with ThreadPoolExecutor(1) as pool:
        rows = register_io_source(pull, schema=first.schema)
        sink = pool.submit(rows.sink_parquet, stream, row_group_size=first.height)
        del first
        try:
            for frame in frames:
                hand(frame)
                if sink.done():
                    break
        finally:
            hand(None)
        sink.result()
