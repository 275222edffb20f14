#!/usr/bin/env python3
"""Plants faults in tiny projects, and checks what scripts/check-layers says about them."""

import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

SCRIPT = Path(__file__).resolve().parents[2] / "scripts" / "check-layers"
HIGH = {"src/api/high.cpp": "void high() {}"}


def check(files: dict[str, str], *options: str) -> subprocess.CompletedProcess[str]:
    with tempfile.TemporaryDirectory() as root:
        for name, text in files.items():
            Path(root, name).parent.mkdir(parents=True, exist_ok=True)
            Path(root, name).write_text(text + "\n", encoding="utf-8")
        command = [sys.executable, str(SCRIPT), root, *options]
        return subprocess.run(command, capture_output=True, text=True, check=False)


class CheckLayers(unittest.TestCase):
    def accepts(self, files: dict[str, str], *options: str) -> None:
        result = check(files, *options)
        self.assertEqual((result.returncode, result.stderr), (0, ""))

    def refuses(self, files: dict[str, str], message: str, *options: str) -> None:
        result = check(files, *options)
        self.assertEqual(result.returncode, 1)
        self.assertIn(message, result.stderr)

    def test_accepts_downward_includes_and_calls(self) -> None:
        self.accepts(
            {
                "src/base/low.hpp": "void low();",
                "src/base/low.cpp": '#include "base/low.hpp"\nvoid low() {}',
                "src/api/high.cpp": '#include "base/low.hpp"\nvoid high() { low(); }',
                "src/placement/client.cpp": "void high();\nvoid client() { high(); }",
            }
        )

    def test_refuses_an_upward_include(self) -> None:
        files = {"src/base/low.hpp": '#include "api/high.hpp"', "src/api/high.hpp": ""}
        self.refuses(files, 'src/base/low.hpp:1: base/ may not include "api/high.hpp"', "--quick")

    def test_names_an_indirect_cycle_through_headers_and_their_sources(self) -> None:
        for folder in ("core", "placement", "recorder"):
            files = {f"src/{folder}/{name}.hpp": "" for name in "abc"} | {
                f"src/{folder}/{user}.cpp": f'#include "{folder}/{used}.hpp"'
                for user, used in ("ab", "bc", "ca")
            }
            self.refuses(files, " -> ".join(f"{folder}/{name}" for name in "abca"), "--quick")

    def test_refuses_an_upward_call_through_a_forward_declaration(self) -> None:
        files = HIGH | {"src/base/low.cpp": "void high();\nvoid low() { high(); }"}
        self.refuses(files, "src/base/low.cpp:2: uses high(), which src/api/high.cpp defines")
        self.accepts(files, "--quick")

    def test_refuses_an_upward_call_through_a_public_header(self) -> None:
        files = HIGH | {
            "include/takt/face.hpp": "void high();\ninline void face() { high(); }",
            "src/base/low.cpp": '#include "takt/face.hpp"\nvoid low() { face(); }',
        }
        self.refuses(files, "src/base/low.cpp:2: uses high()")

    def test_refuses_an_upward_call_in_a_header_that_only_the_higher_layer_uses(self) -> None:
        files = {
            "src/base/low.hpp": "void high();\ninline void low() { high(); }",
            "src/api/high.cpp": '#include "base/low.hpp"\nvoid high() {}\nvoid f() { low(); }',
        }
        self.refuses(files, "src/base/low.hpp:2: uses high()")

    def test_refuses_the_address_of_a_higher_function(self) -> None:
        files = HIGH | {"src/base/low.cpp": "void high();\nauto* hook = &high;"}
        self.refuses(files, "src/base/low.cpp: uses high()")

    def test_accepts_a_low_template_that_calls_what_it_is_given(self) -> None:
        self.accepts(
            {
                "src/base/low.hpp": "template <class T>\n"
                "__attribute__((always_inline)) inline void visit(T t) { t.run(); }",
                "src/api/high.cpp": '#include "base/low.hpp"\nstruct High { void run(); };\n'
                "void High::run() {}\nvoid f() { visit(High{}); }",
            }
        )

    def test_names_a_cycle_that_a_call_closes(self) -> None:
        files = {
            "src/core/a.hpp": "",
            "src/core/a.cpp": "void b();\nvoid a() { b(); }",
            "src/core/b.cpp": '#include "core/a.hpp"\nvoid b() {}',
        }
        self.refuses(files, "core/a -> core/b -> core/a")

    def test_refuses_a_source_that_does_not_compile_alone(self) -> None:
        self.refuses({"src/base/low.cpp": "void low() { undeclared(); }"}, "undeclared")


if __name__ == "__main__":
    unittest.main()
