# SPDX-License-Identifier: GPL-2.0
"""Builds perf's man pages."""

from pathlib import Path
from typing import Iterable

from . import command, paths, pristine

SOURCE = paths.TREE / "tools/perf/Documentation"


def all_pages() -> list[Path]:
    return [SOURCE / "perf.txt", *sorted(SOURCE.glob("perf-*.txt"))]


def build(pages: Iterable[Path], folder: Path, *options: str) -> None:
    """As perf's Makefile does with USE_ASCIIDOCTOR=1, but in one run, which takes seconds."""
    command.output(["asciidoctor", "-b", "manpage", "-d", "manpage", "-a", "compat-mode", "-I.",
                    "-rasciidoctor-extensions", "-a", "mansource=perf", "-a",
                    "manmanual=perf Manual", "-a", f"perf_version={pristine.get().version}",
                    "-D", folder, *options, *pages], SOURCE)
