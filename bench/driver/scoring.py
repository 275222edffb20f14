"""Turns the runs of a race into a row's figures, ratios and verdict."""

from dataclasses import dataclass, replace
from statistics import median

from .rows import BEST_PEER, BY_HAND, NO_PROBES, RECORDING, ROWS, SERIAL, SUBJECT, Row, Target


@dataclass(frozen=True)
class Spread:
    """The median of some values, and their extremes."""

    median: float
    low: float
    high: float

    @staticmethod
    def of(values: list[float] | None) -> "Spread | None":
        return Spread(median(values), min(values), max(values)) if values else None


@dataclass(frozen=True)
class Standing:
    """One contestant's result in a row, by its best variant."""

    label: str
    values: list[float]
    # The medians of what else the runs measured.
    others: dict[str, float]
    # takt's figure over this one's, round by round.
    ratio: Spread | None

    @property
    def value(self) -> float:
        return median(self.values)


@dataclass(frozen=True)
class Score:
    """All that is reported about a row."""

    row: Row
    latency: list[float]
    standings: dict[str, Standing]
    # What the row's target limits, if everyone whom it refers to ran.
    achieved: Spread | None

    @property
    def met(self) -> bool | None:
        if self.achieved is None or self.row.target is None:
            return None
        return self.achieved.median <= self.row.target.limit

    @property
    def best_peer(self) -> str | None:
        others = (SUBJECT, SERIAL, BY_HAND, RECORDING, NO_PROBES)
        peers = [name for name in self.standings if name not in others]
        return min(peers, key=lambda name: self.standings[name].value, default=None)


def _ratios(ours: list[float] | None, theirs: list[float] | None) -> list[float] | None:
    if ours is None or theirs is None or not all(value > 0 for value in theirs):
        return None
    return [a / b for a, b in zip(ours, theirs)]


def _best_label(row: Row, runs: dict, contestant: str) -> str | None:
    labels = [label for label in runs if label.partition("/")[0] == contestant]
    if contestant == SUBJECT and row.variant:
        labels = [label for label in labels if label.partition("/")[2] == row.variant]
    # Variants that dropped out after the heats have fewer runs.
    return min(
        labels,
        key=lambda label: (-len(runs[label]), median(run[row.measure] for run in runs[label])),
        default=None,
    )


def _values(row: Row, races: dict, contestant: str) -> list[float] | None:
    runs = races.get(row.race.key, {}).get("runs", {})
    label = _best_label(row, runs, contestant)
    return [run[row.measure] / row.scale for run in runs[label]] if label else None


def _achieved(row: Row, target: Target, races: dict) -> Spread | None:
    def figures(contestant: str) -> list[float] | None:
        values = _values(row, races, contestant)
        if target.bound:
            return _ratios(values, _values(replace(row, measure="bound"), races, contestant))
        if target.base is None:
            return values
        # Rounds of different races do not pair up.
        base = _values(ROWS[target.base], races, contestant)
        return _ratios(values, [median(base)] * len(values)) if values and base else None

    if target.peer is None:
        return Spread.of(figures(SUBJECT))
    if target.excess or target.more:
        pairs = zip(figures(SUBJECT) or [], figures(target.peer) or [])
        return Spread.of([ours - theirs if target.more else theirs - ours for ours, theirs in pairs])
    share = races[row.race.key]["threads"] if target.shared else 1
    ratios = _ratios(figures(SUBJECT), figures(target.peer)) or []
    return Spread.of([ratio * share for ratio in ratios])


def score(row: Row, races: dict) -> Score:
    """Scores a row whose race is among `races`."""
    race = races[row.race.key]
    standings = {}
    for contestant in dict.fromkeys(label.partition("/")[0] for label in race["runs"]):
        label = _best_label(row, race["runs"], contestant)
        values = _values(row, races, contestant)
        if label is None or values is None:
            continue
        runs = race["runs"][label]
        others = {name: median(run[name] for run in runs) for name in runs[0]}
        ratios = None if contestant == SUBJECT else _ratios(_values(row, races, SUBJECT), values)
        standings[contestant] = Standing(label, values, others, Spread.of(ratios))
    result = Score(row, race["latency"], standings, None)
    target = row.target
    if target and target.peer == BEST_PEER:
        target = replace(target, peer=result.best_peer) if result.best_peer else None
    return replace(result, achieved=_achieved(row, target, races)) if target else result
