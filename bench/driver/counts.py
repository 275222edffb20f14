"""Thread counts: reads them from the command line, and chooses those of a sweep."""

import os
import re

# The contestants' own limit, which is `most_threads` in harness/contest.cpp.
MOST_THREADS = 4096
# More than both of these is taken for a typing error. Higher limits would let a mistyped count
# keep spinning contestants busy until the timeout, in every row.
THREADS_ALWAYS_ALLOWED = 256
THREADS_ALLOWED_A_CPU = 4


def usable_cpus() -> int:
    """How many CPUs this process may run on."""
    return len(os.sched_getaffinity(0))


def rejoin(arguments: list[str]) -> list[str]:
    """Makes one argument again of a list such as `1, 2, 6`, which the shell has split."""
    joined: list[str] = []
    for argument in arguments:
        is_open = joined and re.fullmatch(r"(--threads=)?[-\d, ]*,", joined[-1])
        if is_open and re.match(r"-?\d", argument):
            joined[-1] += argument
        else:
            joined.append(argument)
    return joined


def parse(text: str, cpus: int) -> list[int]:
    """The counts in a text such as "6, 2,2", in rising order and each once."""
    most = min(MOST_THREADS, max(THREADS_ALWAYS_ALLOWED, THREADS_ALLOWED_A_CPU * cpus))
    counts = set()
    for word in map(str.strip, text.strip().removesuffix(",").split(",")):
        if not word:
            raise ValueError(f"a count is missing in '{text}'")
        if not re.fullmatch(r"-?[0-9]+", word):
            raise ValueError(f"'{word}' is not a whole number; give one, or a list such as 1,2,6")
        # As a float, since int() refuses thousands of digits with a message of its own.
        if float(word) < 1:
            raise ValueError(f"{word} threads can do no work; a count must be at least 1")
        if float(word) > most:
            raise ValueError(f"{word} threads are too many; with {cpus} CPUs the limit is {most}")
        counts.add(int(float(word)))
    return sorted(counts)


def doubling(most: int) -> list[int]:
    """1, 2, 4 and so on, up to and including `most`."""
    return sorted({1 << power for power in range(most.bit_length())} | {most})


def of_sweep(text: str | None, cpus: int) -> list[int]:
    """The counts that a sweep runs, given the text of --threads.

    A single number says where the doubling ends. A list gains 1, which the baseline needs.
    """
    if text is None:
        return doubling(cpus)
    counts = parse(text, cpus)
    return sorted({1, *counts}) if "," in text else doubling(counts[0])
