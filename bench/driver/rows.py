"""The rows of the benchmark: what each one runs, what it reads off, and its targets."""

from dataclasses import dataclass

SUBJECT = "takt"
SERIAL = "serial"
# In a target: whichever peer has the lowest figure.
BEST_PEER = "the best peer"
# The systems as one loop, which no scheduler is given.
BY_HAND = "by-hand"
# takt in other states. They run only in races that name them.
RECORDING = "recording"
NO_PROBES = "no-probes"
NANOSECONDS = {"ns": 1, "µs": 1e3, "ms": 1e6}


@dataclass(frozen=True)
class Target:
    """A limit on takt's figure, or on its ratio to that of `peer`.

    With `base`, takt's figure is first divided by its own in that row. With `bound`, it is first
    divided by the least time that any schedule could take, which the same run measures. With
    `shared`, the peer's figure is first divided by the thread count. With `excess`, the limit is on
    how much greater the peer's figure is than takt's, and with `more`, on the reverse.
    """

    limit: float
    peer: str | None = None
    base: str | None = None
    bound: bool = False
    shared: bool = False
    excess: bool = False
    more: bool = False


@dataclass(frozen=True)
class Race:
    """One workload at one size. Several rows may read their figures off the same race."""

    workload: str
    size: int | None = None
    threads: int | None = None
    # Only these contestants take part, if any are named.
    field: tuple[str, ...] = ()
    # A long race gets half of the rounds.
    long: bool = False
    # Its tasks sleep instead of computing, so it shows the schedule but not contention.
    dilated: bool = False
    # The other program that runs beside it. Such a race is one round of thousands of frames.
    rival: str | None = None

    @property
    def key(self) -> str:
        parts = {"size": self.size, "threads": self.threads, "rival": self.rival}
        words = [f"{k}={v}" for k, v in parts.items() if v]
        return " ".join([self.workload, *words, *["watched"] * (RECORDING in self.field)])

    def admits(self, contestant: str) -> bool:
        return contestant in self.field if self.field else contestant not in (RECORDING, NO_PROBES)


@dataclass(frozen=True)
class Row:
    """One line of the results. Lower is better in all of them."""

    name: str
    race: Race
    # A unit that starts with one of time scales the figure.
    unit: str
    target: Target | None = None
    measure: str = "time"
    # Which of takt's variants counts; by default, as for the peers, the best.
    variant: str | None = None

    @property
    def title(self) -> str:
        return f"{self.name} (dilated)" if self.race.dilated else self.name

    @property
    def scale(self) -> float:
        return NANOSECONDS.get(self.unit.split()[0], 1)


def _timed(name: str, unit: str, target: Target | None = None) -> Row:
    return Row(name, Race(name), unit, target)


_ENGINE = Race("engine")
_CLUSTERED = Race("clustered", threads=4, long=True, dilated=True)
_FRAME = Race("frame")
_STREAM = Race("stream", long=True)
_STEADY = Race("steady")
_PENDING = Race("pending", 1_000_000, long=True)
_FEW_PENDING = Race("pending", 100_000, field=(SUBJECT,), long=True)
_MANY_PENDING = Race("pending", 10_000_000, field=(SUBJECT,), long=True)

_TASKS = [
    _timed("fork-join", "ns a fork", Target(0.12, "oneTBB")),
    _timed("spawn", "ns a task", Target(0.4, "oneTBB")),
    _timed("chain", "ns a task", Target(0.4, "oneTBB")),
    Row("c-chain", Race("c-chain", field=(SUBJECT,)), "ns a task", Target(1.2, base="chain")),
    _timed("wavefront", "ns a task", Target(0.3, "oneTBB")),
    _timed("replay", "ns a node", Target(0.3, "Taskflow")),
    _timed("commands", "ns each", Target(0.2, "oneTBB")),
]

_LOOPS = [
    Row("tiny-loop", Race("loop", 4096), "µs", Target(0.8, "oneTBB")),
    _timed("loop", "µs", Target(0.95, "oneTBB")),
    _timed("uneven-loop", "µs", Target(1.03, SERIAL, shared=True)),
]

