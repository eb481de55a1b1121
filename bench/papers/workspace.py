"""Where an experiment keeps its finished fits, and writes its tables and plots."""

import json
import os
from argparse import Namespace
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import Any

from matplotlib.figure import Figure

Figures = dict[str, Any]


class Workspace:
    def __init__(self, options: Namespace) -> None:
        self.options = options
        (options.out / "runs").mkdir(parents=True, exist_ok=True)

    def run(
        self, measure: Callable[..., Figures], jobs: Iterable[tuple[Any, ...]]
    ) -> dict[tuple[Any, ...], Figures]:
        """`measure(*job)` for each job that has no result yet, one job to a core."""

        def once(job: tuple[Any, ...]) -> Figures:
            path = (
                self.options.out / "runs" / f"{'_'.join(map(str, (measure.__name__, *job)))}.json"
            )
            if not path.exists():
                path.with_suffix(".tmp").write_text(json.dumps(measure(*job)))
                path.with_suffix(".tmp").replace(path)
            return json.loads(path.read_text())

        jobs = list(jobs)
        with ThreadPoolExecutor(os.cpu_count()) as pool:
            return dict(zip(jobs, pool.map(once, jobs), strict=True))

    def table(self, name: str, header: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
        lines = [header, ["---"] * len(header), *rows]
        cells = (
            [f"{cell:.2f}" if isinstance(cell, float) else str(cell) for cell in line]
            for line in lines
        )
        (self.options.out / f"{name}.md").write_text(
            "".join(f"| {' | '.join(line)} |\n" for line in cells)
        )

    @contextmanager
    def plot(
        self,
        name: str,
        rows: int,
        columns: int,
        size: tuple[float, float] = (3.2, 2.7),
        **shared: Any,
    ) -> Iterator[Any]:
        """A grid of axes, each of `size` inches, saved when the block ends."""
        figure = Figure(figsize=(size[0] * columns, size[1] * rows), layout="constrained")
        yield figure.subplots(rows, columns, **shared)
        figure.savefig(self.options.out / f"{name}.png", dpi=80)
