"""A sweep's speed-ups as text."""

from tabulate import tabulate

from ..rows import SERIAL
from ..tables import number
from .curves import Curves, Point
from .results import Sweep

# Why a curve lies off the ideal line under any scheduler.
_WORKLOAD_NOTES = {
    "frame": "frame: a quarter of the work is serial, which limits the speed-up to about 4.",
    "engine": "engine: a Render thread runs beside those counted, and the longest chain limits "
    "the speed-up to about 5.",
    "wavefront": "wavefront: one thread launches nearly empty tasks, which limits the speed-up. "
    "With no worker they pile up, which slows the baseline.",
}


def describe_baseline(curves: Curves) -> str:
    """What a row's speed-ups are taken over."""
    who = "serial code" if curves.baseline == SERIAL else f"{curves.baseline} on 1 thread"
    return f"{who}, {number(curves.baseline_time)} {curves.row.unit}"


def describe_machine(sweep: Sweep) -> str:
    """Where and how the results were taken."""
    text = "{cpu}, {cpus} CPUs, {compiler}; {repeats} rounds".format(**sweep.machine)
    if latencies := [value for race in sweep.races() for value in race["latency"]]:
        text += f"; cross-CPU latency {number(min(latencies))} to {number(max(latencies))} ns"
    return text + "."


def describe_oversubscription(cpus: int) -> str:
    """Explains the mark that `describe_count` gives."""
    return f"* Oversubscribed: more threads than usable CPUs, of which there are {cpus}."


def notes(all_curves: list[Curves], cpus: int) -> list[str]:
    """What a reader of these rows must know, in the table and in the chart alike."""
    lines = []
    if any(count > cpus for curves in all_curves for count in curves.counts):
        lines.append(describe_oversubscription(cpus))
    workloads = {curves.row.race.workload for curves in all_curves}
    return lines + [note for workload, note in _WORKLOAD_NOTES.items() if workload in workloads]


def describe_count(count: int, cpus: int) -> str:
    """A thread count, with a mark if it is oversubscribed."""
    return f"{count}*" if count > cpus else str(count)


def _cell(point: Point | None) -> str:
    return "failed" if point is None else number(point.speed_up.median)


def details(curves: Curves, cpus: int) -> str:
    """One row: each contestant's speed-up at each count, and its range over the rounds."""

    def cell(point: Point | None) -> str:
        if point is None or point.speed_up.low == point.speed_up.high:
            return _cell(point)
        return f"{_cell(point)} ({number(point.speed_up.low)}-{number(point.speed_up.high)})"

    lines = [
        [contestant, *(cell(points.get(count)) for count in curves.counts)]
        for contestant, points in curves.points.items()
    ]
    headers = ["Threads", *(describe_count(count, cpus) for count in curves.counts)]
    text = tabulate(lines, headers, disable_numparse=True)
    return f"{curves.row.title}: speed-up over {describe_baseline(curves)}\n{text}"


def summary(all_curves: list[Curves], cpus: int, style: str = "simple") -> str:
    """One line for each contestant in each row, and then the notes."""
    counts = sorted({count for curves in all_curves for count in curves.counts})
    lines = []
    for curves in all_curves:
        heading = [curves.row.title, describe_baseline(curves)]
        for contestant, points in curves.points.items():
            cells = [_cell(points.get(n)) if n in curves.counts else "" for n in counts]
            lines.append([*heading, contestant, *cells])
            heading = ["", ""]
    headers = ["Row", "Speed-up over", "Threads:", *(describe_count(n, cpus) for n in counts)]
    text = tabulate(lines, headers, tablefmt=style, disable_numparse=True)
    # In Markdown, a line that starts with an asterisk would be an item of a list.
    asterisk = "\\*" if style == "github" else "*"
    return "\n\n".join([text, *(note.replace("*", asterisk) for note in notes(all_curves, cpus))])
