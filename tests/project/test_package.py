# SPDX-License-Identifier: GPL-2.0
"""The package and `make install`, used from outside the checkout."""

import pytest

from support import BUILD, ROOT, counts, run


@pytest.fixture(scope="module", name="package")
def package_fixture():
    for old in BUILD.glob("perf-sieve_*.deb"):
        old.unlink()
    run("make", "deb", cwd=ROOT, check=True, timeout=1800)
    (package,) = BUILD.glob("perf-sieve_*.deb")
    return package


@pytest.fixture(scope="module", name="prefix", params=["package", "make install"])
def prefix_fixture(request, package, tmp_path_factory):
    top = tmp_path_factory.mktemp("installed")
    if request.param == "package":
        run("dpkg-deb", "-x", package, top, check=True)
        return top / "usr"
    run("make", "install", f"PREFIX={top}/built for", cwd=ROOT, check=True)
    return (top / "built for").rename(top / "moved to")


def alone(prefix, *argv, **options):
    """Run with the checkout hidden, and the prefix's commands on PATH."""
    return run("unshare", "--mount", "sh", "-c", 'mount -t tmpfs none "$0" && exec "$@"', ROOT,
               *argv, env={"PATH": f"{prefix}/bin:/usr/bin:/bin", "PAGER": "cat"}, check=True,
               **options)


def test_lintian_finds_no_error(package):
    run("lintian", "--allow-root", "--fail-on", "error", package, check=True)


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
