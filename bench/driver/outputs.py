"""The files that a run writes: where they go, and how a page gets its figures and its chart."""

import argparse
import os
import re
import shutil
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote

from .building import ROOT


@dataclass(frozen=True)
class Page:
    """A Markdown page, of which the text between two comments is rewritten."""

    path: Path
    # The comments are <!-- SECTION --> and <!-- end of SECTION -->.
    section: str
    # Where the page's chart goes by default.
    chart: Path

    def split(self) -> tuple[str, str]:
        """The text before the section, and the text after it."""
        start, end = f"<!-- {self.section} -->", f"<!-- end of {self.section} -->"
        found = re.fullmatch(f"(.*?{start}\n).*({end}.*)", self.path.read_text("utf-8"), re.DOTALL)
        if not found:
            raise ValueError(f"{self.path} lacks {start} and {end}")
        return found[1], found[2]

    def _link(self, chart: Path) -> str:
        folder, chart = self.path.parent.resolve(), chart.resolve()
        # A link that left the project would spell out this machine's folders, and break elsewhere.
        if not chart.is_relative_to(ROOT if folder.is_relative_to(ROOT) else folder):
            chart = shutil.copyfile(chart, folder / self.chart.with_suffix(chart.suffix).name)
            print(f"Wrote {chart}")
        return quote(os.path.relpath(chart, folder))

    def rewrite(self, caption: str, title: str, chart: Path | None, tables: str) -> None:
        """Replaces the section. A chart outside the project is copied to beside the page."""
        before, after = self.split()
        picture = f"![{title}]({self._link(chart)})\n\n" if chart else ""
        self.path.write_text(f"{before}{caption}\n\n{picture}{tables}\n{after}", encoding="utf-8")
        print(f"Wrote {self.path}")


@dataclass(frozen=True)
class Outputs:
    """Where a run writes."""

    json: Path
    chart: Path
    page: Page | None


def prepare(args: argparse.Namespace, is_sweep: bool) -> Outputs:
    """Names the outputs, and refuses now what would otherwise fail after minutes of racing.

    A sweep has files and a section of its own, so that it leaves an ordinary run's alone.
    """
    stem = args.build_dir / ("scaling" if is_sweep else "results")
    page = None
    if path := args.markdown:
        section, ending = ("scaling", "-scaling.svg") if is_sweep else ("figures", ".svg")
        page = Page(path, section, path.with_name(path.stem + ending))
        page.split()
    chart = args.chart or (page.chart if page else stem.with_suffix(".svg"))
    if chart.suffix.lower() not in (".svg", ".png"):
        raise ValueError(f"{chart} ends in neither .svg nor .png")
    outputs = Outputs(args.json or stem.with_suffix(".json"), chart, page)
    for file in (outputs.json, outputs.chart):
        file.parent.mkdir(parents=True, exist_ok=True)
    return outputs
