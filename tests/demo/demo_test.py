#!/usr/bin/env python3
"""Runs the demo as a user would.

    demo_test.py PROGRAM [UNITTEST_ARGUMENT...]
"""

import json
import os
import re
import struct
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path
from unittest import mock
from xml.etree import ElementTree

PROGRAM = str(Path(sys.argv.pop(1)).resolve())
SMALL = ["--entities", "3000", "--frames", "20"]
ENDLESS = ["--entities", "100", "--frames", "100000000"]
WATCHDOG_SECONDS = 120


class DemoTest(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)

    def demo(self, *flags, status=0, typed=""):
        result = subprocess.run([PROGRAM, *flags], input=typed, capture_output=True, text=True,
                                cwd=self.folder, timeout=WATCHDOG_SECONDS)
        self.assertEqual(result.returncode, status, result.stdout + result.stderr)
        return result

    def checksum(self, *flags):
        [checksum] = re.findall(r"^checksum: ([0-9a-f]{16})$", self.demo(*flags).stdout, re.M)
        return checksum

    def picture(self, *flags):
        self.demo(*SMALL, "--image", "out.png", *flags)
        return (self.folder / "out.png").read_bytes()


class Frames(DemoTest):
    def test_the_checksum_is_the_same_at_any_worker_count(self):
        checksums = {self.checksum(*SMALL, "--workers", str(count)) for count in (0, 1, 2, 8, 64)}
        self.assertEqual(len(checksums), 1)

    def test_the_checksum_follows_the_state(self):
        changes = ([], ["--frames", "21"], ["--entities", "3001"], ["--entities", "1"])
        self.assertEqual(len({self.checksum(*SMALL, *flags) for flags in changes}), len(changes))

    def test_it_prints_progress_and_percentiles_in_order(self):
        output = self.demo(*SMALL).stdout
        self.assertIn("frame 20/20", output)
        line = re.search(r"p50 (\S+) +p90 (\S+) +p99 (\S+) +max (\S+)", output)
        times = [float(time) for time in line.groups()]
        self.assertEqual(times, sorted(times))

    def test_the_picture_shows_every_frame_whatever_the_worker_count(self):
        png = self.picture("--workers", "0")
        self.assertEqual(png[1:4], b"PNG")
        self.assertEqual(struct.unpack(">II", png[16:24]), (1280, 720))
        self.assertTrue(png == self.picture("--workers", "8"))
        self.assertTrue(png != self.picture("--frames", "19"))


class Traces(DemoTest):
    def test_the_trace_has_every_frame_thread_and_system(self):
        self.demo(*SMALL, "--trace", "out.json")
        events = json.loads((self.folder / "out.json").read_bytes())["traceEvents"]
        threads = {event["args"]["name"] for event in events if event["name"] == "thread_name"}
        self.assertLessEqual({"Game", "Render", "RHI"}, threads)
        self.assertLessEqual({"sort", "steer", "advance", "shade", "draw", "after"},
                             {event["name"] for event in events})
        self.assertEqual(sum(event["ph"] == "b" for event in events), 20)

    def test_the_timeline_is_a_picture_of_a_frame(self):
        self.demo(*SMALL, "--trace", "out.SVG")
        picture = ElementTree.parse(self.folder / "out.SVG").getroot()
        self.assertIn("steer", [shape.text for shape in picture])
        self.assertIn("critical", [shape.get("class") for shape in picture])


