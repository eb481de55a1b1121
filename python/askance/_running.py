"""Threads, seeds and the progress bar of a call into the engine."""

import json
import numbers
import os
import sys
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from typing import Any, TypeAlias

import numpy as np

from ._core import Census, Run, Table, usable_cores

Seed: TypeAlias = int | np.random.RandomState | np.random.Generator | None

_QUIET_SECONDS = 1.0


def seed_of(random_state: Seed) -> int:
    """None is a fixed seed, so that two runs on one table agree."""
    if random_state is None:
        return 0
    if isinstance(random_state, np.random.RandomState | np.random.Generator):
        return int.from_bytes(random_state.bytes(4), "little")
    if not isinstance(random_state, numbers.Integral) or not 0 <= random_state < 2**63:
        raise ValueError(f"random_state must be a whole number from 0, not {random_state!r}")
    return int(random_state)


def count_of(n_samples: int) -> int:
    if not isinstance(n_samples, int | np.integer) or not 0 <= n_samples < 2**63:
        raise ValueError(f"n_samples must be a whole number from 0, not {n_samples!r}")
    return int(n_samples)


def threads_of(n_jobs: int | None) -> int:
    """None and -1 are every core, and -2 is all but one."""
    if n_jobs is None or n_jobs == -1:
        return 0
    if not isinstance(n_jobs, numbers.Integral) or n_jobs == 0:
        raise ValueError(f"n_jobs must be None or a whole number other than 0, not {n_jobs!r}")
    return min(int(n_jobs), 1024) if n_jobs > 0 else max(1, usable_cores() + 1 + n_jobs)


def options_json(parameters: Mapping[str, Any], table: Table) -> str:
    """An estimator's parameters as the engine reads them, which is where they are checked."""
    options = dict(parameters)
    options["seed"] = seed_of(options.pop("random_state"))
    options["checkpoint"] = options.get("checkpoint") or ""
    for key in ("ignore", "categorical"):
        given = () if options[key] is None else options[key]
        columns = given if np.iterable(given) and not isinstance(given, str) else [given]
        options[key] = [_name_of(column, table, key) for column in columns]
    for key, value in options.items():
        if isinstance(value, float | np.floating) and not np.isfinite(value):
            raise ValueError(f"{key} must be finite, not {value}")
    return json.dumps(options, default=_plain)


def census_of(table: Table, parameters: Mapping[str, Any]) -> Census:
    """Of one part of a table, for a fit with these parameters."""
    run = Run(threads_of(parameters["n_jobs"]), None)
    return Census.of(run, table, options_json(parameters, table))


def _name_of(column: object, table: Table, option: str) -> str:
    if isinstance(column, str):
        return column
    if not isinstance(column, int | np.integer) or isinstance(column, bool):
        raise ValueError(f"{option} must hold names or positions of columns, not {column!r}")
    if not -table.width <= column < table.width:
        if str(column) in map(table.name, range(table.width)):
            return str(column)  # a label such as 2019
        raise ValueError(f"the table has no column {column}: it has {table.width} columns")
    return table.name(int(column) % table.width)


def _plain(value: Any) -> Any:
    if isinstance(value, np.generic | np.ndarray):
        return value.tolist()
    if isinstance(value, type) and issubclass(value, np.generic):
        return value.__name__
    return os.fspath(value) if isinstance(value, os.PathLike) else str(value)


@contextmanager
def fitting(title: str, n_jobs: int | None, verbose: bool | None) -> Iterator[Run]:
    """Shows a bar on standard error: at once if `verbose`, and by default on a terminal when the
    work has lasted a second."""
    threads = threads_of(n_jobs)
    if not (verbose or (verbose is None and sys.stderr is not None and sys.stderr.isatty())):
        yield Run(threads, None)
        return
    from rich.console import Console
    from rich.progress import Progress

    bar = Progress(console=Console(stderr=True), transient=not verbose)
    task = bar.add_task(title, total=1.0)
    show_at = time.monotonic() + (0 if verbose else _QUIET_SECONDS)
    with ExitStack() as shown:

        def report(share: float) -> None:
            bar.update(task, completed=share)
            if not bar.live.is_started and time.monotonic() >= show_at:
                shown.enter_context(bar)

        report(0)
        yield Run(threads, report)
        bar.update(task, completed=1)


@contextmanager
def counting(verb: str) -> Iterator[Callable[[int], None]]:
    """On a terminal, a running count of rows, once the work has lasted a second."""
    show_at, shown = time.monotonic() + _QUIET_SECONDS, ""

    def count(rows: int) -> None:
        nonlocal shown
        if time.monotonic() > show_at and sys.stderr is not None and sys.stderr.isatty():
            shown = f"{verb} {rows:,} rows".ljust(len(shown))
            print(shown, end="\r", file=sys.stderr, flush=True)

    try:
        yield count
    finally:
        if shown:
            print(" " * len(shown), end="\r", file=sys.stderr)
