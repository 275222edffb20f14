"""The results as text."""

from tabulate import tabulate

from .rows import GROUPS, NANOSECONDS, SUBJECT, Row
from .scoring import Score, Spread, Standing

VERDICTS = {True: "met", False: "MISSED", None: ""}


def number(value: float) -> str:
    """A figure to three digits, or to the nearest whole number if it has more."""
    return f"{value:.0f}" if abs(value) >= 100 else f"{value:.3g}"


def _spread(spread: Spread | None) -> str:
    if spread is None:
        return ""
    return f"{number(spread.median)} ({number(spread.low)}-{number(spread.high)})"


def _cpu(row: Row, standing: Standing) -> str:
    if row.measure not in ("time", "p99") or "cpu" not in standing.others:
        return ""
    return number(standing.others["cpu"] / row.scale)


def _remark(standing: Standing) -> str:
    if standing.others.get("realtime") == 0:
        return "no real-time priority"
    # A scheduler that protects its frames by starving background work must be seen to.
    streamed = standing.others.get("streamed")
    return "" if streamed is None else f"{number(streamed / NANOSECONDS['ms'])} ms streamed"


def describe_target(row: Row) -> str:
    """A row's target in words."""
    if row.target is None:
        return ""
    limit, peer, base = row.target.limit, row.target.peer, row.target.base
    if row.target.excess:
        return f"{peer} adds ≤ {limit:g}"
    if row.target.more:
        return f"≤ {limit:g} more than {peer}"
    if row.target.bound:
        return f"≤ {limit:g} bound"
    return f"≤ {limit:g} {peer or base or ''}{' / threads' if row.target.shared else ''}".strip()


def _table(lines: list[list[str]], headers: list[str], style: str = "simple") -> str:
    return tabulate(lines, headers, tablefmt=style, disable_numparse=True)


def catalogue() -> str:
    """Every row, with its group and target."""
    lines = [
        [group, row.title, row.race.key, row.unit, describe_target(row)]
        for group, rows in GROUPS.items()
        for row in rows
    ]
    return _table(lines, ["Group", "Row", "Workload", "Unit", "Target"])


def details(score: Score) -> str:
    """One row, contestant by contestant."""
    row = score.row
    lines = [
        [s.label, _spread(Spread.of(s.values)), _cpu(row, s), _spread(s.ratio), _remark(s)]
        for s in score.standings.values()
    ]
    before, after = map(number, score.latency)
    text = _table(lines, [row.title, row.unit, "CPU", f"{SUBJECT} / this", ""])
    text += f"\ncross-CPU latency {before} ns before, {after} ns after"
    if score.achieved:
        text += f"; target {describe_target(row)}: {_spread(score.achieved)} {VERDICTS[score.met]}"
    return text


def _verdict(score: Score) -> list[str]:
    return [describe_target(score.row), _spread(score.achieved), VERDICTS[score.met]]


def summary(scores: list[Score]) -> str:
    """One line for each row."""
    lines = []
    for score in scores:
        ours, best = score.standings.get(SUBJECT), score.standings.get(score.best_peer or "")
        lines.append(
            [score.row.title, score.row.unit, number(ours.value) if ours else ""]
            + (
                [f"{score.best_peer} {number(best.value)}", _spread(best.ratio)]
                if best
                else ["", ""]
            )
            + _verdict(score)
        )
    return _table(lines, ["Row", "Unit", SUBJECT, "Best peer", "Ratio", "Target", "Result", ""])


def describe_machine(results: dict) -> str:
    """Where and how the results were taken."""
    latencies = [value for race in results["races"].values() for value in race["latency"]]
    return (
        "{cpu}, {cpus} CPUs, {compiler}; {threads} threads, {repeats} rounds; ".format(
            **results["machine"]
        )
        + f"cross-CPU latency {number(min(latencies))} to {number(max(latencies))} ns."
    )


def markdown(scores: list[Score]) -> str:
    """A table for each group of rows, with every contestant's figure and its CPU time."""

    def cell(score: Score, name: str) -> str:
        if (standing := score.standings.get(name)) is None:
            return ""
        aside = "; ".join(filter(None, [_cpu(score.row, standing), _remark(standing)]))
        return number(standing.value) + (f" [{aside}]" if aside else "")

    sections = []
    for group, rows in GROUPS.items():
        if members := [score for score in scores if score.row in rows]:
            names = list(dict.fromkeys(name for score in members for name in score.standings))
            lines = [
                [f"{s.row.title}, {s.row.unit}", *(cell(s, name) for name in names), *_verdict(s)]
                for s in members
            ]
            table = _table(lines, ["Row", *names, "Target", "Result", ""], "github")
            sections.append(f"### {group.capitalize()}\n\n{table}")
    return "\n\n".join(sections)
