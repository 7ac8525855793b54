# SPDX-License-Identifier: GPL-2.0
"""The checks of `make lint`. Each returns its findings as text."""

import os
import re
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Callable, Collection, Iterable, TypeVar, Union

from . import bases, command, passed, patch, paths, pristine, rooms, topics

Item = TypeVar("Item")

# What checkpatch asks of kernel code, and cannot have of a program that uses libc.
USER_SPACE = ("PREFER_KERNEL_TYPES", "BIT_MACRO", "PREFER_DEFINED_ATTRIBUTE_MACRO",
              "ARRAY_SIZE", "STRCPY", "STRNCPY", "STRLCPY", "VOLATILE", "SSCANF_TO_KSTRTO",
              "PREFER_FALLTHROUGH", "GLOBAL_INITIALISERS", "ARCH_INCLUDE_LINUX", "INCLUDE_LINUX",
              "AVOID_EXTERNS",  # a BPF program declares its kfuncs so
              # Tables of X macros, and iterators.
              "MACRO_ARG_UNUSED", "MACRO_ARG_REUSE", "TRAILING_SEMICOLON")
# In order: whoever sends the series signs it; MAINTAINERS has patches of its own; and the last two
# look things up in a kernel's git history, which a tarball does not have.
NOT_OURS_TO_FIX = ("MISSING_SIGN_OFF", "FILE_PATH_CHANGES", "UNKNOWN_COMMIT_ID", "CAMELCASE")
# checkpatch wants a macro's value in parentheses, which the rows of a table cannot be.
MACRO_TABLES = {"tools/perf/util/sample-filter/lang/sources.h"}
# Upstream's wrappers have no licence tag, which checkpatch asks of a hunk that shows line 2.
UNTAGGED = re.compile(r"tools/perf/scripts/\w+/bin/")
TYPES = "--typedefsfile=devtools/checkpatch-types"


def always_ignored(files: Collection[str]) -> tuple[str, ...]:
    return (NOT_OURS_TO_FIX + ("COMPLEX_MACRO",) * bool(MACRO_TABLES.intersection(files))
            + ("SPDX_LICENSE_TAG",) * any(map(UNTAGGED.match, files)))


def _run(*argv: Union[str, Path], stdin: bytes = b"") -> str:
    done = subprocess.run(argv, cwd=paths.ROOT, env=command.environment(), input=stdin,
                          stdout=subprocess.PIPE, stderr=subprocess.STDOUT, check=False)
    return (done.stdout.decode(errors="replace") or "failed") if done.returncode else ""


def _each(check: Callable[[Item], str], items: Iterable[Item]) -> str:
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        return "".join(pool.map(check, items))


def _files() -> list[str]:
    listing = command.output(["git", "ls-files", "-zco", "--exclude-standard"], paths.ROOT)
    return [name for name in listing.decode().split("\0") if (paths.ROOT / name).is_file()]


def _scripts(suffix: str, interpreter: bytes) -> list[str]:
    return [name for name in _files() if name.endswith(suffix)
            or re.match(rb"#!.*" + interpreter, (paths.ROOT / name).read_bytes()[:40])]


def run_checkpatch(name: str, text: bytes, ignore: Iterable[str], *options: str) -> str:
    """checkpatch is slow, so text that passed once is remembered."""
    tree = pristine.get().path
    argv = [f"{tree}/scripts/checkpatch.pl", "--no-tree", "--terse", "--quiet",
            "--show-types", "--no-summary", "--ignore", ",".join(ignore), *options]
    stamp = passed.stamp("checkpatch", argv, text)
    if stamp.exists():
        return ""
    findings = _run(*argv, stdin=text)
    if not findings:
        stamp.touch()
    return re.sub(r"(?m)^-:", name + ":", findings)


