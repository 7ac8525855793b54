# SPDX-License-Identifier: GPL-2.0
"""git, run without the user's settings, so that one series gives the same commits everywhere."""

from dataclasses import dataclass
from pathlib import Path
from typing import Iterable, NamedTuple, Optional, Union

from . import command

NAME = "perf-sieve"
EMAIL = "perf-sieve@localhost"
DATE = "1731881708 +0000"  # any fixed time will do

ENV = {"GIT_CONFIG_GLOBAL": "/dev/null", "GIT_CONFIG_NOSYSTEM": "1"}
for _role in ("AUTHOR", "COMMITTER"):
    ENV |= {f"GIT_{_role}_NAME": NAME, f"GIT_{_role}_EMAIL": EMAIL, f"GIT_{_role}_DATE": DATE}


class Entry(NamedTuple):
    mode: str
    blob: str


@dataclass(frozen=True)
class Repo:
    path: Path

    def raw(self, *args: Union[str, Path], stdin: bytes = b"",
            index: Optional[Path] = None) -> bytes:
        env = ENV | ({"GIT_INDEX_FILE": str(index)} if index else {})
        return command.output(["git", "-c", "safe.directory=*", *args], self.path, stdin, env)

    def text(self, *args: Union[str, Path]) -> str:
        return self.raw(*args).decode().strip()

    def names(self, *args: str) -> list[str]:
        """The file names that a command prints when given -z."""
        return self.raw(args[0], "-z", *args[1:]).decode().split("\0")[:-1]

    def entries(self, commit: str, files: Iterable[str]) -> dict[str, Entry]:
        """Those of the files that the commit has."""
        files = list(files)
        found = {}
        for line in self.names("ls-tree", commit, "--", *files) if files else []:
            details, path = line.split("\t", 1)
            mode, _, blob = details.split()
            found[path] = Entry(mode, blob)
        return found

    def content(self, entry: Entry) -> bytes:
        return self.raw("cat-file", "blob", entry.blob)

    def store(self, data: bytes) -> str:
        return self.raw("hash-object", "-w", "--stdin", stdin=data).decode().strip()

    def stage(self, files: dict[str, Optional[Entry]], index: Optional[Path] = None) -> None:
        """Put the files into an index; None takes one out."""
        lines = (f"{' '.join(entry or ('0', '0' * 40))}\t{path}\0" for path, entry in files.items())
        self.raw("update-index", "-z", "--index-info", stdin="".join(lines).encode(), index=index)
