# SPDX-License-Identifier: GPL-2.0
"""Does to the mails what a maintainer would: applies, checks and builds them one by one."""

import shutil
from pathlib import Path

from . import arch, bases, command, cross, kernel, lint, paths, perf, selftests
from .bases import Base
from .command import Error
from .git import Repo

PERF_SOURCES = ("tools/perf/", "tools/lib/", "tools/include/")
X86_SOURCES = ("arch/x86/", "include/", "kernel/")
OTHER_KERNELS = {"arch/powerpc/": "ppc64le", "arch/s390/": "s390x"}


def _apply(base: Base, copy: Repo, mails: list[Path]) -> list[str]:
    base.repo.raw("worktree", "prune")
    if f"worktree {copy.path}" not in base.repo.text("worktree", "list", "--porcelain").split("\n"):
        shutil.rmtree(copy.path, ignore_errors=True)
        base.repo.raw("worktree", "add", "--detach", copy.path, "base")
    # A run that was stopped may have left a mail half applied.
    shutil.rmtree(copy.text("rev-parse", "--git-path", "rebase-apply"), ignore_errors=True)
    copy.raw("checkout", "-qf", "--detach", "base")
    copy.raw("clean", "-qfdx")
    copy.raw("am", *mails)
    if copy.text("rev-parse", "HEAD^{tree}") != base.repo.text("rev-parse", "HEAD^{tree}"):
        raise Error("the mails give another tree than the series does")
    return copy.text("rev-list", "--reverse", "base..HEAD").split()


def _review(mail: Path, files: list[str]) -> str:
    findings = lint.run_checkpatch(mail.name, mail.read_bytes(), lint.NOT_OURS_TO_FIX,
                                   "--strict", "-")
    errors = [line for line in findings.splitlines() if " ERROR:" in line]
    if len({file.startswith("tools/") for file in files if file != "MAINTAINERS"}) > 1:
        errors.append(f"{mail.name}: changes both the kernel and tools")
    return "".join(f"{line}\n" for line in errors)


def _build_kernel(source: Path, target: cross.Target, *goals: str) -> None:
    machine = arch.lookup(target.arch)
    objects = source.parent / f"kernel-{machine.name}"
    kernel.configure(machine, objects, target.fragments, source)
    kernel.make(machine, objects, *goals, source=source)


def _build(base: Base, source: Path, files: list[str]) -> list[str]:
    """Build all that those files are a part of, and name it."""
    def touched(*folders: str) -> list[str]:
        return [file for file in files if file.startswith(folders)
                and "Documentation/" not in file and "tools/perf/tests/shell/" not in file]

    x86 = arch.lookup("x86_64")
    work = source.parent
    built = []
    if touched(*PERF_SOURCES) and base == bases.NEWEST:
        perf.make(arch.lookup(), source, work / "perf", "EXTRA_CFLAGS=-O0 -U_FORTIFY_SOURCE",
                  "NO_JEVENTS=1", f"{work}/perf/perf")
        built.append("perf")
    if touched(*X86_SOURCES):
        has_model = (source / "arch/x86/events/amd/ibs-model").exists()
        options = cross.AMD + (cross.MODEL if has_model else cross.MODEL_NEEDS)
        _build_kernel(source, cross.Target(x86.name, options), "vmlinux")
        built.append("vmlinux")
    for folder, name in OTHER_KERNELS.items():
        if objects := [file[:-1] + "o" for file in touched(folder) if file.endswith(".c")]:
            _build_kernel(source, cross.TARGETS[name], *objects)
            built += objects
    if touched(f"{selftests.SELFTESTS}/perf_events/"):
        selftests.make_kselftests(x86, source, work / "kselftests")
        built.append("kselftests")
    if touched(f"{selftests.SELFTESTS}/bpf/"):
        selftests.make_test_progs(source, work / "test_progs",
                                  kernel.build(x86, base=base) / "vmlinux")
        built.append("test_progs")
    return built


def check(base: Base, mails: list[Path]) -> None:
    command.install_packages("build", "cross", "lint", "test")
    command.say("Applying the mails to the untouched tree")
    copy = Repo(paths.BUILD / f"check-series{base.suffix}/linux")
    steps = [(mail, commit, copy.names("diff-tree", "-r", "--name-only", f"{commit}^", commit))
             for mail, commit in zip(mails, _apply(base, copy, mails))]
    command.say("Running checkpatch")
    if errors := "".join(_review(mail, files) for mail, _, files in steps):
        raise Error(f"the mails have errors:\n{errors}")
    for mail, commit, files in steps:
        command.say(mail.name)
        copy.raw("checkout", "-q", commit)
        built = ", ".join(_build(base, copy.path, files))
        print(f"   built: {built or 'nothing, as it has no code'}", flush=True)
    command.say(f"All {len(mails)} patches apply, pass checkpatch and build")
