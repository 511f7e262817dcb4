"""What the benchmarks share: side-by-side timing, the public tables, and a Markdown table."""

import math
import os
import sys
import time
from pathlib import Path
from unittest import mock


def public_data():
    """The folder of public tables and clause files."""
    if not os.environ.get("SECIM_DATA"):
        sys.exit("Set SECIM_DATA to the folder of public tables.")
    return Path(os.environ["SECIM_DATA"]).resolve()


def cpu_seconds():
    """CPU time of this process and of its finished children, which a busy machine moves least."""
    times = os.times()
    return time.process_time() + times.children_user + times.children_system


def runs_on_the_cpu_clock():
    """A context in which a run's `seconds`, normally read from the wall clock, are CPU time too."""
    return mock.patch("time.perf_counter", time.process_time)


def race(*contenders, rounds=5, patience=5.0, clock=cpu_seconds):
    """Call the contenders in turn, and give each one's best time and its answer.

    Taking turns exposes all to the same noise. One that has used up `patience` seconds sits out the
    remaining rounds. Compile kernels before the race.
    """
    best, spent = [math.inf] * len(contenders), [0.0] * len(contenders)
    answers = [None] * len(contenders)
    for _ in range(rounds):
        for place, contender in enumerate(contenders):
            if spent[place] < patience:
                start = clock()
                answers[place] = contender()
                seconds = clock() - start
                best[place], spent[place] = min(best[place], seconds), spent[place] + seconds
    return list(zip(best, answers, strict=True))


def print_table(header, rows):
    """Print rows as Markdown, each as soon as it is known."""
    print("|", " | ".join(header), "|")
    print("| --- |" + " --: |" * (len(header) - 1))
    for row in rows:
        print("|", " | ".join(map(_cell, row)), "|", flush=True)


def _cell(value):
    if isinstance(value, float):
        return f"{value:,.0f}" if abs(value) >= 1000 else f"{value:.3g}"
    return f"{value:,}" if type(value) is int else str(value)
