"""Runs contestants against each other, each in a process of its own."""

import subprocess
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from statistics import median

from .rows import SERIAL, SUBJECT, Race, Row

# Far above any honest run, so that only a hang meets it.
TIMEOUT_SECONDS = 300

Measures = dict[str, float]


class Failure(Exception):
    """A contestant crashed, hung, or gave a wrong result."""


def _execute(program: Path, *arguments: object) -> list[str]:
    command = [str(program), *map(str, arguments)]
    try:
        done = subprocess.run(
            command, capture_output=True, text=True, timeout=TIMEOUT_SECONDS, check=False
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        raise Failure(str(error)) from error
    if done.returncode != 0:
        raise Failure(f"{' '.join(command)} ended with {done.returncode}: {done.stderr.strip()}")
    return done.stdout.splitlines()


def _measures(lines: list[str]) -> Measures:
    pairs = (line.split() for line in lines if not line.startswith("#"))
    return {name: float(value) for name, value in pairs}


@dataclass(frozen=True)
class Entry:
    """One way in which a contestant does a workload."""

    contestant: str
    workload: str
    variant: str
    program: Path

    @property
    def label(self) -> str:
        return f"{self.contestant}/{self.variant}".rstrip("/")

    @property
    def name(self) -> str:
        return f"{self.workload}/{self.variant}".rstrip("/")


def entries_of(program: Path, contestant: str = "") -> list[Entry]:
    """Asks a contestant's executable what it can do, and its name unless one is given."""
    lines = _execute(program, "--list")
    if len(lines) < 2:
        raise Failure(f"{program} is not a contestant: --list gave no entries")
    names = (line.partition("/") for line in lines[1:])
    return [Entry(contestant or lines[0], work, variant, program) for work, _, variant in names]


@dataclass
class Track:
    """What all the races of one run share."""

    entries: list[Entry]
    threads: int
    repeats: int
    smoke: bool

    def __post_init__(self) -> None:
        self.pace = self._probe()["pace"]

    def _probe(self) -> Measures:
        return _measures(_execute(self.entries[0].program, "--probe"))

    def _run(self, race: Race, entry: Entry) -> Measures:
        options = ["--threads", race.threads or self.threads, "--pace", self.pace]
        options += ["--size", race.size] if race.size else []
        options += ["--rival", race.rival] if race.rival else []
        options += ["--smoke"] if self.smoke else []
        return _measures(_execute(entry.program, entry.name, *options))

    def field(self, race: Race) -> list[Entry]:
        """The entries that take part in a race."""
        return [
            entry
            for entry in self.entries
            if entry.workload == race.workload and race.admits(entry.contestant)
        ]

    def _round_count(self, race: Race) -> int:
        if race.rival:
            return 1
        return (self.repeats + 1) // 2 if race.long else self.repeats

    def _rounds(self, race: Race, rows: list[Row], field: list[Entry]) -> Iterator[dict]:
        """Runs one round for each item that is taken, and gives the results so far."""
        heats = (self._round_count(race) + 3) // 4
        field = [entry for entry in field if _is_read(entry, rows)]
        runs: dict[str, list[Measures]] = {entry.label: [] for entry in field}
        failures = []
        for round_ in range(self._round_count(race)):
            if round_ == heats:
                field = _finalists(field, runs, rows)
            # Nobody always runs first, or always after the same other.
            for entry in field[:: -1 if round_ % 2 else 1]:
                try:
                    runs[entry.label].append(self._run(race, entry))
                except Failure as failure:
                    failures.append(str(failure))
                    field.remove(entry)
                    del runs[entry.label]
            yield {"threads": race.threads or self.threads, "runs": runs, "failures": failures}

    def race(self, race: Race, rows: list[Row]) -> dict:
        """Runs each entry once a round. After the heats, only each contestant's best go on."""
        latency_before = self._probe()["latency"]
        *_, result = self._rounds(race, rows, self.field(race))
        return result | {"latency": [latency_before, self._probe()["latency"]]}

    def sweep(self, race: Race, rows: list[Row], counts: list[int]) -> dict[int, dict]:
        """Does what `race` does at each thread count. Serial code runs only at one thread.

        The counts take turns round by round, so that a machine whose speed drifts does not bend
        the curve.
        """
        rounds = {
            count: self._rounds(
                replace(race, threads=count),
                rows,
                [entry for entry in self.field(race) if count == 1 or entry.contestant != SERIAL],
            )
            for count in counts
        }
        results = {}
        latency_before = self._probe()["latency"]
        for round_ in range(self._round_count(race)):
            for count in counts[:: -1 if round_ % 2 else 1]:
                results[count] = next(rounds[count])
        latency = [latency_before, self._probe()["latency"]]
        return {count: result | {"latency": latency} for count, result in results.items()}


def _is_read(entry: Entry, rows: list[Row]) -> bool:
    return entry.contestant != SUBJECT or any(row.variant in (None, entry.variant) for row in rows)


def _finalists(field: list[Entry], runs: dict[str, list[Measures]], rows: list[Row]) -> list[Entry]:
    named = {f"{SUBJECT}/{row.variant}" for row in rows}
    best = {
        min((median(run[row.measure] for run in runs[e.label]), e.label) for e in variants)[1]
        for variants in ([e for e in field if e.contestant == one.contestant] for one in field)
        for row in rows
    }
    return [entry for entry in field if entry.label in best | named]
