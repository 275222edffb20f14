#!/usr/bin/python3
"""Checks how scripts/bench reads thread counts, and how it reports on a sweep. Nothing is timed."""

import json
import os
import subprocess
import sys
import tempfile
import unittest
from importlib.util import find_spec
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

ROOT = Path(__file__).resolve().parents[2]
sys.dont_write_bytecode = True
sys.path.insert(0, str(ROOT / "bench"))

from driver import arguments, counts
from driver.scaling import selection

MACHINE = {"cpu": "Test CPU", "cpus": 4, "compiler": "GNU 12", "repeats": 1}


def race(threads: int, times: dict[str, float], *failures: str) -> dict[str, Any]:
    runs = {label: [{"time": time}] for label, time in times.items()}
    return {"threads": threads, "latency": [50, 60], "runs": runs, "failures": list(failures)}


SWEEP = {
    "fork-join": {
        1: race(1, {"takt": 8, "oneTBB": 80}),
        4: race(4, {"takt": 2, "oneTBB": 16}),
        8: race(8, {"takt": 4, "oneTBB": 32}),
    },
    "uneven-loop": {
        1: race(1, {"takt": 1250e3, "serial": 1000e3, "oneTBB/auto": 2000e3}),
        4: race(4, {"takt": 250e3, "oneTBB/auto": 500e3, "oneTBB/static": 400e3}),
        8: race(8, {"takt": 500e3, "oneTBB/auto": 1000e3}),
    },
}


class Counts(unittest.TestCase):
    def test_doubles_up_to_and_including_the_cpu_count(self) -> None:
        self.assertEqual(counts.of_sweep(None, 12), [1, 2, 4, 8, 12])
        self.assertEqual(counts.of_sweep(None, 8), [1, 2, 4, 8])
        self.assertEqual(counts.of_sweep(None, 1), [1])

    def test_one_number_ends_the_doubling(self) -> None:
        self.assertEqual(counts.of_sweep("6", 64), [1, 2, 4, 6])

    def test_a_list_is_sorted_and_gains_the_baseline(self) -> None:
        self.assertEqual(counts.of_sweep(" 6, 2,2 ,", 4), [1, 2, 6])

    def test_a_list_implies_a_sweep_even_if_the_shell_split_it(self) -> None:
        args = arguments.parse(["--threads", "6,", "1,", "2", "frame"])
        self.assertEqual((args.scaling, args.counts, args.rows), (True, [1, 2, 6], ["frame"]))
        self.assertFalse(arguments.parse(["--threads", "6"]).scaling)

    def test_a_refusal_names_its_cause(self) -> None:
        for text, cause in {
            "1,0": "at least 1",
            "-2": "at least 1",
            "1,two": "'two' is not a whole number",
            "1.5": "not a whole number",
            "1,,2": "missing",
            "": "missing",
            "2,100000": "100000 threads are too many",
            "9" * 5000: "too many",
        }.items():
            with self.subTest(text[:9]), self.assertRaisesRegex(ValueError, cause):
                counts.parse(text, 4)


class Selection(unittest.TestCase):
    def test_refuses_a_named_row_that_fixes_its_threads(self) -> None:
        for name in ("clustered", "spawn-8-workers"):
            with self.assertRaisesRegex(ValueError, f"{name} cannot be swept: .* fixes"):
                selection.select([name])

    def test_skips_such_rows_in_a_group(self) -> None:
        wanted, skipped = selection.select(["systems"])
        self.assertNotIn("frame-graph-4", [row.name for row in wanted])
        self.assertIn("Skipped frame-graph-4: the row fixes its thread count at 4", skipped)

    def test_can_sweep_every_default_row(self) -> None:
        self.assertEqual(len(selection.select([])[0]), len(selection.DEFAULT_ROWS))


@unittest.skipUnless(find_spec("matplotlib") and find_spec("tabulate"), "see scripts/setup bench")
class Report(unittest.TestCase):
    def setUp(self) -> None:
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)

    def report(self, saved: dict[str, Any], *options: str, status: int = 0) -> str:
        """What scripts/bench prints about saved results, with single spaces between the words."""
        (self.folder / "saved.json").write_text(json.dumps({"machine": MACHINE} | saved))
        done = subprocess.run(
            [str(ROOT / "scripts/bench"), "--load", "saved.json", "--build-dir", ".", *options],
            cwd=self.folder,
            env=os.environ | {"PYTHON": sys.executable},
            capture_output=True,
            text=True,
            check=False,
        )
        self.assertEqual(done.returncode, status, done.stderr)
        return " ".join((done.stdout + done.stderr).split())

    def test_a_row_has_one_baseline_in_the_table_and_the_chart(self) -> None:
        text = self.report({"scaling": SWEEP})
        self.assertIn("Threads: 1 4 8*", text)
        self.assertIn("takt on 1 thread, 8 ns a fork takt 1 4 2 oneTBB 0.1 0.5 0.25", text)
        self.assertIn("serial code, 1000 µs takt 0.8 4 2 oneTBB 0.5 2.5 1", text)
        self.assertIn("* Oversubscribed", text)
        words = set(ElementTree.parse(self.folder / "scaling.svg").getroot().itertext())
        self.assertLessEqual({*SWEEP, "takt", "oneTBB", "ideal", "oversubscribed", "8*"}, words)
        self.assertEqual(self.report(json.loads((self.folder / "scaling.json").read_text())), text)

    def test_shows_only_the_rows_and_counts_named(self) -> None:
        text = self.report({"scaling": SWEEP}, "fork-join", "--threads", "1,4")
        self.assertNotIn("uneven-loop", text)
        self.assertNotIn("Oversubscribed", text)

    def test_shows_a_failure_at_its_count(self) -> None:
        races = SWEEP["fork-join"] | {4: race(4, {"takt": 2}, "oneTBB crashed")}
        text = self.report({"scaling": {"fork-join": races}}, status=1)
        self.assertIn("oneTBB 0.1 failed 0.25", text)

    def test_refuses_to_take_an_ordinary_run_for_a_sweep(self) -> None:
        self.assertIn("does not hold a sweep", self.report({"races": {}}, "--scaling", status=1))

    def test_a_page_links_its_chart_without_naming_this_machines_folders(self) -> None:
        page = self.folder / "docs" / "page.md"
        page.parent.mkdir()
        page.write_text(
            "".join(f"<!-- {name} -->\n<!-- end of {name} -->\n" for name in ("figures", "scaling"))
        )
        races = {"fork-join": SWEEP["fork-join"][4]}
        ordinary = {"machine": MACHINE | {"threads": 4}, "races": races}
        self.report(ordinary, "--markdown", str(page), "--chart", str(self.folder / "far.svg"))
        near = page.parent / "img" / "near.svg"
        self.report({"scaling": SWEEP}, "--markdown", "docs/page.md", "--chart", str(near))
        for link in ("page.svg", "img/near.svg"):
            self.assertIn(f"]({link})", page.read_text(encoding="utf-8"))
            self.assertTrue((page.parent / link).exists())


if __name__ == "__main__":
    unittest.main()
