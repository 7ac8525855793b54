# SPDX-License-Identifier: GPL-2.0
"""The package and `make install`, used from outside the checkout."""

import configparser
import shlex
import subprocess
import tarfile

import pytest

from simulators import s390
from support import BUILD, ROOT, counts, pin, run
from support.s390_perf import dump

PROGRAM = """
#include <linux/bpf.h>
#include <bpf/bpf_helpers.h>
SEC("exec=target;installed=probed n")
int keep(void *ctx, int err, long n) { return !err && n == 7; }
char _license[] SEC("license") = "GPL";
"""
TARGET = """
__attribute__((noinline)) void probed(int n) { asm volatile("nop" : : "r"(n)); }
int main(void) { for (int n = 0; n < 20; n++) probed(n); }
"""


@pytest.fixture(scope="module", name="package")
def package_fixture():
    for old in BUILD.glob("perf-sieve_*.deb"):
        old.unlink()
    run("make", "deb", cwd=ROOT, check=True, timeout=1800)
    (package,) = BUILD.glob("perf-sieve_*.deb")
    return package


@pytest.fixture(scope="module", name="prefix",
                params=["package", pytest.param("clone", marks=pytest.mark.slow)])
def prefix_fixture(request, package, tmp_path_factory):
    top = tmp_path_factory.mktemp("installed")
    if request.param == "package":
        run("dpkg-deb", "-x", package, top, check=True)
        return top / "usr"
    run("git", "clone", "--quiet", ROOT.as_uri(), top / "clone", check=True)
    run("make", "install", f"PREFIX={top}/built for", cwd=top / "clone", check=True, timeout=1800)
    # Deleting a kernel tree can take minutes, which nothing needs to wait for.
    subprocess.Popen(["rm", "-rf", (top / "clone").rename(top / "gone")], stdin=subprocess.DEVNULL,
                     stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    return (top / "built for").rename(top / "moved to")


def alone(prefix, *argv, **options):
    """Run with the checkout hidden, and the prefix's commands on PATH."""
    return run("unshare", "--mount", "sh", "-c", 'mount -t tmpfs none "$0" && exec "$@"', ROOT,
               *argv, env={"PATH": f"{prefix}/bin:/usr/bin:/bin", "PAGER": "cat"}, check=True,
               **options)


@pytest.mark.slow
def test_lintian_finds_no_error(package):
    run("lintian", "--allow-root", "--fail-on", "error", package, check=True)


def test_no_link_leads_out_of_the_package(package, tmp_path):
    run("dpkg-deb", "-x", package, tmp_path, check=True)
    links = [path for path in tmp_path.rglob("*") if path.is_symlink()]
    assert links and not [link for link in links if tmp_path not in link.resolve().parents]
    assert list(tmp_path.glob("usr/share/doc/perf-sieve/UPGRADING.md*"))


def test_no_file_clashes_with_debians_perf(package):
    ours = {line.split()[5][1:] for line in run("dpkg-deb", "-c", package).stdout.splitlines()}
    theirs = set(run("dpkg-query", "-L", "linux-perf", check=True).stdout.split())
    assert {"/usr/bin/perf-sieve", "/lib/systemd/system/perf-sieve-filter.service"} <= ours
    assert not ours & theirs


@pytest.mark.parametrize("command", [["perf-sieve"], ["/usr/bin/perf", "sieve"]])
def test_it_records_with_a_filter(prefix, work, command):
    done = alone(prefix, *command, "record", "-N", "-o", "perf.data", "-e", "page-faults",
                 "-c", "1", "--filter", "comm == true && addr & 4096", "true", cwd=work)
    assert counts.only(done.stderr).kept > 0
    assert counts.only(done.stderr).dropped > 0


def test_it_runs_a_prologue_program(prefix, work):
    (work / "prog.c").write_text(PROGRAM)
    run("gcc", "-O2", "-g", "-xc", "-", "-o", work / "target", input=TARGET, check=True)
    alone(prefix, "perf-sieve", "record", "-N", "-o", "perf.data", "-e", "prog.c", "./target",
          cwd=work)
    kept = alone(prefix, "perf-sieve", "script", "-i", "perf.data", "-F", "trace", cwd=work).stdout
    assert [line.split()[-1] for line in kept.splitlines()] == ["n=7"]


def test_it_decodes_an_s390_file(prefix, work):
    path = s390.example().write(work / "perf.data")
    printed = alone(prefix, "perf-sieve", "report", "-D", "-i", path, cwd=work).stdout
    entries = [line for line in printed.splitlines() if " Basic " in line]
    assert entries and entries == [line for line in dump(path)[0] if " Basic " in line]


def test_its_scripts_need_no_other_perf(prefix, work):
    (work / "other").mkdir()
    (work / "other/perf").symlink_to("/bin/false")
    as_user = ("env", f"HOME={work}", f"PATH={work}/other:{prefix}/bin:/usr/bin:/bin", "perf-sieve")
    alone(prefix, *as_user, "record", "-o", "perf.data", "-e", "page-faults:u", "-c", "1", "true",
          cwd=work)
    alone(prefix, *as_user, "archive", cwd=work)
    with tarfile.open(work / "perf.data.tar.bz2") as archive:
        assert any(name.startswith(".build-id/") for name in archive.getnames())


def test_its_python_scripts_run(prefix, work):
    alone(prefix, "perf-sieve", "record", "-N", "-g", "-o", "perf.data", "-e", "page-faults:u",
          "-c", "1", "true", cwd=work)
    listed = alone(prefix, "perf-sieve", "script", "--list", cwd=work).stdout.split()
    assert {"flamegraph", "gecko", "stackcollapse"} <= set(listed)
    folded = alone(prefix, "perf-sieve", "script", "report", "stackcollapse", cwd=work).stdout
    samples = alone(prefix, "perf-sieve", "script", "-G", "-F", "comm", cwd=work).stdout
    assert sum(int(line.split()[-1]) for line in folded.splitlines()) == samples.count("true") > 0


def test_the_unit_pins_and_unpins(tmp_path):
    prefix = tmp_path / "100% mine"
    run("make", "install", f"PREFIX={prefix}", cwd=ROOT, check=True)
    unit = configparser.ConfigParser()  # which reads %% as systemd does
    unit.read(prefix / "lib/systemd/system/perf-sieve-filter.service")
    page = unit["Unit"]["Documentation"].removeprefix("man:").removesuffix("(1)")
    assert (prefix / f"share/man/man1/{page}.1.gz").exists()
    with pin.private_host(prefix / "lib/perf-sieve/bin") as host:
        for step, status in (("ExecStart", 0), ("ExecStop", 1)):
            host.run(shlex.split(unit["Service"][step]), check=True)
            assert bool(pin.setup_filter(host, "status").returncode) == status


def test_it_is_not_booted_as_a_kernel(package):
    done = run(ROOT / "devtools/vm", "--package", package, "--", "true")
    assert done.returncode and "is not a kernel package" in done.stderr


def test_it_finds_its_own_files(prefix, work):
    exec_path = alone(prefix, "perf-sieve", "--exec-path", cwd=work).stdout
    assert exec_path == f"{prefix}/lib/perf-sieve/libexec/perf-core\n"
    assert "DROPPED AND LOST" in alone(prefix, "perf-sieve", "help", "record", cwd=work).stdout
    assert (prefix / "share/man/man1/perf-sieve-filter.1.gz").exists()


def test_completion(prefix, work):
    script = ('. "$0"; COMP_WORDS=(perf-sieve reco); COMP_CWORD=1; '
              '$(complete -p perf-sieve | sed "s/.*-F //; s/ .*//"); echo $COMPREPLY; '
              'complete -p perf 2>/dev/null || echo alone')
    done = alone(prefix, "bash", "-c", script,
                 prefix / "share/bash-completion/completions/perf-sieve", cwd=work)
    assert done.stdout.split() == ["record", "alone"]
