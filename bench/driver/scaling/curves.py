"""Turns a row's runs at each thread count into speed-ups over one baseline."""

from dataclasses import dataclass, replace
from statistics import median

from ..rows import SERIAL, SUBJECT, Row
from ..scoring import Spread, score
from .results import Races


@dataclass(frozen=True)
class Point:
    """One contestant at one thread count, by its best variant there."""

    label: str
    # In the row's unit.
    time: float
    speed_up: Spread


@dataclass(frozen=True)
class Curves:
    """All that a sweep reports about a row."""

    row: Row
    counts: list[int]
    # Whose median time on one thread all the speed-ups of the row are taken over, and that time.
    baseline: str
    baseline_time: float
    # By contestant and then by count. A count at which the contestant failed is missing.
    points: dict[str, dict[int, Point]]


def curves_of(row: Row, races: Races) -> Curves | None:
    """The speed-ups over serial code, or over takt on one thread where no serial code ran.

    Returns None if neither gave a result.
    """
    standings = {
        count: score(replace(row, target=None), {row.race.key: races[count]}).standings
        for count in sorted(races)
    }
    alone = standings.get(1, {})
    baseline = SERIAL if SERIAL in alone else SUBJECT
    if baseline not in alone:
        return None
    baseline_time = alone[baseline].value
    points: dict[str, dict[int, Point]] = {}
    for count, by_contestant in standings.items():
        for contestant, standing in by_contestant.items():
            if contestant != SERIAL and min(standing.values) > 0:
                ratios = [baseline_time / time for time in standing.values]
                speed_up = Spread(median(ratios), min(ratios), max(ratios))
                point = Point(standing.label, standing.value, speed_up)
                points.setdefault(contestant, {})[count] = point
    return Curves(row, list(standings), baseline, baseline_time, points) if points else None
