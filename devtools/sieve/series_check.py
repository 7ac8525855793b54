# SPDX-License-Identifier: GPL-2.0
"""Does to the mails what a maintainer would: applies, checks and builds them one by one."""

import shutil
from pathlib import Path

from . import arch, command, cross, git, kernel, lint, paths, perf, selftests
from .command import Error

WORK = paths.BUILD / "check-series"
TREE = WORK / "linux"
PERF_SOURCES = ("tools/perf/", "tools/lib/", "tools/include/")
X86_SOURCES = ("arch/x86/", "include/", "kernel/")
OTHER_KERNELS = {"arch/powerpc/": "ppc64le", "arch/s390/": "s390x"}


def _apply(mails: list[Path]) -> list[str]:
    git.raw("worktree", "prune")
    if f"worktree {TREE}" not in git.text("worktree", "list", "--porcelain").splitlines():
        shutil.rmtree(TREE, ignore_errors=True)
        git.raw("worktree", "add", "--detach", TREE, "base")
    # A run that was stopped may have left a mail half applied.
    shutil.rmtree(git.text("rev-parse", "--git-path", "rebase-apply", cwd=TREE), ignore_errors=True)
    git.raw("checkout", "-qf", "--detach", "base", cwd=TREE)
    git.raw("clean", "-qfdx", cwd=TREE)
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


def _build_kernel(target: cross.Target, *goals: str) -> None:
    machine = arch.lookup(target.arch)
    objects = WORK / f"kernel-{machine.name}"
    kernel.configure(machine, objects, target.fragments, TREE)
    kernel.make(machine, objects, *goals, source=TREE)


def _build(files: list[str]) -> list[str]:
    """Build all that those files are a part of, and name it."""
    def touched(*folders: str) -> list[str]:
        return [file for file in files if file.startswith(folders)
                and "Documentation/" not in file and "tools/perf/tests/shell/" not in file]

    x86 = arch.lookup("x86_64")
    built = []
    if touched(*PERF_SOURCES):
        perf.make(arch.lookup(), TREE, WORK / "perf", "EXTRA_CFLAGS=-O0 -U_FORTIFY_SOURCE",
                  "NO_JEVENTS=1", f"{WORK}/perf/perf")
        built.append("perf")
    if touched(*X86_SOURCES):
        has_model = (TREE / "arch/x86/events/amd/ibs-model").exists()
        options = cross.AMD + (cross.MODEL if has_model else cross.MODEL_NEEDS)
        _build_kernel(cross.Target(x86.name, options), "vmlinux")
        built.append("vmlinux")
    for folder, name in OTHER_KERNELS.items():
        if objects := [file[:-1] + "o" for file in touched(folder) if file.endswith(".c")]:
            _build_kernel(cross.TARGETS[name], *objects)
            built += objects
    if touched(f"{selftests.SELFTESTS}/perf_events/"):
        selftests.make_kselftests(x86, TREE, WORK / "kselftests")
        built.append("kselftests")
    if touched(f"{selftests.SELFTESTS}/bpf/"):
        selftests.make_test_progs(TREE, WORK / "test_progs", kernel.build(x86) / "vmlinux")
        built.append("test_progs")
    return built


def check(mails: list[Path]) -> None:
    command.install_packages("build", "cross", "lint", "test")
    command.say("Applying the mails to the untouched tree")
    steps = [(mail, commit, git.names("diff-tree", "-r", "--name-only", f"{commit}^", commit))
             for mail, commit in zip(mails, _apply(mails))]
    command.say("Running checkpatch")
    if errors := "".join(_review(mail, files) for mail, _, files in steps):
        raise Error(f"the mails have errors:\n{errors}")
    for mail, commit, files in steps:
        command.say(mail.name)
        git.raw("checkout", "-q", commit, cwd=TREE)
        print(f"   built: {', '.join(_build(files)) or 'nothing, as it has no code'}", flush=True)
    command.say(f"All {len(mails)} patches apply, pass checkpatch and build")
