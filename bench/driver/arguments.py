"""The command line. It needs no library, so scripts/bench checks it before installing any."""

import argparse
import sys
from pathlib import Path

from . import building, counts, rows
from .rows import SUBJECT
from .scaling import selection

DESCRIPTION = (
    "Races takt against other schedulers. docs/performance.md has the method and the rows."
)


def _rounds(text: str) -> int:
    if not text.strip().isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError("must be a whole number, and at least 1")
    return int(text)


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="scripts/bench", description=DESCRIPTION)
    add = parser.add_argument
    add("rows", nargs="*", help="rows or groups of rows; by default all, or those that scale")
    add("--list", action="store_true", help="print the rows, and run nothing")
    add(
        "--scaling",
        action="store_true",
        help="run on 1, 2, 4... threads, up to --threads, and report the speed-ups",
    )
    add(
        "--threads",
        metavar="N[,N...]",
        help="threads that do work; by default one for each CPU. A list implies --scaling, "
        "on those counts and on 1",
    )
    add("--repeats", type=_rounds, default=5, help="rounds of each race; by default 5")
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
    add(
        "--json",
        type=Path,
        metavar="FILE",
        help="by default results.json or scaling.json in the build",
    )
    add(
        "--chart",
        type=Path,
        metavar="FILE",
        help="SVG or PNG; by default results.svg or scaling.svg in the build",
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
    return parser


def _read_threads(args: argparse.Namespace) -> None:
    text, cpus = args.threads, counts.usable_cpus()
    args.scaling = args.scaling or "," in (text or "")
    args.counts = None if text is None and args.load else counts.of_sweep(text, cpus)
    args.threads = max(2, cpus) if text is None else counts.parse(text, cpus)[-1]
    if args.threads < 2 and not args.scaling:
        raise ValueError("must be at least 2 without --scaling, as some rows need a second thread")


def parse(arguments: list[str]) -> argparse.Namespace:
    """The options, or an exit with a message.

    `threads` becomes the count for an ordinary run, and `counts` holds those for a sweep. `counts`
    is None if saved results are to be shown at all of theirs.
    """
    parser = _parser()
    args = parser.parse_intermixed_args(counts.rejoin(arguments))
    try:
        _read_threads(args)
    except ValueError as problem:
        parser.exit(2, f"{parser.prog}: --threads: {problem}\n")
    try:
        (selection.select if args.scaling else rows.select)(args.rows)
    except ValueError as problem:
        parser.exit(1, f"{parser.prog}: {problem}\n")
    args.build_dir = args.build_dir or building.ROOT / "build" / f"bench-{args.compiler}"
    args.peers = args.peers and {name.strip().lower() for name in args.peers.split(",")}
    return args


if __name__ == "__main__":
    parse(sys.argv[1:])
