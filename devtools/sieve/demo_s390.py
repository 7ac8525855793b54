# SPDX-License-Identifier: GPL-2.0
"""make demo ARCH=s390x: record in the guest, and read the file on this machine."""

import shlex
import shutil
import tempfile
from pathlib import Path

from . import arch, boot, command, cpumsf, paths, perf, tree
from .arch import Arch
from .vm import Machine

RECORDING = paths.BUILD / "demo-s390x.data"
NOBODY = 65534
REPORT = ("report", "--stdio", "--no-children", "-n", "--sort", "comm,sym", "--percent-limit", "5")


def record(guest: Machine, *options: str) -> None:
    argv = ["perf", "record", "-e", "rbd000", *options, "./hot-threads", "40"]
    print(f"\ns390x$ {shlex.join(argv)}")
    said = guest.run([*argv[:2], "-N", "-o", "perf.data", *argv[2:]], user=NOBODY,
                     check=True).stderr
    print("\n".join(line for line in said.splitlines() if " kept, " in line))


def read(binary: Path, folder: Path, *words: str) -> str:
    print(f"\n{arch.lookup().name}$ perf {shlex.join(words)}")
    return command.output([binary, *words, "-f", "-i", "perf.data"], folder).decode()


def report(binary: Path, folder: Path) -> None:
    for line in read(binary, folder, *REPORT).splitlines():
        if line.strip("# ") and not line.startswith(("# (", "# To", "# Event count")):
            print(line.rstrip())


def run(s390x: Arch) -> int:
    command.install_packages("build", "cross", "vm", "test")
    tree.sync()
    binary = perf.build(arch.lookup())
    perf.build(s390x)
    kernel = boot.kernel_folder(s390x, stock=False)

    with tempfile.TemporaryDirectory(prefix="perf-sieve-demo-") as scratch:
        folder = Path(scratch)
        folder.chmod(0o777)
        cpumsf.build_workload(s390x, folder)
        command.say("Booting the patched Linux for s390x in QEMU. The driver is the real one, but "
                    "a software model of the sampling facility makes the entries")
        with Machine(s390x, kernel, folder) as guest:
            guest.run(["./hot-threads", "1"], check=True)  # so that its files are in memory
            print("\n== An ordinary user records four tasks, each busy in its own function.")
            record(guest)
            print("The lost entries were in unfinished pages when their task was switched out.")
            shutil.copyfile(folder / "perf.data", RECORDING)

            print("\n== This machine reads the big-endian file.")
            lines = cpumsf.DUMP_LINES.findall(read(binary, folder, "report", "-D"))
            print("\n".join([*lines[:4], "    ...", *lines[-2:]]))
            report(binary, folder)

            print("\n== The same user keeps the samples of one thread.")
            record(guest, "--filter", "comm == beta")
            report(binary, folder)
    command.say(f"The first recording is {RECORDING.relative_to(paths.ROOT)}")
    return 0
