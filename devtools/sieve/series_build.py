# SPDX-License-Identifier: GPL-2.0
"""Builds what one commit of the series changes, unless the same sources were built before."""

import shutil
from dataclasses import dataclass
from pathlib import Path
from typing import Callable, Iterator

from . import arch, bases, boot, cross, kernel, passed, paths, perf, pristine, product, selftests
from .bases import Base
from .git import Repo

# Nothing is run, so leave out the optimiser and the event tables, which take most of the time.
QUICK_PERF = ("EXTRA_CFLAGS=-O0 -U_FORTIFY_SOURCE", "NO_JEVENTS=1")
OTHER_KERNELS = {"arch/powerpc": "ppc64le", "arch/s390": "s390x"}
KERNEL = (".", ":!tools", ":!Documentation", ":!MAINTAINERS")
MODEL_KCONFIG = "arch/x86/events/amd/ibs-model/Kconfig"


@dataclass(frozen=True)
class Build:
    name: str
    sources: tuple[str, ...]  # git's pathspecs for all that it reads of the tree
    settings: tuple[str, ...]  # all else that the result depends on
    run: Callable[[Path], object]  # in a work tree at the commit


def work_folder(base: Base) -> Path:
    return paths.BUILD / f"check-series{base.suffix}"


def _kernel(target: cross.Target, *goals: str) -> Build:
    machine = arch.lookup(target.arch)

    def run(source: Path) -> None:
        objects = source.parent / f"kernel-{machine.name}"
        kernel.configure(machine, objects, target.fragments, source)
        kernel.make(machine, objects, *goals, source=source)

    others = (f":!arch/{name}" for name in ("x86", "powerpc", "s390") if name != machine.kbuild)
    return Build(", ".join(goals), (*KERNEL, *others),
                 (product.compiler_version(machine.cross_prefix), *target.fragments), run)


def _perf(source: Path) -> None:
    objects = source.parent / "perf"
    perf.make(arch.lookup(), source, objects, *QUICK_PERF, f"{objects}/perf")


def _kselftests(source: Path) -> None:
    selftests.make_kselftests(arch.lookup("x86_64"), source, source.parent / "kselftests")


def _builds(base: Base, commit: str) -> Iterator[Build]:
    """Those that compile a file which the commit changes."""
    def changed(*pathspecs: str) -> list[str]:
        return base.repo.names("diff-tree", "-r", "--name-only", f"{commit}^", commit, "--",
                               *pathspecs)

    def test_progs(source: Path) -> None:
        btf = boot.kernel_folder(arch.lookup("x86_64"), stock=False, base=base) / "vmlinux"
        selftests.make_test_progs(source, source.parent / "test_progs", btf)

    gcc = product.compiler_version()
    if changed(*perf.SOURCES) and base == bases.NEWEST:
        yield Build("perf", perf.SOURCES, (gcc, *perf.FLAGS, *QUICK_PERF), _perf)
    if changed(*KERNEL, *(f":!{folder}" for folder in OTHER_KERNELS)):
        model = cross.MODEL if base.repo.entries(commit, [MODEL_KCONFIG]) else cross.MODEL_NEEDS
        filters = cross.SAMPLE_FILTER if base == bases.NEWEST else ()
        yield _kernel(cross.Target("x86_64", cross.AMD + model + filters), "vmlinux")
    for folder, name in OTHER_KERNELS.items():
        if objects := [file[:-1] + "o" for file in changed(folder) if file.endswith(".c")]:
            yield _kernel(cross.TARGETS[name], *objects)
    if changed(f"{selftests.SELFTESTS}/perf_events"):
        yield Build("kselftests", selftests.KSELFTEST_SOURCES, (gcc,), _kselftests)
    if changed(f"{selftests.SELFTESTS}/bpf"):
        yield Build("test_progs", selftests.TEST_PROGS_SOURCES,
                    (gcc, *selftests.OUR_BPF_TESTS, *selftests.UPSTREAM_BPF_TESTS), test_progs)


def _check_out(base: Base, commit: str) -> Path:
    """Only files that differ are written, so the object folders beside the tree stay of use."""
    copy = Repo(work_folder(base) / "linux")
    base.repo.raw("worktree", "prune")
    if f"worktree {copy.path}" not in base.repo.text("worktree", "list", "--porcelain").split("\n"):
        shutil.rmtree(copy.path, ignore_errors=True)
        base.repo.raw("worktree", "add", "--detach", copy.path, commit)
    copy.raw("checkout", "-qf", "--detach", commit)
    return copy.path


def build(base: Base, commit: str) -> list[str]:
    """Make sure that the commit builds, and name what that took."""
    report = []
    for one in _builds(base, commit):
        # The ids of the files that differ from the base: no message or other file is part of it.
        sources = base.repo.raw("diff-tree", "-r", "base", commit, "--", *one.sources)
        stamp = passed.stamp("series-builds", one.name, one.settings, pristine.get(base).commit,
                             sources)
        if stamp.exists():
            report.append(f"{one.name} (built before)")
            continue
        one.run(_check_out(base, commit))
        stamp.touch()
        report.append(one.name)
    return report
