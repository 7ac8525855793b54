# SPDX-License-Identifier: GPL-2.0
"""Builds perf's man pages."""

import tempfile
from pathlib import Path
from typing import Iterable

from . import command, paths, pristine

SOURCE = paths.TREE / "tools/perf/Documentation"


def all_pages() -> list[Path]:
    return [SOURCE / "perf.txt", *sorted(SOURCE.glob("perf-*.txt"))]


def build(pages: Iterable[Path], folder: Path, *options: str) -> None:
    """As perf's Makefile does with USE_ASCIIDOCTOR=1, but in one run, which takes seconds."""
    with tempfile.TemporaryDirectory() as scratch:
        fields = f"{scratch}/filter-fields.adoc"
        command.output(["make", f"OUTPUT={scratch}/", "-o", f"{scratch}/doc.dep", fields],
                       SOURCE)
        attributes = ("compat-mode", "mansource=perf", "manmanual=perf Manual",
                      f"perf_version={pristine.get().version}", f"filter_fields={fields}")
        command.output(["asciidoctor", "-b", "manpage", "-d", "manpage", "-I.",
                        "-rasciidoctor-extensions", *(f"--attribute={a}" for a in attributes),
                        "-D", folder, *options, *pages], SOURCE)
