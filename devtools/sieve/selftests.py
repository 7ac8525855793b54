# SPDX-License-Identifier: GPL-2.0
"""Builds the kernel's selftests with the tree's own Makefiles, and reads their results."""

import re
import shutil
from pathlib import Path
from typing import Iterable, Optional

from . import bases, boot, command, paths, product, tree
from .arch import Arch

SELFTESTS = "tools/testing/selftests"
UAPI_HEADERS = "include/uapi/linux/perf_*.h"
KSELFTEST_SOURCES = (f"{SELFTESTS}/perf_events", UAPI_HEADERS)
TEST_PROGS_SOURCES = (f"{SELFTESTS}/bpf", f"{SELFTESTS}/perf_events/*.h", "include",
                      "tools/include/uapi", "tools/lib/bpf")
SAMPLE_FILTER = ("filter_refusals", "filter_fields", "filter_lifetime", "ibs_sample_filter")
PORTABLE = ("drop_count", "read_format", *SAMPLE_FILTER[:-1])
IBS = ("ibs_live", "ibs_filters", "ibs_leaks", "ibs_driver", SAMPLE_FILTER[-1])
KSELFTESTS = (*PORTABLE, *IBS)
DRIVER_TESTS = {"s390x": "cpumsf_driver", "ppc64le": "power_driver"}
OUR_BPF_TESTS = ("perf_raw_record", "perf_raw_record_verifier", "perf_early", "perf_trace_drop")
UPSTREAM_BPF_TESTS = ("perf_branches", "perf_link", "perf_skip", "bpf_cookie")
# bpf_cookie calls functions that these define.
LINKED_IN = ("test_lsm", "uprobe_multi_test")

# All of test_progs would take an hour to build. These leave out what our choice does not need.
PRUNING = ("O=", "KBUILD_OUTPUT=", "LSKELS=", "LSKELS_EXTRA=", "LSKELS_SIGNED=", "LINKED_SKELS=",
           "LIBARENA_SKEL=", "LIBARENA_ASAN_SKEL=", "TRUNNER_EXTRA_FILES=", "FEATURE_TESTS=",
           "FEATURE_DISPLAY=", "PCAP_CFLAGS=", "PCAP_LIBS=", "SKIP_LLVM=1", "SKIP_LIBBFD=1",
           "SKIP_CRYPTO=1")


def folder(arch: Arch) -> Path:
    return paths.BUILD / f"selftests-{arch.name}"


def make_kselftests(arch: Arch, source: Path, objects: Path, *targets: Path) -> None:
    shutil.rmtree(objects, ignore_errors=True)
    (objects / "linux").mkdir(parents=True)
    for header in source.glob(UAPI_HEADERS):
        shutil.copy(header, objects / "linux")
    command.logged(["make", "-C", source / SELFTESTS / "perf_events", command.JOBS,
                    f"OUTPUT={objects}", f"CC=ccache {arch.cross_prefix}gcc",
                    f"KHDR_INCLUDES=-isystem {objects}", "USERCFLAGS=-O1 -Werror", *targets],
                   objects.with_suffix(".log"))


def build_kselftests(arch: Arch) -> None:
    command.install_packages("build", *([] if arch.native else ["cross"]))
    name = f"kselftests-{arch.name}"
    tests = (*KSELFTESTS, DRIVER_TESTS[arch.name]) if arch.name in DRIVER_TESTS else KSELFTESTS

    def compile_into(result: Path) -> None:
        objects = paths.BUILD / "obj" / name
        command.say(f"Building {name}")
        make_kselftests(arch, paths.TREE, objects, *(objects / test for test in tests))
        for test in tests:
            shutil.copy(objects / test, result)

    product.make(name, folder(arch), lambda: [
        tree.fingerprint(*KSELFTEST_SOURCES), *tests,
        product.compiler_version(arch.cross_prefix)], compile_into)


def _link_into(target: Path, sources: Iterable[Path]) -> None:
    """Make `target` a folder with a link to each of `sources`, and no other links."""
    target.mkdir(parents=True, exist_ok=True)
    for old in target.iterdir():
        if old.is_symlink():
            old.unlink()
    for source in sources:
        (target / source.name).symlink_to(source)


def _pruned_tree(real: Path, mirror: Path) -> Path:
    """Mirror the tree with links, without the BPF tests that we do not run."""
    for part in Path(SELFTESTS, "bpf").parts:
        _link_into(mirror, (path for path in real.iterdir() if path.name not in (part, ".git")))
        real, mirror = real / part, mirror / part

    tests = [path for name in OUR_BPF_TESTS + UPSTREAM_BPF_TESTS + LINKED_IN
             if (path := real / f"prog_tests/{name}.c").exists()]
    skeletons = {name for test in tests for name in re.findall(r"(\w+)\.skel\.h", test.read_text())}
    _link_into(mirror, set(real.iterdir()) - {real / "prog_tests", real / "progs"})
    _link_into(mirror / "prog_tests", tests)
    _link_into(mirror / "progs", [*real.glob("progs/*.h"),
                                  *(real / f"progs/{name}.c" for name in ("btf_data", *skeletons))])
    return mirror


def make_test_progs(source: Path, objects: Path, btf: Path) -> Path:
    """The folder that holds the result."""
    out = objects / "out"
    out.mkdir(parents=True, exist_ok=True)
    command.logged(["make", "-C", _pruned_tree(source, objects / "linux"), command.JOBS, *PRUNING,
                    f"OUTPUT={out}", f"VMLINUX_BTF={btf}", "CC=ccache gcc", "HOSTCC=ccache gcc",
                    out / "test_progs"],
                   # Paths that ccache makes relative would be wrong in the .d files.
                   objects.with_suffix(".log"), env={"CCACHE_BASEDIR": ""})
    return out


def build_test_progs(arch: Arch, btf: Optional[Path] = None) -> None:
    """test_progs, and the libbpf that it was built with, for the test kernel or for `btf`."""
    command.install_packages("build", "test")
    vmlinux = btf or boot.kernel_folder(arch, stock=False, base=bases.NEWEST) / "vmlinux"

    def inputs() -> list[str]:
        # The programs are relocated when they are loaded, so the exact BTF does not matter.
        return [tree.fingerprint(*TEST_PROGS_SOURCES), *OUR_BPF_TESTS, *UPSTREAM_BPF_TESTS,
                product.compiler_version()]

    def compile_into(result: Path) -> None:
        command.say("Building test_progs")
        out = make_test_progs(paths.TREE, paths.BUILD / "obj/test_progs", vmlinux)
        shutil.copy(out / "test_progs", result)
        shutil.copy(out / "tools/build/libbpf/libbpf.a", result)
        shutil.copytree(out / "tools/include", result / "include")

    product.make("test_progs", folder(arch), inputs, compile_into)


def commands(built: Path) -> dict[str, list[str]]:
    """How to run each suite, by name."""
    return {**{name: [str(built / name)] for name in (*KSELFTESTS, *DRIVER_TESTS.values())},
            **{name: [str(built / "test_progs"), "-a", name]
               for name in OUR_BPF_TESTS + UPSTREAM_BPF_TESTS}}


def results(output: str) -> dict[str, str]:
    """"OK", "FAIL" or "SKIP" for each case in the output of a kselftest or of test_progs."""
    found = dict(re.findall(r"^#[\d/]+\s+(\S+):(OK|FAIL|SKIP)\b", output, re.M))
    for failed, name, rest in re.findall(r"^(not )?ok \d+ (\S+)(.*)", output, re.M):
        found[name] = "FAIL" if failed else "SKIP" if "# SKIP" in rest else "OK"
    return found
