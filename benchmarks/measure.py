"""Measure CPU time and memory."""

import multiprocessing
import resource
import subprocess
import sys
import time
import tracemalloc
from collections.abc import Callable
from typing import Any, NamedTuple


class Run(NamedTuple):
    """What a call returned, its least CPU time, and the peak size of its whole process."""

    value: Any
    seconds: float
    megabytes: float


def in_megabytes(maxrss: int) -> float:
    """Convert a process's peak size, which macOS gives in bytes and Linux in KiB."""
    return maxrss * (1 if sys.platform == "darwin" else 1024) / 1e6


def least_time(call: Callable[[], Any]) -> tuple[Any, float]:
    """Repeat a call for about three seconds, and return its value and its least CPU time."""
    times: list[float] = []
    while sum(times) < 3 and len(times) < 30:
        started = time.process_time()
        value = call()
        times.append(time.process_time() - started)
    return value, min(times)


def in_own_process(prepare: Callable[[], Callable[[], Any]]) -> Run:
    """Prepare and time a call in a child process, so that the peak of memory is its own."""
    context = multiprocessing.get_context("fork")
    receiver, sender = context.Pipe(duplex=False)

    def work() -> None:
        value, seconds = least_time(prepare())
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
        sender.send(Run(value, seconds, in_megabytes(peak)))

    child = context.Process(target=work)
    child.start()
    sender.close()
    run: Run = receiver.recv()
    child.join()
    return run


def script_peak(script: str, *arguments: object) -> float:
    """Run a script, and return the peak size in megabytes of its process alone."""
    script += "\nimport resource; print(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss)"
    # A process begins with its parent's peak, so a small one has to stand between.
    between = "import subprocess, sys; sys.exit(subprocess.run(sys.argv[1:]).returncode)"
    command = [sys.executable, "-c", between, sys.executable, "-c", script, *map(str, arguments)]
    return in_megabytes(int(subprocess.check_output(command)))


def allocated(call: Callable[[], Any]) -> float:
    """Return the most megabytes that Python and NumPy hold at once for a call."""
    tracemalloc.start()
    try:
        call()
        return tracemalloc.get_traced_memory()[1] / 1e6
    finally:
        tracemalloc.stop()


def command_time(*command: str) -> float:
    """Return the CPU time of a command and of the processes that it starts."""

    def spent() -> float:
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        return usage.ru_utime + usage.ru_stime

    before = spent()
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
    return spent() - before
