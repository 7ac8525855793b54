# SPDX-License-Identifier: GPL-2.0
"""Finds what perf's build has left out of our code.

A condition on a name that upstream has retired is no error to make or to the compiler: they skip
the file, or take the stubs.
"""

import re
from pathlib import Path
from typing import Mapping

from . import command, patch, paths

UTIL = "tools/perf/util/"


def our_code() -> dict[str, str]:
    """The text of our files in perf's util/, and the lines that each patch adds to perf."""
    code = {name: (paths.ROOT / name).read_text() for name in patch.overlay_files()
            if name.startswith(UTIL)}
    for one in patch.series():
        if any(name.startswith("tools/perf/") for name in one.edits):
            code[one.path.name] = "".join(re.findall(r"^\+(.*\n)", one.diff.decode(), re.M))
    return code


def _functions(*files: Path) -> set[str]:
    return set(re.findall(r" T (\S+)", command.output(["nm", "-g", *files]).decode()))


def left_out(code: Mapping[str, str], objects: Path) -> list[str]:
    """What is missing of that code in the perf that was linked in `objects`."""
    defined = set(re.findall(r"-D(HAVE_\w+)", (objects / ".perf.o.cmd").read_text()))
    linked = _functions(objects / "perf")
    found = []
    for name, text in code.items():
        tested = re.findall(r"HAVE_\w+", "".join(re.findall(r"^\s*#\s*(?:el)?if.*\n", text, re.M)))
        found += [f"{name} tests {macro}, which is not defined"
                  for macro in sorted(set(tested) - defined)]
        if name.endswith(".c") and not name.endswith(".bpf.c"):
            obj = (objects / name.removeprefix("tools/perf/")).with_suffix(".o")
            if not obj.exists() or not _functions(obj) <= linked:
                found.append(f"{name} is not linked in")
    return found
