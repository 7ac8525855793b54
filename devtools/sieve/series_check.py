# SPDX-License-Identifier: GPL-2.0
"""Does to the mails what a maintainer would: applies, checks and builds them one by one."""

import shutil
from pathlib import Path

from . import arch, command, git, kernel, lint, paths, perf
from .command import Error

WORK = paths.BUILD / "check-series"
TREE = WORK / "linux"
PERF_SOURCES = ("tools/perf/", "tools/lib/", "tools/include/")
# All that the series touches or calls into. `make cross-check` has the other architectures.
KERNEL_OBJECTS = ("kernel/events/", "kernel/trace/", "kernel/bpf/syscall.o",
                  "kernel/bpf/verifier.o", "arch/x86/events/")


def _apply(mails: list[Path]) -> list[str]:
    shutil.rmtree(TREE, ignore_errors=True)
    git.raw("worktree", "prune")
    git.raw("worktree", "add", "--detach", TREE, "base")
    git.raw("am", *mails, cwd=TREE)
    if git.text("rev-parse", "HEAD^{tree}", cwd=TREE) != git.text("rev-parse", "HEAD^{tree}"):
        raise Error("the mails give another tree than the series does")
    return git.text("rev-list", "--reverse", "base..HEAD", cwd=TREE).split()


def _review(mail: Path, files: list[str]) -> str:
    findings = lint.run_checkpatch(mail.name, mail.read_bytes(), lint.NOT_OURS_TO_FIX,
                                   "--strict", "-")
    errors = [line for line in findings.splitlines() if " ERROR:" in line]
    if len({file.startswith("tools/") for file in files if file != "MAINTAINERS"}) > 1:
        errors.append(f"{mail.name}: changes both the kernel and tools")
    return "".join(f"{line}\n" for line in errors)


def _build(files: list[str]) -> None:
    code = [file for file in files if "Documentation/" not in file and "tests/shell/" not in file]
    if any(file.startswith(PERF_SOURCES) for file in code):
        perf.make(arch.lookup(), TREE, WORK / "perf", "EXTRA_CFLAGS=-O0 -U_FORTIFY_SOURCE",
                  "NO_JEVENTS=1", f"{WORK}/perf/perf")
    if any(file.startswith(("arch/x86/", "include/", "kernel/")) for file in code):
        (WORK / "kernel").mkdir(exist_ok=True)
        shutil.copy(kernel.CONFIGS / "x86_64.config", WORK / "kernel/wanted.config")
        kernel.make(arch.lookup("x86_64"), WORK / "kernel", "KCONFIG_ALLCONFIG=wanted.config",
                    "allnoconfig", *KERNEL_OBJECTS, "KCFLAGS=-Werror -g0", source=TREE)


def check(mails: list[Path]) -> None:
    command.install_packages("build", "lint")
    command.say("Applying the mails to the untouched tree")
    steps = [(mail, commit, git.names("diff-tree", "-r", "--name-only", f"{commit}^", commit))
             for mail, commit in zip(mails, _apply(mails))]
    command.say("Running checkpatch")
    if errors := "".join(_review(mail, files) for mail, _, files in steps):
        raise Error(f"the mails have errors:\n{errors}")
    for mail, commit, files in steps:
        command.say(f"Building {mail.name}")
        git.raw("checkout", "-q", commit, cwd=TREE)
        _build(files)
    command.say(f"All {len(mails)} patches apply, pass checkpatch and build")
