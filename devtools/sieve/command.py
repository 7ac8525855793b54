# SPDX-License-Identifier: GPL-2.0
"""Running other programs, and talking to the user."""

import contextlib
import fcntl
import os
import re
import subprocess
import sys
import time
from pathlib import Path
from typing import Callable, Iterator, Mapping, NoReturn, Optional, Sequence, Union

from . import paths

Argv = Sequence[Union[str, Path]]
JOBS = f"-j{len(os.sched_getaffinity(0))}"
PROGRESS_SECONDS = 30
KBUILD_STEP = re.compile(r"  [A-Z][A-Z0-9-]+ ")


class Error(Exception):
    """A failure whose message tells the user all they need."""


def say(text: str) -> None:
    print(f"== {text}", file=sys.stderr, flush=True)


def main(function: Callable[[], Optional[int]]) -> NoReturn:
    """Run a command's main function, and turn an Error into a message."""
    try:
        sys.exit(function())
    except Error as error:
        sys.exit(f"{Path(sys.argv[0]).name}: {error}")
    except KeyboardInterrupt:
        sys.exit(130)


def environment(extra: Optional[Mapping[str, str]] = None) -> dict[str, str]:
    """Our environment, without what an outer make or git would leak into an inner one."""
    leaks = ("MAKEFLAGS", "MFLAGS", "MAKELEVEL", "MAKEOVERRIDES", "ARCH", "CONFIG", "PREFIX",
             "DESTDIR", "LINUX", "GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE")
    env = {key: value for key, value in os.environ.items() if key not in leaks}
    env.update(
        # Debian's Python before any private one, and sbin (for depmod) for ordinary users.
        PATH=f"/usr/bin:{env.get('PATH', '/bin')}:/usr/sbin:/sbin",
        CCACHE_DIR=str(paths.CACHE / "ccache"),
        CCACHE_BASEDIR=str(paths.ROOT),
        CCACHE_NOHASHDIR="1",
        CCACHE_DEPEND="1",
        CCACHE_MAXSIZE="10G",
        CCACHE_SLOPPINESS="include_file_ctime,include_file_mtime,time_macros,locale",
    )
    env.update(extra or {})
    return env


def output(argv: Argv, cwd: Optional[Path] = None, stdin: bytes = b"",
           env: Optional[Mapping[str, str]] = None) -> bytes:
    """The standard output of a command that must succeed."""
    try:
        done = subprocess.run(argv, cwd=cwd, input=stdin, env=environment(env),
                              capture_output=True, check=False)
    except FileNotFoundError as error:
        raise Error(f"{error.filename} is missing; 'make deps' installs what is needed") from None
    if done.returncode:
        raise Error(f"{Path(argv[0]).name} failed:\n{done.stderr.decode(errors='replace').strip()}")
    return done.stdout


def logged(argv: Argv, log: Path, cwd: Optional[Path] = None,
           env: Optional[Mapping[str, str]] = None) -> None:
    """Run a long command into a log, and print its last line now and then."""
    log.parent.mkdir(parents=True, exist_ok=True)
    start = time.monotonic()
    with log.open("wb") as file, subprocess.Popen(
            argv, cwd=cwd, env=environment(env), stdin=subprocess.DEVNULL, stdout=file,
            stderr=subprocess.STDOUT) as child:
        while child.returncode is None:
            try:
                child.wait(PROGRESS_SECONDS)
            except subprocess.TimeoutExpired:
                last = "".join(log.read_text(errors="replace").splitlines()[-1:]).split()
                print(f"   {time.monotonic() - start:4.0f} s  {' '.join(last)[:70]}",
                      file=sys.stderr, flush=True)
    if child.returncode:
        lines = log.read_text(errors="replace").splitlines()
        tail = "\n".join([line for line in lines if not KBUILD_STEP.match(line)][-60:])
        raise Error(f"{Path(argv[0]).name} failed; all of its output is in {log}\n{tail}")


@contextlib.contextmanager
def locked(path: Path) -> Iterator[None]:
    """Keep other processes that lock the same path waiting."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("w") as file:
        fcntl.flock(file, fcntl.LOCK_EX)
        yield


def install_packages(*groups: str) -> None:
    """Install what is missing of those groups in devtools/packages/."""
    if subprocess.run([paths.DEVTOOLS / "deps", *groups], check=False).returncode:
        raise Error("cannot go on without those packages")
