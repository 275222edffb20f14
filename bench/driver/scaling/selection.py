"""Which rows a sweep runs, and why it cannot run the others."""

from ..rows import GROUPS, ROWS, Row

DEFAULT_ROWS = (
    "fork-join",
    "sweep-1us",
    "sweep-10us",
    "wavefront",
    "uneven-loop",
    "frame",
    "engine",
    "engine-graph",
    "crowd",
    "systems-12mb",
    "systems-60mb",
    "jolt",
)

# These workloads wait for another thread to start a task, and refuse to run on one thread.
_NEED_A_SECOND_THREAD = (
    "loop-in-task",
    "group-in-task",
    "tree-in-task",
    "wake",
    "urgent",
    "wait",
    "stream",
    "unload",
    "hurry",
    "reprioritise",
)


def obstacle(row: Row) -> str | None:
    """Why a row has no scaling curve, or None if it has one."""
    if row.race.threads:
        return f"the row fixes its thread count at {row.race.threads}"
    if row.race.workload == "commands":
        return "the row fixes its threads, which are the producers and Render"
    if row.measure != "time":
        return "its figure is not a median time, so it has no speed-up"
    if row.race.rival or row.race.workload == "audio":
        return "it shares the CPUs with other work, so its threads have no ideal speed-up"
    if row.race.workload in _NEED_A_SECOND_THREAD:
        return "it needs a second thread, so it has no one-thread baseline"
    return None


def select(names: list[str]) -> tuple[list[Row], list[str]]:
    """The rows to sweep, in the order named, and a message for each that a group's name skips.

    A row that is named itself and cannot be swept is an error.
    """
    named: dict[str, Row] = {}
    for name in map(str.lower, names or DEFAULT_ROWS):
        if name not in ROWS and name not in GROUPS:
            raise ValueError(f"no row or group is called '{name}'; see --list")
        if name not in GROUPS and (reason := obstacle(ROWS[name])):
            raise ValueError(f"{name} cannot be swept: {reason}")
        named |= {row.name: row for row in GROUPS.get(name) or [ROWS[name]]}
    wanted = [row for row in named.values() if not obstacle(row)]
    skipped = [f"Skipped {row.name}: {why}" for row in named.values() if (why := obstacle(row))]
    if not wanted:
        raise ValueError("\n".join(["none of these rows can be swept", *skipped]))
    return wanted, skipped
