# SPDX-License-Identifier: GPL-2.0
"""A QEMU guest that runs commands. devtools/guest/init.c is the other end, and has the protocol."""

import ctypes
import os
import signal
import socket
import struct
import subprocess
import tempfile
import time
from pathlib import Path
from typing import IO, Mapping, Optional, Sequence, Union

from . import apt, boot, kernel_log, paths, perf, sysroot
from .arch import Arch
from .command import Argv, Error

# With a thread for each CPU, QEMU 7.2 now and then runs x86 code that the other CPU has since
# patched, and the kernel dies of an int3.
ONE_THREAD = ("-accel", "tcg,thread=single")
MACHINES = {
    # The default board works out its interrupt routes in ACPI code, which stalls RCU under KASAN.
    "x86_64": ("qemu-system-x86_64", "ttyS0", ["-M", "q35", *ONE_THREAD]),
    # With PAN, a read from the wrong address space fails as it does on real machines.
    "arm64": ("qemu-system-aarch64", "ttyAMA0", ["-M", "virt", "-cpu", "cortex-a76"]),
    "s390x": ("qemu-system-s390x", "ttysclp0", ["-M", "s390-ccw-virtio", "-cpu", "max"]),
    "ppc64le": ("qemu-system-ppc64", "hvc0", ["-M", "pseries,x-vof=on", "-cpu", "power9"]),
}
# These come from Debian 13's packages. In Debian 12's QEMU, POWER's counters overflow without an
# interrupt, and s390's kernel crashes after single-stepping a kprobe on a comparison.
NEWER_QEMU = {"qemu-system-ppc64": "qemu-system-ppc", "qemu-system-s390x": "qemu-system-s390x"}
# A family and model for each Zen of the IBS model: the driver and perf find errata by them.
ZEN_CPUS = {3: (25, 1), 4: (25, 17), 5: (26, 2), 6: (26, 80)}
DEFAULT_ZEN = 4
VIRTUAL = (("proc", "/proc"), ("sysfs", "/sys"), ("devtmpfs", "/dev"), ("tmpfs", "/dev/shm"),
           ("tmpfs", "/tmp"), ("tracefs", "/sys/kernel/tracing"), ("debugfs", "/sys/kernel/debug"),
           ("bpf", "/sys/fs/bpf"), ("cgroup2", "/sys/fs/cgroup"))
ENVIRONMENT = {"PATH": "/run/bin:/usr/local/bin:/usr/bin:/usr/sbin:/bin:/sbin", "HOME": "/tmp",
               "LANG": "C.UTF-8"}
BOOT_SECONDS = 600
PR_SET_PDEATHSIG = 1


def _emulator(program: str) -> Argv:
    if program not in NEWER_QEMU:
        return [program]
    root = apt.debian_root(NEWER_QEMU[program], NEWER_QEMU[program], suite="trixie")
    return [*apt.own_libc(root, program), "-L", root / "usr/share/qemu"]


