# SPDX-License-Identifier: GPL-2.0
"""Installs our perf as `perf-sieve`, beside any other perf.

    PREFIX/lib/perf-sieve/    a prefix of its own, which perf finds relative to itself
    PREFIX/bin/perf-sieve     a link into it; `perf sieve` runs this, too
"""

import gzip
import os
import re
import shutil
import tempfile
from pathlib import Path

from . import manual, paths

NAME = "perf-sieve"
SOURCE = paths.TREE / "tools/perf"


def _put(path: Path, data: bytes, mode: int = 0o644) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.unlink(missing_ok=True)
    path.write_bytes(data)
    path.chmod(mode)


def _link(path: Path, target: Path) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.unlink(missing_ok=True)
    path.symlink_to(os.path.relpath(target, path.parent))


def _man_pages(top: Path, private: Path) -> None:
    """`man perf-sieve-record` and `perf-sieve help record` show the same file."""
    with tempfile.TemporaryDirectory() as scratch:
        manual.build(manual.all_pages(), Path(scratch))
        for page in Path(scratch).iterdir():
            folder = f"share/man/man{page.suffix[1:]}"
            public = top / folder / f"{NAME}{page.name.removeprefix('perf')}.gz"
            _put(public, gzip.compress(page.read_bytes(), mtime=0))
            _link(private / folder / f"{page.name}.gz", public)


def _copy_folder(source: Path, target: Path, mode: int) -> None:
    for path in source.iterdir():
        if path.is_file():
            _put(target / path.name, path.read_bytes(), mode)


def _python_scripts(target: Path) -> None:
    """What `perf script --list` shows, and the modules that every script imports."""
    for folder, mode in ((".", 0o644), ("bin", 0o755), ("Perf-Trace-Util/lib/Perf/Trace", 0o644)):
        _copy_folder(SOURCE / "scripts/python" / folder, target / folder, mode)


def _completion() -> bytes:
    """perf's own, under names that do not clash with another perf's."""
    text = (SOURCE / "perf-completion.sh").read_text()
    text = re.sub(r"\b(_+)perf", r"\1perf_sieve", text)
    return re.sub(r"\b(type|_perf_sieve) perf\b", rf"\1 {NAME}", text).encode()


def _unit(prefix: Path) -> bytes:
    text = (SOURCE / "util/sample-filter/record/perf-filter-pin.service.in").read_text()
    # systemd's own escapes, for a prefix with spaces or a percent sign.
    command = f'"{prefix}/bin/{NAME}"'.replace("%", "%%")
    return text.replace("man:perf-", f"man:{NAME}-").replace("@PERF@", command).encode()


def install(binary: Path, prefix: Path, destdir: str) -> None:
    top = Path(destdir + str(prefix))
    private = top / "lib" / NAME
    shutil.rmtree(private, ignore_errors=True)

    _put(private / "bin/perf", binary.read_bytes(), 0o755)
    _link(top / "bin" / NAME, private / "bin/perf")
    # The scripts run a bare `perf`, with their own folder first on PATH.
    _link(private / "libexec/perf-core/perf", private / "bin/perf")
    for script in ("perf-archive", "perf-iostat"):
        _put(private / "libexec/perf-core" / script, (SOURCE / f"{script}.sh").read_bytes(), 0o755)
    _python_scripts(private / "libexec/perf-core/scripts/python")
    _copy_folder(SOURCE / "trace/strace/groups", private / "share/perf-core/strace/groups", 0o644)
    _put(private / "share/doc/perf-tip/tips.txt", (SOURCE / "Documentation/tips.txt").read_bytes())

    _man_pages(top, private)
    _put(top / "share/bash-completion/completions" / NAME, _completion())
    _put(top / f"lib/systemd/system/{NAME}-filter.service", _unit(prefix))
