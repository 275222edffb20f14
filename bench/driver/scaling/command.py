"""Runs a sweep or loads one, and reports on it."""

import argparse
from collections.abc import Callable
from dataclasses import asdict

from .. import building, outputs
from ..counts import usable_cpus
from ..racing import Track
from ..rows import Row
from . import results, selection, table
from .curves import Curves, curves_of
from .results import Races, Sweep


def _race(args: argparse.Namespace, track: Track, wanted: list[Row]) -> Sweep:
    cpus = usable_cpus()
    print("Threads:", ", ".join(table.describe_count(count, cpus) for count in args.counts))
    if args.counts[-1] > cpus:
        print(table.describe_oversubscription(cpus))
    print(flush=True)
    rows: dict[str, Races] = {}
    for race in dict.fromkeys(row.race for row in wanted):
        its_rows = [row for row in wanted if row.race == race]
        if not track.field(race):
            print(f"{race.key}: none of these contestants runs it\n")
            continue
        races = track.sweep(race, its_rows, args.counts)
        for failure in (failure for result in races.values() for failure in result["failures"]):
            print(f"FAILED: {failure}\n", flush=True)
        for row in its_rows:
            rows[row.name] = races
            if not args.smoke and (curves := curves_of(row, races)):
                print(table.details(curves, cpus), end="\n\n", flush=True)
    settings = {"repeats": track.repeats, "pace": track.pace}
    return Sweep(building.describe_machine(args.build_dir) | settings, rows)


def _curves(sweep: Sweep, wanted: list[Row], counts: list[int] | None) -> list[Curves]:
    all_curves = []
    for row in wanted:
        races = sweep.rows[row.name]
        if missing := set(counts or []) - set(races):
            raise ValueError(f"{row.name} ran on {sorted(races)} threads, not on {min(missing)}")
        if curves := curves_of(row, {count: races[count] for count in counts or races}):
            all_curves.append(curves)
        else:
            print(f"{row.name}: no speed-ups, for lack of a baseline or of a scheduler's result\n")
    return all_curves


def _report(sweep: Sweep, all_curves: list[Curves], files: outputs.Outputs) -> None:
    from . import chart  # Not at the top, as matplotlib takes a second to load.

    machine = table.describe_machine(sweep)
    print(table.summary(all_curves, sweep.cpus), machine, sep="\n\n")
    speed_ups = {
        curves.row.name: asdict(curves)
        | {"oversubscribed": [count for count in curves.counts if count > sweep.cpus]}
        for curves in all_curves
    }
    sweep.save(files.json, speed_ups)
    print(f"Wrote {files.json}")
    if not all_curves:
        return
    chart.draw(all_curves, sweep.cpus, machine, files.chart)
    print(f"Wrote {files.chart}")
    if files.page:
        text = table.summary(all_curves, sweep.cpus, "github")
        files.page.rewrite(machine, "Speed-up against threads", files.chart, text)


def run(args: argparse.Namespace, make_track: Callable[[], Track]) -> Sweep:
    """Does what the command line asks. `make_track` builds the contestants, if they are needed."""
    files = outputs.prepare(args, is_sweep=True)
    saved = results.load(args.load) if args.load else None
    wanted, skipped = selection.select(args.rows or list(saved.rows if saved else []))
    for message in skipped:
        print(message)
    sweep = saved or _race(args, make_track(), wanted)
    if not (wanted := [row for row in wanted if row.name in sweep.rows]):
        raise ValueError("there are no results for these rows")
    if not args.smoke:
        _report(sweep, _curves(sweep, wanted, args.counts), files)
    return sweep