class Machine:
    """Boots when made. `folder` is writable, at the same path as on the host.

    The root is the host's, or a sysroot, read-only. With `private`, the guest sees only the
    checkout of the top-level folder that holds it, so that any user can reach build/.
    """

    def __init__(self, arch: Arch, kernel: Path, folder: Path, icount: bool = False,
                 private: bool = False, zen: int = DEFAULT_ZEN) -> None:
        if arch.name not in MACHINES:
            raise Error(f"there is no guest for {arch.name}, only for {', '.join(MACHINES)}")
        if folder == Path("/"):
            raise Error("the guest cannot have / writable: run this from another folder")
        self.arch, self.folder, self.zen = arch, folder, zen
        self._scratch = tempfile.TemporaryDirectory(prefix="perf-sieve-vm-")
        self._console = Path(self._scratch.name) / "console"
        self._booted_at = 1 << 62
        root = Path("/") if arch.native else sysroot.guest_root(arch.name)
        self._start(kernel, icount, {"root": root, "checkout": paths.ROOT, "folder": folder})
        try:
            self._wait(BOOT_SECONDS)
            self._set_up(root, private)
        except BaseException:
            self.close()
            raise
        self._booted_at = len(self.log())

    def _start(self, kernel: Path, icount: bool, shares: Mapping[str, Path]) -> None:
        qemu, console, options = MACHINES[self.arch.name]
        boot_options = "mitigations=off nokaslr"
        if self.arch.name == "x86_64":
            options = [*options, "-cpu", "EPYC-Milan,family=%d,model=%d" % ZEN_CPUS[self.zen]]
            boot_options += f" ibs_model.zen={self.zen}"
        self._channel, theirs = socket.socketpair()
        argv: list[Union[str, Path]] = [
            *_emulator(qemu), *options, "-m", "2G", "-nodefaults", "-display", "none",
            "-nic", "none", "-no-reboot", "-serial", f"file:{self._console}",
            "-kernel", kernel / "image",
            "-initrd", boot.initramfs(self.arch, kernel, self._console.parent),
            "-append", f"console={console} console_msg_format=syslog loglevel=5 panic=-1 "
                       + boot_options,
            "-chardev", f"socket,id=port,fd={theirs.fileno()}", "-device", "virtio-serial",
            "-device", "virtserialport,chardev=port",
            *(["-smp", "1", "-icount", "shift=0"] if icount else ["-smp", "2"])]
        for tag, path in shares.items():
            argv += ["-device", f"virtio-9p,fsdev={tag},mount_tag={tag}",
                     "-fsdev", f"local,id={tag},security_model=none,multidevs=remap,"
                     f"readonly={'off' if tag == 'folder' else 'on'},"
                     f"path={str(path).replace(',', ',,')}"]
        with theirs, self._console.with_name("qemu").open("wb") as errors:
            self._qemu = subprocess.Popen(
                argv, stdin=subprocess.DEVNULL, stdout=errors, stderr=errors,
                pass_fds=[theirs.fileno()],
                preexec_fn=lambda: ctypes.CDLL(None).prctl(PR_SET_PDEATHSIG, signal.SIGKILL))

    def _set_up(self, root: Path, private: bool) -> None:
        def ask(kind: str, *words: Union[str, Path]) -> None:
            if errno := self._request(kind, words, BOOT_SECONDS):
                raise Error(f"setting up the guest, {' '.join(map(str, words))}: "
                            + os.strerror(errno))

        ninep = "trans=virtio,version=9p2000.L,msize=512000,cache="
        ask("m", "root", "/old", "9p", f"ro,{ninep}loose")
        ask("m", "root", "/new", "tmpfs", "mode=755")
        system = {"bin", "etc", "lib", "sbin", "usr"}
        hidden = {"proc", "sys", "dev", "run", "tmp", "lost+found"}
        if private or not self.arch.native:
            hidden |= {paths.ROOT.parts[1], self.folder.parts[1]} - system
        for entry in root.iterdir():
            if entry.is_symlink():
                ask("l", os.readlink(entry), f"/new/{entry.name}")
            elif entry.is_dir() and entry.name not in hidden:
                ask("m", f"/old/{entry.name}", f"/new/{entry.name}", "bind", "")
        for kind, target in VIRTUAL:
            ask("m", kind, f"/new{target}", kind, "")
        ask("m", "checkout", "/new/run/checkout", "9p", f"ro,{ninep}loose")
        ask("m", "/new/run/checkout", f"/new{paths.ROOT}", "bind", "")
        if private and self.arch.native and paths.SHARED.is_dir():
            ask("m", f"/old{paths.SHARED.resolve()}", f"/new{paths.SHARED}", "bind", "")
        ask("m", "folder", f"/new{self.folder}", "9p", f"{ninep}mmap")
        ask("m", "bin", "/new/run/bin", "tmpfs", "mode=755")
        ask("p", "/new")
        for name, upstream in (("perf", False), ("perf-upstream", True)):
            binary = perf.binary(self.arch, upstream).relative_to(paths.ROOT)
            ask("l", f"/run/checkout/{binary}", f"/run/bin/{name}")
        for number, name in enumerate(("stdin", "stdout", "stderr")):
            ask("l", f"/proc/self/fd/{number}", f"/dev/{name}")
        ask("l", "/proc/self/fd", "/dev/fd")
        ask("w", "/proc/sys/kernel/perf_event_paranoid", "2")

    def _receive(self, size: int, deadline: float) -> bytes:
        data = b""
        while len(data) < size:
            self._channel.settimeout(max(deadline - time.monotonic(), 0.001))
            if not (part := self._channel.recv(size - len(data))):
                raise ConnectionError
            data += part
        return data

    def _wait(self, timeout: float, sinks: Sequence[IO[bytes]] = ()) -> int:
        """Pass output on until a status comes."""
        deadline = time.monotonic() + timeout
        try:
            while True:
                kind, size = struct.unpack("<cI", self._receive(5, deadline))
                data = self._receive(size, deadline)
                if kind == b"s":
                    return int.from_bytes(data, "little")
                sinks[int(kind) - 1].write(data)
                sinks[int(kind) - 1].flush()
                if time.monotonic() > deadline:
                    raise TimeoutError
        except (TimeoutError, ConnectionError) as error:
            self._qemu.kill()
            self._qemu.wait()
            what = f"timed out after {timeout:g} s" if isinstance(error, TimeoutError) else "died"
            qemu = self._console.with_name("qemu").read_text().splitlines()
            raise Error("\n".join([f"the guest {what}", *self.log().splitlines()[-80:],
                                   *(line for line in qemu if "warning:" not in line)])) from None

    def _request(self, kind: str, words: Argv, timeout: float,
                 sinks: Sequence[IO[bytes]] = ()) -> int:
        data = b"".join(os.fsencode(word) + b"\0" for word in words)
        self._channel.settimeout(timeout)
        self._channel.sendall(struct.pack("<cI", kind.encode(), len(data)) + data)
        return self._wait(timeout, sinks)

    @property
    def alive(self) -> bool:
        return self._qemu.poll() is None

    def log(self) -> str:
        return self._console.read_text(errors="replace") if self._console.exists() else ""

    def execute(self, argv: Argv, stdout: IO[bytes], stderr: IO[bytes], timeout: float,
                cwd: Optional[Path] = None, user: int = 0,
                env: Optional[Mapping[str, str]] = None) -> int:
        """The command's exit status. A time-out, a panic or a kernel warning is an Error."""
        variables = [f"{key}={value}" for key, value in {**ENVIRONMENT, **(env or {})}.items()]
        status = self._request("x", [str(user), cwd or self.folder, *variables, "", *argv],
                               timeout, (stdout, stderr))
        if faults := kernel_log.faults(self.log(), self._booted_at):
            self._qemu.kill()
            self._qemu.wait()
            raise Error(f"the guest's kernel complained:\n{faults}")
        return status

    def run(self, command: Union[str, Argv], cwd: Optional[Path] = None, user: int = 0,
            env: Optional[Mapping[str, str]] = None, timeout: float = 600,
            check: bool = False) -> "subprocess.CompletedProcess[str]":
        """Run an argument list, or the text of a shell script, and collect its output."""
        argv = ["sh", "-c", command] if isinstance(command, str) else command
        with tempfile.TemporaryFile() as out, tempfile.TemporaryFile() as err:
            status = self.execute(argv, out, err, timeout, cwd, user, env)
            out.seek(0)
            err.seek(0)
            done = subprocess.CompletedProcess(argv, status, out.read().decode(errors="replace"),
                                               err.read().decode(errors="replace"))
        if check and status:
            raise Error(f"{command} ended with status {status}:\n{done.stdout}{done.stderr}")
        return done

    def close(self) -> None:
        self._qemu.kill()
        self._qemu.wait()
        self._channel.close()
        self._scratch.cleanup()

    def __enter__(self) -> "Machine":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
