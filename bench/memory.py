"""Peak resident memory beyond the input and the output. Linux only."""

import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

import askance


def resident_mb(field: str) -> float:
    return int(re.findall(rf"{field}:\s*(\d+)", Path("/proc/self/status").read_text())[0]) * 1024e-6


def report(what: str, call: Callable[..., Any], *arguments: Any) -> None:
    Path("/proc/self/clear_refs").write_text("5")  # resets the peak
    before = resident_mb("VmRSS")
    output = getattr(call(*arguments), "nbytes", 0) * 1e-6
    print(f"| {what} | {max(0, resident_mb('VmHWM') - before - output):.0f} MB |", flush=True)


def main() -> None:
    x = np.random.default_rng(0).standard_normal((2_049_280, 11))
    y = np.sin(x[:, 0]) + 0.1 * x[:, 1] * x[:, 2]
    report("DeepGP fit, 2,049,280 x 11", askance.DeepGP().fit, x, y)
    detector = askance.Detector().fit(x[:20_000])
    for rows in (200_000, 2_000_000):
        report(f"Detector scores, {rows:,} x 11", detector.anomaly_score, x[:rows])


if __name__ == "__main__":
    main()
