"""`--scheduler`: parts are scored, and a mixture's members trained, on a Dask cluster."""

from argparse import Namespace
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any, TypeVar

from .._partitions import dask_layer
from .inputs import Input

Answer = TypeVar("Answer")

# This process holds each part until its answer is back.
_MOST_PARTS_OUT = 8


@contextmanager
def connected(options: Namespace) -> Iterator[None]:
    try:
        import dask
        from distributed import Client, KilledWorker
    except ImportError:
        raise ValueError("--scheduler needs Dask: pip install 'askance[dask]'") from None
    # Rows travel inside their task, so that a lost worker's part can be run again.
    with (
        dask.config.set({"distributed.admin.large-graph-warning-threshold": "1TB"}),
        Client(options.scheduler),
    ):
        try:
            yield
        except KilledWorker as error:
            raise RuntimeError(
                "Workers keep dying on one task. They may need more memory."
            ) from error


def member_trainer(options: Namespace) -> Callable[[bytes, int], list[bytes]] | None:
    return dask_layer().train_members if options.scheduler else None


def answered(
    options: Namespace, answer: Callable[[Input], Answer], parts: Iterable[Input]
) -> Iterator[tuple[Input, Answer]]:
    """Each part, in order, with its answer."""
    if not options.scheduler:
        yield from ((part, answer(part)) for part in parts)
        return
    from distributed import get_client

    client: Any = get_client()
    shared = client.submit(_same, answer, pure=False)
    window = min(_MOST_PARTS_OUT, 1 + sum(client.nthreads().values()))
    out: deque[tuple[Input, Any]] = deque()
    for part in parts:
        bare = replace(part, source=replace(part.source, original=part.source.typed.clear()))
        out.append((part, client.submit(_call, shared, [bare], pure=False)))
        if len(out) >= window:
            done, future = out.popleft()
            yield done, future.result()
    yield from ((done, future.result()) for done, future in out)


def _same(value: Answer) -> Answer:
    return value


def _call(answer: Callable[[Input], Answer], parts: list[Input]) -> Answer:
    return answer(parts[0])
