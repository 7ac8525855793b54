# SPDX-License-Identifier: GPL-2.0
"""`make lint`, and what else holds for the project as a whole."""

import re
import shutil

import pytest

from sieve import lint, manual
from support import PERF, ROOT, TREE, run


@pytest.mark.parametrize("check", lint.CHECKS)
def test_lint(check):
    findings = lint.CHECKS[check]()
    if findings:
        pytest.fail(findings, pytrace=False)


def test_our_man_pages_build_without_a_warning(tmp_path):
    ours = [page for page in manual.all_pages()
            if (ROOT / "tools/perf/Documentation" / page.name).exists()]
    manual.build(ours, tmp_path, "--failure-level=WARN")
    assert sorted(page.stem for page in tmp_path.iterdir()) == sorted(page.stem for page in ours)


@pytest.mark.parametrize("header", ["perf_event.h", "bpf.h"])
def test_the_series_changes_both_copies_of_a_uapi_header_alike(header):
    def changes(top):
        diff = run("git", "diff", "-U0", "base", "--", f"{top}/uapi/linux/{header}", cwd=TREE,
                   check=True).stdout
        return re.findall(r"^[-+](?!-- |\+\+ ).*", diff, re.M)

    # Upstream's own copy may lag behind the kernel's, so the files need not be equal.
    assert changes("include")
    assert changes("tools/include") == changes("include")


def test_help_lists_every_target():
    targets = set(re.findall(r"^([a-z-]+):", (ROOT / "Makefile").read_text(), re.M))
    listed = re.findall(r"^  (\S+)", run("make", "help", cwd=ROOT, check=True).stdout, re.M)
    assert set(listed) == targets - {"base", "newest"}


def test_perf_has_its_libraries_and_none_that_forbid_giving_it_away():
    run(PERF, "check", "feature", "bpf,bpf_skeletons,libelf,dwarf,libtraceevent,zstd", check=True)
    needed = run("readelf", "-d", PERF, check=True).stdout
    assert "libdw" in needed
    assert not re.search("libbfd|libcrypto", needed)


def test_a_missing_library_stops_the_build(tmp_path):
    done = run("make", "perf", cwd=ROOT, env={"PKG_CONFIG_LIBDIR": str(tmp_path)})
    assert done.returncode
    assert "install libelf-dev" in done.stderr


def test_our_sphinx_pages_build_without_a_warning(tmp_path):
    """Alone, as all of Documentation/ takes most of an hour."""
    shutil.copytree(ROOT / "Documentation", tmp_path / "source")
    pages = sorted(page.relative_to(ROOT / "Documentation").with_suffix("")
                   for page in (ROOT / "Documentation").rglob("*.rst"))
    (tmp_path / "source/index.rst").write_text(
        "Pages\n=====\n\n.. toctree::\n\n" + "".join(f"   {page}\n" for page in pages))
    run("/usr/bin/python3", "-m", "sphinx", "-C", "-W", "-q", "source", "html", cwd=tmp_path,
        check=True)
    assert all((tmp_path / f"html/{page}.html").exists() for page in pages)