class Flags(DemoTest):
    def test_a_bad_value_is_named_and_nothing_runs(self):
        numbers = ["-1", "many", "1.5", "1e3", "0x10", "9" * 30]
        cases = [(flag, n) for flag in ("--frames", "--entities", "--workers") for n in numbers]
        cases += [("--frames", "0"), ("--entities", "10000001"), ("--workers", "1025")]
        cases += [("--image", name) for name in ("nowhere/out.png", ".", "out.jpg")]
        for flag, value in cases:
            with self.subTest(flag=flag, value=value):
                result = self.demo(flag, value, status=2)
                self.assertIn(flag, result.stderr)
                self.assertIn(f"'{value}'", result.stderr)
                self.assertEqual(result.stdout, "")

    def test_a_leading_zero_is_not_octal(self):
        self.assertIn("frame 10/10", self.demo(*SMALL, "--frames", "010").stdout)

    def test_a_picture_that_cannot_be_written_is_reported(self):
        result = self.demo(*SMALL, "--image", "x" * 300 + ".png", status=1)
        self.assertIn("cannot write", result.stderr)


class Console(DemoTest):
    def test_the_script_runs_and_then_each_command(self):
        (self.folder / "start.txt").write_bytes(b"# Saved on Windows\r\n\r\nsetworkers\t11\r\n")
        output = self.demo(*SMALL, "--exec", "SetWorkers 12", "--script", "start.txt",
                           "--exec", "SetWorkers 13").stdout
        self.assertRegex(output, r"(?s)\b11\b.*\b12\b.*\b13\b.*frame 20/20")

    def test_a_failed_command_is_explained_and_sets_the_status(self):
        self.assertIn("SetWorkers", self.demo(*SMALL, "--exec", "SetWorkrs 2", status=1).stderr)

    def test_a_missing_script_is_named_and_nothing_runs(self):
        result = self.demo(*SMALL, "--script", "none.txt", status=2)
        self.assertIn("none.txt", result.stderr)
        self.assertEqual(result.stdout, "")

    def test_typed_commands_run_in_order_and_a_bad_one_is_survived(self):
        typed = "SetWorkers 17\r\nNonsense\n" + "x" * 100_000 + "\nSetWorkers 0\nquit"
        result = self.demo(*ENDLESS, typed=typed)
        self.assertRegex(result.stdout, r"(?s)\b17\b.*checksum")
        self.assertIn("Nonsense", result.stderr)

    def test_it_ends_while_the_terminal_is_silent(self):
        with subprocess.Popen([PROGRAM, *SMALL], stdin=subprocess.PIPE,
                              stdout=subprocess.DEVNULL) as process:
            self.assertEqual(process.wait(WATCHDOG_SECONDS), 0)


class Streaming(DemoTest):
    def test_tiles_arrive_and_leave_the_checksum_alone(self):
        checksum = self.checksum(*SMALL)
        for count in (0, 1, 8):
            with self.subTest(workers=count):
                output = self.demo(*SMALL, "--stream", "--workers", str(count)).stdout
                self.assertRegex(output, r"tiles streamed: [1-9]")
                self.assertIn(checksum, output)

    def test_the_level_changes_under_way(self):
        output = self.demo("--entities", "100", "--frames", "250", "--stream").stdout
        self.assertIn("levels: 2", output)

    def test_tiles_show_in_the_picture(self):
        # With no workers each pump takes every load a step on, so they need no luck to arrive.
        self.assertTrue(self.picture("--workers", "0", "--stream") != self.picture())


class Window(DemoTest):
    """Needs a display, which CTest provides with Xvfb."""

    def test_sdl_drives_the_same_frames_at_any_worker_count(self):
        checksum = self.checksum(*SMALL)
        for count in (0, 2):
            flags = ["--window", "--stream", "--workers", str(count)]
            self.assertEqual(self.checksum(*SMALL, *flags), checksum)

    def test_typed_commands_reach_game_through_sdl(self):
        typed = "SetWorkers 0\nSetWorkers 17\nQuit\n"
        self.assertIn("17", self.demo("--window", "--entities", "100", typed=typed).stdout)

    def test_without_a_display_it_says_so(self):
        with mock.patch.dict(os.environ, SDL_VIDEODRIVER="offscreen"):
            self.assertIn("no display", self.demo("--window", status=1).stderr)


if __name__ == "__main__":
    unittest.main()
