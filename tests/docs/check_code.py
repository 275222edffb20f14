#!/usr/bin/env python3
"""Checks that every block of C++, C or C# in the manual is compiled.

    check_code.py ROOT COMPILER
"""

import re
import subprocess
import sys
import textwrap
from pathlib import Path

CONVENTION = """
Each ```cpp block in README.md and docs/ must be one of these:
  - A quotation: consecutive lines of a file under examples/, tests/, include/, src/ or bench/,
    word for word but for their indentation. The build compiles those files.
  - A whole program, with its #includes and "int main(". This check compiles it.
Each ```c or ```csharp block must be such a quotation, of a file in that language.
For something that is not meant to compile, use ```text.
"""

CPP = "*.[ch]pp"
# The files that a block may quote, by the language that its fence names.
FILES = {
    **dict.fromkeys(["cpp", "c++", "cxx", "cc"], CPP),
    **dict.fromkeys(["csharp", "cs", "c#"], "*.cs"),
    "c": "*.[ch]",
}
BLOCK = re.compile(r"^[ \t]*```[ \t]*([\w+#]*).*?\n(.*?)^[ \t]*```", re.M | re.S)


def without_indentation(code):
    return "".join("\n" + line.strip() for line in code.strip().splitlines()) + "\n"


def sources(root, files):
    for folder in ("examples", "tests", "include", "src", "bench"):
        for path in (root / folder).rglob(files):
            yield without_indentation(path.read_text(encoding="utf-8"))


def blocks(root):
    """Yields the place of each block, the files that it may quote, and its code."""
    for page in [*root.glob("README.md"), *sorted(root.glob("docs/**/*.md"))]:
        text = page.read_text(encoding="utf-8")
        for match in BLOCK.finditer(text):
            line = text.count("\n", 0, match.start()) + 1
            if files := FILES.get(match[1].lower()):
                yield f"{page.relative_to(root)}:{line}", files, textwrap.dedent(match[2])


def fault_in(code, quotable, compile_command):
    """Says what is wrong with a block, or gives None. Without a command, it must be a quotation."""
    quotation = without_indentation(code)
    if any(quotation in source for source in quotable):
        return None
    if compile_command is None:
        return "this block is not a quotation"
    if "int main(" not in code:
        return "this block is neither a quotation nor a whole program"
    result = subprocess.run(compile_command, input=code, capture_output=True, encoding="utf-8")
    return f"this program does not compile:\n{result.stderr}" if result.returncode else None


def main():
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    root = Path(sys.argv[1])
    compile_command = [sys.argv[2], "-std=c++20", "-fsyntax-only", f"-I{root}/include", "-xc++", "-"]
    quotable = {files: list(sources(root, files)) for files in set(FILES.values())}
    results = [
        (place, fault_in(code, quotable[files], compile_command if files == CPP else None))
        for place, files, code in blocks(root)
    ]
    faults = [f"{place}: {fault}\n" for place, fault in results if fault]
    if faults or not results:
        sys.exit(("".join(faults) or f"There is no block of code under {root}.\n") + CONVENTION)
    print(f"All {len(results)} blocks of code in the manual are compiled.")


if __name__ == "__main__":
    main()
