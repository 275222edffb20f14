"""The results as a picture: takt's figure over each other contestant's, row by row."""

from itertools import cycle
from pathlib import Path

import matplotlib
from matplotlib.figure import Figure
from matplotlib.ticker import FormatStrFormatter, LogLocator, NullFormatter

from .rows import SUBJECT
from .scoring import Score


def draw(scores: list[Score], caption: str, path: Path) -> bool:
    """Writes the chart in the format that the file's name asks for, if there is any ratio."""
    rows = [
        (score.row.title, ratios)
        for score in scores
        if (
            ratios := {
                n: s.ratio for n, s in score.standings.items() if s.ratio and s.ratio.low > 0
            }
        )
    ]
    peers = list(dict.fromkeys(peer for _, ratios in rows for peer in ratios))
    if not peers:
        return False

    figure = Figure(figsize=(9, 1.8 + 0.28 * len(rows)), layout="constrained")
    axes = figure.subplots()
    for line in range(0, len(rows), 2):
        axes.axhspan(line - 0.5, line + 0.5, color="0.95", linewidth=0, zorder=0)
    for index, (peer, marker) in enumerate(zip(peers, cycle("osD^vPX"))):
        # Each peer has a lane within the row, so that spreads do not hide each other.
        lane = 0.7 * ((index + 0.5) / len(peers) - 0.5)
        lines, spreads = zip(*((i + lane, r[peer]) for i, (_, r) in enumerate(rows) if peer in r))
        axes.errorbar(
            [s.median for s in spreads],
            lines,
            xerr=[[s.median - s.low for s in spreads], [s.high - s.median for s in spreads]],
            fmt=marker,
            markersize=4.5,
            elinewidth=0.8,
            label=peer,
        )
    axes.axvline(1, color="black", linewidth=1)
    axes.set_xscale("log")
    axes.xaxis.set_major_locator(LogLocator(subs=(1, 2, 5)))
    axes.xaxis.set_major_formatter(FormatStrFormatter("%g"))
    axes.xaxis.set_minor_formatter(NullFormatter())
    axes.grid(axis="x", which="both", color="0.85", linewidth=0.5)
    axes.set_yticks(range(len(rows)), [name for name, _ in rows])
    axes.set_ylim(len(rows) - 0.5, -0.5)
    axes.set_xlabel(f"{SUBJECT}'s figure over the other's: left of 1, {SUBJECT} is ahead")
    axes.legend(loc="lower center", bbox_to_anchor=(0.5, 1), ncol=7, frameon=False, fontsize=8)
    figure.supxlabel(caption, fontsize=7)
    # Text stays text and nothing is random, so that an SVG is small and diffs well.
    with matplotlib.rc_context({"svg.fonttype": "none", "svg.hashsalt": SUBJECT}):
        figure.savefig(path, dpi=110)
    return True