_FRAMES = [
    Row("engine", _ENGINE, "µs", Target(1.0, "oneTBB"), variant="tasks"),
    Row("engine-graph", _ENGINE, "µs", Target(1.0, "oneTBB"), variant="graph"),
    Row("crowd", Race("crowd", long=True), "ms a frame", Target(0.97, "oneTBB")),
    _timed("loop-in-task", "µs", Target(1.0, "oneTBB")),
    _timed("group-in-task", "µs", Target(1.0, "oneTBB")),
    _timed("tree-in-task", "µs", Target(1.05, "oneTBB")),
    _timed("spike", "µs", Target(1.05, "oneTBB")),
    Row("clustered", _CLUSTERED, "µs", Target(1.3, bound=True), variant="no-grain"),
    Row("clustered-grain-1", _CLUSTERED, "µs", Target(1.3, bound=True), variant="grain"),
    Row("frame", _FRAME, "µs", Target(1.0, "oneTBB")),
    Row("frame-cpu", _FRAME, "µs", Target(0.9, "Taskflow"), "extra_cpu"),
]


def _contended(rival: str, name: str, field: tuple[str, ...] = ()) -> list[Row]:
    race = Race("contended", field=field, rival=rival)
    return [
        Row(name, race, "µs", Target(0.72, "oneTBB"), variant="unpinned"),
        Row(f"{name}-p99", race, "µs", Target(0.85, BEST_PEER), "p99", "unpinned"),
        Row(f"{name}-rival", race, "% waited", measure="rival_waited", variant="unpinned"),
    ]


_STEADY_RIVAL = _contended("steady", "contended")
_CONTENDED = [
    *_STEADY_RIVAL,
    Row("isolated", _STEADY_RIVAL[0].race, "µs", variant="isolated"),
    Row("isolated-p99", _STEADY_RIVAL[0].race, "µs", measure="p99", variant="isolated"),
    *_contended("bursty", "bursty", (SUBJECT, "oneTBB", "Taskflow")),
    *_contended("takt", "two-programs", (SUBJECT, "oneTBB", "Taskflow")),
]

_SYSTEMS = [
    Row("systems-12mb", Race("systems", 12), "µs", Target(0.55, "oneTBB")),
    Row("systems-60mb", Race("systems", 60), "µs", Target(0.4, "oneTBB")),
    Row("fused-12mb", Race("systems", 12), "µs", Target(1.15, BY_HAND)),
    Row("fused-60mb", Race("systems", 60), "µs", Target(1.15, BY_HAND)),
    _timed("heavy-systems", "µs", Target(1.0, "oneTBB")),
    _timed("neighbour-systems", "µs", Target(1.0, "oneTBB")),
    *(
        Row(
            f"frame-graph-{threads}",
            Race("frame-graph", threads=threads, long=True, dilated=True),
            "ms",
            Target(1.04, bound=True),
        )
        for threads in (2, 4, 8, 16)
    ),
    _timed("tiny-graph", "µs", Target(1.1, SERIAL)),
]

_AUDIO_RACE = Race("audio", long=True)
_AUDIO = [
    Row("audio", _AUDIO_RACE, "µs a callback", Target(0.6, SERIAL)),
    Row("audio-p99", _AUDIO_RACE, "µs a callback", measure="p99"),
    Row("audio-cpu", _AUDIO_RACE, "µs a callback", measure="cpu"),
    Row("audio-misses", _AUDIO_RACE, "in 7,500", Target(0, SERIAL, more=True), "misses"),
]

_STREAMING = [
    Row("stream-p99", _STREAM, "µs", measure="p99"),
    Row("stream-growth", _STREAM, "times", Target(1.2), "p99_growth"),
    Row("unload-4k", Race("unload", 4000, field=(SUBJECT,)), "ms"),
    Row("unload-40k", Race("unload", 40_000, field=(SUBJECT,)), "ms"),
    Row("hurry", Race("hurry", field=(SUBJECT,)), "µs"),
    Row("reprioritise", Race("reprioritise", field=(SUBJECT,)), "ns a load"),
]

