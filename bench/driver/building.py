"""Builds the contestants, and says what they were built with and run on."""

import json
import os
import subprocess
from pathlib import Path

from .rows import SUBJECT

ROOT = Path(__file__).resolve().parents[2]
COMPILERS = {"gcc": "g++", "clang": "clang++-19"}


def build(directory: Path, compiler: str, subject_only: bool) -> None:
    """Configures a release build if there is none, and brings its contestants up to date."""
    if not (directory / "build.ninja").exists():
        subprocess.run(
            ["cmake", "-S", ROOT, "-B", directory.absolute(), "--preset", "bench"]
            + [f"-DCMAKE_CXX_COMPILER={COMPILERS[compiler]}"],
            check=True,
        )
    target = "takt_bench_own" if subject_only else "takt_bench"
    subprocess.run(["cmake", "--build", directory, "--target", target], check=True)


def programs(directory: Path) -> list[Path]:
    """The contestants in a build, takt's first."""
    return sorted((directory / "bench").glob("bench-*"), key=lambda p: (SUBJECT not in p.name, p))


def describe_machine(directory: Path) -> dict:
    """The CPU and the compiler."""
    fields = json.loads(
        subprocess.check_output(["lscpu", "--json"], env=os.environ | {"LC_ALL": "C"})
    )
    models = [field["data"] for field in fields["lscpu"] if field["field"] == "Model name:"]
    compiler = directory / "bench" / "compiler.txt"
    return {
        "cpu": models[0] if models else "Unknown CPU",
        "cpus": len(os.sched_getaffinity(0)),
        "compiler": compiler.read_text() if compiler.exists() else "unknown compiler",
    }
