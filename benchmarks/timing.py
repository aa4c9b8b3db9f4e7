"""Timing and Markdown table helpers for the benchmarks.

The jobs are interleaved within each round, so that changes in machine load affect them equally.
"""

import gc
import os
import platform
import time
import tracemalloc
from collections.abc import Callable, Iterable, Mapping, Sequence
from importlib.metadata import version
from statistics import median

type Job = Callable[[], object]
MIN_SAMPLE_SECONDS = 0.02  # A faster job is called several times in each sample.


def time_interleaved(
    jobs: Mapping[str, Job], round_count: int = 5, clock: Callable[[], float] = time.perf_counter
) -> dict[str, float]:
    """Return the median seconds per call of each job, excluding one warm-up call."""

    def time_sample(job: Job, min_seconds: float) -> float:
        gc.collect()
        call_count, start, wall_start = 0, clock(), time.perf_counter()
        while not call_count or time.perf_counter() - wall_start < min_seconds:
            job()
            call_count += 1
        return (clock() - start) / call_count

    names = list(jobs)
    for name in names:
        time_sample(jobs[name], 0)
    seconds: dict[str, list[float]] = {name: [] for name in names}
    for _ in range(round_count):
        for name in names:
            seconds[name].append(time_sample(jobs[name], MIN_SAMPLE_SECONDS))
        names = names[1:] + names[:1]
    return {name: median(samples) for name, samples in seconds.items()}


def get_cpu_time() -> float:
    """Return the CPU seconds used by this process and its terminated children."""
    times = os.times()
    return time.process_time() + times.children_user + times.children_system


def measure_peak_bytes(job: Job) -> int:
    """Return the peak memory that Python and NumPy allocate while `job` runs."""
    tracemalloc.start()
    try:
        job()
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


def format_duration(seconds: float) -> str:
    return f"{seconds:.3g} s" if seconds >= 0.9995 else f"{1000 * seconds:.3g} ms"


def format_table_row(cells: Iterable[str]) -> str:
    return f"| {' | '.join(cells)} |"


def format_table_header(headers: Sequence[str]) -> str:
    return f"{format_table_row(headers)}\n{'|---' * len(headers)}|"


def format_environment(*packages: str) -> str:
    """Describe the machine and the installed versions of `packages`."""
    versions = "".join(f", {name} {version(name)}" for name in packages)
    machine = f"{platform.system()} {platform.machine()}, {os.cpu_count()} cores"
    return f"{machine}, Python {platform.python_version()}{versions}"
