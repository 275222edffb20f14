"""The raw results of a sweep, and their form in a JSON file."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ..rows import ROWS

# What `Track.race` returns, by thread count.
Races = dict[int, dict[str, Any]]


@dataclass(frozen=True)
class Sweep:
    """Every run of a sweep."""

    machine: dict[str, Any]
    # By the name of the row. Rows that read the same race hold the same results.
    rows: dict[str, Races]

    @property
    def cpus(self) -> int:
        return int(self.machine["cpus"])

    def races(self) -> list[dict[str, Any]]:
        """Each race at each count, once."""
        by_key = {ROWS[name].race.key: races for name, races in self.rows.items()}
        return [race for races in by_key.values() for race in races.values()]

    def save(self, file: Path, speed_ups: dict[str, Any]) -> None:
        """Writes the runs, and `speed_ups` for other programs to read."""
        saved = {"machine": self.machine, "scaling": self.rows, "rows": speed_ups}
        file.write_text(json.dumps(saved, indent=1) + "\n", encoding="utf-8")


def holds_sweep(file: Path) -> bool:
    """Whether a file of results is from a sweep, and not from an ordinary run."""
    try:
        return "scaling" in json.loads(file.read_bytes())
    except (ValueError, TypeError) as error:
        raise ValueError(f"{file} does not hold results: {error!r}") from error


def _load_one(file: Path) -> Sweep:
    if not holds_sweep(file):
        raise ValueError(f"{file} does not hold a sweep, as --scaling writes one")
    saved = json.loads(file.read_bytes())
    try:
        machine = {key: saved["machine"][key] for key in ("cpu", "cpus", "compiler", "repeats")}
        rows = {
            name: {
                int(count): {key: race[key] for key in ("threads", "latency", "runs", "failures")}
                for count, race in races.items()
            }
            for name, races in saved["scaling"].items()
            if name in ROWS
        }
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        raise ValueError(f"{file} does not hold results: {error!r}") from error
    return Sweep(saved["machine"] | machine, rows)


def load(files: list[Path]) -> Sweep:
    """Merges saved sweeps. A later file replaces whole rows, so each keeps its own baseline."""
    merged = _load_one(files[0])
    for file in files[1:]:
        later = _load_one(file)
        if any(later.machine[key] != merged.machine[key] for key in ("cpu", "cpus")):
            raise ValueError(f"{file} and {files[0]} were measured on different CPUs")
        merged = Sweep(later.machine, merged.rows | later.rows)
    return merged
