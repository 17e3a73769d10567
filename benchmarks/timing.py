"""Timing shared by the benchmarks. Import it first: it holds every library to one thread."""

import os
import time
from collections.abc import Callable

for variable in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"):
    os.environ[variable] = "1"


def best_seconds(contenders: dict[str, Callable[[], object]], rounds: int = 5) -> dict[str, float]:
    """Each one's best time after a warm-up. They take turns, so a slow spell hits all alike."""
    best = dict.fromkeys(contenders, float("inf"))
    for round_number in range(rounds + 1):
        for name, work in contenders.items():
            started = time.perf_counter()
            work()
            if round_number:
                best[name] = min(best[name], time.perf_counter() - started)
    return best


def print_ratio(work: str, ours: float, peer: str, theirs: float) -> None:
    """One line of results, from times in seconds."""
    print(f"{work}: hoglab {ours * 1e3:.2f} ms, {peer} {theirs * 1e3:.2f} ms: {theirs / ours:.2f}x")
