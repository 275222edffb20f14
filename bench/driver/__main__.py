"""Races takt against other schedulers. docs/performance.md has the method and the rows."""

import argparse
import json
import os
import re
import subprocess
import sys
from dataclasses import asdict
from pathlib import Path

from . import building, rows, tables
from .racing import Entry, Failure, Track, entries_of
from .rows import SUBJECT, Row
from .scoring import Score, score

FIGURES = re.compile(r"(?<=<!-- figures -->\n).*(?=<!-- end of figures -->)", re.DOTALL)


def _at_least(least: int):
    def number(text: str) -> int:
        if int(text) < least:
            raise argparse.ArgumentTypeError(f"must be at least {least}")
        return int(text)

    return number


def _parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="scripts/bench", description=__doc__)
    add = parser.add_argument
    add("rows", nargs="*", help="rows or groups of rows; by default all")
    add("--list", action="store_true", help="print the rows, and run nothing")
    add(
        "--threads",
        type=_at_least(2),
        default=max(2, len(os.sched_getaffinity(0))),
        help="threads that do work; by default one for each CPU",
    )
    add("--repeats", type=_at_least(1), default=5, help="rounds of each race; by default 5")
    add(
        "--peers",
        metavar="A,B",
        help=f"the contestants beside {SUBJECT}, or 'none'; by default all",
    )
    add(
        "--add",
        metavar="[NAME=]FILE",
        action="append",
        default=[],
        help="one more contestant's executable; it replaces a contestant of the same name",
    )
    add("--smoke", action="store_true", help="only check the results, once, at small sizes")
    add("--compiler", type=str.lower, choices=building.COMPILERS, default="gcc")
    add("--build-dir", type=Path, metavar="DIR", help="by default build/bench-COMPILER")
    add("--no-build", action="store_true", help="use the executables as they are")
    add("--json", type=Path, metavar="FILE", help="by default results.json in the build")
    add(
        "--chart", type=Path, metavar="FILE", help="SVG or PNG; by default results.svg in the build"
    )
    add(
        "--markdown",
        type=Path,
        metavar="PAGE",
        help="rewrite the figures in this page, and put the chart beside it",
    )
    add(
        "--load",
        type=Path,
        metavar="FILE",
        action="append",
        default=[],
        help="report on saved results, and run nothing; later files override earlier ones",
    )
    args = parser.parse_intermixed_args()
    args.build_dir = args.build_dir or building.ROOT / "build" / f"bench-{args.compiler}"
    args.json = args.json or args.build_dir / "results.json"
    args.chart = args.chart or (args.markdown or args.build_dir / "results").with_suffix(".svg")
    args.peers = args.peers and {name.strip().lower() for name in args.peers.split(",")}
    return args


def _check_outputs(args: argparse.Namespace) -> None:
    """Refuses now what would otherwise fail after minutes of racing."""
    if args.chart.suffix.lower() not in (".svg", ".png"):
        raise ValueError(f"{args.chart} ends in neither .svg nor .png")
    if args.markdown and not FIGURES.search(args.markdown.read_text(encoding="utf-8")):
        raise ValueError(f"{args.markdown} lacks <!-- figures --> and <!-- end of figures -->")
    for output in (args.json, args.chart):
        output.parent.mkdir(parents=True, exist_ok=True)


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


def _race(args: argparse.Namespace, wanted: list[Row]) -> dict:
    if not args.no_build:
        building.build(args.build_dir, args.compiler, args.peers == {"none"})
    track = Track(_enter(args), args.threads, 1 if args.smoke else args.repeats, args.smoke)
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


def _report(args: argparse.Namespace, results: dict, scores: list[Score]) -> None:
    from . import chart  # Not at the top, as matplotlib takes a second to load.

    machine = tables.describe_machine(results)
    print(tables.summary(scores), machine, sep="\n\n")
    scored = {s.row.name: asdict(s) | {"met": s.met, "best_peer": s.best_peer} for s in scores}
    args.json.write_text(json.dumps(results | {"rows": scored}, indent=1) + "\n")
    print(f"Wrote {args.json}")
    if chart.draw(scores, machine, args.chart):
        print(f"Wrote {args.chart}")
    if args.markdown:
        link = os.path.relpath(args.chart, args.markdown.parent)
        figures = f"{machine}\n\n![Ratios by row]({link})\n\n{tables.markdown(scores)}\n"
        page = FIGURES.sub(lambda _: figures, args.markdown.read_text(encoding="utf-8"))
        args.markdown.write_text(page, encoding="utf-8")
        print(f"Wrote {args.markdown}")


def main() -> int:
    """Returns 1 if a contestant failed. A missed target is not a failure."""
    args = _parse_arguments()
    if args.list:
        print(tables.catalogue())
        return 0
    wanted = rows.select(args.rows)
    _check_outputs(args)
    results = _load(args.load) if args.load else _race(args, wanted)
    races = results["races"]
    if not (scores := [score(row, races) for row in wanted if row.race.key in races]):
        raise ValueError("there are no results for these rows")
    if not args.smoke:
        _report(args, results, scores)
    right = sum(len(race["runs"]) for race in races.values())
    failed = sum(len(race["failures"]) for race in races.values())
    print(f"{right} entries gave right results, and {failed} failed.")
    return 1 if failed else 0


if __name__ == "__main__":
    try:
        sys.exit(main())
    except (ValueError, OSError, Failure, subprocess.CalledProcessError) as problem:
        sys.exit(f"scripts/bench: {problem}")