def checkpatch() -> str:
    def source(name: str) -> str:
        user_space = name.startswith(("tools", "tests", "bench", "dev"))
        ignore = always_ignored([name]) + USER_SPACE * user_space
        return run_checkpatch(name, (paths.ROOT / name).read_bytes(), ignore, "--strict", TYPES,
                              "--file", name)

    def hooks(one: patch.Patch) -> str:
        user_space = all(file.startswith("tools/") for file in one.edits)
        ignore = always_ignored(one.edits) + USER_SPACE * user_space
        # Lines added among upstream's follow their neighbours, which --strict would not have.
        return run_checkpatch(str((one.override or one.path).relative_to(paths.ROOT)),
                              f"Subject: {one.message}---\n".encode() + one.diff,
                              (*ignore, "NOT_UNIFIED_DIFF", "SPLIT_STRING"), "-")

    return (_each(source, (name for name in _files() if name.endswith((".c", ".h"))))
            + _each(hooks, (one for base in bases.ALL for one in patch.series(base))))


def shellcheck() -> str:
    return _run("shellcheck", "-x", "--source-path=SCRIPTDIR", *_scripts(".sh", rb"sh\b"))


def flake8() -> str:
    return _run("flake8", "--max-line-length=100", *_scripts(".py", b"python"))


def mypy() -> str:
    files = [name for name in _scripts(".py", b"python") if name.startswith(("devtools", "bench"))]
    return _run("env", "MYPYPATH=devtools:bench:tests", "mypy", "--strict", "--scripts-are-modules",
                "--explicit-package-bases", "--follow-imports=silent", "--allow-untyped-calls",
                f"--cache-dir={paths.CACHE}/mypy", *files)


def sparse() -> str:
    """The cores. `make cross-check` runs sparse on the kernel's files."""
    multiarch = command.output(["gcc", "-print-multiarch"]).decode().strip()
    return _each(lambda name: _run("sparse", "-Wsparse-error", "-multiarch-dir", multiarch,
                                   *rooms.CORE_CFLAGS, name), map(str, rooms.core_files()))


def cores() -> str:
    """A core includes nothing of perf's, prints nothing and keeps no global state."""
    def check(name: str) -> str:
        obj = paths.BUILD / "lint" / (name.replace("/", "_") + ".o")
        obj.parent.mkdir(parents=True, exist_ok=True)
        if errors := _run("gcc", "-c", "-fno-pic", "-MMD", *rooms.CORE_CFLAGS, "-o", obj, name):
            return errors
        headers = (Path(word).resolve() for word in obj.with_suffix(".d").read_text().split())
        findings = [f"includes {header}" for header in headers if header.suffix == ".h"
                    and not str(header.parent).endswith(rooms.CORES) and "uapi" not in header.parts]
        for kind, symbol in re.findall(r"(\w) (\S+)$", command.output(["nm", obj]).decode(), re.M):
            if kind in "bBdDC":
                findings.append(f"keeps global state in {symbol}")
            elif kind == "U" and symbol in ("stdout", "stderr", "printf", "puts", "putchar",
                                            "perror", "eprintf", "exit"):
                findings.append(f"uses {symbol}")
        return "".join(f"{name}: a core {finding}\n" for finding in findings)

    return _each(check, (str(path.relative_to(paths.ROOT)) for path in rooms.core_files()))


def arrows() -> str:
    """Our folders in perf use one another only as the table of rooms allows, and avoid
    the words that are banned in them."""
    files = rooms.sources()
    return "".join(f"{line}\n" for line in (*rooms.wrong_arrows(files, rooms.ROOMS),
                                            *rooms.banned_words(files)))


def series() -> str:
    """Each topic has a cover letter and applies on its dependencies, and no patch is too long."""
    def check(topic: topics.Topic) -> str:
        try:
            topic.cover()
            return "".join(f"{line}\n" for line in topics.too_long(topic, topics.commits(topic)))
        except command.Error as error:
            return f"{error}\n"

    return "".join(map(check, topics.read(bases.NEWEST)))


CHECKS = {check.__name__: check
          for check in (checkpatch, shellcheck, flake8, mypy, sparse, cores, arrows, series)}
