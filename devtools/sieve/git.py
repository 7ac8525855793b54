# SPDX-License-Identifier: GPL-2.0
"""git, deaf to the user's settings, so that one series gives the same commits everywhere."""

from pathlib import Path
from typing import Iterable, NamedTuple, Optional, Union

from . import command, paths

NAME = "perf-sieve"
EMAIL = "perf-sieve@localhost"
DATE = "1731881708 +0000"  # the release of Linux 6.12

ENV = {"GIT_CONFIG_GLOBAL": "/dev/null", "GIT_CONFIG_NOSYSTEM": "1"}
for _role in ("AUTHOR", "COMMITTER"):
    ENV |= {f"GIT_{_role}_NAME": NAME, f"GIT_{_role}_EMAIL": EMAIL, f"GIT_{_role}_DATE": DATE}


class Entry(NamedTuple):
    mode: str
    blob: str


def raw(*args: Union[str, Path], cwd: Path = paths.TREE, stdin: bytes = b"",
        index: Optional[Path] = None) -> bytes:
    env = ENV | ({"GIT_INDEX_FILE": str(index)} if index else {})
    return command.output(["git", "-c", "safe.directory=*", *args], cwd, stdin, env)


def text(*args: Union[str, Path], cwd: Path = paths.TREE) -> str:
    return raw(*args, cwd=cwd).decode().strip()


def names(*args: str) -> list[str]:
    """The file names that a command prints when given -z."""
    return raw(args[0], "-z", *args[1:]).decode().split("\0")[:-1]


def entries(commit: str, files: Iterable[str]) -> dict[str, Entry]:
    """Those of the files that the commit has."""
    files = list(files)
    found = {}
    for line in names("ls-tree", commit, "--", *files) if files else []:
        details, path = line.split("\t", 1)
        mode, _, blob = details.split()
        found[path] = Entry(mode, blob)
    return found


def content(entry: Entry) -> bytes:
    return raw("cat-file", "blob", entry.blob)


def store(data: bytes) -> str:
    return raw("hash-object", "-w", "--stdin", stdin=data).decode().strip()


def stage(files: dict[str, Optional[Entry]], index: Optional[Path] = None) -> None:
    """Put the files into an index; None takes one out."""
    lines = (f"{' '.join(entry or ('0', '0' * 40))}\t{path}\0" for path, entry in files.items())
    raw("update-index", "-z", "--index-info", stdin="".join(lines).encode(), index=index)
