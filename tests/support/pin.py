# SPDX-License-Identifier: GPL-2.0
"""The pinned filter, on the host or in a guest."""

import contextlib
import re
import shutil
import subprocess

from support import PERF, ROOT, TREE, cbuild, live_filter, run

BPFFS = "/sys/fs/bpf"
FOLDER = f"{BPFFS}/perf_filter"
PIN_COMMAND = "sudo perf record --setup-filter pin"


class Host:
    """Runs commands like a guest, in a mount namespace that has a BPF file system of its own."""

    def __init__(self, holder, tools):
        self.holder, self.tools = holder, tools

    def argv(self, command, cwd="/", user=0):
        words = ["sh", "-c", command] if isinstance(command, str) else command
        become = [f"--setuid={user}", f"--setgid={user}"] * bool(user)
        return ["nsenter", f"--mount=/proc/{self.holder.pid}/ns/mnt", *become,
                "env", f"--chdir={cwd}", f"HOME={cwd}", "PERF_CONFIG=/dev/null",
                f"PATH={self.tools}:/usr/sbin:/usr/bin:/sbin:/bin", *map(str, words)]

    def run(self, command, cwd="/", user=0, check=False):
        return run(*self.argv(command, cwd, user), check=check)


def copy_tools(folder):
    """Copy perf and the workloads to `folder`, as other users may not reach the checkout."""
    built = live_filter.workload().parent
    for file in (PERF, cbuild.workload("touch-pages"), client(), *built.glob("*fault-*")):
        shutil.copy(file, folder)
    return folder


@contextlib.contextmanager
def private_host(tools):
    """A Host whose BPF file system has mode 700, as systemd mounts it."""
    script = f"mount -t bpf -o mode=700 bpf {BPFFS} && echo mounted && exec cat"
    with subprocess.Popen(["unshare", "--mount", "--propagation=private", "sh", "-c", script],
                          stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as holder:
        assert holder.stdout.readline() == "mounted\n"
        yield Host(holder, tools)


def setup_filter(machine, action, **options):
    return machine.run(["perf", "record", "--setup-filter", action], **options)


@contextlib.contextmanager
def pinned(machine):
    setup_filter(machine, "pin", check=True)
    try:
        yield machine
    finally:
        setup_filter(machine, "unpin", check=True)


def pinned_if(machine, wanted):
    return pinned(machine) if wanted else contextlib.nullcontext(machine)


def status_number(machine, label):
    status = setup_filter(machine, "status", check=True).stdout
    return int(re.search(rf"^{label}: (\d+)", status, re.M)[1])


def client():
    return cbuild.workload("pin-client", f"-I{ROOT}/tools/perf/util",
                           f"-I{TREE}/tools/include/uapi")
