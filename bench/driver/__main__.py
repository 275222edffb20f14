"""Races takt against other schedulers. docs/performance.md has the method and the rows."""

import argparse
import json
import subprocess
import sys
from dataclasses import asdict
from pathlib import Path

from . import arguments, building, outputs, rows, tables
from .racing import Entry, Failure, Track, entries_of
from .rows import SUBJECT, Row
from .scaling import command as scaling
from .scaling.results import holds_sweep
from .scoring import Score, score


def _enter(args: argparse.Namespace) -> list[Entry]:
    entries = [entry for file in building.programs(args.build_dir) for entry in entries_of(file)]
    added = [
        entry
        for name, _, file in (text.rpartition("=") for text in args.add)
        for entry in entries_of(Path(file).absolute(), name)
    ]
    replaced = {entry.contestant for entry in added}
    entries = [entry for entry in entries if entry.contestant not in replaced] + added
    if args.peers:
        known = {entry.contestant.lower() for entry in entries}
        if unknown := args.peers - known - {"none"}:
            raise ValueError(f"no contestant is called '{min(unknown)}'; there are {sorted(known)}")
        entries = [e for e in entries if e.contestant.lower() in args.peers | {SUBJECT}]
    if not entries:
        raise ValueError(f"no contestant has been built in {args.build_dir}")
    return sorted(entries, key=lambda entry: entry.contestant != SUBJECT)


def _track(args: argparse.Namespace) -> Track:
    if not args.no_build:
        building.build(args.build_dir, args.compiler, args.peers == {"none"})
    return Track(_enter(args), args.threads, 1 if args.smoke else args.repeats, args.smoke)


def _race(args: argparse.Namespace, wanted: list[Row]) -> dict:
    track = _track(args)
    races: dict = {}
    for race in dict.fromkeys(row.race for row in wanted):
        its_rows = [row for row in wanted if row.race == race]
        if not track.field(race):
            print(f"{race.key}: none of these contestants runs it\n")
            continue
        races[race.key] = track.race(race, its_rows)
        for failure in races[race.key]["failures"]:
            print(f"FAILED: {failure}\n", flush=True)
        for row in [] if args.smoke else its_rows:
            print(tables.details(score(row, races)), end="\n\n", flush=True)
    settings = {"threads": track.threads, "repeats": track.repeats, "pace": track.pace}
    return {"machine": building.describe_machine(args.build_dir) | settings, "races": races}


def _load(files: list[Path]) -> dict:
    merged: dict = {"races": {}}
    for file in files:
        try:
            saved = json.loads(file.read_bytes())
            merged = {"machine": saved["machine"], "races": merged["races"] | saved["races"]}
        except (ValueError, KeyError, TypeError) as error:
            raise ValueError(f"{file} does not hold results: {error!r}") from error
    return merged


def _report(files: outputs.Outputs, results: dict, scores: list[Score]) -> None:
    from . import chart  # Not at the top, as matplotlib takes a second to load.

    machine = tables.describe_machine(results)
    print(tables.summary(scores), machine, sep="\n\n")
    scored = {s.row.name: asdict(s) | {"met": s.met, "best_peer": s.best_peer} for s in scores}
    files.json.write_text(json.dumps(results | {"rows": scored}, indent=1) + "\n")
    print(f"Wrote {files.json}")
    if drawn := chart.draw(scores, machine, files.chart):
        print(f"Wrote {files.chart}")
    if files.page:
        picture = files.chart if drawn else None
        files.page.rewrite(machine, "Ratios by row", picture, tables.markdown(scores))


def _run_at_one_count(args: argparse.Namespace) -> list[dict]:
    wanted = rows.select(args.rows)
    files = outputs.prepare(args, is_sweep=False)
    results = _load(args.load) if args.load else _race(args, wanted)
    races = results["races"]
    if not (scores := [score(row, races) for row in wanted if row.race.key in races]):
        raise ValueError("there are no results for these rows")
    if not args.smoke:
        _report(files, results, scores)
    return list(races.values())


def main() -> int:
    """Returns 1 if a contestant failed. A missed target is not a failure."""
    args = arguments.parse(sys.argv[1:])
    if args.list:
        print(tables.catalogue())
        return 0
    if args.scaling or any(map(holds_sweep, args.load)):
        races = scaling.run(args, lambda: _track(args)).races()
    else:
        races = _run_at_one_count(args)
    right = sum(len(race["runs"]) for race in races)
    failed = sum(len(race["failures"]) for race in races)
    print(f"{right} entries gave right results, and {failed} failed.")
    return 1 if failed else 0


if __name__ == "__main__":
    try:
        sys.exit(main())
    except (ValueError, OSError, Failure, subprocess.CalledProcessError) as problem:
        sys.exit(f"scripts/bench: {problem}")
