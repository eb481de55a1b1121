"""Where parts are scored and a mixture's members trained: here, or on a Dask cluster."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple, TypeVar

from .._inputs import Input
from .._partitions import dask_layer

Answer = TypeVar("Answer")

# This process holds each part until its answer is back.
_MAX_PARTS_OUT = 8


class Workers(NamedTuple):
    client: Any = None
    """None is this process."""

    @property
    def train_members(self) -> Callable[[bytes, int], list[bytes]] | None:
        return None if self.client is None else dask_layer().train_members

    def answered(
        self, answer: Callable[[Input], Answer], parts: Iterable[Input]
    ) -> Iterator[tuple[Input, Answer]]:
        """Each part, in order, with its answer."""
        if self.client is None:
            yield from ((part, answer(part)) for part in parts)
            return
        shared = self.client.submit(_same, answer, pure=False)
        window = min(_MAX_PARTS_OUT, 1 + sum(self.client.nthreads().values()))
        out: deque[tuple[Input, Any]] = deque()
        for part in parts:
            future = self.client.submit(_call, shared, [part.without_original()], pure=False)
            out.append((part, future))
            if len(out) >= window:
                done, future = out.popleft()
                yield done, future.result()
        yield from ((done, future.result()) for done, future in out)


@contextmanager
def connected(scheduler: str | None) -> Iterator[Workers]:
    if scheduler is None:
        yield Workers()
        return
    try:
        import dask
        from distributed import Client, KilledWorker
    except ImportError:
        raise ValueError("--scheduler needs Dask: pip install 'askance[dask]'") from None
    # Rows travel inside their task, so that a lost worker's part can be run again.
    with (
        dask.config.set({"distributed.admin.large-graph-warning-threshold": "1TB"}),
        Client(scheduler) as client,
    ):
        try:
            yield Workers(client)
        except KilledWorker as error:
            raise RuntimeError(
                "Workers keep dying on one task. They may need more memory."
            ) from error


def _same(value: Answer) -> Answer:
    return value


def _call(answer: Callable[[Input], Answer], parts: list[Input]) -> Answer:
    return answer(parts[0])
