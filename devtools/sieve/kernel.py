# SPDX-License-Identifier: GPL-2.0
"""Builds the test kernels."""

import re
import shutil
from pathlib import Path
from typing import Sequence

from . import bases, command, paths, product, tree
from .arch import Arch
from .bases import Base
from .command import Error

CONFIGS = paths.DEVTOOLS / "config"
IMAGES = {"x86_64": "arch/x86/boot/bzImage", "arm64": "arch/arm64/boot/Image",
          "s390x": "arch/s390/boot/bzImage", "ppc64le": "vmlinux"}
# Debian 12's pahole lists one of s390's per-CPU variables twice, and the kernel rejects such BTF.
ARCH_FLAGS = {"s390x": ("PAHOLE=pahole --skip_encoding_btf_vars",)}


def make(arch: Arch, objects: Path, *targets: str, source: Path = paths.TREE) -> None:
    """Run kbuild. Nothing in the result depends on the time or the machine."""
    command.logged(["make", "-C", source, command.JOBS, f"O={objects}", f"ARCH={arch.kbuild}",
                    f"CROSS_COMPILE={arch.cross_prefix}", f"CC=ccache {arch.cross_prefix}gcc",
                    "HOSTCC=ccache gcc", "LOCALVERSION=-sieve", "KBUILD_BUILD_VERSION=1",
                    "KBUILD_BUILD_USER=perf-sieve", "KBUILD_BUILD_HOST=localhost",
                    "KBUILD_BUILD_TIMESTAMP=2024-11-17", *ARCH_FLAGS.get(arch.name, ()), *targets],
                   objects.with_name(objects.name + ".log"))


def configure(arch: Arch, objects: Path, fragments: Sequence[str],
              source: Path = paths.TREE) -> None:
    """tinyconfig with these lines over it; an option that does not take is an error."""
    wanted = {}
    for line in "\n".join(fragments).splitlines():
        if match := re.match(r"(?:# )?(CONFIG_\w+)(?:=(.*)| is not set)", line):
            wanted[match[1]] = match[2] or "n"
    request = "".join(f"{option}={value}\n" for option, value in wanted.items())
    stamp, config = objects / "requested.config", objects / ".config"
    if not stamp.exists() or stamp.read_text() != request:
        objects.mkdir(parents=True, exist_ok=True)
        make(arch, objects, "tinyconfig", source=source)
        config.write_text(config.read_text() + request)
    make(arch, objects, "olddefconfig", source=source)
    have = dict(re.findall(r"^(CONFIG_\w+)=(.*)", config.read_text(), re.M))
    if wrong := [option for option, value in wanted.items() if have.get(option, "n") != value]:
        stamp.unlink(missing_ok=True)
        raise Error(f"the kernel's configuration did not take {', '.join(wrong)}")
    stamp.write_text(request)


def build(arch: Arch, variant: str = "", base: Base = bases.NEWEST) -> Path:
    """The folder with `image`, `vmlinux` and `config`, up to date. Needs tree.sync(base) first.

    A variant is a further fragment in devtools/config/. A folder there that is named after the
    base holds the lines in which it differs.
    """
    if arch.name not in IMAGES:
        raise Error(f"there is no test kernel for {arch.name}, only for {', '.join(IMAGES)}")
    command.install_packages("build", *([] if arch.native else ["cross"]))
    name = "-".join(filter(None, ["kernel", arch.name, variant])) + base.suffix
    fragments = [file.read_text() for part in (arch.name, variant) if part
                 for file in (CONFIGS / f"{part}.config", CONFIGS / base.version / f"{part}.config")
                 if file.parent == CONFIGS or file.exists()]

    def inputs() -> list[str]:
        others = [f":!arch/{other}" for other in ("x86", "arm64", "powerpc", "s390")
                  if other != arch.kbuild]
        return [tree.fingerprint(".", ":!tools", ":!Documentation", ":!MAINTAINERS", *others,
                                 base=base),
                product.compiler_version(arch.cross_prefix), *ARCH_FLAGS.get(arch.name, ()),
                *fragments]

    def compile_into(folder: Path) -> None:
        objects = paths.BUILD / "obj" / name
        command.say(f"Building {name} (10 to 20 minutes on two cores the first time)")
        configure(arch, objects, fragments, base.tree)
        make(arch, objects, Path(IMAGES[arch.name]).name, source=base.tree)
        shutil.copy(objects / IMAGES[arch.name], folder / "image")
        shutil.copy(objects / "vmlinux", folder / "vmlinux")
        shutil.copy(objects / ".config", folder / "config")

    product.make(name, paths.BUILD / name, inputs, compile_into)
    return paths.BUILD / name
