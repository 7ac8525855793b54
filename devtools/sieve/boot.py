# SPDX-License-Identifier: GPL-2.0
"""What a guest boots: a kernel image, and an initramfs with our init."""

import lzma
import os
import re
import shutil
import tempfile
from pathlib import Path
from typing import Optional

from . import command, kernel, paths, pristine, product
from .arch import Arch
from .command import Error

STOCK_PACKAGE = "linux-image-6.12-amd64"
MODULES = ("virtio_pci", "virtio_console", "9pnet_virtio", "9p")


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
        plan = command.output(["modprobe", "-d", root, "-S", version, "-D", "-a", *MODULES])
        modules = dict.fromkeys(re.findall(r"^insmod (\S+)", plan.decode(), re.M))
        for number, name in enumerate(modules):
            data = Path(name).read_bytes()
            (folder / f"{number:02}.ko").write_bytes(
                lzma.decompress(data) if name.endswith(".xz") else data)


def _stock(arch: Arch) -> Path:
    if arch.name != "x86_64" or not arch.native:
        raise Error("--stock boots Debian's amd64 kernel, so it is for x86-64 only")

    def download(folder: Path) -> None:
        command.say("Fetching Debian's own 6.12 kernel")
        query = ["apt-cache", "depends", STOCK_PACKAGE]
        found = re.search(r"Depends: (linux-image-\S+)", command.output(query).decode())
        if not found:
            raise Error(f"apt does not know {STOCK_PACKAGE}; run 'apt-get update'")
        with tempfile.TemporaryDirectory() as scratch:
            command.output(["apt-get", "-o", "APT::Sandbox::User=root", "download", found[1]],
                           Path(scratch))
            unpack_package(next(Path(scratch).glob("*.deb")), folder)

    target = paths.BUILD / "kernel-stock"
    product.make(target.name, target, lambda: [pristine.get().version], download)
    return target


def kernel_folder(arch: Arch, stock: bool) -> Path:
    """The folder with the `image` to boot, built or fetched if need be."""
    if stock:
        return _stock(arch)
    variable = "PERF_SIEVE_KERNEL" + f"_{arch.name.upper()}" * (arch.name != "x86_64")
    given: Optional[str] = os.environ.get(variable)
    if given and not (Path(given) / "image").is_file():
        raise Error(f"{variable}: there is no file 'image' in '{given}'")
    return Path(given) if given else kernel.build(arch)


def initramfs(arch: Arch, kernel_dir: Path, scratch: Path) -> Path:
    source = paths.DEVTOOLS / "guest/init.c"
    init = paths.BUILD / f"init-{arch.name}"

    def compile_into(folder: Path) -> None:
        command.output([arch.cross_prefix + "gcc", "-static", "-s", "-Os", "-Wall", "-Werror",
                        "-o", folder / "init", source])

    product.make(init.name, init, lambda: [source.read_text()], compile_into)
    files = [Path(shutil.copy(file, scratch)).name
             for file in (init / "init", *kernel_dir.glob("*.ko"))]
    archive = scratch / "initramfs"
    archive.write_bytes(command.output(["cpio", "-o", "-H", "newc", "-R", "0:0"], scratch,
                                       "\n".join(files).encode()))
    return archive
