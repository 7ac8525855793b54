# SPDX-License-Identifier: GPL-2.0
"""What a guest boots: a kernel image, and an initramfs with our init."""

import lzma
import os
import re
import shutil
import tempfile
from pathlib import Path
from typing import Optional

from . import bases, command, kernel, paths, product, source, tree
from .apt import Apt
from .arch import Arch
from .bases import Base
from .command import Error

# Debian's own kernels, and the suite that has each.
STOCK_SUITES = {"6.1": "bookworm-security", "6.12": "bookworm-security", "6.18": "trixie-backports"}
# Debian 12's long-term support leaves s390x out.
S390X_SUITES = {**STOCK_SUITES, "6.1": "bookworm", "6.12": "trixie"}
STOCK = "6.12"
MODULES = ("virtio_console", "9pnet_virtio", "9p")


def unpack_package(package: Path, folder: Path) -> None:
    """Leave a kernel package's `image` in the folder, with the modules that a guest needs."""
    with tempfile.TemporaryDirectory(dir=folder) as scratch:
        root = Path(scratch)
        command.output(["dpkg-deb", "-x", package, root])
        image = next(root.glob("boot/vmlinuz-*"), None)
        if not image:
            raise Error(f"{package} is not a kernel package: it has no /boot/vmlinuz-*")
        version = image.name.removeprefix("vmlinuz-")
        shutil.copy(image, folder / "image")
        if not (root / "lib").exists():
            (root / "lib").symlink_to("usr/lib")
        command.output(["depmod", "-b", root, version])
        config = (root / f"boot/config-{version}").read_text().split()
        bus = [] if "CONFIG_S390=y" in config else ["virtio_pci"]
        plan = command.output(["modprobe", "-d", root, "-S", version, "-D", "-a", *bus, *MODULES])
        modules = dict.fromkeys(re.findall(r"^insmod (\S+)", plan.decode(), re.M))
        for number, name in enumerate(modules):
            data = Path(name).read_bytes()
            (folder / f"{number:02}.ko").write_bytes(
                lzma.decompress(data) if name.endswith(".xz") else data)


def stock_folder(arch: Arch, version: str = STOCK) -> Path:
    """The folder with Debian's newest unpatched kernel of that version."""
    def download(folder: Path) -> None:
        command.say(f"Fetching Debian's own {version} kernel for {arch.name}")
        with tempfile.TemporaryDirectory() as scratch:
            suites = S390X_SUITES if arch.name == "s390x" else STOCK_SUITES
            apt = Apt(Path(scratch), arch.debian, suites[version])
            names = apt.names(rf"linux-image-{re.escape(version)}\.[0-9]+(-[0-9]+|\+deb[0-9]+)"
                              f"-{arch.debian}")
            names.sort(key=lambda name: list(map(int, re.findall(r"\d+", name))), reverse=True)
            unpack_package(apt.download(*names), folder)

    target = paths.BUILD / (f"kernel-stock-{arch.name}" + f"-{version}" * (version != STOCK))
    tested = [base.tested for base in bases.ALL if base.version == version]
    product.make(target.name, target, lambda: tested[0] if tested else [version], download)
    return target


def kernel_folder(arch: Arch, stock: bool, base: Optional[Base] = None) -> Path:
    """The folder with the `image` to boot, built or fetched if need be."""
    if stock:
        return stock_folder(arch)
    variable = "PERF_SIEVE_KERNEL" + f"_{arch.name.upper()}" * (arch.name != "x86_64")
    given: Optional[str] = os.environ.get(variable)
    if given and not (Path(given) / "image").is_file():
        raise Error(f"{variable}: there is no file 'image' in '{given}'")
    if given:
        return Path(given)
    base = base or source.chosen()
    if base != bases.NEWEST:
        tree.sync(base)
    return kernel.build(arch, base=base)


def initramfs(arch: Arch, kernel_dir: Path, scratch: Path) -> Path:
    program = paths.DEVTOOLS / "guest/init.c"
    init = paths.BUILD / f"init-{arch.name}"

    def compile_into(folder: Path) -> None:
        command.output([arch.cross_prefix + "gcc", "-static", "-s", "-Os", "-Wall", "-Werror",
                        "-o", folder / "init", program])

    product.make(init.name, init, lambda: [program.read_text()], compile_into)
    files = [Path(shutil.copy(file, scratch)).name
             for file in (init / "init", *kernel_dir.glob("*.ko"))]
    archive = scratch / "initramfs"
    archive.write_bytes(command.output(["cpio", "-o", "-H", "newc", "-R", "0:0"], scratch,
                                       "\n".join(files).encode()))
    return archive
