# SPDX-License-Identifier: GPL-2.0
"""The rooms: our folders under tools/perf/util/, and which of them each may use."""

import posixpath
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Iterator, Mapping

from . import patch, paths

UTIL = "tools/perf/util/"
FILTER = "sample-filter/"


@dataclass(frozen=True)
class Room:
    uses: tuple[str, ...] = ()  # and so all that those use
    core: bool = False  # builds alone, from libc and the UAPI headers


# A room may name only rooms above it, so there is no circle.
ROOMS = {
    "bpf-gen": Room(core=True),
    "kernel-support": Room(),
    "data-file": Room(),
    "fast-report": Room(),
    "folded": Room(),
    "relocatable": Room(),
    "s390-cpumsf/decoder": Room(core=True),
    "s390-cpumsf": Room(("s390-cpumsf/decoder", "data-file")),
    "bpf-probe/prologue": Room(("bpf-gen",), core=True),
    "bpf-probe/dwarf": Room(("bpf-probe/prologue",), core=True),
    FILTER + "lang": Room(("bpf-gen",), core=True),
    FILTER + "plan": Room((FILTER + "lang",), core=True),
    FILTER + "backend": Room((FILTER + "plan",), core=True),
    FILTER + "pmu": Room((FILTER + "plan",), core=True),
    FILTER + "names": Room((FILTER + "plan", "kernel-support")),
    FILTER + "common": Room((FILTER + "pmu", FILTER + "names")),
    "bpf-probe": Room(("bpf-probe/dwarf", FILTER + "names")),
    "bpf-probe/calls": Room(("bpf-probe", FILTER + "common")),
    "bpf_skel": Room((FILTER + "backend",)),
    "amd-ibs": Room((FILTER + "common", "kernel-support")),
    FILTER + "record": Room((FILTER + "common", FILTER + "names", "bpf_skel", "amd-ibs",
                             "s390-cpumsf")),
    "sample-counts": Room((FILTER + "record",)),
    "kernel-check": Room((FILTER + "record",)),
    FILTER + "session": Room((FILTER + "common", FILTER + "names", "sample-counts",
                              "data-file", "fast-report")),
    "script-wrappers": Room((FILTER + "session",)),
}
# Words that the files under a path may not use outside #include lines, and why.
BANNED = (
    (rf"{FILTER}(?!pmu/)|bpf_skel/", r"(?i)\bibs|_ibs|ldop|swfilt", f"only {FILTER}pmu/ knows IBS"),
    (rf"{FILTER}(?!\w+/option\.[ch])", r"\b(_?exit|atexit|abort|die)\(", "hooks return errors"),
    (rf"{FILTER}session/(?!option\.c)", r"sample_filter__parse_option", "it can exit"),
)
CORES = tuple(name for name, room in ROOMS.items() if room.core)
CORE_CFLAGS = ("-std=gnu11", "-D_GNU_SOURCE", f"-I{paths.ROOT / UTIL}",
               f"-I{paths.TREE}/tools/include/uapi")


def core_files() -> list[Path]:
    return sorted(path for name in CORES for path in (paths.ROOT / UTIL / name).glob("*.c"))


def sources() -> dict[str, str]:
    """Our C files in util/ by their paths there, less those that replace one of upstream's."""
    replaced = {file for one in patch.series() for file in one.replaces}
    return {file.removeprefix(UTIL): (paths.ROOT / file).read_text()
            for file in patch.overlay_files()
            if file.startswith(UTIL) and file.endswith((".c", ".h")) and file not in replaced}


def _room_of(file: str) -> str:
    return "bpf_skel" if file.startswith("bpf_skel/") else posixpath.dirname(file)


def _includes(file: str, files: Mapping[str, str]) -> Iterator[str]:
    for name in re.findall(r'^#\s*include ["<](.*)[">]', files[file], re.M):
        near = posixpath.normpath(posixpath.join(posixpath.dirname(file), name))
        yield from [path for path in (near, name, name.removeprefix("util/")) if path in files][:1]


def banned_words(files: Mapping[str, str]) -> Iterator[str]:
    for file, text in files.items():
        text = re.sub(r"(?m)^#include .*", "", text)
        for where, words, why in BANNED:
            if re.match(where, file) and (found := re.search(words, text)):
                yield f"{file} has '{found[0]}': {why}"


def wrong_arrows(files: Mapping[str, str], rooms: Mapping[str, Room]) -> Iterator[str]:
    """Each include or call that the table does not allow, and each file outside a room."""
    allowed: dict[str, set[str]] = {}
    for name, room in rooms.items():
        yield from (f"{name}/ may not use {used}/, which is not above it in the table of rooms"
                    for used in room.uses if used not in allowed)
        allowed[name] = {name}.union(*(allowed.get(used, ()) for used in room.uses))
    # By name too, as a header of one room could declare a function of another.
    defined = {function: file for file, text in files.items() if file.endswith(".c") for function
               in re.findall(r"^(?!static)\w[\w *]*?(\w+)\([^;{]*\)\n\{", text, re.M)}
    for file, text in files.items():
        if (here := _room_of(file)) not in rooms:
            yield f"{file} is in no room"
            continue
        calls = re.findall(r"(\w+)\(", re.sub(r"(?s)/\*.*?\*/", "", text))
        used = {*_includes(file, files), *(defined[name] for name in calls if name in defined)}
        yield from (f"{file} uses {other}, and {here}/ may not use {_room_of(other)}/"
                    for other in sorted(used) if _room_of(other) not in allowed[here])