_LATENCY = [
    _timed("wake", "µs", Target(1.0, "libgomp")),
    _timed("urgent", "µs", Target(0.1, "oneTBB")),
    _timed("wait", "ms", Target(5.25)),
]

_MEMORY = [
    Row("steady-new", _STEADY, "calls", Target(0), "news"),
    Row("steady-resource", _STEADY, "calls", Target(0), "resource_calls"),
    Row("idle", Race("idle", long=True), "wake-ups a second", Target(0), "wake_ups"),
    Row("bytes-100k", _FEW_PENDING, "bytes a task", measure="bytes"),
    Row("bytes-1m", _PENDING, "bytes a task", Target(128), "bytes"),
    Row("bytes-10m", _MANY_PENDING, "bytes a task", Target(1.1, base="bytes-100k"), "bytes"),
    Row("bytes-in-group", Race("pending-in-group", long=True), "bytes a task", measure="bytes"),
    Row("pending-100k", _FEW_PENDING, "ns a task"),
    Row("pending-1m", _PENDING, "ns a task"),
    Row("pending-10m", _MANY_PENDING, "ns a task", Target(1.25, base="pending-100k")),
]

_GROWTH = [
    Row(
        f"{row.name}-{workers}-workers",
        Race(row.race.workload, threads=workers + 1, field=(SUBJECT, "oneTBB"), long=True),
        row.unit,
        Target(1.0, "oneTBB"),
    )
    for row in _TASKS + _LOOPS
    if row.name in ("fork-join", "spawn", "wavefront", "loop")
    for workers in (8, 64)
]

_PROGRAMS = [
    Row("jolt", Race("jolt"), "µs a step", Target(1.0, "Jolt")),
    Row("jolt-cpu", Race("jolt"), "µs a step", Target(1.0, "Jolt"), "cpu"),
    Row("queens", Race("queens", long=True), "ms"),
    Row("skynet", Race("skynet", long=True), "ms"),
    Row("commands-4", Race("commands", 4, long=True), "ns each"),
    _timed("scan", "ms"),
    _timed("sort", "ms"),
]

_SWEEP = [
    Row(f"sweep-{label}", Race("sweep", size, long=True), "ns a task")
    for label, size in {
        "100ns": 100,
        "300ns": 300,
        "1us": 1000,
        "10us": 10_000,
        "100us": 100_000,
    }.items()
]


def _watched(name: str) -> Race:
    return Race(name, field=(SUBJECT, RECORDING, NO_PROBES))


_WATCHING = [
    Row(f"probes-{row.name}", _watched(row.name), row.unit, Target(1.02, NO_PROBES))
    for row in _TASKS + _LOOPS + _FRAMES
    if row.name in ("fork-join", "spawn", "chain", "loop", "frame")
] + [
    Row(f"recording-{row.name}", _watched(row.name), row.unit, Target(100, RECORDING, excess=True))
    for row in _TASKS
    if row.name in ("spawn", "chain", "replay", "commands")
]

GROUPS = {
    "frames": _FRAMES,
    "systems": _SYSTEMS,
    "rivals": _CONTENDED,
    "tasks": _TASKS,
    "loops": _LOOPS,
    "latency": _LATENCY,
    "streaming": _STREAMING,
    "real-time": _AUDIO,
    "memory": _MEMORY,
    "growth": _GROWTH,
    "programs": _PROGRAMS,
    "sweep": _SWEEP,
    "watching": _WATCHING,
}

ROWS = {row.name: row for rows in GROUPS.values() for row in rows}


def select(names: list[str]) -> list[Row]:
    """The rows and groups named, with the rows that their targets refer to; all if none is."""
    wanted = set()
    for name in (name.lower() for name in names or GROUPS):
        if name not in ROWS and name not in GROUPS:
            raise ValueError(f"no row or group is called '{name}'; see --list")
        for row in GROUPS.get(name) or [ROWS[name]]:
            wanted |= {row.name, row.target and row.target.base}
    return [row for row in ROWS.values() if row.name in wanted]
