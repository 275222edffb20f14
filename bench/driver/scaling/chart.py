"""A sweep as a picture: a panel for each row, with each contestant's speed-up against threads."""

from itertools import cycle
from math import ceil, log2, sqrt
from pathlib import Path

import matplotlib
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import FormatStrFormatter, LogLocator, NullLocator

from ..rows import SUBJECT
from .curves import Curves
from .table import describe_baseline, describe_count, notes

MOST_COLUMNS = 4
# How many labels fit side by side under a panel. More would overlap, and fewer would hide counts.
MOST_LABELS = 12

# A contestant's colour and marker.
Style = tuple[str, str]


def _labels(counts: list[int], cpus: int) -> list[str]:
    """Labels the CPU count and then the others from the highest down, unless they would overlap."""
    gap = log2(counts[-1] / counts[0]) / MOST_LABELS
    labelled: list[int] = []
    for count in sorted(counts, key=lambda count: (count != cpus, -count)):
        if all(abs(log2(other / count)) >= gap for other in labelled):
            labelled.append(count)
    return [describe_count(count, cpus) if count in labelled else "" for count in counts]


def _draw_panel(axes: Axes, curves: Curves, cpus: int, styles: dict[str, Style]) -> None:
    counts = curves.counts
    left, right = counts[0] / 1.12, counts[-1] * 1.12
    # Threads beyond the CPUs can add nothing, so the ideal line is flat from there.
    corners = sorted({counts[0], min(cpus, counts[-1]), counts[-1]})
    axes.plot(corners, [min(n, cpus) for n in corners], "k--", linewidth=1, label="ideal")
    if counts[-1] > cpus:
        axes.axvspan(cpus, right, color="0.92", linewidth=0, zorder=0, label="oversubscribed")
    for contestant, points in curves.points.items():
        colour, marker = styles[contestant]
        spreads = [point.speed_up for point in points.values()]
        # A count at which the contestant failed leaves a gap in the line.
        axes.plot(
            counts,
            [points[n].speed_up.median if n in points else float("nan") for n in counts],
            color=colour,
            marker=marker,
            markersize=4,
            linewidth=2 if contestant == SUBJECT else 1,
            zorder=3 if contestant == SUBJECT else 2,
            label=contestant,
        )
        lows, highs = [s.low for s in spreads], [s.high for s in spreads]
        axes.vlines(list(points), lows, highs, color=colour, linewidth=0.8)

    # Logarithmic, as contestants in one row can be a hundred times apart.
    axes.set_xscale("log", base=2)
    axes.set_yscale("log")
    axes.set_xlim(left, right)
    axes.set_xticks(counts, _labels(counts, cpus))
    low, high = axes.get_ylim()
    low, high = min(low, 0.9), max(high, 2.2)
    axes.set_ylim(low, high)
    steps = (1.0,) if high / low > 3000 else (1.0, 2.0, 5.0)
    axes.yaxis.set_major_locator(
        LogLocator(base=2, numticks=12) if low > 0.12 else LogLocator(subs=steps, numticks=12)
    )
    axes.yaxis.set_major_formatter(FormatStrFormatter("%g"))
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_minor_locator(NullLocator())
    axes.grid(color="0.85", linewidth=0.5)
    axes.tick_params(labelsize=8)
    axes.set_title(f"{curves.row.title}\nover {describe_baseline(curves)}", fontsize=9)
    axes.set_xlabel("threads", fontsize=8)


def draw(all_curves: list[Curves], cpus: int, caption: str, path: Path) -> None:
    """Writes the chart in the format that the file's name asks for."""
    names = dict.fromkeys([SUBJECT, *(name for curves in all_curves for name in curves.points)])
    markers = zip(names, cycle("osD^vPX"))
    styles = {name: (f"C{index}", marker) for index, (name, marker) in enumerate(markers)}
    columns = min(MOST_COLUMNS, ceil(sqrt(len(all_curves))))
    lines = ceil(len(all_curves) / columns)

    figure = Figure(figsize=(max(7.5, 3.1 * columns), 1.2 + 2.7 * lines), layout="constrained")
    legend: dict[str, Artist] = {}
    for index, curves in enumerate(all_curves):
        axes = figure.add_subplot(lines, columns, index + 1)
        _draw_panel(axes, curves, cpus, styles)
        if index % columns == 0:
            axes.set_ylabel("speed-up", fontsize=8)
        handles, labels = axes.get_legend_handles_labels()
        legend |= dict(zip(labels, handles))
    # The layout makes room for a title but not for a figure's legend, so a blank title holds it.
    legend_columns = 3 * max(2, columns)
    figure.suptitle("\n".join(" " * ceil(len(legend) / legend_columns)))
    figure.legend(
        list(legend.values()),
        list(legend),
        loc="upper center",
        ncol=legend_columns,
        frameon=False,
        fontsize=8,
    )
    figure.supxlabel("\n".join([*notes(all_curves, cpus), caption]), fontsize=7)
    # Text stays text and nothing is random, so that an SVG is small and diffs well.
    with matplotlib.rc_context({"svg.fonttype": "none", "svg.hashsalt": SUBJECT}):
        figure.savefig(path, dpi=110)
