# SPDX-License-Identifier: GPL-2.0
"""Names hold in other mount namespaces, in chroots, and for files that are mounted or copied up."""

import subprocess

import pytest

from oracles import known_counts
from support import PERF, pin, run
from support.live_filter import RECORD

# Each runs the function hot(), in the region "program", for long enough to be seen. The file is
# at a path that means something else to perf. Then come a name for it there, and one that is not.
STAY = "1 300"
JAILS = {
    "chroot": (f"chroot . /static {STAY}", "/static", "/late/other"),
    "namespace": (f"mount -t tmpfs none /mnt && cp late/other /mnt/a && /mnt/a {STAY}", "/mnt/a",
                  "other"),
    "mounted over": (f"mount --bind late/other /usr/bin/true && /usr/bin/true {STAY}", "true",
                     "other"),
    "copied up": ("mount -t tmpfs none /mnt && mkdir /mnt/up /mnt/work && mount -t overlay none -o "
                  "lowerdir=late,upperdir=/mnt/up,workdir=/mnt/work,userxattr late && "
                  f"touch late/other && late/other {STAY}", "other", "linked"),
}


@pytest.fixture(scope="module")
def host(new_folder):
    with pin.private_host(pin.copy_tools(new_folder())) as machine:
        yield machine


@pytest.fixture(scope="module", params=known_counts.WHO)
def user(request, host):
    number, pinned = known_counts.WHO[request.param]
    with pin.pinned_if(host, pinned):
        yield number


@pytest.fixture
def files(work, user):
    folder = known_counts.fill(work / "files")
    run("chown", "-R", f"{user}:{user}", folder, check=True)
    return folder


def jail(user, script):
    return ["unshare", "-m", *["-Ur"] * bool(user), "sh", "-c", script]


@pytest.mark.parametrize("kind", JAILS)
def test_a_workload(host, files, user, kind):
    script, name, other = JAILS[kind]
    filters = [f"sym == '*:hot' && dso ~ '{name}'", f"sym != '*:hot' || dso ~ '{other}'"]
    host.run(["perf", *RECORD, "-o", "perf.data", "-d", *known_counts.events(filters),
              *jail(user, script)], cwd=files, user=user, check=True)
    assert known_counts.regions(files / "perf.data") == {"page-faults": "program"}


def test_report_names_the_samples_of_a_container_that_has_gone(host, files, user):
    host.run(["perf", "record", "-o", "perf.data", *known_counts.events(["sym == '*:hot'"]),
              *jail(user, JAILS["namespace"][0])], cwd=files, user=user, check=True)
    said = host.run("perf script -i perf.data -F ip,sym", cwd=files, user=user, check=True).stdout
    assert said.split()[1::2] == ["hot"] * known_counts.PAGES


@pytest.mark.parametrize("path", ["/mnt/touch-pages", "/usr/bin/true"])
def test_a_running_process(host, files, user, path):
    """Its exact names are found by its own path for them, live and on a file."""
    script = (f"mount -t tmpfs none /mnt && cp {host.tools}/touch-pages /mnt && "
              f"mount --bind /mnt/touch-pages {path} && exec {path} 30 twice")
    text = f"sym == '{path}:touch' && dso == '{path}'"
    with subprocess.Popen(host.argv(jail(user, script), files, user), stdin=subprocess.PIPE,
                          stdout=subprocess.PIPE, bufsize=0) as target:
        target.stdout.readline()
        with subprocess.Popen(host.argv(["perf", *RECORD, "-N", "-o", "perf.data", "-p", target.pid,
                                         *known_counts.events([text, ""]), "sh", "-c", "echo; cat"],
                                        files, user),
                              stdin=subprocess.PIPE, stdout=subprocess.PIPE) as perf:
            assert perf.stdout.readline()
            target.stdin.write(b"\n")
            target.stdout.readline()
        again = host.run(["perf", "script", "-i", "perf.data", "-F", "event", "--filter", text],
                         cwd=files, user=user, check=True).stdout.split()
    live = [line.strip() for line in known_counts.script(files / "perf.data", "event")]
    assert live.count("page-faults:") == again.count("minor-faults:") == 30


def test_perf_s_own_symbols_are_not_the_workload_s(work):
    done = run(PERF, *RECORD, "-o", work / "perf.data", "--filter", "sym == cmd_record", "sh", "-c",
               "true /proc/self/exe")
    assert done.returncode and "no such symbol: 'cmd_record'" in done.stderr
    assert 'write "*:cmd_record"' in done.stderr
