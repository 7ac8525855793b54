# SPDX-License-Identifier: GPL-2.0
"""The Build files of our folders in perf, which grow with the series.

No patch owns one. Each line that names an object or a folder arrives with the patch that brings
that source file, or the first one in that folder, so that every patch builds.
"""

import posixpath
import re
from typing import Collection, Optional

ENTRY = re.compile(r"^[ \t]*\S+ \+= (\S+?)(\.o|/)\n", re.M)


def is_one(file: str) -> bool:
    return file.startswith("tools/perf/") and file.endswith("/Build")


def cut_to(file: str, text: str, sources: Collection[str]) -> Optional[str]:
    """The Build file with only the entries for `sources`, or None if that leaves no entry."""
    def kept(entry: re.Match[str]) -> str:
        path = posixpath.join(posixpath.dirname(file), entry[1])
        if entry[2] == "/":
            return entry[0] * any(s.startswith(path + "/") and s.endswith(".c") for s in sources)
        return entry[0] * (path + ".c" in sources)

    text = re.sub(r"(?m)^if.*\nendif\n", "", ENTRY.sub(kept, text))
    return re.sub(r"\n{3,}", "\n\n", text).rstrip() + "\n" if ENTRY.search(text) else None
