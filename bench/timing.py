"""The clock of every benchmark."""

import time
from collections.abc import Callable
from typing import Any


def best_seconds(
    call: Callable[..., Any], *arguments: Any, repeats: int = 1, budget: float = 0.3, **named: Any
) -> float:
    """The best of as many calls as fit in `budget` seconds, and of at least `repeats`."""
    times: list[float] = []
    while len(times) < repeats or sum(times) < budget:
        start = time.perf_counter()
        call(*arguments, **named)
        times.append(time.perf_counter() - start)
    return min(times)
