# SPDX-License-Identifier: GPL-2.0
"""Debian sysroots and compiler wrappers for cross builds.

A sysroot is unpacked from packages that a private apt state fetches, so the host's packages and
architectures stay as they are. It is also the root of that architecture's guest.
"""

import hashlib
import os
import shlex
import shutil
import tempfile
from pathlib import Path

from . import command, paths
from .apt import Apt
from .arch import lookup
from .command import Error

PACKAGES = (
    "busybox", "libc6-dev", "libcap-dev", "libdw-dev", "libelf-dev", "liblzma-dev", "libnuma-dev",
    "libslang2-dev", "libssl-dev", "libstdc++6", "libtraceevent-dev", "libzstd-dev", "zlib1g-dev",
)


def _download(arch: str, state: Path) -> list[Path]:
    try:
        return Apt(state, lookup(arch).debian).download_with_dependencies(*PACKAGES)
    except Error as error:
        raise Error(f"cannot fetch the {arch} sysroot:\n{error}") from None


def _confine_links(root: Path) -> None:
    """Make absolute symlinks relative, so that they mean the same outside the guest."""
    for path in root.rglob("*"):
        if path.is_symlink() and (target := path.readlink()).is_absolute():
            path.unlink()
            path.symlink_to(os.path.relpath(root / target.relative_to("/"), path.parent))


def _furnish_guest(arch: str, root: Path) -> None:
    """Add what makes a sysroot a root to boot: tools, mount points and, last, users."""
    for folder in ("proc", "sys", "dev", "tmp", "run", "host", "root", "etc"):
        (root / folder).mkdir(exist_ok=True)

    command.install_packages("sysroot")
    emulator = "qemu-aarch64" if arch == "arm64" else f"qemu-{arch}"
    applets = command.output([emulator, "-L", root, root / "bin/busybox", "--list-full"])
    for link in (root / applet for applet in applets.decode().split()):
        if not os.path.lexists(link):
            link.parent.mkdir(parents=True, exist_ok=True)
            link.symlink_to(os.path.relpath(root / "bin/busybox", link.parent))

    (root / "etc/group").write_text("root:x:0:\nnogroup:x:65534:\n")
    (root / "etc/passwd").write_text("root:x:0:0::/root:/bin/sh\n"
                                     "nobody:x:65534:65534::/tmp:/bin/sh\n")


def sysroot(arch: str) -> Path:
    """Return the sysroot for arch, making it first if the cache has none."""
    digest = hashlib.sha256(" ".join(PACKAGES).encode()).hexdigest()[:8]
    root = paths.CACHE / f"sysroot-{arch}-{digest}"
    with command.locked(paths.CACHE / f"sysroot-{arch}.lock"):
        if root.is_dir():
            return root
        command.say(f"Making the {arch} sysroot")
        with tempfile.TemporaryDirectory(dir=paths.CACHE) as scratch:
            new = Path(scratch, "root")
            for package in _download(arch, Path(scratch, "apt")):
                command.output(["dpkg", "-x", package, new])
            _confine_links(new)
            new.rename(root)
    return root


def guest_root(arch: str) -> Path:
    root = sysroot(arch)
    with command.locked(paths.CACHE / f"sysroot-{arch}.lock"):
        if not (root / "etc/passwd").exists():
            _furnish_guest(arch, root)
    return root


def _write_script(path: Path, line: str) -> None:
    text = f'#!/bin/sh\n{line} "$@"\n'
    if path.exists() and path.read_text() == text:
        return
    new = path.with_name(f".{path.name}.{os.getpid()}")
    new.write_text(text)
    new.chmod(0o755)
    new.replace(path)


def toolchain(arch: str) -> Path:
    """Return a folder to put first on PATH, whose TRIPLE-gcc and -pkg-config use the sysroot.

    The same flags in EXTRA_CFLAGS would reach the bpftool that perf builds for the host.
    """
    triple = lookup(arch).triple
    root = sysroot(arch)
    folder = paths.CACHE / f"toolchain-{arch}"
    folder.mkdir(exist_ok=True)

    compiler = shutil.which(f"{triple}-gcc", path=os.defpath)
    if compiler is None:
        raise Error(f"{triple}-gcc is missing: install gcc-{triple}")
    libs = [root / "usr/lib" / triple, root / "lib" / triple]
    # -idirafter, not -isystem: a build's own copies of the UAPI headers must come first.
    flags = [f"--sysroot={root}", f"-B{libs[0]}", "-idirafter", f"{root}/usr/include/{triple}",
             *(f"-L{lib}" for lib in libs), *(f"-Wl,-rpath-link,{lib}" for lib in libs)]
    _write_script(folder / f"{triple}-gcc", shlex.join(["exec", "ccache", compiler, *flags]))
    _write_script(folder / f"{triple}-pkg-config", shlex.join([
        "exec", "env", f"PKG_CONFIG_SYSROOT_DIR={root}",
        f"PKG_CONFIG_LIBDIR={libs[0]}/pkgconfig:{root}/usr/share/pkgconfig", "pkg-config"]))
    return folder
