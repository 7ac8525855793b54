# SPDX-License-Identifier: GPL-2.0
"""Builds perf, patched or not, for this machine or another."""

import shutil
from pathlib import Path

from . import command, features, paths, pristine, product, sysroot, tree
from .arch import Arch
from .command import Error

# Without libbfd the binary may be given to others. The rest is off so that the
# result does not depend on what else happens to be installed.
FLAGS = ("prefix=/usr", "WERROR=1", "BUILD_BPF_SKEL=1", "NO_JVMTI=1", "NO_LIBLLVM=1",
         "NO_BABELTRACE2=1", "NO_CAPSTONE=1", "NO_LIBPFM4=1", "NO_RUST=1", "NO_SHELLCHECK=1",
         "PYTHON=python3")
# The sysroots have neither library.
CROSS_FLAGS = ("NO_JEVENTS=1", "NO_LIBPYTHON=1", "NO_LIBDEBUGINFOD=1")
# Records are read where they lie in a file, and some kinds are not aligned there.
SANITIZER_FLAGS = ("EXTRA_CFLAGS=-O1 -fsanitize=address,undefined -fno-sanitize=alignment",
                   "DEBUG=1", "WERROR=0", "NO_JEVENTS=1", "NO_LIBPYTHON=1")

# perf's own build leaves out, with a mere warning, what it cannot find.
REQUIRED = {"CONFIG_LIBELF": "libelf", "CONFIG_LIBBPF": "libbpf", "CONFIG_LIBDW": "libdw",
            "CONFIG_LIBTRACEEVENT": "libtraceevent", "CONFIG_ZSTD": "libzstd",
            "CONFIG_PERF_BPF_SKEL": "clang"}
LIBRARIES = ("libelf", "libdw", "libtraceevent", "libzstd")

SOURCES = ("tools", "scripts/bpf_doc.py", ":!tools/testing", ":!tools/perf/Documentation",
           ":!tools/perf/tests/shell")


def binary(arch: Arch, upstream: bool = False, sanitized: bool = False) -> Path:
    return paths.BUILD / ("perf" + "-upstream" * upstream + "-sanitized" * sanitized
                          + f"-{arch.name}" * (not arch.native))


def _library_versions() -> str:
    for library in LIBRARIES:
        try:
            command.output(["pkg-config", "--exists", library])
        except Error:
            raise Error(f"perf needs {library}: install {library}-dev") from None
    return command.output(["pkg-config", "--modversion", *LIBRARIES]).decode()


def make(arch: Arch, source: Path, objects: Path, *targets: str) -> None:
    """Run perf's own Makefile with our flags."""
    objects.mkdir(parents=True, exist_ok=True)
    path = f"{paths.DEVTOOLS / 'shims'}:{command.environment()['PATH']}"
    if arch.native:
        flags = ["CC=ccache gcc", "HOSTCC=ccache gcc"]
    else:
        flags = [f"ARCH={arch.kbuild}", f"CROSS_COMPILE={arch.cross_prefix}", *CROSS_FLAGS]
        path = f"{sysroot.toolchain(arch.name)}:{path}"
    command.logged(["make", "-C", source / "tools/perf", "-f", "Makefile.perf", command.JOBS,
                    "-k", "--no-print-directory", f"O={objects}", *FLAGS, *flags, *targets],
                   objects.with_name(objects.name + ".log"), env={"PATH": path})
    detected = (objects / ".config-detected").read_text().split()
    for option, need in REQUIRED.items():
        if f"{option}=y" not in detected:
            shutil.rmtree(objects)
            raise Error(f"perf's build did not find {need}, and perf is of no use without it")


def build(arch: Arch, upstream: bool = False, sanitized: bool = False) -> Path:
    """The binary, up to date. The patched one needs tree.sync() first."""
    command.install_packages("build", *([] if arch.native else ["cross"]))
    target = binary(arch, upstream, sanitized)
    flags = SANITIZER_FLAGS if sanitized else ()

    def inputs() -> list[str]:
        return [pristine.get().commit if upstream else tree.fingerprint(*SOURCES), *FLAGS,
                *flags, product.compiler_version(arch.cross_prefix), _library_versions()]

    def compile_into(folder: Path) -> None:
        objects = paths.BUILD / "obj" / target.name
        command.say(f"Building {target.name} (a few minutes the first time)")
        make(arch, pristine.get().path if upstream else paths.TREE, objects, *flags,
             f"{objects}/perf")
        if not upstream and (gone := features.left_out(features.our_code(), objects)):
            raise Error("\n".join(["perf was built without some of our code:", *gone]))
        shutil.copy(objects / "perf", folder / target.name)

    product.make(target.name, paths.BUILD, inputs, compile_into)
    return target
